package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;
import static dev.balboa.tensorflow.nodes.Operation.single;

import dev.balboa.Tensor;
import dev.balboa.nn.Activations;
import dev.balboa.nn.BatchStats;
import dev.balboa.nn.Norms;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Loads the ops into which TensorFlow's tools join several, when they optimise a graph for
 * inference.
 */
final class FusedLoaders {
  private FusedLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "FusedPadConv2D" -> node -> takingAll(node, 3, padAndConvolve(node));
      case "FusedResizeAndPadConv2D" -> FusedLoaders::resizeFirst;
      case "_FusedConv2D" -> node -> followed(node, Registry.as("Conv2D", 2, node));
      case "_FusedMatMul" -> node -> followed(node, Registry.as("MatMul", 2, node));
      case "_FusedDepthwiseConv2dNative", "FusedDepthwiseConv2dNative" ->
          node -> followed(node, Registry.as("DepthwiseConv2dNative", 2, node));
      default -> null;
    };
  }

  private static Operation padAndConvolve(NodeView node) {
    Operation pad = Registry.as("MirrorPad", 2, node);
    Operation convolve = Registry.as("Conv2D", 2, node);
    return in -> convolve.apply(List.of(pad.apply(in.subList(0, 2)).getFirst(), in.get(2)));
  }

  private static Operation resizeFirst(NodeView node) {
    NodeDef def =
        node.def().toBuilder()
            .putAttr(
                "align_corners",
                AttrValue.newBuilder().setB(node.bool("resize_align_corners", false)).build())
            .build();
    Operation resize = Registry.as("ResizeBilinear", 2, new NodeView(def));
    Operation rest = padAndConvolve(node);
    return takingAll(
        node,
        4,
        in ->
            rest.apply(
                List.of(
                    resize.apply(in.subList(0, 2)).getFirst().cast(in.getFirst().dtype()),
                    in.get(2),
                    in.get(3))));
  }

  /** Each further op takes its operands from the inputs after the product's two. */
  private static Operation followed(NodeView node, Operation product) {
    var _ = node.choice("data_format", "NHWC", "NHWC");
    List<BiFunction<Tensor, Iterator<Tensor>, Tensor>> steps =
        node.strings("fused_ops").stream().map(op -> step(node, op)).toList();
    return single(in -> {
      Tensor x = product.apply(in.subList(0, 2)).getFirst();
      Iterator<Tensor> operands = in.listIterator(2);
      for (BiFunction<Tensor, Iterator<Tensor>, Tensor> step : steps) {
        x = step.apply(x, operands);
      }
      return x;
    });
  }

  private static BiFunction<Tensor, Iterator<Tensor>, Tensor> step(NodeView node, String op) {
    return switch (op) {
      case "BiasAdd", "Add" -> (x, more) -> x.add(more.next());
      case "FusedBatchNorm" ->
          (x, more) ->
              Norms.batchNorm(
                  x,
                  more.next(),
                  more.next(),
                  new BatchStats(more.next(), more.next()),
                  node.real("epsilon", 1e-4f));
      case "Prelu" -> (x, more) -> where(x.gt(0), x, x.mul(more.next()));
      case "LeakyRelu" -> (x, _) -> Activations.leakyRelu(x, node.real("leakyrelu_alpha", 0.2f));
      case "GeluExact" -> (x, _) -> Activations.gelu(x);
      case "GeluApproximate" -> (x, _) -> Activations.geluTanh(x);
      case "Relu", "Relu6", "Elu", "Tanh", "Sigmoid" -> {
        Operation activation = Registry.as(op, 1, node);
        yield (x, _) -> activation.apply(List.of(x)).getFirst();
      }
      default -> throw node.unsupported("fused_ops");
    };
  }
}
