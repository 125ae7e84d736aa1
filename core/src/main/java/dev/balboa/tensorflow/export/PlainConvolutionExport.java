package dev.balboa.tensorflow.export;

import static dev.balboa.DType.INT32;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.window.ConvolutionPass;
import dev.balboa.internal.cpu.window.SlidingWindow;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Writes a convolution without explicit padding. A signal becomes an image of one row, and groups
 * become slices where TensorFlow has no op for them.
 *
 * <p>The operands are those of {@link ConvolutionOp}, so one may be an int32 vector of sizes.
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
    } else if (isDepthwise(slides)) {
      return writeDepthwise(slides, operands);
    }
    boolean hasGroups = pass == ConvolutionPass.FORWARD && slides.size() == 2;
    if (groups == 1) {
      return writeOneNode(slides, operands);
    }
    // TensorFlow's optimiser would join it with a bias, into a kernel that refuses groups.
    return hasGroups
        ? graph.arithmetic().barrier(writeOneNode(slides, operands))
        : writeSlices(slides, operands);
  }

  /** Returns whether TensorFlow's depthwise ops fit. */
  boolean isDepthwise(List<SlidingWindow> slides) {
    return groups > 1
        && filter.isFullyDefined()
        && filter.numElements() > 0
        && filter.size(-2) == 1
        && slides.size() < 3
        && slides.getFirst().stride() == slides.getLast().stride();
  }

  private Port writeSignal(SlidingWindow slide, Port[] operands) {
    // The depthwise ops need the same stride along both axes.
    int stride = isDepthwise(List.of(slide)) ? slide.stride() : 1;
    SlidingWindow across = new SlidingWindow(stride, 1, slide.same(), 0, 0);
    Port[] rows = new Port[operands.length];
    Arrays.setAll(rows, i -> withRow(operands[i], i == 1 ? 0 : 1));
    Port result =
        new PlainConvolutionExport(graph, pass, groups, Shape.of(1).concatenateWith(filter))
            .write(List.of(across, slide), rows);
    return graph.squeeze(result, pass == ConvolutionPass.FILTER_GRADIENT ? 0 : 1);
  }

  private Port withRow(Port operand, int axis) {
    if (operand.dtype() != INT32) {
      return graph.expandDims(operand, axis);
    }
    List<Port> sizes = graph.sizes().entries(operand.withShape(Shape.vector(3)));
    sizes.add(axis, graph.int32(1));
    return graph.sizes().vector(sizes);
  }

  private Port writeOneNode(List<SlidingWindow> slides, Port[] operands) {
    return slides.size() == 2
        ? node("Conv2D" + suffix(), slides, operands)
        : node(
            "Conv3D" + suffix() + (pass == ConvolutionPass.FORWARD ? "" : "V2"), slides, operands);
  }

  /** TensorFlow's depthwise filter is {@code [height, width, channels, multiplier]}. */
  private Port writeDepthwise(List<SlidingWindow> slides, Port[] operands) {
    Port sizes = graph.int32s(filter.size(0), filter.size(1), groups, filter.size(3) / groups);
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
            writeOneNode(slides, slices.stream().map(parts -> parts[group]).toArray(Port[]::new)));
    return graph.concat(last, results);
  }

  private Port[] split(Port operand, int axis) {
    if (operand.dtype() != INT32) {
      return graph.split(operand, groups, axis);
    }
    List<Port> sizes = graph.sizes().entries(operand.withShape(Shape.vector(axis + 1)));
    sizes.set(axis, graph.sizes().dividedBy(sizes.get(axis), groups));
    return Collections.nCopies(groups, graph.sizes().vector(sizes)).toArray(Port[]::new);
  }

  private String suffix() {
    return switch (pass) {
      case FORWARD -> "";
      case INPUT_GRADIENT -> "BackpropInput";
      case FILTER_GRADIENT -> "BackpropFilter";
    };
  }

  private Port node(String op, List<SlidingWindow> slides, Port[] operands) {
    DType type = operands[operands.length - 1].dtype();
    return WindowNodes.sliding(graph.node(op, operands), slides)
        .attr(
            "dilations", WindowNodes.perAxis(1, slides.stream().mapToLong(SlidingWindow::dilation)))
        .attr("T", type)
        .output(type);
  }
}
