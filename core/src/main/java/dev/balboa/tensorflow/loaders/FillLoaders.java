package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.nodes.Operation.binary;
import static dev.balboa.tensorflow.nodes.Operation.unary;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.functions.Ranges;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import org.jspecify.annotations.Nullable;

/** The ops that make a tensor from sizes and a few numbers. */
final class FillLoaders {
  private FillLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Fill" ->
          _ -> binary((sizes, value) -> Balboa.full(Inputs.vector(sizes), Inputs.single(value)));
      case "ZerosLike" -> _ -> unary(Balboa::zerosLike);
      case "OnesLike" -> _ -> unary(Balboa::onesLike);
      case "Empty" -> node -> empty(node);
      case "Range" ->
          node ->
              taking(
                  node,
                  3,
                  in ->
                      range(
                          Inputs.single(in.get(0)),
                          Inputs.single(in.get(1)),
                          Inputs.single(in.get(2))));
      case "LinSpace" ->
          node -> taking(node, 3, in -> linSpace(in.get(0), in.get(1), Inputs.number(in.get(2))));
      case "OneHot" -> node -> oneHot(node);
      default -> null;
    };
  }

  /** Zeros serve whether or not {@code init} asks for them. */
  private static Operation empty(NodeView node) {
    DType type = node.type("dtype");
    return unary(sizes -> Balboa.zeros(type, Inputs.vector(sizes)));
  }

  private static Tensor range(Tensor start, Tensor limit, Tensor delta) {
    DType type = start.dtype();
    DType wide = type.isFloating() ? type : INT64;
    Tensor span = limit.cast(wide).sub(start.cast(wide));
    Tensor step = delta.cast(wide);
    Tensor steps = type.isFloating() ? span.div(step).ceil() : span.neg().floorDivide(step).neg();
    Tensor leadsThere =
        step.ne(0).logicalAnd(span.sign().mul(step.sign()).ge(0)).logicalAnd(steps.isFinite());
    Tensor count =
        RuntimeCheck.that(
            "Range",
            leadsThere,
            "the steps must lead from the start to the limit",
            steps.cast(INT64));
    return Balboa.arange(count).cast(wide).mul(step).add(start.cast(wide)).cast(type);
  }

  private static Tensor linSpace(Tensor start, Tensor stop, long count) {
    if (count < 1) {
      throw new IllegalArgumentException("the count must be positive, but is " + count + ".");
    }
    return Ranges.linspace(
            "LinSpace",
            Inputs.single(start).cast(FLOAT64),
            Inputs.single(stop).cast(FLOAT64),
            count)
        .cast(start.dtype());
  }

  /** An index that is out of range is no error: it turns nothing on. */
  private static Operation oneHot(NodeView node) {
    int axis = Inputs.narrowed(node.integer("axis", -1));
    if (axis < -1) {
      throw node.unsupported("axis");
    }
    return taking(
        node,
        4,
        in -> {
          Tensor indices = in.get(0).expandDims(axis);
          Tensor places =
              FlatAxes.leading(
                  Iota.of(Inputs.count("OneHot", in.get(1))), axis < 0 ? 1 : indices.rank() - axis);
          return where(
              indices.cast(INT64).eq(places), Inputs.single(in.get(2)), Inputs.single(in.get(3)));
        });
  }
}
