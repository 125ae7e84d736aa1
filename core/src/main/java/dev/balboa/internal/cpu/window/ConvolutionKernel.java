package dev.balboa.internal.cpu.window;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.ffi.ConvolutionShape;
import dev.balboa.ffi.WindowAxis;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.matmul.PanelGemm;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs one pass of a convolution: on oneDNN where it can, and otherwise as matrix products.
 *
 * @param pass which array is computed
 * @param image the shape of the images
 * @param filter the shape of the filter
 * @param slides how the filter moves along each spatial axis
 * @param groups the number of independent runs of channels
 */
public record ConvolutionKernel(
    ConvolutionPass pass, Shape image, Shape filter, List<SlidingWindow> slides, int groups) {
  /**
   * Writes the pass into a new tensor.
   *
   * @param inputs the image, the filter and the output's gradient. The one that the pass computes
   *     is not read
   */
  public void run(Dense result, Dense[] inputs, Epilogue epilogue) {
    if (!isWideProduct(result, inputs)
        || !PanelGemm.tryRun(result, inputs[0], inputs[1], epilogue)) {
      runWindows(result, inputs, epilogue);
    }
  }

  /**
   * A 1 x 1 convolution is a matrix product. With a large filter, the workers had better each take
   * a part of that, than each read all of it for a part of the image.
   */
  private boolean isWideProduct(Dense result, Dense[] inputs) {
    return pass == ConvolutionPass.FORWARD
        && result.dtype() == DType.FLOAT32
        && inputs[0].dtype() == DType.FLOAT32
        && inputs[1].dtype() == DType.FLOAT32
        && groups == 1
        && filter.numElements() > NativeConvolution.CACHED_FILTER_ELEMENTS
        && filter.size(-2) <= PanelGemm.LONGEST_SUM
        && image.numElements() > 0
        && geometry().axes().stream()
            .allMatch(axis ->
                axis.size() == 1
                    && axis.stride() == 1
                    && axis.padBefore() == 0
                    && axis.output() == axis.input());
  }

  private void runWindows(Dense result, Dense[] inputs, Epilogue epilogue) {
    DType type = Types.working(result.dtype());
    long count = result.shape().numElements();
    try (Workspace work = new Workspace()) {
      Floats target = new Floats(type, work.output(result, type));
      if (image.numElements() == 0 || filter.numElements() == 0) {
        target.clear(0, count);
        return;
      }
      Operands data =
          new Operands(
              pass == ConvolutionPass.INPUT_GRADIENT
                  ? target
                  : new Floats(type, work.contiguous(inputs[0], type)),
              pass == ConvolutionPass.FILTER_GRADIENT
                  ? target
                  : new Floats(type, work.contiguous(inputs[1], type)),
              pass == ConvolutionPass.FORWARD
                  ? target
                  : new Floats(type, work.contiguous(inputs[2], type)));
      ConvolutionShape shape = geometry();
      if (!WinogradConvolution.tryRun(pass, shape, data, inputs[1], work, epilogue)
          && !NativeConvolution.tryRun(pass, shape, data, inputs[1], work, epilogue)) {
        new Im2colConvolution(shape, data).run(pass);
        epilogue.finish(target.address(), count / shape.outChannels(), 0, shape.outChannels());
      }
    }
  }

  /** The three arrays, of which the pass writes one. For a gradient, the output is its gradient. */
  record Operands(Floats image, Floats filter, Floats output) {}

  private ConvolutionShape geometry() {
    List<WindowAxis> axes = new ArrayList<>();
    for (int axis = 0; axis < slides.size(); axis++) {
      axes.add(slides.get(axis).over(image.size(axis + 1), filter.size(axis)));
    }
    return new ConvolutionShape(image.size(0), image.size(-1), filter.size(-1), groups, axes);
  }
}
