package dev.balboa.tensorflow.export;

import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Shape;
import dev.balboa.internal.cpu.window.ConvolutionPass;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.window.ComposedConvolution;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Writes a convolution's explicit padding, and the dilations that TensorFlow's CPU kernels lack.
 * Only its ordinary 2-D forward pass has them; the depthwise one ignores them without a word.
 *
 * @param graph where the nodes go
 * @param op the call
 * @param filter the filter's shape
 */
record ConvolutionExport(GraphWriter graph, ConvolutionOp op, Shape filter) {
  static Port write(ConvolutionOp op, GraphWriter graph, Port[] inputs, Spec result) {
    Shape filter =
        op.pass() == ConvolutionPass.FILTER_GRADIENT ? result.shape() : inputs[1].shape();
    graph.require().someChannels(filter.size(-2));
    ConvolutionExport export = new ConvolutionExport(graph, op, filter);
    if (export.lacksDilation() && !export.canInterleave()) {
      return graph.inTensorCalls(inputs, x -> new ComposedConvolution(op).apply(List.of(x)));
    }
    Port[] operands = new Port[inputs.length];
    Arrays.setAll(
        operands,
        i -> inputs[i].dtype() == INT64 ? graph.sizes().narrow(inputs[i]) : graph.widen(inputs[i]));
    return export.lacksDilation() ? export.writeInterleaved(operands) : export.write(operands);
  }

  private boolean lacksDilation() {
    return op.slides().stream().anyMatch(slide -> slide.dilation() > 1)
        && (!op.isForward() || op.slides().size() == 3 || plain().isDepthwise(op.slides()));
  }

  private boolean canInterleave() {
    return op.isForward()
        && filter.isFullyDefined()
        && op.slides().stream().allMatch(slide -> slide.stride() == 1);
  }

  private Port write(Port[] operands) {
    Port result =
        op.slides().stream().allMatch(slide -> slide.before() == 0 && slide.after() == 0)
            ? plain().write(op.slides(), operands)
            : writePadded(operands);
    if (op.pass() != ConvolutionPass.FILTER_GRADIENT || operands[2].shape().numElements() > 0) {
      return result;
    }
    // With no windows to add up, its kernels leave the result unwritten.
    return graph.select(graph.sizes().isEmpty(operands[2]), graph.like(result, 0), result);
  }

  private Port writePadded(Port[] operands) {
    if (IntStream.range(0, op.slides().size()).allMatch(this::padsAsSame)) {
      return plain().write(slides(true, SlidingWindow::dilation), operands);
    }
    Port before = graph.int32s(perAxis(SlidingWindow::before));
    Port after = graph.int32s(perAxis(SlidingWindow::after));
    List<SlidingWindow> valid = slides(false, SlidingWindow::dilation);
    Port[] padded = operands.clone();
    if (op.pass() != ConvolutionPass.INPUT_GRADIENT) {
      padded[0] = graph.pad(operands[0], graph.pack(1, before, after));
      return plain().write(valid, padded);
    }
    SizeNodes sizes = graph.sizes();
    List<Port> inner = sizes.entries(operands[0]);
    List<Port> outer = new ArrayList<>();
    for (long added : perAxis(slide -> (long) slide.before() + slide.after())) {
      outer.add(sizes.plus(inner.get(outer.size()), graph.int32(added)));
    }
    padded[0] = sizes.vector(outer);
    inner.set(0, graph.int32(-1));
    return graph.slice(plain().write(valid, padded), before, sizes.vector(inner));
  }

  /** Returns whether an axis's explicit padding is what SAME gives, for any size. */
  private boolean padsAsSame(int axis) {
    SlidingWindow slide = op.slides().get(axis);
    long total = filter.size(axis) < 0 ? -1 : slide.span(filter.size(axis)) - 1;
    return slide.stride() == 1
        && slide.before() == total / 2
        && slide.after() == total - total / 2
        && total >= 0;
  }

  /** Makes an image of each phase of the dilation, as tf.nn does. TFLite fuses that again. */
  private Port writeInterleaved(Port[] operands) {
    SizeNodes sizes = graph.sizes();
    List<Port> before = new ArrayList<>();
    List<Port> after = new ArrayList<>();
    List<Port> spare = new ArrayList<>();
    for (int axis = 0; axis < op.slides().size(); axis++) {
      SlidingWindow slide = op.slides().get(axis);
      long total =
          slide.same() ? slide.span(filter.size(axis)) - 1 : (long) slide.before() + slide.after();
      long first = slide.same() ? total / 2 : slide.before();
      Port shortfall = sizes.minus(graph.int32(-total), sizes.sizeOf(operands[0], axis + 1));
      spare.add(sizes.modulo(shortfall, slide.dilation()));
      before.add(graph.int32(first));
      after.add(sizes.plus(spare.getLast(), graph.int32(total - first)));
    }
    Port phases =
        rearrange("SpaceToBatchND", "Tpaddings", operands[0], sizes.widths(before, after));
    Port convolved = plain().write(slides(false, _ -> 1), new Port[] {phases, operands[1]});
    List<Port> none = Collections.nCopies(spare.size(), graph.int32(0));
    return rearrange("BatchToSpaceND", "Tcrops", convolved, sizes.widths(none, spare));
  }

  private Port rearrange(String name, String widthsType, Port images, Port widths) {
    Port block = graph.int32s(op.slides().stream().mapToLong(SlidingWindow::dilation).toArray());
    return graph
        .typed(name, images, block, widths)
        .attr("Tblock_shape", INT32)
        .attr(widthsType, INT32)
        .output(images.dtype());
  }

  /** Returns the op's strides, with no explicit padding. */
  private List<SlidingWindow> slides(boolean same, ToIntFunction<SlidingWindow> dilation) {
    return op.slides().stream()
        .map(slide -> new SlidingWindow(slide.stride(), dilation.applyAsInt(slide), same, 0, 0))
        .toList();
  }

  private long[] perAxis(ToLongFunction<SlidingWindow> value) {
    return WindowNodes.perAxis(0, op.slides().stream().mapToLong(value));
  }

  private PlainConvolutionExport plain() {
    return new PlainConvolutionExport(graph, op.pass(), op.groups(), filter);
  }
}
