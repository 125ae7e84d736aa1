package dev.balboa.internal.ops.image;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;

/** Draws the outlines of boxes, one pixel wide. A later box covers an earlier one. */
public final class BoundingBoxes {
  private BoundingBoxes() {}

  /**
   * Returns images with boxes drawn on them. A box that is inside out is left out.
   *
   * @param boxes {@code [batch, box, 4]}, measured as in {@link CropAndResize}
   * @param colours {@code [colour, channels]}, which the boxes take in turn
   */
  public static Tensor draw(String op, Tensor images, Tensor boxes, Tensor colours) {
    Pixels.requireImages(op, images);
    Shape perImage = Shape.of(images.shape().size(0), -1, 4);
    Pixels.requireShape(op, "boxes", boxes, "[batch, count, 4]", perImage);
    List<Size> sizes = Sizes.of(images).subList(0, 3);
    Extent rows = Extent.of(boxes, 0, sizes.get(1), sizes.get(2));
    Extent columns = Extent.of(boxes, 1, sizes.get(2), Size.of(1));
    Tensor starts = Iota.along(boxes, 0).mul(sizes.get(1).times(sizes.get(2)).tensor());
    Tensor numbers =
        where(rows.isUpright().logicalAnd(columns.isUpright()), Iota.along(boxes, 1), -1);

    // Each pixel gets the number of the last box that touches it, or -1.
    Tensor owners = Balboa.full(Sizes.vector(List.of(Sizes.product(sizes))), Balboa.tensor(-1L));
    owners = markLines(owners, starts, numbers, rows, columns);
    owners = markLines(owners, starts, numbers, columns, rows);
    owners = Reshape.to(owners, sizes);
    Tensor paint = colours.take(owners.remainder(Size.of(colours, 0).tensor()), 0);
    return where(owners.ge(0).expandDims(-1), paint.cast(images.dtype()), images);
  }

  /** Marks the two sides that lie at the ends of one extent and run along the other. */
  private static Tensor markLines(
      Tensor owners, Tensor starts, Tensor numbers, Extent across, Extent along) {
    Tensor steps = Iota.of(along.size());
    Tensor onLine = steps.ge(along.first()).logicalAnd(steps.le(along.last()));
    Tensor line = starts.add(steps.mul(along.stride().tensor()));
    Tensor marked = owners;
    for (Tensor end : List.of(across.first(), across.last())) {
      Tensor drawn = onLine.logicalAnd(end.ge(0)).logicalAnd(end.lt(across.size().tensor()));
      Tensor positions = where(drawn, line.add(end.mul(across.stride().tensor())), 0);
      marked = marked.at(positions).max(where(drawn, numbers, -1));
    }
    return marked;
  }

  /** The pixels that each box spans along one axis of the images. */
  private record Extent(Tensor first, Tensor last, Size size, Size stride) {
    static Extent of(Tensor boxes, int column, Size size, Size stride) {
      Tensor pixels = boxes.mul(size.tensor().sub(1)).cast(INT64);
      return new Extent(
          DynamicSlice.along(pixels, 2, Size.of(column), Size.of(1)),
          DynamicSlice.along(pixels, 2, Size.of(column + 2), Size.of(1)),
          size,
          stride);
    }

    Tensor isUpright() {
      return first.le(last);
    }
  }
}
