package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.UINT8;

import dev.balboa.Shape;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.image.BilinearCrop;
import dev.balboa.internal.ops.image.BilinearResize;
import dev.balboa.internal.ops.image.NearestResize;
import dev.balboa.internal.ops.image.NonMaxSuppression;
import dev.balboa.internal.ops.image.Resize;
import dev.balboa.internal.ops.matmul.Attention;
import dev.balboa.internal.ops.norm.BatchNorm;
import dev.balboa.internal.ops.norm.InferenceBatchNorm;
import dev.balboa.internal.ops.norm.LayerNorm;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.ops.window.Pool;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.export.AttentionForm;

/** The TensorFlow forms of the layers of networks, and the ops on images. */
final class NetworkExports {
  private NetworkExports() {}

  static void addTo(ExportTable table) {
    table.add(
        ConvolutionOp.class,
        (op, graph, inputs, result) -> ConvolutionExport.write(op, graph, inputs, result));
    table.add(Pool.class, NetworkExports::pool);
    table.addAll(
        LayerNorm.class, (op, graph, inputs, _) -> new Port[] {layerNorm(op, graph, inputs)});
    table.add(InferenceBatchNorm.class, NetworkExports::batchNorm);
    table.add(BatchNorm.class, NetworkExports::rescale);
    table.add(
        Attention.class,
        (op, graph, inputs, _) -> graph.inTensorCalls(inputs, new AttentionForm(op)::apply));
    table.add(BilinearResize.class, NetworkExports::bilinearResize);
    table.add(NearestResize.class, NetworkExports::nearestResize);
    table.add(BilinearCrop.class, NetworkExports::bilinearCrop);
    table.addAll(NonMaxSuppression.class, NetworkExports::nonMaxSuppression);
  }

  private static Port pool(Pool op, GraphWriter graph, Port[] inputs, Spec result) {
    if (!op.slides().stream().allMatch(SlidingWindow::isPlain)) {
      throw graph.refuse("its padding is neither SAME nor VALID");
    }
    Port image = graph.widen(inputs[0]);
    Port values = inputs.length > 1 ? graph.widen(inputs[1]) : image;
    graph.require().someChannels(image.shape().size(-1));
    return new PoolExport(graph, op.sizes(), op.slides()).write(op.step(), image, values);
  }

  /**
   * In the pattern that tf2onnx fuses. That of {@code tf.nn.moments} would be fused by TensorFlow
   * too, but with an epsilon of 0.001 whatever the graph says.
   */
  private static Port layerNorm(LayerNorm op, GraphWriter graph, Port[] inputs) {
    Port x = inputs[0];
    int last = x.rank() - 1;
    Port rows = op.centred() ? graph.op("Sub", x, graph.reduce("Mean", x, true, last)) : x;
    Port meanSquare = graph.reduce("Mean", graph.op("Square", rows), true, last);
    Port factor = graph.op("Rsqrt", graph.op("AddV2", meanSquare, op.epsilon()));
    Port scaled = graph.op("Mul", graph.op("Mul", rows, factor), inputs[1]);
    return inputs[2].isZero() ? scaled : graph.op("AddV2", scaled, inputs[2]);
  }

  private static Port batchNorm(
      InferenceBatchNorm op, GraphWriter graph, Port[] inputs, Spec result) {
    if (result.dtype() != FLOAT32 || inputs[0].rank() != 4) {
      return graph.expanded(op, inputs);
    }
    return graph
        .typed("FusedBatchNormV3", inputs)
        .attr("U", FLOAT32)
        .attr("epsilon", (float) op.epsilon())
        .attr("data_format", "NHWC")
        .attr("is_training", false)
        .output(FLOAT32);
  }

  private static Port rescale(BatchNorm op, GraphWriter graph, Port[] inputs, Spec result) {
    Port centred = graph.arithmetic().sub(inputs[0], inputs[1]);
    return graph.op("AddV2", graph.op("Mul", centred, inputs[2]), inputs[3]);
  }

  private static Port bilinearResize(
      BilinearResize op, GraphWriter graph, Port[] inputs, Spec result) {
    graph.require().someChannels(result.shape().size(-1));
    Port sizes = graph.sizes().narrow(inputs[1]);
    return onGrid(graph.typed("ResizeBilinear", inputs[0], sizes), op.composed()).output(FLOAT32);
  }

  private static Port nearestResize(
      NearestResize op, GraphWriter graph, Port[] inputs, Spec result) {
    Shape from = inputs[0].shape();
    if (from.size(3) == 0
        || !op.holdsInFloat32(from.size(1), result.shape().size(1))
        || !op.holdsInFloat32(from.size(2), result.shape().size(2))) {
      return graph.expanded(op, inputs);
    }
    Port images = inputs[0].dtype() == UINT8 ? inputs[0] : graph.widenSigned(inputs[0]);
    Port sizes = graph.pack(0, graph.sizes().narrow(inputs[1]), graph.sizes().narrow(inputs[2]));
    return onGrid(graph.typed("ResizeNearestNeighbor", images, sizes), op.resize())
        .output(images.dtype());
  }

  private static GraphWriter.Builder onGrid(GraphWriter.Builder node, Resize resize) {
    return node.attr("align_corners", resize.grid() == Resize.Grid.CORNERS)
        .attr("half_pixel_centers", resize.grid() == Resize.Grid.HALF_PIXEL);
  }

  private static Port bilinearCrop(BilinearCrop op, GraphWriter graph, Port[] inputs, Spec result) {
    Port owners = graph.cast(inputs[2], INT32);
    return graph
        .typed("CropAndResize", inputs[0], inputs[1], owners, graph.sizes().narrow(inputs[3]))
        .attr("extrapolation_value", (float) op.composed().outside())
        .output(FLOAT32);
  }

  private static Port[] nonMaxSuppression(
      NonMaxSuppression op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Port[] outputs =
        graph.typed("NonMaxSuppressionV5", inputs).outputs(INT32, results[1].dtype(), INT32);
    return new Port[] {outputs[0].with(Trait.NOT_NEGATIVE), outputs[1]};
  }
}
