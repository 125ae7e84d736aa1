package dev.balboa.internal.ops.window;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayList;
import java.util.List;

/**
 * Gathers the cells that each window reads, in tensor calls and for any type.
 *
 * @param name the user's op
 * @param sizes the window's size along each spatial axis
 * @param slides how it moves along each
 */
public record Patches(String name, List<Size> sizes, List<SlidingWindow> slides) {
  /** Returns {@code [batch, windows..., cell, channel]}, with a number for the padding. */
  public Tensor of(Tensor image, long fill) {
    List<DynamicWindows> axes = new ArrayList<>();
    for (int axis = 0; axis < slides.size(); axis++) {
      axes.add(
          DynamicWindows.of(name, slides.get(axis), Size.of(image, axis + 1), sizes.get(axis)));
    }
    Tensor cells = DynamicWindows.pad(image, axes, Balboa.tensor(fill).cast(image.dtype()));
    List<Size> result = Sizes.of(image);
    for (int axis = 0; axis < axes.size(); axis++) {
      cells = cells.take(axes.get(axis).cells(), axis + 1).moveAxis(axis + 2, -2);
      result.set(axis + 1, axes.get(axis).windows());
    }
    result.add(result.size() - 1, Sizes.product(sizes));
    return Reshape.to(cells, result);
  }

  /** Returns each cell's row-major position among the image's elements, or -1 for padding. */
  public Tensor positions(Tensor image) {
    List<Size> all = Sizes.of(image);
    return of(Reshape.to(Iota.of(Sizes.product(all)), all), -1);
  }
}
