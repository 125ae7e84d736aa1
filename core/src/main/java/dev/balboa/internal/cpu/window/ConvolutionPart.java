package dev.balboa.internal.cpu.window;

import dev.balboa.ffi.ConvolutionShape;
import dev.balboa.ffi.OneDnn;
import dev.balboa.ffi.WindowAxis;
import java.util.ArrayList;
import java.util.List;

/**
 * What one call of oneDNN takes of a convolution: some images, or a band of one.
 *
 * @param imageStart the element of the images at which it starts
 * @param outputStart the same for the output
 */
record ConvolutionPart(ConvolutionShape shape, long imageStart, long outputStart) {
  /** oneDNN takes tensors below 2 GB. */
  private static final long MOST_ELEMENTS = 1 << 28;

  /**
   * A primitive's size grows with the last spatial axis. So long signals are cut into bands of this
   * length, which serve signals of every other length too.
   */
  private static final long SIGNAL_BAND = 4096;

  /** Divides a pass into about so many parts, or into more if oneDNN needs them smaller. */
  static List<ConvolutionPart> divide(ConvolutionPass pass, ConvolutionShape whole, long wanted) {
    ConvolutionPart image = images(whole, 0, 1);
    long rows = bandRows(pass, whole, wanted);
    long fitting = MOST_ELEMENTS / Math.max(image.imageCount(), image.outputCount());
    if (pass == ConvolutionPass.FILTER_GRADIENT) {
      fitting = Math.min(fitting, OneDnn.LONGEST_SUM / image.windowCount());
    }
    boolean banded = rows < whole.axes().getFirst().output();
    // A multiple of what was wanted keeps the workers' shares even.
    long count = Math.ceilDiv(whole.batch(), Math.max(1, fitting) * wanted) * wanted;
    long each = banded ? 1 : Math.ceilDiv(whole.batch(), count);
    List<ConvolutionPart> parts = new ArrayList<>();
    for (long first = 0; first < whole.batch(); first += each) {
      ConvolutionPart part = images(whole, first, Math.min(each, whole.batch() - first));
      parts.addAll(banded ? part.bands(pass, rows) : List.of(part));
    }
    return parts;
  }

  /** Returns how many windows along the first axis a part may have. */
  private static long bandRows(ConvolutionPass pass, ConvolutionShape whole, long wanted) {
    long all = whole.axes().getFirst().output();
    long rows =
        switch (pass) {
          case FORWARD -> Math.ceilDiv(all, Math.ceilDiv(wanted, whole.batch()));
          case INPUT_GRADIENT -> all; // Neighbouring bands would write the same rows.
          case FILTER_GRADIENT ->
              Math.max(
                  leastRows(pass, whole),
                  OneDnn.LONGEST_SUM / (new Windows(whole.axes()).count() / all));
        };
    boolean signal = whole.axes().size() == 1 && pass != ConvolutionPass.INPUT_GRADIENT;
    return signal ? Math.min(rows, SIGNAL_BAND) : rows;
  }

  /** Keeps bands as thick as the window, since oneDNN gets some thinner filter gradients wrong. */
  private static long leastRows(ConvolutionPass pass, ConvolutionShape shape) {
    boolean atRisk = pass == ConvolutionPass.FILTER_GRADIENT && shape.axes().size() > 1;
    return atRisk ? shape.axes().getFirst().span() : 1;
  }

  private static ConvolutionPart images(ConvolutionShape whole, long first, long count) {
    Windows windows = new Windows(whole.axes());
    return new ConvolutionPart(
        resized(whole, count, whole.axes()),
        first * windows.inputCells() * whole.inChannels(),
        first * windows.count() * whole.outChannels());
  }

  long imageCount() {
    return shape.batch() * new Windows(shape.axes()).inputCells() * shape.inChannels();
  }

  long windowCount() {
    return shape.batch() * new Windows(shape.axes()).count();
  }

  long outputCount() {
    return windowCount() * shape.outChannels();
  }

  /** Divides one image along its first axis. Neighbouring bands read some of the same rows. */
  private List<ConvolutionPart> bands(ConvolutionPass pass, long rows) {
    WindowAxis axis = shape.axes().getFirst();
    long least = leastRows(pass, shape);
    List<ConvolutionPart> bands = new ArrayList<>();
    long first = 0;
    while (first < axis.output()) {
      long left = axis.output() - first;
      long outputs = left < rows + least ? left : rows;
      long top = first * axis.stride() - axis.padBefore();
      long start = Math.max(0, top);
      long end = Math.min(axis.input(), top + (outputs - 1) * axis.stride() + axis.span());
      if (end <= start) { // Nothing but padding.
        return List.of(this);
      }
      List<WindowAxis> axes = new ArrayList<>(shape.axes());
      axes.set(
          0,
          new WindowAxis(
              end - start, outputs, axis.size(), axis.stride(), axis.dilation(), start - top));
      bands.add(
          new ConvolutionPart(
              resized(shape, 1, axes),
              imageStart + start * (imageCount() / axis.input()),
              outputStart + first * (outputCount() / axis.output())));
      first += outputs;
    }
    return bands;
  }

  private static ConvolutionShape resized(
      ConvolutionShape shape, long batch, List<WindowAxis> axes) {
    return new ConvolutionShape(
        batch, shape.inChannels(), shape.outChannels(), shape.groups(), axes);
  }
}
