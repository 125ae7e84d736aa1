package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.DType;
import dev.balboa.KeepDims;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.norm.LayerNorm;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.linalg.Linalg;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Normalisations. */
final class NormOps {
  private static final float EPSILON = 1e-5f;

  private NormOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "BatchNormalization" -> NormOps::batch;
      case "LayerNormalization" -> NormOps::layer;
      case "RMSNormalization" -> single(call -> rows(call, false));
      case "InstanceNormalization" ->
          single(call -> affine(call, standardised(call, Shapes.joinFrom(call.x(), 2))));
      case "GroupNormalization" -> single(NormOps::groups);
      case "MeanVarianceNormalization" -> single(NormOps::meanVariance);
      case "LpNormalization" -> single(NormOps::unit);
      case "LRN" -> single(NormOps::localResponse);
      default -> null;
    };
  }

  private static List<Tensor> batch(Call call) {
    DType type = call.x().dtype();
    Tensor x = call.x().rank() == 1 ? call.x().expandDims(1) : call.layouts().toLast(call.x());
    Tensor mean = call.input(3);
    Tensor variance = call.input(4);
    List<Tensor> results = new ArrayList<>();
    if (call.isSince(14) ? call.flag("training_mode") : call.wants(1)) {
      int[] axes = IntStream.range(0, x.rank() - 1).toArray();
      double momentum = call.real("momentum", 0.9f);
      mean = Shapes.wide(x).mean(axes);
      variance = Shapes.wide(x).var(axes);
      results.add(
          call.input(3).mul(momentum).add(mean.mul(1 - momentum)).cast(call.input(3).dtype()));
      results.add(
          call.input(4).mul(momentum).add(variance.mul(1 - momentum)).cast(call.input(4).dtype()));
    }
    Tensor factor =
        Shapes.wide(call.input(1))
            .div(Shapes.wide(variance).add(call.real("epsilon", EPSILON)).sqrt());
    Tensor y = x.sub(mean).mul(factor).add(call.input(2)).cast(type);
    results.addFirst(call.x().rank() == 1 ? y.squeeze(1) : call.layouts().fromLast(y));
    return results;
  }

  private static List<Tensor> layer(Call call) {
    Tensor y = rows(call, true);
    if (!call.wants(1) && !call.wants(2)) {
      return List.of(y);
    }
    KeepDims axes = keepDims(IntStream.range(call.axisOr(-1), call.x().rank()).toArray());
    Tensor x = call.x().cast(call.type("stash_type", FLOAT32));
    return List.of(
        y, x.mean(axes), x.var(axes).add(call.real("epsilon", EPSILON)).sqrt().reciprocal());
  }

  /** The kernel takes a vector of scales and one of biases. Other shapes are applied after it. */
  private static Tensor rows(Call call, boolean centres) {
    Tensor x = call.x();
    Tensor rows = Shapes.wide(Shapes.joinFrom(x, call.axisOr(-1)));
    Tensor scale = call.input(1).cast(rows.dtype());
    LayerNorm norm = new LayerNorm(centres, call.real("epsilon", EPSILON));
    Tensor width = Sizes.vector(List.of(Size.of(rows, rows.rank() - 1)));
    Tensor bias = call.has(2) ? call.input(2).cast(rows.dtype()) : zeros(rows.dtype(), width);
    Shape vector = Shape.of(x.shape().size(-1));
    if (rows.rank() == x.rank()
        && vector.isFullyDefined()
        && scale.shape().equals(vector)
        && bias.shape().equals(vector)) {
      return norm.call(rows, scale, bias).cast(call.input(1).dtype());
    }
    Tensor y =
        Shapes.like(norm.call(rows, ones(rows.dtype(), width), zeros(rows.dtype(), width)), x)
            .mul(scale);
    return (call.has(2) ? y.add(bias) : y).cast(call.input(1).dtype());
  }

  private static Tensor standardised(Call call, Tensor rows) {
    Tensor wide = Shapes.wide(rows);
    return wide.sub(wide.mean(keepDims(-1)))
        .div(wide.var(keepDims(-1)).add(call.real("epsilon", EPSILON)).sqrt());
  }

  /** Applies a scale and a bias along the middle axis of three, and restores the input's shape. */
  private static Tensor affine(Call call, Tensor rows) {
    return Shapes.like(
            rows.mul(call.input(1).expandDims(-1)).add(call.input(2).expandDims(-1)), call.x())
        .cast(call.x().dtype());
  }

  /** Opset 18 has a scale for each group, and later ones for each channel. */
  private static Tensor groups(Call call) {
    Tensor groups =
        standardised(call, Shapes.joinFrom(Shapes.runs(call.x(), 1, call.axis("num_groups")), 2));
    return affine(
        call, call.isSince(21) ? Shapes.joinFrom(Shapes.like(groups, call.x()), 2) : groups);
  }

  private static Tensor meanVariance(Call call) {
    KeepDims axes = call.has("axes") ? keepDims(call.axesOrAll(1)) : keepDims(0, 2, 3);
    Tensor x = Shapes.wide(call.x());
    return x.sub(x.mean(axes)).div(x.std(axes).add(1e-9)).cast(call.x().dtype());
  }

  private static Tensor unit(Call call) {
    Tensor norms = Linalg.vectorNorm(call.x(), call.integer("p", 2), keepDims(call.axisOr(-1)));
    return call.x().div(where(norms.eq(0), 1, norms));
  }

  private static Tensor localResponse(Call call) {
    int size = call.axis("size");
    Tensor x = Shapes.wide(call.layouts().toLast(call.x()));
    long[][] widths = new long[x.rank()][2];
    widths[x.rank() - 1] = new long[] {(size - 1) / 2, size / 2};
    Tensor means = x.square().pad(widths).slidingWindowView(size, -1).mean(-1);
    Tensor y =
        x.div(
            means
                .mul(call.real("alpha", 1e-4f))
                .add(call.real("bias", 1))
                .pow(call.real("beta", 0.75)));
    return call.layouts().fromLast(y.cast(call.x().dtype()));
  }
}
