package dev.balboa.ffi;

import java.util.List;
import java.util.stream.Stream;

/**
 * The sizes of a convolution. Data is dense and channels-last, {@code [batch, spatial...,
 * channels]}, and a plain filter is dense {@code [spatial..., inChannels / groups, outChannels]}.
 *
 * @param batch the number of images
 * @param inChannels the input's channels, over all groups
 * @param outChannels the output's channels, over all groups
 * @param groups the number of independent runs of channels
 * @param axes one to three spatial axes
 */
public record ConvolutionShape(
    long batch, long inChannels, long outChannels, long groups, List<WindowAxis> axes) {

  /** Copies the axes, and checks their number and that the groups divide the channels. */
  public ConvolutionShape {
    axes = WindowArrays.copyOfAxes(axes);
    if (groups < 1 || inChannels % groups != 0 || outChannels % groups != 0) {
      throw new IllegalArgumentException(
          "%s groups do not divide both %s input and %s output channels."
              .formatted(groups, inChannels, outChannels));
    }
  }

  long[] inputSizes() {
    return WindowArrays.sizes(axes, WindowAxis::input, batch, inChannels);
  }

  long[] outputSizes() {
    return WindowArrays.sizes(axes, WindowAxis::output, batch, outChannels);
  }

  /** In oneDNN's order: the groups if there are several, output, input, then the spatial axes. */
  long[] filterSizes() {
    return groups == 1
        ? WindowArrays.sizes(axes, WindowAxis::size, outChannels, inChannels)
        : WindowArrays.sizes(
            axes, WindowAxis::size, groups, outChannels / groups, inChannels / groups);
  }

  /** The strides of a plain filter, in the order of {@link #filterSizes}. */
  long[] plainFilterStrides() {
    long[] sizes = filterSizes();
    long[] strides = new long[sizes.length];
    int firstSpatial = sizes.length - axes.size();
    long stride = 1;
    // Output channels vary fastest, then their group, then input channels.
    for (int axis : groups == 1 ? new int[] {0, 1} : new int[] {1, 0, 2}) {
      strides[axis] = stride;
      stride *= sizes[axis];
    }
    for (int axis = sizes.length - 1; axis >= firstSpatial; axis--) {
      strides[axis] = stride;
      stride *= sizes[axis];
    }
    return strides;
  }

  /**
   * Returns whether oneDNN 3.13's kernels go wrong on shapes of this kind. Each kind is wider than
   * the faults that tests have found in it.
   */
  boolean isUnsoundFor(Convolution.Pass pass) {
    return switch (pass) {
      case FORWARD -> hasOneStridedColumn();
      case FILTER_GRADIENT -> hasAwkwardDepth() || samplesFewChannels();
      case INPUT_GRADIENT -> false;
    };
  }

  /** With AVX-512, all but the first rows stay unwritten. */
  private boolean hasOneStridedColumn() {
    WindowAxis width = axes.getLast();
    return axes.size() > 1 && width.output() == 1 && width.stride() > 1;
  }

  /** With AVX-512, sums come out wrong, or memory outside the operands is touched. */
  private boolean hasAwkwardDepth() {
    WindowAxis depth = axes.getFirst();
    return axes.size() == 3
        && depth.padding() > 0
        && (depth.stride() > 1 || depth.input() < depth.span());
  }

  /**
   * A strided 1 x 1 kernel gathers cells into scratch memory a whole vector apart, though it asked
   * for only their channels. So it writes past the end if those are fewer than a vector holds.
   */
  private boolean samplesFewChannels() {
    return inChannels < 16
        && axes.stream().allMatch(axis -> axis.size() == 1)
        && axes.stream().anyMatch(axis -> axis.stride() > 1);
  }

  /** Returns whether an element of the result has too many terms to keep its digits. */
  boolean hasLongSums(Convolution.Pass pass) {
    double taps = WindowArrays.product(axes, WindowAxis::size);
    return switch (pass) {
      case FORWARD -> taps * inChannels / groups > OneDnn.LONGEST_SUM;
      case INPUT_GRADIENT -> taps * outChannels / groups > OneDnn.LONGEST_SUM;
      // The caller aims at the same limit, but cannot cut a few planes of a volume any thinner.
      case FILTER_GRADIENT ->
          batch * WindowArrays.product(axes, WindowAxis::output) > 128 * OneDnn.LONGEST_SUM;
    };
  }

  boolean isSupported() {
    return axes.stream().allMatch(WindowAxis::isSupported)
        && Stream.of(inputSizes(), outputSizes(), filterSizes()).allMatch(Descriptors::fits);
  }
}
