package dev.balboa.internal.transform.control;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Stops;
import dev.balboa.internal.tensor.tree.Matching;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs or records a {@code scan}.
 *
 * @param <S> the state's tree
 * @param <X> the sequences' tree
 * @param <Y> the outputs' tree
 */
public final class Scan<S, X, Y extends @Nullable Object> {
  private static final String OP = "scan";

  private final BiFunction<S, X, Scanned<S, Y>> step;
  private final LoopState<S> shape;
  private final Tree sequences;

  /** The first step's output. */
  private @Nullable Tree output;

  private Scan(BiFunction<S, X, Scanned<S, Y>> step, LoopState<S> shape, Tree sequences) {
    this.step = step;
    this.shape = shape;
    this.sequences = sequences;
  }

  /** See {@link Balboa#scan}. With no rows, only tracing the step can tell what it would give. */
  public static <S, X, Y extends @Nullable Object> Scanned<S, Y> run(
      BiFunction<S, X, Scanned<S, Y>> step, S initial, X sequences, LoopSettings settings) {
    Tree tree = Tree.of(OP, sequences);
    Tensor length = length(tree);
    if (settings.limit() < Long.MAX_VALUE) {
      Size kept = Size.of(length.minimum(settings.limit()));
      length = kept.tensor();
      tree =
          new Tree(
              tree.structure(),
              tree.leaves().stream().map(x -> DynamicSlice.along(x, 0, Size.of(0), kept)).toList());
    }
    Scan<S, X, Y> scan = new Scan<>(step, new LoopState<>(OP, initial, settings), tree);
    long plain = Predicates.isPlain(length) ? ((Dense) length).bitsAt(0) : 0;
    return scan.shape.released(plain > 0 ? scan.run(initial, plain) : scan.record(initial, length));
  }

  private static Tensor length(Tree sequences) {
    List<String> paths = sequences.structure().paths();
    if (paths.isEmpty()) {
      throw new IllegalArgumentException(
          "scan: the sequences hold no tensor. For a number of steps, scan over arange(steps).");
    }
    Tensor length = null;
    for (int i = 0; i < paths.size(); i++) {
      Tensor leaf = Dispatch.usable(OP, sequences.leaves().get(i));
      if (leaf.rank() == 0) {
        throw new InvalidShapeException(
            "scan: the sequence at %s is a scalar, which has no rows."
                .formatted(Structure.quote(paths.get(i))));
      }
      Tensor own = Size.of(leaf, 0).tensor();
      length = length == null ? own : agreed(length, own, paths.getFirst(), paths.get(i));
    }
    return Objects.requireNonNull(length);
  }

  private static Tensor agreed(Tensor length, Tensor own, String firstPath, String path) {
    String problem =
        "the sequences at %s and %s differ in length"
            .formatted(Structure.quote(firstPath), Structure.quote(path));
    if (length instanceof Dense a && own instanceof Dense b && a.bitsAt(0) != b.bitsAt(0)) {
      throw new InvalidShapeException(
          "scan: %s: %s and %s.".formatted(problem, a.bitsAt(0), b.bitsAt(0)));
    }
    return RuntimeCheck.that(OP, length.eq(own), problem, length);
  }

  private Scanned<S, Y> run(S initial, long length) {
    S state = initial;
    List<List<Tensor>> rows = new ArrayList<>();
    for (long t = 0; t < length; t++) {
      Stops.beforeIteration();
      Index at = Index.at(t);
      Scanned<S, Y> next =
          step.apply(
              state, sequences.with(sequences.leaves().stream().map(x -> x.get(at)).toList()));
      state = next.state();
      var _ = shape.leaves(state);
      rows.add(outputs(next.output()));
    }
    List<Tensor> stacks =
        Lists.of(
            rows.getFirst().size(),
            i -> Balboa.stack(rows.stream().map(r -> r.get(i)).toList(), 0));
    return new Scanned<>(state, Objects.requireNonNull(output).with(stacks));
  }

  private Scanned<S, Y> record(S initial, Tensor length) {
    LoopRecording.Step recorded =
        (state, rows) -> {
          Scanned<S, Y> next = step.apply(shape.with(state), sequences.with(rows));
          List<Tensor> outputs = outputs(next.output());
          return new LoopRecording.Next(
              shape.leaves(next.state()),
              outputs,
              subjects().stream().map(subject -> new LoopForm.Output(subject, -1)).toList());
        };
    LoopRecording.Results last =
        shape
            .recording(LoopForm.Kind.FORWARD, OP, List.of())
            .call(length, shape.leaves(initial), sequences.leaves(), recorded);
    return new Scanned<>(
        shape.with(last.state()), Objects.requireNonNull(output).with(last.outputs()));
  }

  /** Returns the tensors of a step's output, or throws if it is not like the first step's. */
  private List<Tensor> outputs(Y value) {
    Tree tree = Tree.of(OP, value);
    if (output == null) {
      output = tree;
    }
    List<Tensor> leaves =
        Matching.BY_KEY.leaves("scan: the steps' outputs differ", output.structure(), tree);
    for (int i = 0; i < leaves.size(); i++) {
      Spec first = Spec.of(output.leaves().get(i));
      if (!first.equals(Spec.of(leaves.get(i)))) {
        RowStack.requireAlike(OP, subjects().get(i), first, leaves.get(i));
      }
    }
    return leaves;
  }

  private List<String> subjects() {
    return Objects.requireNonNull(output).structure().paths().stream()
        .map(path -> "the output at " + Structure.quote(path))
        .toList();
  }
}
