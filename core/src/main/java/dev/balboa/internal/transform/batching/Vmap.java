package dev.balboa.internal.transform.batching;

import dev.balboa.Balboa;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/**
 * Maps a function of a tree over rows that lie along any axes.
 *
 * @param inputAxes where the input has its rows
 * @param outputAxes where the output gets them
 */
public record Vmap(RowAxes inputAxes, RowAxes outputAxes) {
  private static final String OP = "vmap";

  /** An input with its rows first, and its path for messages. */
  private record Leaf(String path, Tensor stack) {
    long knownRows() {
      return stack.shape().size(0);
    }
  }

  /** Runs the function once, and returns the results of all rows. */
  public <I, O> O run(Function<I, O> function, I input) {
    Tree tree = Tree.of(OP, input);
    List<String> paths = tree.structure().paths();
    List<OptionalInt> axes = inputAxes.in("input", tree.structure());
    List<Mapped> operands = new ArrayList<>();
    List<Leaf> mapped = new ArrayList<>();
    for (int i = 0; i < axes.size(); i++) {
      operands.add(rowsFirst(paths.get(i), tree.leaves().get(i), axes.get(i)));
      if (operands.getLast().hasRows()) {
        mapped.add(new Leaf(paths.get(i), operands.getLast().value()));
      }
    }
    Leaf counted = counted(mapped);
    Size count = Size.of(counted.stack(), 0);
    Tensor agree = checkCounts(counted, mapped);
    operands.replaceAll(x -> x.hasRows() ? Mapped.rows(after(agree, x.value())) : x);

    AtomicReference<Tree> output = new AtomicReference<>();
    List<Mapped> results =
        Batcher.run(
            count,
            operands,
            rows -> {
              output.set(Tree.of(OP, function.apply(tree.with(rows))));
              return output.get().leaves();
            });
    return place(Objects.requireNonNull(output.get()), results, count);
  }

  private static Mapped rowsFirst(String path, Tensor leaf, OptionalInt choice) {
    Dispatch.usable(OP, leaf);
    if (choice.isEmpty()) {
      return Mapped.shared(leaf);
    }
    int axis = choice.getAsInt();
    if (axis < -leaf.rank() || axis >= leaf.rank()) {
      throw new IndexOutOfBoundsException(
          "vmap: the input %s at %s has no axis %s. If all rows use it whole, mark it as shared in MapAxes, or capture it."
              .formatted(Spec.of(leaf), Structure.quote(path), axis));
    }
    return Mapped.rows(leaf.moveAxis(axis, 0));
  }

  /** Returns the input that gives the number of rows: if possible, one where that is known. */
  private static Leaf counted(List<Leaf> mapped) {
    if (mapped.isEmpty()) {
      throw new IllegalArgumentException(
          "vmap: the input has no tensor with rows, so their number is unknown.");
    }
    return mapped.stream()
        .filter(leaf -> leaf.knownRows() >= 0)
        .findFirst()
        .orElse(mapped.getFirst());
  }

  /** Returns true, in a tensor whose computation checks the counts that only a run can tell. */
  private static Tensor checkCounts(Leaf counted, List<Leaf> mapped) {
    Tensor agree = Balboa.tensor(true);
    for (Leaf leaf : mapped) {
      if (leaf.knownRows() >= 0 && leaf.knownRows() != counted.knownRows()) {
        throw new InvalidShapeException(
            "vmap: the input at %s has %s rows, but that at %s has %s. Choose their axes, or mark one as shared, in MapAxes."
                .formatted(
                    Structure.quote(counted.path()), counted.knownRows(),
                    Structure.quote(leaf.path()), leaf.knownRows()));
      }
      if (leaf.knownRows() < 0 && !leaf.equals(counted)) {
        Tensor same = Size.of(leaf.stack(), 0).tensor().eq(Size.of(counted.stack(), 0).tensor());
        String complaint =
            "the inputs at %s and %s must have the same number of rows"
                .formatted(Structure.quote(counted.path()), Structure.quote(leaf.path()));
        agree = RuntimeCheck.that(OP, same, complaint, agree);
      }
    }
    return agree;
  }

  /**
   * Every input is made to depend on the size checks. Otherwise a graph would prune the check of an
   * input that the function does not use.
   */
  private static Tensor after(Tensor agree, Tensor stack) {
    return RuntimeCheck.that(OP, agree, "the inputs must have the same number of rows", stack);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals")
  private <O> O place(Tree output, List<Mapped> results, Size count) {
    List<String> paths = output.structure().paths();
    List<OptionalInt> axes = outputAxes.in("output", output.structure());
    List<Tensor> placed = new ArrayList<>();
    for (int i = 0; i < axes.size(); i++) {
      Tensor stack = results.get(i).stacked(count);
      int axis = axes.get(i).orElseThrow();
      if (axis < -stack.rank() || axis >= stack.rank()) {
        throw new IndexOutOfBoundsException(
            "vmap: the output %s at %s cannot get its rows at axis %s. Use %s to %s."
                .formatted(
                    Stacks.rowSpec(results.get(i)),
                    Structure.quote(paths.get(i)),
                    axis,
                    -stack.rank(),
                    stack.rank() - 1));
      }
      placed.add(stack.moveAxis(0, axis));
    }
    return output.with(placed);
  }
}
