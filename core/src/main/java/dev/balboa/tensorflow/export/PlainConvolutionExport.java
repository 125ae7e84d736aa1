package dev.balboa.tensorflow.export;

import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.window.ConvolutionPass;
import dev.balboa.internal.cpu.window.SlidingWindow;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Writes a convolution without dilation or explicit padding. A signal becomes an image of one row,
 * and groups become slices unless TensorFlow's depthwise ops fit.
 *
 * <p>The operands are those of {@code Convolve}, so one of them may be a vector of sizes.
 *
 * @param graph where the nodes go
 * @param pass which of the three
 * @param groups the number of independent runs of channels
 * @param filter the filter's shape
 */
record PlainConvolutionExport(GraphWriter graph, ConvolutionPass pass, int groups, Shape filter) {
  Port write(List<SlidingWindow> slides, Port[] operands) {
    if (slides.size() == 1) {
      return writeSignal(slides.getFirst(), operands);
    } else if (groups == 1) {
      return writeOneGroup(slides, operands);
    }
    boolean depthwise =
        filter.isFullyDefined()
            && filter.numElements() > 0
            && filter.size(-2) == 1
            && slides.size() == 2
            && slides.getFirst().stride() == slides.getLast().stride();
    return depthwise ? writeDepthwise(slides, operands) : writeSlices(slides, operands);
  }

  private Port writeSignal(SlidingWindow slide, Port[] operands) {
    Port[] rows = new Port[operands.length];
    Arrays.setAll(rows, i -> withRow(operands[i], i == 1 ? 0 : 1));
    Port result =
        new PlainConvolutionExport(graph, pass, groups, Shape.of(1).concatenateWith(filter))
            .write(List.of(slide, slide), rows);
    return WindowNodes.squeeze(graph, result, pass == ConvolutionPass.FILTER_GRADIENT ? 0 : 1);
  }

  private Port withRow(Port operand, int axis) {
    if (operand.dtype() != INT64) {
      return graph.expandDims(operand, axis);
    }
    Port sizes = graph.concat(0, operand, graph.integers(1));
    return graph.gather(
        sizes, axis == 0 ? graph.integers(3, 0, 1, 2) : graph.integers(0, 3, 1, 2), 0);
  }

  private Port writeOneGroup(List<SlidingWindow> slides, Port[] operands) {
    return slides.size() == 2
        ? node("Conv2D" + suffix(), slides, operands)
        : node(
            "Conv3D" + suffix() + (pass == ConvolutionPass.FORWARD ? "" : "V2"), slides, operands);
  }

  /** TensorFlow's depthwise filter is {@code [height, width, channels, multiplier]}. */
  private Port writeDepthwise(List<SlidingWindow> slides, Port[] operands) {
    Port sizes = graph.integers(filter.size(0), filter.size(1), groups, filter.size(3) / groups);
    Port[] inputs = operands.clone();
    inputs[1] = pass == ConvolutionPass.FILTER_GRADIENT ? sizes : graph.reshape(operands[1], sizes);
    Port result = node("DepthwiseConv2dNative" + suffix(), slides, inputs);
    return pass == ConvolutionPass.FILTER_GRADIENT ? graph.reshape(result, operands[1]) : result;
  }

  private Port writeSlices(List<SlidingWindow> slides, Port[] operands) {
    int last = slides.size() + 1;
    List<Port[]> slices = Arrays.stream(operands).map(operand -> split(operand, last)).toList();
    Port[] results = new Port[groups];
    Arrays.setAll(
        results,
        group ->
            writeOneGroup(slides, slices.stream().map(parts -> parts[group]).toArray(Port[]::new)));
    return graph.concat(last, results);
  }

  private Port[] split(Port operand, int axis) {
    if (operand.dtype() == INT64) {
      long[] divisors = LongStream.rangeClosed(0, axis).map(i -> i == axis ? groups : 1).toArray();
      Port sizes = graph.op("FloorDiv", operand, graph.integers(divisors));
      return Collections.nCopies(groups, sizes).toArray(Port[]::new);
    }
    return graph
        .node("Split", graph.int32(axis), operand)
        .attr("T", operand.dtype())
        .attr("num_split", groups)
        .outputs(Collections.nCopies(groups, operand.dtype()).toArray(DType[]::new));
  }

  private String suffix() {
    return switch (pass) {
      case FORWARD -> "";
      case INPUT_GRADIENT -> "BackpropInput";
      case FILTER_GRADIENT -> "BackpropFilter";
    };
  }

  private Port node(String op, List<SlidingWindow> slides, Port[] operands) {
    Port[] inputs = new Port[operands.length];
    Arrays.setAll(
        inputs, i -> operands[i].dtype() == INT64 ? graph.cast(operands[i], INT32) : operands[i]);
    DType type = operands[operands.length - 1].dtype();
    return WindowNodes.sliding(graph.node(op, inputs), slides).attr("T", type).output(type);
  }
}
