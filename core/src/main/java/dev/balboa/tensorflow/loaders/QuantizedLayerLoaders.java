package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.UINT8;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Loads the ops that TensorFlow's tools put in place of layers when they quantise a graph's nodes.
 */
final class QuantizedLayerLoaders {
  private QuantizedLayerLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "QuantizedConv2D" -> node -> product(node, Registry.as("Conv2D", 2, node));
      case "QuantizedMatMul" -> node -> product(node, Registry.as("MatMul", 2, node));
      case "QuantizedMul" -> node -> product(node, Operation.binary(Tensor::mul));
      case "QuantizedBiasAdd" -> node -> sum(node, 1 << 17, (x, max) -> inInt32(x.values(), max));
      case "QuantizedAdd" -> node -> sum(node, 1 << 14, QuantizedLayerLoaders::byWholeSteps);
      case "QuantizedRelu" -> node -> onCodes(node, 3, (x, _) -> x.codes().maximum(code(x, 0)));
      case "QuantizedRelu6" ->
          node -> onCodes(node, 3, (x, _) -> x.codes().clip(code(x, 0), code(x, 6)));
      case "QuantizedMaxPool" -> node -> pool(node, Registry.as("MaxPool", 1, node));
      case "QuantizedAvgPool" -> node -> pool(node, Registry.as("AvgPool", 1, node));
      case "QuantizedReshape" ->
          node -> onCodes(node, 4, (x, in) -> x.codes().reshape(Inputs.longs(in.get(1))));
      case "QuantizedConcat" -> _ -> QuantizedLayerLoaders::join;
      case "RequantizationRange" -> node -> takingAll(node, 3, in -> usedRange(first(in)));
      case "Requantize" ->
          node ->
              takingAll(
                  node,
                  5,
                  in ->
                      requantize(new Quantised(in.get(0), in.get(1), in.get(2)), in.subList(3, 5)));
      case "QuantizeDownAndShrinkRange" ->
          node -> takingAll(node, 3, in -> requantize(first(in), usedRange(first(in))));
      default -> null;
    };
  }

  /** Returns the first input, whose range comes last. */
  private static Quantised first(List<Tensor> in) {
    return new Quantised(
        in.getFirst(), Inputs.single(in.get(in.size() - 2)), Inputs.single(in.getLast()));
  }

  private static Quantised operand(List<Tensor> in, int which) {
    return new Quantised(
        in.get(which), Inputs.single(in.get(2 + 2 * which)), Inputs.single(in.get(3 + 2 * which)));
  }

  private static Tensor code(Quantised x, float value) {
    return Quantised.of(tensor(value), x.min(), x.max(), x.codes().dtype()).codes();
  }

  private static Operation onCodes(
      NodeView node, int inputs, BiFunction<Quantised, List<Tensor>, Tensor> function) {
    return takingAll(node, inputs, in -> first(in).with(function.apply(first(in), in)).parts());
  }

  /** A mean is rounded down. The offset makes up for the rounding of its division. */
  private static Operation pool(NodeView node, Operation pool) {
    return onCodes(
        node,
        3,
        (x, _) -> pool.apply(List.of(x.codes().cast(FLOAT64))).getFirst().add(1e-9).floor());
  }

  /** Float64 holds the sums of these integers exactly. */
  private static Operation product(NodeView node, Operation product) {
    return takingAll(
        node,
        6,
        in -> {
          List<Quantised> factors = List.of(operand(in, 0), operand(in, 1));
          Tensor codes =
              product
                  .apply(factors.stream().map(x -> x.codes().cast(FLOAT64).sub(x.zero())).toList())
                  .getFirst();
          Tensor step = factors.getFirst().step().mul(factors.getLast().step());
          return new Quantised(
                  Quantised.saturated(codes, INT32),
                  step.mul(Integer.MIN_VALUE),
                  step.mul(Integer.MAX_VALUE))
              .parts();
        });
  }

  /** Each term is first given codes in the sum's range, whose end the function gets. */
  private static Operation sum(
      NodeView node, int headroom, BiFunction<Quantised, Tensor, Tensor> widened) {
    return takingAll(
        node,
        6,
        in -> {
          Tensor max =
              stack(in.subList(2, 6).stream().map(Inputs::single).toList(), 0)
                  .abs()
                  .max()
                  .mul(headroom);
          return new Quantised(
                  widened.apply(operand(in, 0), max).add(widened.apply(operand(in, 1), max)),
                  max.neg(),
                  max)
              .parts();
        });
  }

  private static Tensor inInt32(Tensor values, Tensor max) {
    return Quantised.of(values, max.neg(), max, INT32).codes();
  }

  private static Tensor byWholeSteps(Quantised x, Tensor max) {
    Tensor firstTwo = inInt32(x.with(tensor(0, 1)).values(), max);
    return x.codes().cast(INT32).mul(firstTwo.diff().get(0)).add(firstTwo.get(0));
  }

  private static List<Tensor> usedRange(Quantised x) {
    return List.of(x.with(x.codes().min()).values().minimum(0), x.with(x.codes().max()).values());
  }

  private static List<Tensor> requantize(Quantised x, List<Tensor> range) {
    Tensor min = Inputs.single(range.getFirst());
    Tensor max = Inputs.single(range.getLast());
    Tensor codes =
        where(min.eq(max), 0, x.values().sub(min).div(max.sub(min)).mul(255).add(0.5).floor());
    return List.of(Quantised.saturated(codes, UINT8), min, max);
  }

  private static List<Tensor> join(List<Tensor> in) {
    int count = (in.size() - 1) / 3;
    List<Quantised> parts =
        IntStream.rangeClosed(1, count)
            .mapToObj(i ->
                new Quantised(
                    in.get(i),
                    Inputs.single(in.get(count + i)),
                    Inputs.single(in.get(2 * count + i))))
            .toList();
    DType type = in.get(1).dtype();
    Tensor least = parts.stream().map(Quantised::min).reduce(tensor(0f), Tensor::minimum);
    Tensor most = parts.stream().map(Quantised::max).reduce(Tensor::maximum).orElseThrow();
    Tensor max = type.isUnsigned() ? most : most.abs().maximum(least.abs());
    Tensor values =
        concat(parts.stream().map(Quantised::values).toList(), Inputs.axis(in.getFirst()));
    return Quantised.of(values, type.isUnsigned() ? least : max.neg(), max, type).parts();
  }
}
