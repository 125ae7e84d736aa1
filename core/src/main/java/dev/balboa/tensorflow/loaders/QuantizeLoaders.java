package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;
import static dev.balboa.tensorflow.loaders.Quantised.lowest;
import static dev.balboa.tensorflow.loaders.Quantised.rounded;
import static dev.balboa.tensorflow.loaders.Quantised.saturated;
import static dev.balboa.tensorflow.loaders.Quantised.steps;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Loads the conversions between floats and quantised integers. */
final class QuantizeLoaders {
  private QuantizeLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Dequantize" ->
          node -> taking(node, 3, in -> dequantize(node, in).cast(node.type("dtype", FLOAT32)));
      case "QuantizeV2" -> node -> takingAll(node, 3, in -> quantize(node, in));
      case "QuantizeAndDequantizeV2", "QuantizeAndDequantizeV4" ->
          node ->
              taking(
                  node,
                  3,
                  in ->
                      thereAndBack(
                          node, in, node.integer("num_bits", 8), node.bool("range_given", false)));
      case "QuantizeAndDequantizeV3" ->
          node ->
              taking(
                  node,
                  4,
                  in ->
                      thereAndBack(
                          node, in, Inputs.number(in.get(3)), node.bool("range_given", true)));
      default -> null;
    };
  }

  private static String mode(NodeView node) {
    return node.choice("mode", "MIN_COMBINED", "MIN_COMBINED", "MIN_FIRST", "SCALED");
  }

  /** Returns an end of the range, which is a scalar, or lies along the node's axis. */
  private static Tensor end(NodeView node, Tensor x, Tensor given) {
    long axis = node.integer("axis", -1);
    return axis == -1
        ? Inputs.single(given)
        : given.reshape(
            LongStream.range(0, x.rank()).map(i -> i == axis ? x.size((int) i) : 1).toArray());
  }

  private static Tensor dequantize(NodeView node, List<Tensor> in) {
    Quantised x =
        new Quantised(
            in.getFirst(),
            end(node, in.getFirst(), in.get(1)),
            end(node, in.getFirst(), in.get(2)));
    DType type = x.codes().dtype();
    Tensor byMax = x.max().div(lowest(type) + steps(type));
    return switch (mode(node)) {
      case "MIN_FIRST" -> x.values();
      case "SCALED" ->
          x.codes()
              .cast(FLOAT32)
              .mul(
                  type.isUnsigned()
                      ? byMax
                      : byMax.maximum(
                          x.min().div(lowest(type) + (node.bool("narrow_range", false) ? 1 : 0))));
      default -> x.codes().cast(FLOAT32).sub(lowest(type)).mul(x.step().cast(FLOAT32)).add(x.min());
    };
  }

  private static List<Tensor> quantize(NodeView node, List<Tensor> in) {
    Tensor x = in.getFirst();
    DType type = node.type("T");
    Tensor low = end(node, x, in.get(1));
    Tensor high = end(node, x, in.get(2));
    Tensor min = low.minimum(0);
    Tensor max =
        high.maximum(
                min.add(
                    low.abs()
                        .maximum(high.abs())
                        .maximum(1)
                        .mul(node.real("ensure_minimum_range", 0.01f))))
            .maximum(0);
    Quantised result =
        switch (mode(node)) {
          case "MIN_FIRST" -> Quantised.of(x, min, max, type);
          case "SCALED" -> {
            Grid grid =
                Grid.within(
                    min,
                    max,
                    lowest(type) + (node.bool("narrow_range", false) ? 1 : 0),
                    lowest(type) + steps(type));
            yield new Quantised(
                saturated(grid.codes(x, node.string("round_mode", "HALF_AWAY_FROM_ZERO")), type),
                grid.min(),
                grid.max());
          }
          default ->
              new Quantised(
                  saturated(
                      rounded(
                          x.clip(min, max)
                              .sub(min)
                              .mul(div(steps(type), max.sub(min)))
                              .add(lowest(type))),
                      type),
                  min,
                  max);
        };
    return List.of(
        result.codes(),
        result.min().reshape(in.get(1).shape()),
        result.max().reshape(in.get(2).shape()));
  }

  /** Codes that are proportional to their floats, and reach the farther end of a range. */
  private record Grid(Tensor scale, double least, double most) {
    static Grid within(Tensor min, Tensor max, double least, double most) {
      Tensor fromMin = where(min.mul(least).gt(0), div(least, min), Float.MAX_VALUE);
      return new Grid(
          fromMin.minimum(where(max.mul(most).gt(0), div(most, max), Float.MAX_VALUE)),
          least,
          most);
    }

    Tensor min() {
      return div(least, scale);
    }

    Tensor max() {
      return div(most, scale);
    }

    Tensor codes(Tensor x, String rounding) {
      Tensor scaled = x.mul(scale).clip(least, most);
      return switch (rounding) {
        case "HALF_TO_EVEN" -> scaled.round();
        case "HALF_UP" -> scaled.add(0.5).floor();
        default -> rounded(scaled);
      };
    }
  }

  private static Tensor thereAndBack(
      NodeView node, List<Tensor> in, long bits, boolean isRangeGiven) {
    Tensor x = in.getFirst();
    int[] others =
        IntStream.range(0, x.rank()).filter(axis -> axis != node.integer("axis", -1)).toArray();
    boolean isSigned = node.bool("signed_input", true);
    double count = Math.pow(2, (double) bits);
    Grid grid =
        Grid.within(
            isRangeGiven
                ? end(node, x, in.get(1))
                : others.length == 0 ? x : x.min(keepDims(others)),
            isRangeGiven
                ? end(node, x, in.get(2))
                : others.length == 0 ? x : x.max(keepDims(others)),
            isSigned ? (node.bool("narrow_range", false) ? 1 : 0) - count / 2 : 0,
            (isSigned ? count / 2 : count) - 1);
    Grid used =
        isRangeGiven
            ? grid
            : new Grid(grid.scale(), Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
    return used.codes(x, node.string("round_mode", "HALF_TO_EVEN")).div(grid.scale());
  }
}
