package dev.balboa.tensorflow.loaders;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.norm.Channels;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads batch normalisation and its gradient, in all three versions. */
final class BatchNormLoaders {
  private final String op;
  private final AxisOrder layout;
  private final double epsilon;
  private final boolean isTraining;

  /** The weight of this batch in the running statistics. */
  private final double freshness;

  private BatchNormLoaders(NodeView node) {
    this.op = node.op();
    this.layout = AxisOrder.of(node);
    this.epsilon = node.real("epsilon", 1e-4f);
    this.isTraining = node.bool("is_training", true);
    this.freshness = node.real("exponential_avg_factor", 1);
  }

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3" ->
          node -> new BatchNormLoaders(node)::forward;
      case "FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3" ->
          node -> new BatchNormLoaders(node)::gradients;
      default -> null;
    };
  }

  /** Returns the result, the running mean and variance, and those that the gradient needs. */
  private List<Tensor> forward(List<Tensor> in) {
    Tensor x = values(in.get(0));
    Tensor scale = perChannel(x, "scale", in.get(1));
    Tensor offset = perChannel(x, "offset", in.get(2));
    List<Tensor> results =
        isTraining
            ? train(x, scale, offset, in.get(3), in.get(4))
            : infer(x, scale, offset, in.get(3), in.get(4));
    List<Tensor> outputs = new ArrayList<>();
    outputs.add(layout.fromLast(results.getFirst().cast(in.get(0).dtype())));
    for (Tensor statistic : results.subList(1, results.size())) {
      outputs.add(statistic.cast(in.get(1).dtype()));
    }
    if (op.endsWith("V3")) {
      outputs.add(Scalars.ofBits(in.get(1).dtype(), 0));
    }
    return outputs;
  }

  private List<Tensor> infer(Tensor x, Tensor scale, Tensor offset, Tensor mean, Tensor variance) {
    Tensor gain = scale.div(perChannel(x, "variance", variance).add(epsilon).sqrt());
    Tensor shift = offset.sub(perChannel(x, "mean", mean).mul(gain));
    return List.of(x.mul(gain).add(shift), mean, variance, mean, variance);
  }

  private List<Tensor> train(
      Tensor x, Tensor scale, Tensor offset, Tensor oldMean, Tensor oldVariance) {
    Tensor mean = x.mean(Channels.otherAxes(x));
    Tensor centred = x.sub(mean);
    Tensor variance = centred.square().mean(Channels.otherAxes(x));
    Tensor count = Sizes.product(Sizes.of(x).subList(0, x.rank() - 1)).tensor();
    Tensor unbiased = variance.mul(count.div(count.sub(1).maximum(1)).cast(x.dtype()));
    Tensor y = centred.mul(scale.div(variance.add(epsilon).sqrt())).add(offset);
    return List.of(y, running(oldMean, mean), running(oldVariance, unbiased), mean, variance);
  }

  private Tensor running(Tensor old, Tensor fresh) {
    // Graphs that keep nothing of the old statistics pass empty ones.
    return freshness == 1
        ? fresh
        : perChannel(fresh, "statistic", old).mul(1 - freshness).add(fresh.mul(freshness));
  }

  /** Returns the gradients for the input, the scale and the offset, and two empty vectors. */
  private List<Tensor> gradients(List<Tensor> in) {
    Tensor upstream = values(Layers.shaped("gradient", in.get(0), in.get(1).shape()));
    Tensor x = values(in.get(1));
    Tensor deviation = perChannel(x, "variance", in.get(4)).add(epsilon).sqrt();
    Tensor normal = x.sub(perChannel(x, "mean", in.get(3))).div(deviation);
    Tensor product = upstream.mul(normal);
    int[] axes = Channels.otherAxes(x);
    Tensor forNormal =
        isTraining
            ? upstream.sub(upstream.mean(axes)).sub(normal.mul(product.mean(axes)))
            : upstream;
    Tensor forInput = forNormal.mul(perChannel(x, "scale", in.get(2)).div(deviation));
    Tensor unused = Balboa.zeros(DType.FLOAT32, 0);
    return List.of(
        layout.fromLast(forInput.cast(in.get(1).dtype())),
        product.sum(axes),
        upstream.sum(axes),
        unused,
        unused);
  }

  private Tensor values(Tensor input) {
    return layout.toLast(Layers.wide(Layers.rankAtLeast(4, input)));
  }

  private Tensor perChannel(Tensor x, String role, Tensor vector) {
    Channels.require(op, x, role, vector);
    return Layers.wide(vector);
  }
}
