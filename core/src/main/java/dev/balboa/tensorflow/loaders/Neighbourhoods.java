package dev.balboa.tensorflow.loaders;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Iota;
import dev.balboa.internal.ops.Reshape;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.window.Patches;
import dev.balboa.internal.window.Slide;
import dev.balboa.internal.window.Winners;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.Function;

/** Loads the ops that gather each window's cells: patches, and grey-scale dilation. */
final class Neighbourhoods {
  private Neighbourhoods() {}

  static Operation load(NodeView node) {
    Windowing windowing = Windowing.of(node);
    List<Slide> slides = windowing.slides("rates");
    if (node.op().startsWith("Extract")) {
      List<Integer> window = windowing.spatial("ksizes");
      List<Size> sizes = window.stream().map(size -> Size.of(size)).toList();
      Shape shape = Shape.of(window.stream().mapToLong(Integer::longValue).toArray());
      Patches patches = new Patches(node.op(), sizes, slides);
      return Operation.unary(
          x -> Windowing.orEmpty(windowing.image(x), shape, slides, y -> joined(patches.of(y, 0))));
    }
    Function<List<Tensor>, Winners> dilate =
        in -> dilate(node.op(), slides, windowing.image(in.get(0)), in.get(1));
    return Operation.single(
        switch (node.op()) {
          case "Dilation2D" ->
              in ->
                  Windowing.orEmpty(
                      windowing.image(in.get(0)),
                      in.get(1).shape(),
                      slides,
                      x -> dilate(node.op(), slides, x, in.get(1)).maxima());
          case "Dilation2DBackpropInput" ->
              in -> Winners.spread(in.get(2), dilate.apply(in).positions(), in.get(0));
          case "Dilation2DBackpropFilter" ->
              in -> forFilter(dilate.apply(in), in.get(1), in.get(2));
          default -> throw Registry.notInFamily(node);
        });
  }

  /** Makes one axis of the cells and the channels. */
  private static Tensor joined(Tensor patches) {
    List<Size> sizes = Sizes.of(patches);
    sizes.add(sizes.removeLast().times(sizes.removeLast()));
    return Reshape.to(patches, sizes);
  }

  private static Winners dilate(String op, List<Slide> slides, Tensor image, Tensor filter) {
    Layers.shaped("filter", filter, Shape.of(-1, -1, image.shape().size(-1)));
    List<Size> window = Sizes.of(filter);
    Size channels = window.removeLast();
    Tensor heights = Reshape.to(filter, List.of(Sizes.product(window), channels));
    return Winners.of(new Patches(op, window, slides), image, heights);
  }

  private static Tensor forFilter(Winners winners, Tensor filter, Tensor upstream) {
    Size channels = Size.of(filter, 2);
    Tensor positions = winners.cells().mul(channels.tensor()).add(Iota.of(channels));
    return Winners.spread(upstream, positions, filter);
  }
}
