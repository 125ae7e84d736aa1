package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.fromFunction;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Sizes;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * How a resize treats one axis. Positions are worked out in float32, as runtimes do, since that
 * decides the ties.
 *
 * @param call the node
 * @param axis the axis
 * @param from its size in the input
 * @param to its size in the result
 * @param scale the factor, which need not be the ratio of those
 * @param start where the region of interest starts, from 0 to 1
 * @param end where it ends
 */
record ResizeAxis(Call call, int axis, long from, int to, float scale, float start, float end) {
  private String transform() {
    return call.isSince(11)
        ? call.text("coordinate_transformation_mode", "half_pixel")
        : "asymmetric";
  }

  boolean crops() {
    return transform().equals("tf_crop_and_resize");
  }

  /** Returns where in the input a cell of the result lies. */
  private float position(int cell) {
    float centred = (cell + 0.5f) / scale - 0.5f;
    return switch (transform()) {
      case "half_pixel" -> centred;
      case "half_pixel_symmetric" -> from / 2f * (1 - to / (scale * from)) + centred;
      case "pytorch_half_pixel" -> to > 1 ? centred : 0;
      case "tf_half_pixel_for_nn" -> (cell + 0.5f) / scale;
      case "align_corners" -> to > 1 ? (float) cell * (from - 1) / (to - 1) : 0;
      case "asymmetric" -> cell / scale;
      case "tf_crop_and_resize" ->
          to > 1
              ? start * (from - 1) + cell * (end - start) * (from - 1) / (to - 1)
              : (start + end) / 2 * (from - 1);
      default -> throw call.unsupported("coordinate_transformation_mode");
    };
  }

  /** Resizes a tensor along the axis, which lies at some place in it. */
  Tensor apply(Tensor x, int place) {
    return switch (call.text("mode", "nearest")) {
      case "nearest" -> x.take(cells(this::nearest), place);
      case "linear" -> interpolated(x, place, 1, distance -> Math.max(1 - distance, 0));
      case "cubic" ->
          interpolated(x, place, 2, distance -> cubic(distance, call.real("cubic_coeff_a", -0.75)));
      default -> throw call.unsupported("mode");
    };
  }

  /** Returns whether each cell of the result lies in the input. */
  Tensor inside() {
    return Dense.ofBits(
        BOOL,
        Shape.vector(to),
        cell -> position((int) cell) >= 0 && position((int) cell) <= from - 1 ? 1 : 0);
  }

  private Tensor cells(IntToLongFunction source) {
    return Sizes.vector(
        IntStream.range(0, to)
            .mapToLong(source)
            .map(cell -> Math.clamp(cell, 0, from - 1))
            .toArray());
  }

  private long nearest(int cell) {
    double position = position(cell);
    return (long)
        switch (call.isSince(11)
            ? call.text("nearest_mode", "round_prefer_floor")
            : scale < 1 ? "ceil" : "floor") {
          case "round_prefer_floor" -> Math.ceil(position - 0.5);
          case "round_prefer_ceil" -> Math.floor(position + 0.5);
          case "floor" -> Math.floor(position);
          case "ceil" -> Math.ceil(position);
          default -> throw call.unsupported("nearest_mode");
        };
  }

  /** Keys' kernel. */
  private static double cubic(double distance, double a) {
    return distance <= 1
        ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
        : distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
  }

  /** Against aliasing, the kernel is stretched by as much as the axis shrinks. */
  private Tensor interpolated(Tensor x, int place, int radius, DoubleUnaryOperator kernel) {
    double squeeze = call.flag("antialias") ? Math.min(scale, 1) : 1;
    int reach = (int) Math.min(Math.ceil(radius / squeeze), 4.0 * from);
    IntToLongFunction first = cell -> (long) Math.floor(position(cell)) - reach + 1;
    Tensor weights =
        fromFunction(
            FLOAT64,
            Shape.of(2L * reach, to),
            at -> {
              long source = first.applyAsLong((int) at[1]) + at[0];
              boolean isLeftOut = call.flag("exclude_outside") && (source < 0 || source >= from);
              return isLeftOut
                  ? 0
                  : kernel.applyAsDouble(
                      Math.abs(source - (double) position((int) at[1])) * squeeze);
            });
    Tensor shares = weights.div(weights.sum(0)).cast(x.dtype());
    return IntStream.range(0, 2 * reach)
        .mapToObj(tap ->
            x.take(cells(cell -> first.applyAsLong(cell) + tap), place)
                .mul(Shapes.along(shares.get(tap), place, x.rank())))
        .reduce(Tensor::add)
        .orElseThrow();
  }
}
