package dev.balboa.tensorflow.export;

import static dev.balboa.DType.INT32;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.window.ConvolutionPass;
import dev.balboa.internal.ops.image.BilinearCrop;
import dev.balboa.internal.ops.image.BilinearResize;
import dev.balboa.internal.ops.image.NonMaxSuppression;
import dev.balboa.internal.ops.image.Resize;
import dev.balboa.internal.ops.norm.BatchNorm;
import dev.balboa.internal.ops.norm.LayerNorm;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.ops.window.Pool;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;

/** The TensorFlow forms of the layers of networks, and the ops on images. */
final class NetworkExports {
  private NetworkExports() {}

  static void addTo(ExportTable table) {
    table.add(ConvolutionOp.class, NetworkExports::convolution);
    table.add(Pool.class, NetworkExports::pool);
    table.addAll(LayerNorm.class, NetworkExports::layerNorm);
    table.add(BatchNorm.class, NetworkExports::rescale);
    table.add(BilinearResize.class, NetworkExports::bilinearResize);
    table.add(BilinearCrop.class, NetworkExports::bilinearCrop);
    table.addAll(NonMaxSuppression.class, NetworkExports::nonMaxSuppression);
  }

  private static Port convolution(ConvolutionOp op, GraphWriter graph, Port[] inputs, Spec result) {
    Shape filter =
        op.pass() == ConvolutionPass.FILTER_GRADIENT ? result.shape() : inputs[1].shape();
    return new ConvolutionExport(graph, op, filter)
        .write(Arrays.stream(inputs).map(graph::widen).toArray(Port[]::new), result.shape());
  }

  private static Port pool(Pool op, GraphWriter graph, Port[] inputs, Spec result) {
    Port image = graph.widen(inputs[0]);
    Port values = inputs.length > 1 ? graph.widen(inputs[1]) : image;
    graph.require().someChannels(image.shape().size(-1));
    Port output = new PoolExport(graph, op.sizes(), op.slides()).write(op.step(), image, values);
    return op.step().isBackward()
        ? output
        : WindowNodes.checkFit(graph, op.slides(), output.withShape(result.shape()));
  }

  private static Port[] layerNorm(LayerNorm op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Port last = graph.integers(-1);
    Port x = graph.check().channels(inputs[0], 1, inputs[1], 0);
    x = graph.check().channels(x, 1, inputs[2], 0);
    // In float64 no sum or square of float32 overflows, and the mean has the digits to be taken
    // off.
    Port wide = graph.cast(x, DType.FLOAT64);
    Port rows = op.centred() ? graph.op("Sub", wide, graph.reduce("Mean", wide, last, true)) : wide;
    Port meanSquare = graph.reduce("Mean", graph.op("Square", rows), last, true);
    Port deviation =
        graph.op("Sqrt", graph.op("AddV2", meanSquare, graph.like(wide, op.epsilon())));
    Port standard = graph.cast(graph.op("RealDiv", rows, deviation), x.dtype());
    return new Port[] {graph.op("AddV2", graph.op("Mul", standard, inputs[1]), inputs[2])};
  }

  private static Port rescale(BatchNorm op, GraphWriter graph, Port[] inputs, Spec result) {
    Port x = inputs[0];
    for (int i = 1; i < inputs.length; i++) {
      x = graph.check().channels(x, 1, inputs[i], 0);
    }
    Port centred = graph.op("Sub", x, inputs[1]);
    return graph.op("AddV2", graph.op("Mul", centred, inputs[2]), inputs[3]);
  }

  private static Port bilinearResize(
      BilinearResize op, GraphWriter graph, Port[] inputs, Spec result) {
    graph.require().someChannels(result.shape().size(-1));
    return graph
        .typed("ResizeBilinear", inputs[0], graph.cast(inputs[1], DType.INT32))
        .attr("align_corners", op.composed().grid() == Resize.Grid.CORNERS)
        .attr("half_pixel_centers", op.composed().grid() == Resize.Grid.HALF_PIXEL)
        .output(DType.FLOAT32);
  }

  private static Port bilinearCrop(BilinearCrop op, GraphWriter graph, Port[] inputs, Spec result) {
    Port owners = graph.cast(inputs[2], INT32);
    return graph
        .typed("CropAndResize", inputs[0], inputs[1], owners, graph.cast(inputs[3], INT32))
        .attr("extrapolation_value", (float) op.composed().outside())
        .output(DType.FLOAT32);
  }

  private static Port[] nonMaxSuppression(
      NonMaxSuppression op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Port[] outputs =
        graph.typed("NonMaxSuppressionV5", inputs).outputs(INT32, results[1].dtype(), INT32);
    return Arrays.copyOf(outputs, 2);
  }
}
