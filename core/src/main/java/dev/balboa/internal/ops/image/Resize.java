package dev.balboa.internal.ops.image;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Resizes images, one axis after the other.
 *
 * @param name the user's op
 * @param method how a pixel is made from its neighbours
 * @param grid where the new pixels lie among the old
 * @param precision the type in which places are computed. Float32 rounds them as TensorFlow does
 */
public record Resize(String name, Method method, Grid grid, DType precision) {
  /** TensorFlow looks cubic weights up in a table with so many steps to a pixel. */
  private static final int CUBIC_STEPS = 1024;

  /** Fewer channels would not fill a vector, which then runs down the image's columns. */
  private static final int FEW_CHANNELS = 16;

  /** A pixel that has no weight must not pass on its NaN. */
  private static final Fused WEIGHTED =
      new Fused("weighted", x -> where(x[1].eq(0), 0, x[0]).mul(x[1]));

  /** How a pixel is made from its neighbours. All but the first need floats. */
  public enum Method {
    /** The nearest one is copied. */
    NEAREST,
    /** Two along each axis are mixed. */
    BILINEAR,
    /** Four along each axis are mixed. */
    BICUBIC,
    /** Those that it covers are averaged. */
    AREA
  }

  /** What the old and the new image have in common. */
  public enum Grid {
    /** Their outer edges, with each pixel's value at its centre. */
    HALF_PIXEL,
    /** The centres of their first and last pixels. */
    CORNERS,
    /** Their outer edges, with each pixel's value at its top left. */
    TOP_LEFT
  }

  /** Returns images of a new size, in the same type. */
  public Tensor apply(Tensor images, Size height, Size width) {
    Pixels.requireImages(name, images);
    if (method == Method.BILINEAR && precision == FLOAT32 && images.dtype() == FLOAT32) {
      return new BilinearResize(this).call(images, Sizes.vector(List.of(height, width)));
    }
    Tensor checked = Pixels.notEmpty(name, images, height, width);
    return method == Method.NEAREST
        ? new NearestResize(this).call(checked, height.tensor(), width.tensor())
        : inTensorCalls(checked, height, width);
  }

  Tensor inTensorCalls(Tensor images, Size height, Size width) {
    return along(along(images, 1, height), 2, width);
  }

  private Tensor along(Tensor images, int axis, Size count) {
    Size size = Size.of(images, axis);
    if (size.isKnown() && size.equals(count)) {
      return images;
    }
    if (method == Method.NEAREST && precision == FLOAT64 && grid == Grid.HALF_PIXEL) {
      return images.take(exactNearest(size, count), axis);
    }
    Tensor last = size.tensor().sub(1);
    UnaryOperator<Tensor> real =
        x -> precision == FLOAT64 ? Cast.toFloat64For(images.dtype(), x) : x.cast(precision);
    Tensor step = step(real, size.tensor(), count.tensor());
    Tensor numbers = real.apply(Iota.of(count));
    Tensor places = (grid == Grid.HALF_PIXEL ? numbers.add(0.5) : numbers).mul(step);
    Tensor fromCentres = grid == Grid.HALF_PIXEL ? places.sub(0.5) : places;
    return switch (method) {
      case NEAREST -> images.take(nearest(places).minimum(last), axis);
      case BILINEAR -> linear(images, axis, fromCentres, last);
      case BICUBIC -> cubic(images, axis, fromCentres.expandDims(1), last);
      case AREA -> area(images, axis, numbers.expandDims(1), step, last);
    };
  }

  /** Returns the distance between new pixels, in old ones. */
  private Tensor step(UnaryOperator<Tensor> real, Tensor size, Tensor count) {
    if (grid != Grid.CORNERS) {
      return real.apply(size).div(real.apply(count));
    }
    Tensor ends = size.minimum(count).gt(1).cast(INT64);
    return real.apply(size.sub(ends)).div(real.apply(count.sub(ends)));
  }

  private Tensor nearest(Tensor places) {
    return (grid == Grid.CORNERS ? places.cast(FLOAT64).add(0.5) : places).cast(INT64);
  }

  /** Returns the old pixel under each new one's centre. Integers find it with no rounding. */
  static Tensor exactNearest(Size size, Size count) {
    return Iota.of(count).mul(2).add(1).mul(size.tensor()).floorDivide(count.tensor().mul(2));
  }

  private static Tensor linear(Tensor images, int axis, Tensor places, Tensor last) {
    Tensor below = places.floor();
    return Pixels.mix(
        images.take(within(below, last), axis),
        images.take(within(places.ceil(), last), axis),
        spread(places.sub(below), images, axis));
  }

  private Tensor cubic(Tensor images, int axis, Tensor places, Tensor last) {
    Tensor below = places.floor();
    Tensor fraction = places.sub(below);
    if (precision == FLOAT32) {
      fraction = fraction.mul(CUBIC_STEPS).round().div(CUBIC_STEPS);
    }
    Tensor offsets = Balboa.arange(-1, 3).cast(precision);
    Tensor neighbours = below.add(offsets);
    Tensor positions = within(neighbours, last);
    Tensor distances = offsets.sub(fraction).abs();
    if (grid != Grid.HALF_PIXEL) {
      return weighted(images, axis, positions, cubicWeights(distances, -0.75));
    }
    // Neighbours beyond the edge are left out, where the older grids repeat the edge.
    Tensor weights = where(positions.eq(neighbours), cubicWeights(distances, -0.5), 0);
    return weighted(images, axis, positions, weights.div(weights.sum(keepDims(1))));
  }

  /** Keys's cubic convolution kernel, whose slope at a distance of 1 is {@code a}. */
  private static Tensor cubicWeights(Tensor distance, double a) {
    Tensor near = distance.mul(a + 2).sub(a + 3).mul(distance.square()).add(1);
    Tensor far = distance.sub(1).mul(distance.sub(2).square()).mul(a);
    return where(distance.le(1), near, far);
  }

  private static Tensor area(Tensor images, int axis, Tensor numbers, Tensor step, Tensor last) {
    Tensor start = numbers.mul(step);
    Tensor end = numbers.add(1).mul(step);
    Size most = Size.of(step.ceil().cast(INT64).add(1));
    Tensor covered = start.floor().add(Iota.of(most));
    Tensor shares = covered.add(1).minimum(end).sub(covered.maximum(start)).maximum(0);
    return weighted(images, axis, within(covered, last), shares.div(step));
  }

  /** Sums neighbours, whose positions and weights are {@code [new pixel, neighbour]}. */
  private static Tensor weighted(Tensor images, int axis, Tensor positions, Tensor weights) {
    long channels = images.shape().size(-1);
    if (axis == 2 && channels >= 0 && channels < FEW_CHANNELS) {
      return weighted(images.permuteDims(0, 2, 3, 1).copy(), 1, positions, weights)
          .permuteDims(0, 3, 1, 2)
          .copy();
    }
    Tensor factors = spread(weights, images, axis);
    Tensor neighbours = images.take(positions, axis);
    return WEIGHTED.reduce(
        new Reduce(
            "sum",
            Reducer.SUM,
            Reduce.mark("resize", neighbours, new int[] {axis + 1}),
            false,
            images.dtype()),
        neighbours,
        factors);
  }

  private static Tensor within(Tensor places, Tensor last) {
    return places.cast(INT64).maximum(0).minimum(last);
  }

  /** Makes weights broadcast against what is taken along an axis of some images. */
  private static Tensor spread(Tensor weights, Tensor images, int axis) {
    return weights.cast(images.dtype()).get(axis == 1 ? "..., None, None" : "..., None");
  }
}
