package dev.balboa.internal.transform.trace;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.ShapeOf;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the known entries of a shape tensor through slices, reshapes and concatenations, so that
 * a shape built from the batch size keeps its other sizes. It runs the op's own kernel, with a
 * marker in place of each unknown entry.
 */
final class KnownEntries {
  private static final int MOST_ENTRIES = 128;

  private KnownEntries() {}

  /** Returns what is known of a call's result, if anything. */
  static @Nullable Dense of(Op op, Tensor[] inputs, Spec result) {
    if (op instanceof ShapeOf) {
      Shape shape = inputs[0].shape();
      return (Dense)
          Sizes.vector(LongStream.of(shape.toArray()).map(n -> n < 0 ? Sizes.UNKNOWN : n).toArray())
              .keep();
    }
    if (!(op instanceof SimpleOp simple) || !isSmall(result)) {
      return null;
    }
    if (op instanceof Cast) {
      return ofCast(inputs[0], result.dtype());
    }
    Dense[] marked = new Dense[inputs.length];
    for (int i = 0; i < inputs.length; i++) {
      if (inputs[i] instanceof Dense known) {
        marked[i] =
            simple.onlyMoves(i) && isSmall(Spec.of(known))
                ? (Dense) known.cast(DType.INT64)
                : known;
      } else if (simple.onlyMoves(i) && isSmall(Spec.of(inputs[i]))) {
        long[] entries = Sizes.entries((Tracer) inputs[i]);
        marked[i] = Sizes.vector(entries).withShape(inputs[i].shape());
      } else {
        return null;
      }
    }
    if (result.dtype() == DType.INT32
        && !(simple.onlyMoves(0) && marked[0].dtype() == DType.INT64)) {
      return null;
    }
    Dense entries = simple.run(marked, new Spec(DType.INT64, result.shape()));
    entries.storage().keep();
    return entries;
  }

  /** TensorFlow's graphs hold sizes as int32. Their known entries are int64 all the same. */
  private static @Nullable Dense ofCast(Tensor input, DType target) {
    if (!(input instanceof Tracer tracer) || !isSmall(Spec.of(input))) {
      return null;
    }
    long[] entries = Sizes.entries(tracer);
    boolean fits = LongStream.of(entries).allMatch(n -> n == Sizes.UNKNOWN || n == (int) n);
    return fits || target == DType.INT64
        ? (Dense) Sizes.vector(entries).withShape(input.shape()).keep()
        : null;
  }

  /** Returns what is known of a tensor's entries, if it could hold sizes. */
  static @Nullable Dense of(Tensor tensor) {
    if (tensor.dtype() != DType.INT64 || !isSmall(Spec.of(tensor))) {
      return null;
    }
    return tensor instanceof Tracer tracer ? tracer.knownEntries() : (Dense) tensor;
  }

  static boolean isComplete(Dense entries) {
    return LongStream.range(0, entries.shape().numElements())
        .allMatch(i -> entries.bitsAt(i) != Sizes.UNKNOWN);
  }

  private static boolean isSmall(Spec spec) {
    Shape shape = spec.shape();
    return (spec.dtype() == DType.INT64 || spec.dtype() == DType.INT32)
        && shape.isFullyDefined()
        && shape.numElements() <= MOST_ENTRIES;
  }
}
