package dev.balboa.nn;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.ops.window.TransposedConvolution;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a filter moves. Options are immutable: each method returns a changed copy. Where they take
 * several numbers, give one for all spatial axes or one for each.
 *
 * {@snippet :
 * Nn.conv2d(images, filter, ConvOptions.of(Padding.SAME).strides(2));
 * Nn.conv1d(signal, filter, ConvOptions.padded(new int[] {4}, new int[] {0}).dilations(2));
 * }
 */
public final class ConvOptions {
  private static final List<Integer> ZERO = List.of(0);
  private static final List<Integer> ONE = List.of(1);

  /** The padding: by a rule, to which explicit widths add. */
  private record Edges(Padding rule, List<Integer> before, List<Integer> after) {
    @Override
    public String toString() {
      return before.equals(ZERO) && after.equals(ZERO) ? rule.name() : before + " and " + after;
    }
  }

  private final Edges edges;
  private final List<Integer> strides;
  private final List<Integer> dilations;
  private final int groups;
  private final List<Long> outputSizes;

  private ConvOptions(
      Edges edges,
      List<Integer> strides,
      List<Integer> dilations,
      int groups,
      List<Long> outputSizes) {
    this.edges = edges;
    this.strides = strides;
    this.dilations = dilations;
    this.groups = groups;
    this.outputSizes = outputSizes;
  }

  private ConvOptions(Edges edges) {
    this(edges, ONE, ONE, 1, List.of());
  }

  /** Returns options with this padding, a stride of 1, no dilation and one group. */
  public static ConvOptions of(Padding padding) {
    return new ConvOptions(new Edges(Objects.requireNonNull(padding, "padding"), ZERO, ZERO));
  }

  /** Returns options that put so many zeros at both ends of each spatial axis. */
  public static ConvOptions padded(int... widths) {
    return padded(widths, widths);
  }

  /** Returns options that put so many zeros before and after each spatial axis. */
  public static ConvOptions padded(int[] before, int[] after) {
    return new ConvOptions(
        new Edges(
            Padding.VALID,
            PerAxis.atLeast(0, "padded", before),
            PerAxis.atLeast(0, "padded", after)));
  }

  /** Sets the distance between windows. */
  public ConvOptions strides(int... strides) {
    return new ConvOptions(
        edges, PerAxis.atLeast(1, "strides", strides), dilations, groups, outputSizes);
  }

  /** Sets the distance between the cells that a window reads, where 1 leaves no gaps. */
  public ConvOptions dilations(int... dilations) {
    return new ConvOptions(
        edges, strides, PerAxis.atLeast(1, "dilations", dilations), groups, outputSizes);
  }

  /**
   * Splits the input and output channels into runs that are convolved apart. The filter is then
   * {@code [spatial..., in / groups, out]}. A group for each input channel is a depthwise
   * convolution.
   */
  public ConvOptions groups(int groups) {
    if (groups < 1) {
      throw new IllegalArgumentException("groups: there must be 1 or more, not " + groups + ".");
    }
    return new ConvOptions(edges, strides, dilations, groups, outputSizes);
  }

  /**
   * Sets the spatial sizes of a transposed convolution's output. With a stride above 1, several
   * sizes convolve to the same one, and this picks among them.
   */
  public ConvOptions outputSizes(long... sizes) {
    if (sizes.length == 0 || Arrays.stream(sizes).anyMatch(size -> size < 0)) {
      throw new IllegalArgumentException(
          "outputSizes: give sizes of 0 or more, not " + Arrays.toString(sizes) + ".");
    }
    return new ConvOptions(
        edges, strides, dilations, groups, Arrays.stream(sizes).boxed().toList());
  }

  /** Returns the number of groups. */
  public int groups() {
    return groups;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ConvOptions that && settings().equals(that.settings());
  }

  @Override
  public int hashCode() {
    return settings().hashCode();
  }

  private List<Object> settings() {
    return List.of(edges, strides, dilations, groups, outputSizes);
  }

  Tensor convolve(String op, int axes, Tensor x, Tensor filter) {
    if (!outputSizes.isEmpty()) {
      throw new IllegalArgumentException(op + ": only a transposed convolution takes outputSizes.");
    }
    return ConvolutionOp.apply(op, x, filter, slides(op, axes), groups);
  }

  Tensor convolveTransposed(String op, int axes, Tensor x, Tensor filter) {
    List<Long> sizes =
        outputSizes.isEmpty() ? outputSizes : PerAxis.expand(op, "outputSizes", outputSizes, axes);
    return TransposedConvolution.apply(op, x, filter, slides(op, axes), groups, sizes);
  }

  List<SlidingWindow> slides(String op, int axes) {
    List<Integer> stride = PerAxis.expand(op, "strides", strides, axes);
    List<Integer> dilation = PerAxis.expand(op, "dilations", dilations, axes);
    List<Integer> before = PerAxis.expand(op, "padding", edges.before(), axes);
    List<Integer> after = PerAxis.expand(op, "padding", edges.after(), axes);
    boolean same = edges.rule() == Padding.SAME;
    return IntStream.range(0, axes)
        .mapToObj(i ->
            new SlidingWindow(stride.get(i), dilation.get(i), same, before.get(i), after.get(i)))
        .toList();
  }

  @Override
  public String toString() {
    return "ConvOptions[padding=%s, strides=%s, dilations=%s, groups=%s, outputSizes=%s]"
        .formatted(edges, strides, dilations, groups, outputSizes);
  }
}
