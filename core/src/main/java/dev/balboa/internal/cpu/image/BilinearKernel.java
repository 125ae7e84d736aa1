package dev.balboa.internal.cpu.image;

import static dev.balboa.kernels.machine.Memory.getFloat;
import static dev.balboa.kernels.machine.Memory.setFloat;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Workers;
import java.util.function.LongFunction;

/** Reads float32 images between their pixels, on a grid of rows and columns for each result. */
public final class BilinearKernel {
  private static final double NANOS_PER_ELEMENT = 2;

  /**
   * Where one result is read.
   *
   * @param image its image's position in the batch, which the caller has checked
   */
  public record Lattice(long image, Places rows, Places columns) {}

  /** Gives the place of a row or column in pixels, or NaN for one that is outside. */
  public interface Places {
    float at(long number);
  }

  private final long height;
  private final long width;
  private final long channels;
  private final float outside;

  /** Takes the images' shape, and the value of a place outside them. */
  public BilinearKernel(Shape images, float outside) {
    this.height = images.size(1);
    this.width = images.size(2);
    this.channels = images.size(3);
    this.outside = outside;
  }

  /** Samples into a new tensor, given the lattice of each result by its position in the batch. */
  public Dense run(Dense images, Spec spec, LongFunction<Lattice> lattices) {
    Dense result = Dense.allocate(spec);
    long rows = spec.shape().size(1);
    long columns = spec.shape().size(2);
    long rowBytes = columns * channels * Float.BYTES;
    try (Workspace work = new Workspace()) {
      long source = work.contiguous(images, DType.FLOAT32);
      long target = work.output(result);
      Workers.split(
          channels == 0 ? 0 : spec.shape().size(0) * rows,
          NANOS_PER_ELEMENT * columns * channels,
          (start, end) -> {
            for (long row = start; row < end; ) {
              Lattice lattice = lattices.apply(row / rows);
              Taps across = new Taps(lattice.columns(), 0, columns, width, channels, channels);
              long count = Math.min(end - row, rows - row % rows);
              Taps down = new Taps(lattice.rows(), row % rows, count, height, width * channels, 1);
              long image = source + lattice.image() * height * width * channels * Float.BYTES;
              for (int i = 0; i < count; i++, row++) {
                long top = image + down.before[i];
                long bottom = image + down.after[i];
                fillRow(top, bottom, down.fractions[i], across, target + row * rowBytes);
              }
            }
          });
    }
    return result;
  }

  private void fillRow(long top, long bottom, float down, Taps columns, long output) {
    for (int i = 0; i < columns.fractions.length; i++) {
      long left = columns.before[i];
      long right = columns.after[i];
      float first = mix(getFloat(top + left), getFloat(bottom + left), down);
      float second = mix(getFloat(top + right), getFloat(bottom + right), down);
      float across = columns.fractions[i];
      float value = Float.isNaN(down + across) ? outside : mix(first, second, across);
      setFloat(output + (long) i * Float.BYTES, value);
    }
  }

  private static float mix(float from, float to, float fraction) {
    return from + (to - from) * fraction;
  }

  /** The byte offsets of the elements on both sides of some places, kept within the image. */
  private static final class Taps {
    final long[] before;
    final long[] after;
    final float[] fractions;

    /** Each place gets so many entries, for elements that lie side by side, to make one loop. */
    Taps(Places places, long first, long count, long size, long stride, long each) {
      fractions = new float[Math.toIntExact(count * each)];
      before = new long[fractions.length];
      after = new long[fractions.length];
      int i = 0;
      for (long number = first; number < first + count; number++) {
        float place = places.at(number);
        double below = Math.floor(place);
        long low = Math.clamp((long) below, 0, size - 1) * stride;
        long high = Math.clamp((long) Math.ceil(place), 0, size - 1) * stride;
        for (long element = 0; element < each; element++, i++) {
          before[i] = (low + element) * Float.BYTES;
          after[i] = (high + element) * Float.BYTES;
          fractions[i] = place - (float) below;
        }
      }
    }
  }
}
