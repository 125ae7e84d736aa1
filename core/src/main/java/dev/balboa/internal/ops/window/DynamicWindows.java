package dev.balboa.internal.ops.window;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The windows along one spatial axis. This is {@link SlidingWindow#over}, for sizes that may be
 * known only at run time.
 *
 * @param before the padding at the start
 * @param padded the axis's size with all padding
 * @param windows how many windows there are
 * @param cells the padded position of each cell of each window, as a matrix
 */
record DynamicWindows(Size before, Size padded, Size windows, Tensor cells) {
  static DynamicWindows of(String op, SlidingWindow slide, Size input, Size window) {
    Tensor span = window.tensor().sub(1).mul(slide.dilation()).add(1);
    Tensor padding = Balboa.tensor((long) slide.before() + slide.after());
    Tensor before = Balboa.tensor((long) slide.before());
    Tensor lastStart;
    if (slide.same()) {
      lastStart = input.tensor().sub(1);
      padding = span.sub(1).sub(lastStart.remainder(slide.stride())).maximum(0);
      before = padding.floorDivide(2);
    } else {
      Tensor room = input.tensor().add(padding).sub(span);
      lastStart = RuntimeCheck.that(op, room.ge(0), "the filter is larger than the input", room);
    }
    Size windows = Size.of(lastStart.floorDivide(slide.stride()).add(1));
    Tensor firsts = Iota.of(windows).mul(slide.stride()).expandDims(1);
    Tensor cells = firsts.add(Iota.of(window).mul(slide.dilation()));
    return new DynamicWindows(Size.of(before), input.plus(Size.of(padding)), windows, cells);
  }

  /** Surrounds an image with a scalar, given a sweep for each of its spatial axes. */
  static Tensor pad(Tensor image, List<DynamicWindows> axes, Tensor fill) {
    List<Size> starts = new ArrayList<>(Collections.nCopies(image.rank(), Size.of(0)));
    List<Size> sizes = Sizes.of(image);
    for (int axis = 0; axis < axes.size(); axis++) {
      starts.set(axis + 1, axes.get(axis).before());
      sizes.set(axis + 1, axes.get(axis).padded());
    }
    return Pad.into(image, Sizes.vector(starts), Sizes.vector(sizes), fill);
  }
}
