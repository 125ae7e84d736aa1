package dev.balboa.tensorflow.loaders;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.window.MaxPoolIndices;
import dev.balboa.internal.ops.window.Patches;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Loads the ops that gather each window's cells: patches, and grey-scale dilation. */
final class PatchLoaders {
  private PatchLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "ExtractImagePatches", "ExtractVolumePatches" -> node -> patches(node);
      case "Dilation2D" -> node -> dilation(node);
      case "Dilation2DBackpropInput" ->
          node ->
              dilationGradient(
                  node,
                  (maxima, in) -> MaxPoolIndices.spread(in.get(2), maxima.positions(), in.get(0)));
      case "Dilation2DBackpropFilter" ->
          node -> dilationGradient(node, (maxima, in) -> forFilter(maxima, in.get(1), in.get(2)));
      default -> null;
    };
  }

  private static Operation patches(NodeView node) {
    Windowing windowing = Windowing.of(node);
    List<SlidingWindow> slides = windowing.slides("rates");
    List<Integer> window = windowing.spatial("ksizes");
    List<Size> sizes = window.stream().map(size -> Size.of(size)).toList();
    Shape shape = Shape.of(window.stream().mapToLong(Integer::longValue).toArray());
    Patches patches = new Patches(node.op(), sizes, slides);
    return Operation.unary(
        x -> Windowing.orEmpty(windowing.image(x), shape, slides, y -> joined(patches.of(y, 0))));
  }

  private static Operation dilation(NodeView node) {
    Windowing windowing = Windowing.of(node);
    List<SlidingWindow> slides = windowing.slides("rates");
    return Operation.single(in ->
        Windowing.orEmpty(
            windowing.image(in.get(0)),
            in.get(1).shape(),
            slides,
            x -> dilate(node.op(), slides, x, in.get(1)).maxima()));
  }

  private static Operation dilationGradient(
      NodeView node, BiFunction<MaxPoolIndices, List<Tensor>, Tensor> rule) {
    Windowing windowing = Windowing.of(node);
    List<SlidingWindow> slides = windowing.slides("rates");
    return Operation.single(
        in -> rule.apply(dilate(node.op(), slides, windowing.image(in.get(0)), in.get(1)), in));
  }

  /** Makes one axis of the cells and the channels. */
  private static Tensor joined(Tensor patches) {
    List<Size> sizes = Sizes.of(patches);
    sizes.add(sizes.removeLast().times(sizes.removeLast()));
    return Reshape.to(patches, sizes);
  }

  private static MaxPoolIndices dilate(
      String op, List<SlidingWindow> slides, Tensor image, Tensor filter) {
    Layers.shaped("filter", filter, Shape.of(-1, -1, image.shape().size(-1)));
    List<Size> window = Sizes.of(filter);
    Size channels = window.removeLast();
    Tensor heights = Reshape.to(filter, List.of(Sizes.product(window), channels));
    return MaxPoolIndices.of(new Patches(op, window, slides), image, heights);
  }

  private static Tensor forFilter(MaxPoolIndices winners, Tensor filter, Tensor upstream) {
    Size channels = Size.of(filter, 2);
    Tensor positions = winners.cells().mul(channels.tensor()).add(Iota.of(channels));
    return MaxPoolIndices.spread(upstream, positions, filter);
  }
}
