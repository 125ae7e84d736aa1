package dev.balboa.internal.transform.control;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.ShapeOf;
import dev.balboa.internal.ops.indexing.InPlaceOp;
import dev.balboa.internal.ops.indexing.PartialRead;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.Node;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A large part of a loop's state that the step only patches, and reads small pieces of, as when it
 * fills a table. The gradient needs just those pieces, where a copy for each iteration would take
 * quadratic memory.
 *
 * @param reads the step's calls that take a piece of the state as the step got it
 */
record PatchedState(List<Value> reads) {
  /** A smaller state costs little to save. */
  private static final int LEAST_ELEMENTS = 256;

  /** A piece has at most one in so many of the state's elements. */
  private static final int LEAST_SHARE = 8;

  /** Returns nothing if the step makes any other use of the state at some position. */
  static Optional<PatchedState> of(Body step, int position) {
    Spec state = step.inputs().get(position).spec();
    long elements = state.shape().numElements();
    if (elements < LEAST_ELEMENTS || state.dtype() == DType.BOOL) {
      return Optional.empty();
    }
    // The nodes that give the state, or a view of it, with or without patches.
    BitSet wholes = new BitSet();
    BitSet patched = new BitSet();
    wholes.set(position);
    List<Value> reads = new ArrayList<>();
    for (int at = 0; at < step.nodes().size(); at++) {
      if (!(step.nodes().get(at) instanceof Node.Call call)
          || call.op() instanceof ShapeOf
          || call.inputs().stream().noneMatch(input -> wholes.get(input.node()))) {
        continue;
      } else if (!onlyMoves(call, wholes)) {
        return Optional.empty();
      }
      long size = call.results().getFirst().shape().numElements();
      patched.set(
          at, call.op() instanceof InPlaceOp || patched.get(call.inputs().getFirst().node()));
      if (!patched.get(at) && size >= 0 && size <= elements / LEAST_SHARE) {
        reads.add(new Value(at, 0));
      } else {
        wholes.set(at);
      }
    }
    boolean escapes =
        IntStream.range(0, step.results().size())
            .anyMatch(i -> i != position && wholes.get(step.results().get(i).node()));
    return escapes ? Optional.empty() : Optional.of(new PatchedState(reads));
  }

  /** Returns whether a call's gradient is the same whatever the values of some nodes are. */
  private static boolean onlyMoves(Node.Call call, BitSet nodes) {
    boolean isLinear =
        switch (call.op()) {
          case Scatter scatter ->
              scatter.mode() == Scatter.Mode.SET || scatter.mode() == Scatter.Mode.ADD;
          case SliceUpdate _, PartialRead _, Permute _, Reshape _ -> true;
          default -> false;
        };
    int values = call.op() instanceof InPlaceOp patch ? patch.valuesInput() : 0;
    return isLinear
        && IntStream.range(1, call.inputs().size())
            .noneMatch(i -> i != values && nodes.get(call.inputs().get(i).node()));
  }

  /**
   * Gives a piece of zeros, which stand in for the state, its saved value. Subtracting keeps the
   * sign of a saved zero.
   */
  static Tensor restored(Tensor zeros, Tensor saved) {
    return saved.sub(Balboa.sub(0, zeros));
  }
}
