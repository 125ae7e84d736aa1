package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.internal.ops.elementwise.BetaInc;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.NextAfter;
import dev.balboa.internal.ops.elementwise.ScaledDistance;
import dev.balboa.internal.ops.elementwise.Where;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;

/** The TensorFlow forms of element-wise ops. */
final class ElementwiseExports {
  private ElementwiseExports() {}

  static void addTo(ExportTable table) {
    table.addPointwise(Cast.class, ElementwiseExports::cast);
    table.addPointwise(Where.class, (_, graph, inputs, _) -> where(graph, inputs));
    table.addPointwise(NextAfter.class, (_, graph, inputs, _) -> nextAfter(graph, inputs));
    table.addPointwise(BetaInc.class, (_, graph, inputs, _) -> betaInc(graph, inputs));
    table.addPointwise(
        ScaledDistance.class, (_, graph, inputs, _) -> scaledDistance(graph, inputs));
  }

  private static Port cast(Cast op, GraphWriter graph, Port[] inputs, Spec result) {
    Port x = inputs[0];
    if (x.dtype().isFloating() && result.dtype().isInteger() && result.dtype() != DType.UINT64) {
      // Through a wider integer, so that a value past a narrow type wraps as it does here.
      boolean wide = result.dtype() == DType.INT64 || result.dtype() == DType.UINT32;
      return graph.cast(graph.widen(x), wide ? DType.INT64 : DType.INT32);
    }
    boolean isHalf = result.dtype().isFloating() && result.dtype().byteSize() == 2;
    return isHalf && x.dtype() == DType.FLOAT64 ? writeRoundedToOdd(graph, x) : x;
  }

  /**
   * TensorFlow goes through float32, and so rounds twice. The first is exact if the digits that
   * float32 lacks are gone, and the second is right if the last one left says whether any was set.
   */
  private static Port writeRoundedToOdd(GraphWriter graph, Port x) {
    long spare = (1L << (Double.PRECISION - Float.PRECISION)) - 1;
    Port bits = graph.bitsOf(x);
    Port mask = graph.integer(spare);
    Port carry = graph.op("AddV2", graph.op("BitwiseAnd", bits, mask), mask);
    return graph.fromBits(
        graph.op("BitwiseAnd", graph.op("BitwiseOr", bits, carry), graph.integer(~spare)));
  }

  private static Port where(GraphWriter graph, Port[] inputs) {
    return graph.select(inputs[0], inputs[1], inputs[2]);
  }

  private static Port nextAfter(GraphWriter graph, Port[] inputs) {
    if (inputs[0].dtype().byteSize() == 2) {
      throw graph.refuse("TensorFlow has no such op for " + inputs[0].dtype());
    }
    return graph.op("NextAfter", inputs);
  }

  /** TensorFlow's op broadcasts only scalars, so each operand is first added to zeros. */
  private static Port betaInc(GraphWriter graph, Port[] inputs) {
    Port[] wide = new Port[inputs.length];
    Arrays.setAll(wide, i -> graph.cast(inputs[i], DType.FLOAT64));
    Port sum = graph.op("AddV2", graph.op("AddV2", wide[0], wide[1]), wide[2]);
    Port zeros = graph.op("ZerosLike", sum);
    Arrays.setAll(wide, i -> graph.op("AddV2", wide[i], zeros));
    // At 0 and 1 it does not look at the parameters, even if one is NaN.
    return graph.select(graph.test("IsNan", sum), sum, graph.op("Betainc", wide));
  }

  private static Port scaledDistance(GraphWriter graph, Port[] inputs) {
    return graph.op(
        "MulNoNan", graph.op("Sub", graph.cast(inputs[2], FLOAT64), inputs[0]), inputs[1]);
  }
}
