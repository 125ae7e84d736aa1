package dev.balboa.stress.huge;

import dev.balboa.Tensor;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** Work on a huge tensor, which throws if the outcome is wrong. */
record Check(String name, Body body) {
  private static final int SAMPLES = 50_000;
  private static final int AROUND_EDGES = 300;
  private static final double TOLERANCE = 1e-5;

  @FunctionalInterface
  interface Body {
    void run(Tensor x) throws IOException;
  }

  /** Checks a call's result against the value that each row-major position should hold. */
  static Check gives(String name, UnaryOperator<Tensor> call, long count, LongToDoubleFunction at) {
    return new Check(name, x -> expect(call.apply(x), count, at));
  }

  /** Checks a call that gives one value. */
  static Check gives(String name, UnaryOperator<Tensor> call, double value) {
    return gives(name, call, 1, _ -> value);
  }

  /** Checks that a call is refused, in words that name the limit. */
  static Check refuses(String name, Body call, String limit) {
    return new Check(
        name + " refuses",
        x -> {
          try {
            call.run(x);
          } catch (IllegalArgumentException refusal) {
            if (!String.valueOf(refusal.getMessage()).contains(limit)) {
              throw new AssertionError("The message lacks \"" + limit + "\".", refusal);
            }
            return;
          }
          throw new AssertionError("It was not refused.");
        });
  }

  /** Compares both ends, the elements around 2^31, and a sample of the rest. */
  static void expect(Tensor result, long count, LongToDoubleFunction at) {
    if (result.shape().numElements() != count) {
      throw new AssertionError(result.shape() + " does not have " + count + " elements.");
    }
    long[] sizes = result.shape().toArray();
    double tolerance = result.dtype().isFloating() ? TOLERANCE : 0;
    for (long position : positions(count)) {
      long[] indices = unravel(position, sizes);
      double actual = result.getDouble(indices);
      double expected = at.applyAsDouble(position);
      if (!(Math.abs(actual - expected) <= tolerance * Math.abs(expected))) {
        throw new AssertionError(
            "At %s is %s, not %s.".formatted(Arrays.toString(indices), actual, expected));
      }
    }
  }

  private static long[] positions(long count) {
    LongStream edges =
        LongStream.of(0, 1L << 31, count)
            .flatMap(edge -> LongStream.range(edge - AROUND_EDGES, edge + AROUND_EDGES));
    LongStream sample = new SplittableRandom(1).longs(Math.min(SAMPLES, count), 0, count);
    return LongStream.concat(edges, sample).filter(i -> i >= 0 && i < count).toArray();
  }

  private static long[] unravel(long position, long[] sizes) {
    long[] indices = new long[sizes.length];
    long rest = position;
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      indices[axis] = rest % sizes[axis];
      rest /= sizes[axis];
    }
    return indices;
  }
}
