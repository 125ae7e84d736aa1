package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.ScaledDistance;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.Arrays;

/**
 * Keeps float64 out of a float32 model. Functions such as {@code var} work in float64 only to gain
 * guard digits, and many runtimes have no such type. Each of their calls is written in float32, and
 * followed by a cast that the next call looks through.
 */
final class GuardDigits {
  /** Above this, float32 lacks some whole numbers. */
  private static final double LARGEST_ROUNDED = 0x1p24;

  private GuardDigits() {}

  /** Returns whether a call would have float64 for no other reason. */
  static boolean areAllThatNeedFloat64(Op op, Port[] inputs) {
    return switch (op) {
      case Cast cast -> cast.isForGuardDigits() && inputs[0].dtype() != FLOAT64;
      case Reduce reduce when inputs[0].dtype() != FLOAT64 ->
          reduce.type() == FLOAT64 && Types.floating(inputs[0].dtype()) != FLOAT64;
      // Its centre has the type that is enough for its squares.
      case Variance _ -> inputs[1].dtype() != FLOAT64 || inputs[1].has(Trait.GUARD_DIGITS);
      case ScaledDistance _ when inputs[2].dtype() != FLOAT64 -> true;
      default ->
          Arrays.stream(inputs).anyMatch(input -> input.has(Trait.GUARD_DIGITS))
              && Arrays.stream(inputs).allMatch(GuardDigits::mayBeNarrowed);
    };
  }

  private static boolean mayBeNarrowed(Port input) {
    return input.dtype() != FLOAT64
        || input.isFrom("Cast")
        || input.has(Trait.GUARD_DIGITS)
        || input.isConstant(GuardDigits::isOrdinary);
  }

  private static Tensor isOrdinary(Tensor x) {
    Tensor isInRange = x.abs().ge(Float.MIN_NORMAL).logicalAnd(x.abs().le(LARGEST_ROUNDED));
    return isInRange.logicalOr(x.cast(FLOAT32).eq(x)).logicalOr(x.isNan());
  }

  /** Writes a call in float32. */
  static Port[] writeWithout(Op op, GraphWriter graph, Port[] inputs, Spec[] specs) {
    Port[] results =
        op instanceof Cast
            ? inputs.clone()
            : ExportTable.write(
                op,
                graph,
                Arrays.stream(inputs).map(input -> narrowed(graph, input)).toArray(Port[]::new),
                Arrays.stream(specs).map(GuardDigits::narrowed).toArray(Spec[]::new));
    for (int i = 0; i < specs.length; i++) {
      if (specs[i].dtype() == FLOAT64) {
        results[i] = graph.cast(results[i], FLOAT64).with(Trait.GUARD_DIGITS);
      }
    }
    return results;
  }

  private static Port narrowed(GraphWriter graph, Port input) {
    return input.dtype() != FLOAT64
        ? input
        : graph
            .cast(input.isFrom("Cast") ? input.input(0) : input, FLOAT32)
            .withShape(input.shape());
  }

  private static Spec narrowed(Spec spec) {
    return spec.dtype() == FLOAT64 ? new Spec(FLOAT32, spec.shape()) : spec;
  }
}
