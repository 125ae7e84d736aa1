package dev.balboa.internal.ops;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An int64 whose order is the element's: NaN above all, and the two zeros alike. Sorting and
 * searching work on these, so they need one kernel and one TensorFlow form for all types.
 */
public final class OrderKey extends Pointwise {
  private static final OrderKey OP = new OrderKey();

  private final PerType<Elementwise> kernels =
      new PerType<>(type ->
          Elementwise.of(
              name(), List.of(Types.element(type)), Element.INT64, x -> key(x.getFirst())));

  private OrderKey() {
    super("orderKey");
  }

  /** Calls the op. */
  public static Tensor of(Tensor x) {
    return x.dtype() == DType.INT64 ? x : OP.call(x);
  }

  private static Expr key(Expr x) {
    if (!x.lane().isFloating()) {
      return x.lane() == Lane.UNSIGNED_LONG ? x.as(Lane.LONG).add(Long.MIN_VALUE) : x.to(Lane.LONG);
    }
    Expr wide = x.to(Lane.DOUBLE);
    Expr magnitude = wide.abs().bits();
    return wide.isNan()
        .select(magnitude.like(Long.MAX_VALUE), wide.lt(0).select(magnitude.neg(), magnitude));
  }

  @Override
  DType resultType(DType input) {
    return DType.INT64;
  }

  @Override
  public Elementwise kernel(DType input) {
    return kernels.get(input);
  }

  @Override
  @Nullable Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return null;
  }

  @Override
  Port write(GraphWriter graph, Port[] inputs) {
    if (!inputs[0].dtype().isFloating()) {
      Port key = graph.cast(inputs[0], DType.INT64);
      return inputs[0].dtype() == DType.UINT64
          ? graph.op("BitwiseXor", key, graph.integer(Long.MIN_VALUE))
          : key;
    }
    Port x = graph.cast(inputs[0], DType.FLOAT64);
    Port bits = graph.bitsOf(x);
    Port magnitude = graph.op("BitwiseAnd", bits, graph.integer(Long.MAX_VALUE));
    Port signed =
        graph.select(
            graph.test("Less", bits, graph.integer(0)), graph.op("Neg", magnitude), magnitude);
    return graph.select(graph.test("IsNan", x), graph.integer(Long.MAX_VALUE), signed);
  }

  /** Writes the keys of an op's input. */
  static Port write(GraphWriter graph, Port x) {
    return OP.write(graph, new Port[] {x});
  }
}
