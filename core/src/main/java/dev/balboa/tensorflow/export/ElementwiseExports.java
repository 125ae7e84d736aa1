package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.BetaInc;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.NextAfter;
import dev.balboa.internal.ops.elementwise.ParameterDerivative;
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
    table.addPointwise(
        ParameterDerivative.class,
        (op, graph, inputs, _) -> parameterDerivative(op, graph, inputs));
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
    return x;
  }

  private static Port where(GraphWriter graph, Port[] inputs) {
    if (isNan(inputs[1])) {
      return nanUnless(graph, graph.logical("LogicalNot", inputs[0]), inputs[2]);
    }
    return isNan(inputs[2])
        ? nanUnless(graph, inputs[0], inputs[1])
        : graph.select(inputs[0], inputs[1], inputs[2]);
  }

  private static boolean isNan(Port x) {
    return x.rank() == 0 && x.isConstant(Tensor::isNan);
  }

  /** Makes NaN as 0 over 0. A converter that multiplies in place of choosing spreads a constant. */
  private static Port nanUnless(GraphWriter graph, Port condition, Port x) {
    Port values = graph.widen(x);
    Port flag = graph.cast(condition, values.dtype());
    return graph.op("Mul", values, graph.op("RealDiv", flag, flag));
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
    Arrays.setAll(wide, i -> graph.widen(inputs[i]));
    Port sum = graph.op("AddV2", graph.op("AddV2", wide[0], wide[1]), wide[2]);
    Port zeros = graph.op("ZerosLike", sum);
    Arrays.setAll(wide, i -> graph.op("AddV2", wide[i], zeros));
    return graph.op("Betainc", wide);
  }

  private static Port parameterDerivative(
      ParameterDerivative op, GraphWriter graph, Port[] inputs) {
    if (!op.isFirstOf(ParameterDerivative.Of.GAMMA_INC)) {
      throw graph.refuse("TensorFlow has no such derivative by a parameter");
    }
    return graph.op("IgammaGradA", graph.widen(inputs[0]), graph.widen(inputs[1]));
  }

  private static Port scaledDistance(GraphWriter graph, Port[] inputs) {
    Port x = graph.widen(inputs[2]);
    return graph.op(
        "MulNoNan", inputs[0].isZero() ? x : graph.arithmetic().sub(x, inputs[0]), inputs[1]);
  }
}
