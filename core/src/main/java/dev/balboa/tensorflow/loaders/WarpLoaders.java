package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.nodes.Operation.single;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.sparse.SparseMatrix;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Loads resampling with a filter, which smooths as it shrinks, and projective warps. */
final class WarpLoaders {
  private WarpLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "ScaleAndTranslate" -> WarpLoaders::resample;
      case "ImageProjectiveTransformV2", "ImageProjectiveTransformV3" -> WarpLoaders::warp;
      default -> null;
    };
  }

  /** A filter, as a function of the distance up to its radius. */
  private record Filter(double radius, DoubleUnaryOperator weight) {
    static Filter of(NodeView node) {
      return switch (node.string("kernel_type", "lanczos3").toLowerCase(Locale.ROOT)) {
        case "lanczos1" -> lanczos(1);
        case "lanczos3" -> lanczos(3);
        case "lanczos5" -> lanczos(5);
        case "gaussian" -> new Filter(1.5, x -> x < 1.5 ? Math.exp(-2 * x * x) : 0);
        case "box" -> new Filter(1, x -> x < 0.5 ? 1 : x == 0.5 ? 0.5 : 0);
        case "triangle" -> new Filter(1, x -> 1 - x);
        case "keyscubic" -> cubic(0, 0.5);
        case "mitchellcubic" -> cubic(1.0 / 3, 1.0 / 3);
        default -> throw node.unsupported("kernel_type");
      };
    }

    private static Filter lanczos(int radius) {
      return new Filter(
          radius,
          x ->
              x <= 1e-3
                  ? 1
                  : radius
                      * Math.sin(Math.PI * x)
                      * Math.sin(Math.PI * x / radius)
                      / (Math.PI * Math.PI * x * x));
    }

    /** Mitchell and Netravali's family. */
    private static Filter cubic(double b, double c) {
      return new Filter(
          2,
          x ->
              (x < 1
                      ? ((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + 6 - 2 * b
                      : (((-b - 6 * c) * x + 6 * b + 30 * c) * x - 12 * b - 48 * c) * x
                          + 8 * b
                          + 24 * c)
                  / 6);
    }

    /** Returns a row of weights for each new cell. Places are in float32, as TensorFlow's are. */
    SparseMatrix weights(long from, long to, float scale, float shift, boolean smooths) {
      float widening = smooths ? Math.max(1 / scale, 1) : 1;
      LongStream.Builder places = LongStream.builder();
      DoubleStream.Builder weights = DoubleStream.builder();
      for (long cell = 0; cell < to; cell++) {
        float centre = (cell + 0.5f) * (1 / scale) - (1 / scale) * shift;
        long first = Math.max(0, (long) Math.ceil(centre - radius * widening - 0.5));
        long last =
            centre < 0 || centre > (float) from
                ? -1
                : Math.min(from - 1, (long) Math.floor(centre + radius * widening - 0.5));
        double[] row =
            LongStream.rangeClosed(first, last)
                .mapToDouble(i ->
                    weight.applyAsDouble(
                        Math.min(radius, Math.abs((i + 0.5f - centre) * (1 / widening)))))
                .toArray();
        double total = DoubleStream.of(row).sum();
        for (int i = 0; i < row.length && total != 0; i++) {
          places.add(cell).add(first + i);
          weights.add(row[i] / total);
        }
      }
      Tensor pairs = tensor(places.build().toArray()).reshape(-1, 2);
      return SparseMatrix.fromTriplets(
          pairs.get(":, 0"),
          pairs.get(":, 1"),
          tensor(weights.build().toArray()).cast(FLOAT32),
          to,
          from);
    }
  }

  private static Operation resample(NodeView node) {
    Filter filter = Filter.of(node);
    boolean smooths = node.bool("antialias", true);
    return taking(
        node,
        4,
        in -> {
          Tensor x = Inputs.ranked(in.getFirst(), 4, 4).cast(FLOAT32);
          long[] sizes = Inputs.longs(Layers.shaped("size", in.get(1), Shape.vector(2)));
          float[] scales =
              RuntimeCheck.that(node.op(), in.get(2).gt(0), "a scale must be above 0", in.get(2))
                  .toFloatArray();
          for (int axis = 1; axis <= 2; axis++) {
            Tensor lines = x.moveAxis(axis, 0);
            SparseMatrix weights =
                filter.weights(
                    lines.size(0),
                    sizes[axis - 1],
                    scales[axis - 1],
                    in.get(3).toFloatArray()[axis - 1],
                    smooths);
            x =
                weights
                    .matmul(lines.flatten(1, 3))
                    .reshape(
                        Shape.vector(sizes[axis - 1]).concatenateWith(lines.shape().slice(1, 4)))
                    .moveAxis(0, axis);
          }
          return x;
        });
  }

  /** Each transform takes a cell of the result to a place in the image. */
  private static Operation warp(NodeView node) {
    boolean isNearest = node.choice("interpolation", "", "NEAREST", "BILINEAR").equals("NEAREST");
    String edges = node.choice("fill_mode", "CONSTANT", "CONSTANT", "REFLECT", "WRAP", "NEAREST");
    return single(in -> {
      Tensor images = Inputs.ranked(in.getFirst(), 4, 4);
      List<Tensor> t =
          Layers.shaped("transforms", in.get(1), Shape.of(-1, 8)).reshape(-1, 1, 1, 8).unstack(3);
      long[] sizes = Inputs.longs(Layers.shaped("size", in.get(2), Shape.vector(2)));
      Tensor down = arange(sizes[0]).cast(FLOAT32).expandDims(1);
      Tensor across = arange(sizes[1]).cast(FLOAT32);
      Tensor depth = t.get(6).mul(across).add(t.get(7).mul(down)).add(1);
      Tensor x =
          folded(
              t.get(0).mul(across).add(t.get(1).mul(down)).add(t.get(2)).div(depth),
              images.size(2),
              edges);
      Tensor y =
          folded(
              t.get(3).mul(across).add(t.get(4).mul(down)).add(t.get(5)).div(depth),
              images.size(1),
              edges);
      Sampler sampler =
          new Sampler(
              images, in.size() > 3 ? in.get(3).cast(images.dtype()) : zeros(images.dtype()));
      Tensor samples =
          isNearest
              ? sampler.at(Quantised.rounded(y), Quantised.rounded(x))
              : sampler.between(y, x);
      return where(depth.eq(0).expandDims(-1), sampler.fill(), samples.cast(images.dtype()));
    });
  }

  private static Tensor folded(Tensor place, long size, String edges) {
    Tensor isInside = place.ge(0).logicalAnd(place.le(size - 1));
    Tensor inPair = place.remainder(2 * size);
    return switch (edges) {
      case "REFLECT" ->
          where(isInside, place, inPair.minimum(sub(2 * size - 1, inPair))).clip(0, size - 1);
      case "WRAP" ->
          where(
                  isInside,
                  place,
                  place.sub(place.div(Math.max(1, size - 1)).trunc().sub(place.lt(0)).mul(size)))
              .clip(0, size - 1);
      case "NEAREST" -> place.clip(0, size - 1);
      default -> place;
    };
  }

  private record Sampler(Tensor images, Tensor fill) {
    Tensor at(Tensor y, Tensor x) {
      Tensor isInside =
          y.ge(0)
              .logicalAnd(y.lt(images.size(1)))
              .logicalAnd(x.ge(0))
              .logicalAnd(x.lt(images.size(2)));
      Tensor cells =
          images.get(
              Index.at(arange(images.size(0)).reshape(-1, 1, 1)),
              Index.at(where(isInside, y, 0).cast(INT64)),
              Index.at(where(isInside, x, 0).cast(INT64)));
      return where(isInside.expandDims(-1), cells, fill);
    }

    Tensor between(Tensor y, Tensor x) {
      UnaryOperator<Tensor> row =
          level -> mixed(at(level, x.floor()), at(level, x.floor().add(1)), x);
      return mixed(row.apply(y.floor()), row.apply(y.floor().add(1)), y);
    }

    private static Tensor mixed(Tensor first, Tensor second, Tensor place) {
      Tensor share = place.sub(place.floor()).expandDims(-1);
      return first.mul(sub(1, share)).add(second.mul(share));
    }
  }
}
