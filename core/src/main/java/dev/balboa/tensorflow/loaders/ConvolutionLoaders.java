package dev.balboa.tensorflow.loaders;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.ConvolutionPass;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Loads convolutions and their two gradients. */
final class ConvolutionLoaders {
  private final String op;
  private final Windowing windowing;
  private final List<SlidingWindow> slides;

  /** Whether the filter is {@code [height, width, channels, multiplier]}. */
  private final boolean isDepthwise;

  private ConvolutionLoaders(NodeView node) {
    this.op = node.op();
    this.windowing = Windowing.of(node);
    this.slides = windowing.slides("dilations");
    this.isDepthwise = op.startsWith("Depthwise");
  }

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Conv2D", "Conv3D", "DepthwiseConv2dNative" ->
          node -> Operation.binary(new ConvolutionLoaders(node)::forward);
      case "Conv2DBackpropInput", "Conv3DBackpropInputV2", "DepthwiseConv2dNativeBackpropInput" ->
          node -> single(node, (of, in) -> of.forImage(in.get(0), in.get(1), in.get(2)));
      case "Conv3DBackpropInput" ->
          node ->
              single(node, (of, in) -> of.forImage(in.get(0).shapeTensor(), in.get(1), in.get(2)));
      case "Conv2DBackpropFilter",
          "Conv3DBackpropFilterV2",
          "DepthwiseConv2dNativeBackpropFilter" ->
          node -> single(node, (of, in) -> of.forFilter(in.get(0), in.get(1), in.get(2)));
      case "Conv3DBackpropFilter" ->
          node ->
              single(node, (of, in) -> of.forFilter(in.get(0), in.get(1).shapeTensor(), in.get(2)));
      default -> null;
    };
  }

  private static Operation single(
      NodeView node, BiFunction<ConvolutionLoaders, List<Tensor>, Tensor> function) {
    ConvolutionLoaders of = new ConvolutionLoaders(node);
    return Operation.single(in -> function.apply(of, in));
  }

  private Tensor forward(Tensor input, Tensor filter) {
    Tensor image = floats(windowing.image(input));
    Tensor weights = grouped(filter);
    ConvolutionOp convolve =
        pass(ConvolutionPass.FORWARD, Size.of(image, image.rank() - 1), Sizes.of(filter));
    return restored(
        Windowing.orEmpty(image, weights.shape(), slides, x -> convolve.call(x, weights)), input);
  }

  private Tensor forImage(Tensor imageSizes, Tensor filter, Tensor upstream) {
    Tensor gradient = floats(windowing.image(upstream));
    Tensor weights = grouped(filter);
    List<Size> sizes;
    if (op.equals("Conv2DBackpropInput") && imageSizes.shape().equals(Shape.vector(2))) {
      // Only the height and width are given.
      sizes = Layers.sizes(imageSizes, 2);
      sizes.addFirst(Size.of(gradient, 0));
      sizes.addLast(Size.of(filter, 2));
    } else {
      sizes = windowing.layout().toLast(Layers.sizes(imageSizes, windowing.rank()));
    }
    ConvolutionOp convolve =
        pass(ConvolutionPass.INPUT_GRADIENT, sizes.getLast(), Sizes.of(filter));
    return restored(convolve.call(Sizes.vector(sizes), weights, gradient), upstream);
  }

  private Tensor forFilter(Tensor input, Tensor filterSizes, Tensor upstream) {
    Tensor image = windowing.image(input);
    List<Size> given = Layers.sizes(filterSizes, windowing.rank());
    List<Size> sizes = grouped(given);
    Tensor gradient =
        pass(ConvolutionPass.FILTER_GRADIENT, Size.of(image, image.rank() - 1), given)
            .call(image, Sizes.vector(sizes), windowing.image(upstream));
    return isDepthwise ? Reshape.to(gradient, given) : gradient;
  }

  /** A filter that takes fewer channels than the image has makes a grouped convolution. */
  private ConvolutionOp pass(ConvolutionPass pass, Size channels, List<Size> filter) {
    Size taken = filter.get(filter.size() - 2);
    if (isDepthwise && !taken.isKnown()) {
      throw new IllegalStateException(op + " needs to know the filter's number of channels.");
    }
    long groups = 1;
    if (isDepthwise) {
      groups = Math.max(1, taken.value());
    } else if (channels.isKnown() && taken.isKnown() && taken.value() > 0) {
      groups = Math.max(1, channels.value() / taken.value());
    }
    return new ConvolutionOp(op, pass, slides, Math.toIntExact(groups));
  }

  private Tensor grouped(Tensor filter) {
    Layers.shaped("filter", filter, Shape.unknown(windowing.rank()));
    return isDepthwise ? Reshape.to(filter, grouped(Sizes.of(filter))) : floats(filter);
  }

  private List<Size> grouped(List<Size> filter) {
    return isDepthwise
        ? List.of(filter.get(0), filter.get(1), Size.of(1), filter.get(2).times(filter.get(3)))
        : filter;
  }

  /** Float64 is exact for int32 products and sums that do not overflow. */
  private static Tensor floats(Tensor x) {
    return x.dtype().isFloating() ? x : x.cast(DType.FLOAT64);
  }

  private Tensor restored(Tensor result, Tensor like) {
    Tensor typed = like.dtype().isFloating() ? result : result.cast(DType.INT64).cast(like.dtype());
    return windowing.layout().fromLast(typed);
  }
}
