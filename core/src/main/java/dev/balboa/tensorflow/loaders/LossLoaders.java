package dev.balboa.tensorflow.loaders;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.tensor.Size;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads losses. A cross-entropy also gives its gradient for the logits. */
final class LossLoaders {
  private LossLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "L2Loss" -> _ -> Layers.widened(0, Operation.unary(x -> x.square().sum().mul(0.5)));
      case "SoftmaxCrossEntropyWithLogits" ->
          _ -> Layers.widened(0, in -> dense(in.get(0), in.get(1)));
      case "SparseSoftmaxCrossEntropyWithLogits" ->
          node -> Layers.widened(0, in -> sparse(node.op(), in.get(0), in.get(1)));
      default -> null;
    };
  }

  private static List<Tensor> dense(Tensor logits, Tensor labels) {
    Tensor rows = Balboa.broadcastArrays(logits, labels).getFirst();
    Tensor logs = Layers.shaped("logits", rows, Shape.unknown(2)).logSoftmax(1);
    return List.of(labels.mul(logs.neg()).sum(1), logs.exp().sub(labels));
  }

  private static List<Tensor> sparse(String op, Tensor logits, Tensor labels) {
    Tensor logs = Layers.shaped("logits", logits, Shape.unknown(2)).logSoftmax(1);
    Layers.shaped("labels", labels, Shape.of(logits.shape().size(0)));
    Size classes = Size.of(logits, 1);
    Tensor picks = new InRange(op, "label").apply(labels, classes).expandDims(1);
    return List.of(
        logs.takeAlongAxis(picks, 1).squeeze(1).neg(),
        logs.exp().sub(picks.eq(Iota.of(classes)).cast(logs.dtype())));
  }
}
