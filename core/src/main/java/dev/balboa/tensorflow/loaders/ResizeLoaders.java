package dev.balboa.tensorflow.loaders;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.image.CropAndResize;
import dev.balboa.internal.ops.image.Resize;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads resizing and cropping, and their gradients. Mixed pixels are float32, whatever came in. */
final class ResizeLoaders {
  private ResizeLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "ResizeNearestNeighbor" -> node -> forward(resize(node, Resize.Method.NEAREST));
      case "ResizeBilinear" -> node -> forward(resize(node, Resize.Method.BILINEAR));
      case "ResizeBicubic" -> node -> forward(resize(node, Resize.Method.BICUBIC));
      case "ResizeArea" -> node -> forward(resize(node, Resize.Method.AREA));
      case "ResizeBilinearGrad" -> node -> gradient(resize(node, Resize.Method.BILINEAR));
      case "ResizeBicubicGrad" -> node -> gradient(resize(node, Resize.Method.BICUBIC));
      case "ResizeNearestNeighborGrad" ->
          node -> nearestGradient(resize(node, Resize.Method.NEAREST));
      case "CropAndResize" -> node -> crop(crops(node));
      case "CropAndResizeGradImage" -> node -> cropImageGradient(crops(node), node.type("T"));
      case "CropAndResizeGradBoxes" -> node -> cropBoxGradient(crops(node));
      default -> null;
    };
  }

  private static Resize resize(NodeView node, Resize.Method method) {
    Resize.Grid grid =
        node.bool("align_corners", false) ? Resize.Grid.CORNERS : Resize.Grid.TOP_LEFT;
    if (node.bool("half_pixel_centers", false)) {
      if (grid == Resize.Grid.CORNERS) {
        throw node.unsupported("half_pixel_centers");
      }
      grid = Resize.Grid.HALF_PIXEL;
    }
    return new Resize(node.op(), method, grid, FLOAT32);
  }

  private static Operation forward(Resize resize) {
    return Operation.binary((images, size) -> {
      List<Size> sizes = Layers.sizes(size, 2);
      Tensor x = resize.method() == Resize.Method.NEAREST ? images : images.cast(FLOAT32);
      return resize.apply(x, sizes.get(0), sizes.get(1));
    });
  }

  private static Operation gradient(Resize resize) {
    return Operation.binary((upstream, images) ->
        spreadBack(resize, atLeast(images.dtype(), upstream), images.shapeTensor())
            .cast(images.dtype()));
  }

  private static Operation nearestGradient(Resize resize) {
    return Operation.binary((upstream, size) -> {
      List<Size> all = Sizes.of(images(upstream));
      List<Size> sizes = Layers.sizes(size, 2);
      sizes.addFirst(all.getFirst());
      sizes.addLast(all.getLast());
      DType type = upstream.dtype();
      return type.isFloating()
          ? spreadBack(resize, upstream, Sizes.vector(sizes))
          : spreadBack(resize, upstream.cast(FLOAT64), Sizes.vector(sizes))
              .cast(DType.INT64)
              .cast(type);
    });
  }

  private static Tensor spreadBack(Resize resize, Tensor upstream, Tensor imageSizes) {
    List<Size> sizes = Sizes.of(images(upstream));
    return Layers.gradient(
        x -> resize.apply(x, sizes.get(1), sizes.get(2)),
        Balboa.zeros(upstream.dtype(), imageSizes),
        upstream);
  }

  private static CropAndResize crops(NodeView node) {
    boolean nearest = node.choice("method", "bilinear", "bilinear", "nearest").equals("nearest");
    return new CropAndResize(node.op(), nearest, node.real("extrapolation_value", 0));
  }

  private static Operation crop(CropAndResize crops) {
    return Operation.single(in -> {
      List<Size> sizes = Layers.sizes(in.get(3), 2);
      return crops.apply(in.get(0).cast(FLOAT32), in.get(1), in.get(2), sizes.get(0), sizes.get(1));
    });
  }

  private static Operation cropImageGradient(CropAndResize crops, DType type) {
    return Operation.single(in -> {
      Tensor upstream = atLeast(type, images(in.get(0)));
      List<Size> sizes = Sizes.of(upstream);
      return Layers.gradient(
              x -> crops.apply(x, in.get(1), in.get(2), sizes.get(1), sizes.get(2)),
              Balboa.zeros(upstream.dtype(), in.get(3)),
              upstream)
          .cast(type);
    });
  }

  private static Operation cropBoxGradient(CropAndResize crops) {
    return Operation.single(in -> {
      List<Size> sizes = Sizes.of(images(in.get(0)));
      Tensor images = in.get(1).cast(FLOAT32);
      return Layers.gradient(
          boxes -> crops.apply(images, boxes, in.get(3), sizes.get(1), sizes.get(2)),
          in.get(2),
          in.get(0));
    });
  }

  private static Tensor images(Tensor upstream) {
    return Layers.shaped("gradient", upstream, Shape.unknown(4));
  }

  /** The gradient that arrives is always float32, but a float64 result must be summed as one. */
  private static Tensor atLeast(DType result, Tensor upstream) {
    return result == FLOAT64 ? upstream.cast(FLOAT64) : upstream;
  }
}
