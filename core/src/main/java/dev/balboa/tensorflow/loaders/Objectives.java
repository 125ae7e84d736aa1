package dev.balboa.tensorflow.loaders;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.layers.InRange;
import dev.balboa.internal.ops.Iota;
import dev.balboa.internal.tensor.Size;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;

/** Loads losses. A cross-entropy also gives its gradient for the logits. */
final class Objectives {
  private Objectives() {}

  static Operation load(NodeView node) {
    return Layers.widened(
        0,
        switch (node.op()) {
          case "L2Loss" -> Operation.unary(x -> x.square().sum().mul(0.5));
          case "SoftmaxCrossEntropyWithLogits" -> in -> dense(in.get(0), in.get(1));
          case "SparseSoftmaxCrossEntropyWithLogits" ->
              in -> sparse(node.op(), in.get(0), in.get(1));
          default -> throw Registry.notInFamily(node);
        });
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
