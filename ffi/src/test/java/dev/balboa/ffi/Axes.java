package dev.balboa.ffi;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Builds axes, and lists the cells that their windows read. */
final class Axes {
  /** One input cell of one window. Each is a row-major index over the spatial axes. */
  record Tap(int output, int offset, int input) {}

  private Axes() {}

  static WindowAxis axis(
      long input, long size, long stride, long dilation, long before, long after) {
    long output = (before + input + after - (size - 1) * dilation - 1) / stride + 1;
    return new WindowAxis(input, output, size, stride, dilation, before);
  }

  /** An axis with a stride of 1 and the padding that keeps its length. */
  static WindowAxis same(long input, long size) {
    return axis(input, size, 1, 1, (size - 1) / 2, size / 2);
  }

  /** One to three axes, whose padding is at most {@code excess} more than a window can bridge. */
  static List<WindowAxis> random(Random random, int excess) {
    int rank = random.nextInt(1, 4);
    return Stream.generate(() -> randomAxis(random, 30 / (rank * rank), excess))
        .limit(rank)
        .toList();
  }

  private static WindowAxis randomAxis(Random random, int spread, int excess) {
    int size = random.nextInt(1, 5);
    int dilation = random.nextInt(3) == 0 ? random.nextInt(2, 4) : 1;
    int span = (size - 1) * dilation + 1;
    int before = random.nextBoolean() ? 0 : random.nextInt(span + excess);
    int after = random.nextBoolean() ? 0 : random.nextInt(span + excess);
    int input = Math.max(dilation, span - before - after) + random.nextInt(spread);
    return axis(input, size, random.nextInt(1, 4), dilation, before, after);
  }

  static int count(List<WindowAxis> axes, ToLongFunction<WindowAxis> size) {
    return Math.toIntExact(axes.stream().mapToLong(size).reduce(1, Math::multiplyExact));
  }

  /** Within each window, the taps are in row-major order. */
  static List<Tap> taps(List<WindowAxis> axes) {
    List<Tap> taps = List.of(new Tap(0, 0, 0));
    for (WindowAxis axis : axes) {
      taps = taps.stream().flatMap(outer -> extend(outer, axis).stream()).toList();
    }
    return taps;
  }

  private static List<Tap> extend(Tap outer, WindowAxis axis) {
    List<Tap> taps = new ArrayList<>();
    for (long output = 0; output < axis.output(); output++) {
      for (long offset = 0; offset < axis.size(); offset++) {
        long input = output * axis.stride() + offset * axis.dilation() - axis.padBefore();
        if (0 <= input && input < axis.input()) {
          taps.add(
              new Tap(
                  (int) (outer.output() * axis.output() + output),
                  (int) (outer.offset() * axis.size() + offset),
                  (int) (outer.input() * axis.input() + input)));
        }
      }
    }
    return taps;
  }
}
