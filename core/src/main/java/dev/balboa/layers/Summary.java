package dev.balboa.layers;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Lists a model's tensors and variables. */
final class Summary {
  private static final String OP = "summary";

  private record Line(String path, Spec spec, boolean isTrained) {}

  private Summary() {}

  static String of(Object model) {
    List<Line> lines = new ArrayList<>();
    add(lines, "", Tree.ofTensors(OP, model), /* isTrained= */ true);
    int pathWidth = lines.stream().mapToInt(line -> line.path().length()).max().orElse(0);
    int specWidth =
        lines.stream().mapToInt(line -> line.spec().toString().length()).max().orElse(0);
    String row = "%-" + (pathWidth + 2) + "s%-" + (specWidth + 1) + "s%,14d%s\n";
    StringBuilder text = new StringBuilder();
    lines.forEach(line ->
        text.append(
            String.format(
                Locale.ROOT,
                row,
                line.path(),
                line.spec(),
                line.spec().shape().numElements(),
                line.isTrained() ? "" : "  fixed")));
    Map<Boolean, Long> totals =
        lines.stream()
            .collect(
                Collectors.partitioningBy(
                    Line::isTrained,
                    Collectors.summingLong(line -> line.spec().shape().numElements())));
    return text
        + String.format(Locale.ROOT, "%,d trained, %,d fixed", totals.get(true), totals.get(false));
  }

  private static void add(List<Line> lines, String prefix, Tree tree, boolean isTrained) {
    Iterator<Tensor> tensors = tree.leaves().iterator();
    tree.structure()
        .forEachLeaf((inner, leaf) -> {
          String path = prefix.isEmpty() || inner.isEmpty() ? prefix + inner : prefix + "/" + inner;
          switch (leaf) {
            case Structure.Slot _ -> lines.add(new Line(path, Spec.of(tensors.next()), isTrained));
            case Structure.Constant(Variable variable) ->
                lines.add(
                    new Line(
                        path,
                        new Spec(variable.dtype(), variable.shape()),
                        /* isTrained= */ false));
            case Structure.FixedMember fixed ->
                add(lines, path, Tree.ofEverything(OP, fixed.value()), /* isTrained= */ false);
            default -> {}
          }
        });
  }
}
