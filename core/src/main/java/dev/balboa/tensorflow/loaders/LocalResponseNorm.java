package dev.balboa.tensorflow.loaders;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Size;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import org.jspecify.annotations.Nullable;

/**
 * Local response normalisation: {@code x / (bias + alpha * nearby squares) ^ beta}.
 *
 * @param radius how many channels on each side count as near
 */
record LocalResponseNorm(long radius, double bias, double alpha, double beta) {

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "LRN", "LRNGrad" -> LocalResponseNorm::load;
      default -> null;
    };
  }

  private static Operation load(NodeView node) {
    long radius = node.integer("depth_radius", 5);
    if (radius < 0) {
      throw node.unsupported("depth_radius");
    }
    LocalResponseNorm norm =
        new LocalResponseNorm(
            radius, node.real("bias", 1), node.real("alpha", 1), node.real("beta", 0.5f));
    return Layers.widened(
        0,
        node.op().equals("LRN")
            ? Operation.unary(x -> x.mul(norm.base(x).pow(-norm.beta)))
            : Operation.single(in -> norm.gradient(in.get(0), in.get(1), in.get(2))));
  }

  private Tensor gradient(Tensor upstream, Tensor x, Tensor y) {
    Layers.shaped("gradient", upstream, x.shape());
    Layers.shaped("output", y, x.shape());
    Tensor base = base(x);
    Tensor throughBase = sumNearby(upstream.mul(y).div(base)).mul(x).mul(2 * alpha * beta);
    return upstream.mul(base.pow(-beta)).sub(throughBase);
  }

  private Tensor base(Tensor x) {
    return sumNearby(Layers.shaped("input", x, Shape.unknown(4)).square()).mul(alpha).add(bias);
  }

  private Tensor sumNearby(Tensor x) {
    long channels = x.size(3);
    long reach = Math.min(radius, channels);
    Tensor padded = x.pad(new long[][] {{0, 0}, {0, 0}, {0, 0}, {reach, reach}});
    Tensor sum = DynamicSlice.along(padded, 3, Size.of(0), Size.of(channels));
    for (long shift = 1; shift <= 2 * reach; shift++) {
      sum = sum.add(DynamicSlice.along(padded, 3, Size.of(shift), Size.of(channels)));
    }
    return sum;
  }
}
