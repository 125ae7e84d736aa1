package dev.balboa.internal.cpu.window;

/** A convolution or one of its gradients: which of the three arrays is computed. */
public enum ConvolutionPass {
  /** The output, from the image and the filter. */
  FORWARD,
  /** The image's gradient, from the filter and the output's gradient. */
  INPUT_GRADIENT,
  /** The filter's gradient, from the image and the output's gradient. */
  FILTER_GRADIENT
}
