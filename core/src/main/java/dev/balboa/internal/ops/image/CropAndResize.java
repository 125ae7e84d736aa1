package dev.balboa.internal.ops.image;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Cuts boxes out of images and brings them to one size. A box is {@code [top, left, bottom,
 * right]}, where 0 is the centre of the first pixel and 1 that of the last.
 *
 * @param name the user's op
 * @param nearest whether the nearest pixel is copied, or else four are mixed
 * @param outside the value of what lies beyond an image
 */
public record CropAndResize(String name, boolean nearest, double outside) {
  /**
   * Returns {@code [box, height, width, channels]}.
   *
   * @param images floats of 32 bits or more
   * @param boxes {@code [box, 4]}, of the same type
   * @param owners the number of each box's image
   */
  public Tensor apply(Tensor images, Tensor boxes, Tensor owners, Size height, Size width) {
    checkShapes(name, images, boxes, owners);
    Tensor numbers = new InRange(name, "image number").apply(owners, Size.of(images, 0));
    if (!nearest && images.dtype() == DType.FLOAT32) {
      Tensor sizes = Sizes.vector(List.of(height, width));
      return new BilinearCrop(this).call(images, boxes.cast(DType.FLOAT32), numbers, sizes);
    }
    Tensor checked = Pixels.notEmpty(name, images, height, width);
    return inTensorCalls(checked, boxes, numbers, height, width);
  }

  static void checkShapes(String op, Tensor images, Tensor boxes, Tensor owners) {
    Pixels.requireImages(op, images);
    Pixels.requireShape(op, "boxes", boxes, "[count, 4]", Shape.of(-1, 4));
    Shape perBox = Shape.of(boxes.shape().size(0));
    Pixels.requireShape(op, "image numbers", owners, "one for each box", perBox);
  }

  Tensor inTensorCalls(Tensor images, Tensor boxes, Tensor owners, Size height, Size width) {
    Samples rows = Samples.along(images, 1, boxes, height).shaped(":, :, None");
    Samples columns = Samples.along(images, 2, boxes, width).shaped(":, None, :");
    Tensor inside = rows.inside().logicalAnd(columns.inside()).expandDims(-1);
    return where(inside, sample(images, owners.get(":, None, None"), rows, columns), outside);
  }

  private Tensor sample(Tensor images, Tensor owners, Samples rows, Samples columns) {
    List<Size> sizes = Sizes.of(images);
    Tensor pixels = Reshape.to(images, List.of(Sizes.product(sizes.subList(0, 3)), sizes.get(3)));
    Tensor firstRows = owners.mul(sizes.get(1).tensor());
    return read(
        rows,
        row -> {
          Tensor starts = firstRows.add(row).mul(sizes.get(2).tensor());
          return read(columns, column -> pixels.take(starts.add(column), 0));
        });
  }

  /** Reads at places along one axis, given how to read at whole positions. */
  private Tensor read(Samples samples, UnaryOperator<Tensor> at) {
    Tensor places = samples.places();
    if (nearest) {
      return at.apply(places.cast(FLOAT64).add(0.5).cast(INT64));
    }
    Tensor below = places.floor();
    return Pixels.mix(
        at.apply(below.cast(INT64)),
        at.apply(places.ceil().cast(INT64)),
        places.sub(below).expandDims(-1));
  }

  /** Where each box is read along one axis. A place that is not inside the image is 0. */
  private record Samples(Tensor places, Tensor inside) {
    static Samples along(Tensor images, int axis, Tensor boxes, Size count) {
      DType type = boxes.dtype();
      Tensor last = Size.of(images, axis).tensor().sub(1).cast(type);
      Tensor start = DynamicSlice.along(boxes, 1, Size.of(axis - 1), Size.of(1));
      Tensor end = DynamicSlice.along(boxes, 1, Size.of(axis + 1), Size.of(1));
      Tensor gaps = count.tensor().sub(1).cast(type);
      // Rounding decides whether an edge is inside. These are the steps of a TensorFlow that was
      // built with fused multiply-add.
      Tensor step = end.sub(start).mul(last).div(gaps.maximum(1));
      Tensor first = where(gaps.gt(0), start, start.add(end).mul(0.5)).cast(FLOAT64).mul(last);
      Tensor places = first.add(Iota.of(count).cast(type).mul(step)).cast(type);
      Tensor inside = places.ge(0).logicalAnd(places.le(last));
      return new Samples(where(inside, places, 0), inside);
    }

    Samples shaped(String indices) {
      return new Samples(places.get(indices), inside.get(indices));
    }
  }
}
