package dev.balboa.tensorflow.export;

import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.export.WindowNodes.entry;
import static dev.balboa.tensorflow.export.WindowNodes.perAxis;

import dev.balboa.Shape;
import dev.balboa.internal.cpu.window.ConvolutionPass;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.window.ConvolutionOp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Writes a convolution for TensorFlow's plain CPU kernels, most of which have no dilation or
 * explicit padding. The image is padded first, and along a dilated axis the cells of each window
 * are gathered side by side. A filter with zeros in its gaps would do too, but its work grows with
 * the dilation, and its zeros would turn an infinite cell into NaN.
 */
final class ConvolutionExport {
  private final GraphWriter graph;
  private final ConvolutionOp op;
  private final List<SlidingWindow> slides;
  private final Shape filterShape;

  ConvolutionExport(GraphWriter graph, ConvolutionOp op, Shape filterShape) {
    this.graph = graph;
    this.op = op;
    this.slides = op.slides();
    this.filterShape = filterShape;
  }

  /** Takes the op's inputs, widened, and the shape of its result. */
  Port write(Port[] inputs, Shape result) {
    graph.require().someChannels(filterShape.size(-2));
    return switch (op.pass()) {
      case FORWARD -> {
        // TensorFlow takes an image with a multiple of the filter's channels to be in groups.
        Port image = graph.check().channels(inputs[0], op.groups(), inputs[1], slides.size());
        Port output = writePass(new Port[] {image, inputs[1]});
        yield WindowNodes.checkFit(graph, slides, output.withShape(result));
      }
      case INPUT_GRADIENT -> writePass(inputs);
      case FILTER_GRADIENT -> {
        // With no windows to add up, its kernels leave the result unwritten.
        Port sums = writePass(inputs);
        yield inputs[2].shape().numElements() > 0
            ? sums
            : graph.select(graph.isEmpty(inputs[2]), graph.like(sums, 0), sums);
      }
    };
  }

  private Port writePass(Port[] inputs) {
    if (slides.stream().allMatch(SlidingWindow::isPlain)) {
      return convolve(slides, inputs[0], inputs);
    }
    boolean backward = op.pass() == ConvolutionPass.INPUT_GRADIENT;
    Port sizes = backward ? inputs[0] : graph.shapeOf(inputs[0]);
    Port padding = totalPadding(sizes);
    Port before =
        slides.getFirst().same()
            ? graph.op("FloorDiv", padding, graph.integer(2))
            : vector(0, SlidingWindow::before);
    Port padded = graph.op("AddV2", sizes, padding);
    if (backward) {
      return graph.slice(writeInputGradient(padded, inputs), before, sizes);
    }
    Port widths = graph.pack(1, before, graph.op("Sub", padding, before));
    Port image =
        graph.typed("Pad", inputs[0], widths).attr("Tpaddings", INT64).output(inputs[0].dtype());
    for (int axis : dilatedAxes()) {
      image = graph.gather(image, cells(padded, axis), axis + 1);
    }
    return convolve(overGatheredCells(), image, inputs);
  }

  /** Writes the gradient for the gathered cells, and adds it up where they came from. */
  private Port writeInputGradient(Port padded, Port[] inputs) {
    Port[] sizes = new Port[slides.size() + 2];
    Port[] cells = new Port[slides.size()];
    Arrays.setAll(sizes, axis -> entry(graph, padded, axis));
    for (int axis : dilatedAxes()) {
      cells[axis] = cells(padded, axis);
      sizes[axis + 1] = entry(graph, graph.shapeOf(cells[axis]), 0);
    }
    Port gradient = convolve(overGatheredCells(), graph.pack(0, sizes), inputs);
    for (int axis : dilatedAxes()) {
      gradient = sumAt(gradient, cells[axis], entry(graph, padded, axis + 1), axis + 1);
    }
    return gradient;
  }

  private Port sumAt(Port values, Port positions, Port size, int axis) {
    int rank = slides.size() + 2;
    Port sums =
        graph
            .typed("UnsortedSegmentSum", graph.swapAxes(values, rank, 0, axis), positions, size)
            .attr("Tindices", INT64)
            .attr("Tnumsegments", INT64)
            .output(values.dtype());
    return graph.swapAxes(sums, rank, 0, axis);
  }

  private Port convolve(List<SlidingWindow> plain, Port image, Port[] inputs) {
    Port[] operands = inputs.clone();
    operands[0] = image;
    return new PlainConvolutionExport(graph, op.pass(), op.groups(), filterShape)
        .write(plain, operands);
  }

  private Port totalPadding(Port sizes) {
    if (!slides.getFirst().same()) {
      return vector(0, slide -> (long) slide.before() + slide.after());
    }
    Port last = graph.op("Sub", sizes, graph.integer(1));
    // How many cells the last window has to the end of the input, less one.
    Port left = graph.op("FloorMod", last, vector(1, SlidingWindow::stride));
    LongStream reaches = IntStream.range(0, slides.size()).mapToLong(axis -> span(axis) - 1);
    Port missing = graph.op("Sub", graph.integers(perAxis(0, reaches)), left);
    return graph.op("Maximum", missing, graph.integer(0));
  }

  /** Writes the positions that the windows read along a padded axis, window after window. */
  private Port cells(Port padded, int axis) {
    SlidingWindow slide = slides.get(axis);
    Port limit = graph.op("Sub", entry(graph, padded, axis + 1), graph.integer(span(axis) - 1));
    Port starts =
        graph
            .node("Range", graph.integer(0), limit, graph.integer(slide.stride()))
            .attr("Tidx", INT64)
            .output(INT64);
    long[] taps = LongStream.range(0, window(axis)).map(tap -> tap * slide.dilation()).toArray();
    Port table = graph.op("AddV2", graph.expandDims(starts, 1), graph.integers(taps));
    return graph.reshape(table, graph.integers(-1));
  }

  private List<SlidingWindow> overGatheredCells() {
    List<SlidingWindow> plain = new ArrayList<>();
    for (SlidingWindow slide : slides) {
      int stride = slide.dilation() == 1 ? slide.stride() : (int) window(plain.size());
      plain.add(new SlidingWindow(stride, 1, false, 0, 0));
    }
    return plain;
  }

  private int[] dilatedAxes() {
    return IntStream.range(0, slides.size()).filter(i -> slides.get(i).dilation() > 1).toArray();
  }

  private long span(int axis) {
    return slides.get(axis).span(window(axis));
  }

  private long window(int axis) {
    if (filterShape.size(axis) < 0) {
      throw graph.refuse("a dilated filter needs known spatial sizes, not " + filterShape);
    }
    return filterShape.size(axis);
  }

  private Port vector(long outer, ToLongFunction<SlidingWindow> value) {
    return graph.integers(perAxis(outer, slides.stream().mapToLong(value)));
  }
}
