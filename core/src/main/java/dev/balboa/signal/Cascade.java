package dev.balboa.signal;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Index;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.transform.trace.Recorder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Runs second-order sections over signals, as a compiled {@code scan}. */
final class Cascade {
  /** So many sections of one signal are few enough scalars to be compiled into one method. */
  private static final int SECTIONS_AT_ONCE = 4;

  /** More signals than this go side by side, in vectors. */
  private static final int MOST_ONE_BY_ONE = 32;

  /** A signal goes in blocks of these lengths, so that every length is served by a few plans. */
  private static final List<Long> BLOCKS = List.of(1L << 16, 1L << 12, 1L << 8);

  /** Some sections, their two delays each, and samples along the first axis. */
  private record Block(Tensor sections, List<Tensor> delays, Tensor samples) {}

  private static final Function<Block, Scanned<List<Tensor>, Tensor>> COMPILED = jit(Cascade::run);

  private Cascade() {}

  /**
   * Filters along the last axis, in float64, since a narrow band's poles are too near 1 for less.
   *
   * @param level the constant, for each signal, that is taken to have come before it
   */
  static Tensor filter(Tensor sections, Tensor x, Tensor level) {
    Tensor signals = x.cast(FLOAT64).expandDims(0).flatten(0, -2);
    Tensor levels =
        level.cast(FLOAT64).flatten().broadcastTo(Sizes.vector(List.of(Size.of(signals, 0))));
    long count = signals.shape().size(0);
    if (count == 1) {
      return inGroups(sections, signals.get(0), levels.get(0)).reshape(x.shapeTensor());
    }
    Tensor filtered =
        count > 0 && count <= MOST_ONE_BY_ONE
            ? stack(count, i -> inGroups(sections, signals.get(i), levels.get(i)))
            : inGroups(sections, signals.transpose(), levels).transpose();
    return filtered.reshape(x.shapeTensor());
  }

  private static Tensor inGroups(Tensor sections, Tensor samples, Tensor firstLevel) {
    Tensor signal = samples;
    Tensor level = firstLevel;
    for (long first = 0; first < sections.size(0); first += SECTIONS_AT_ONCE) {
      Tensor group = sections.get(Index.slice(first, first + SECTIONS_AT_ONCE));
      List<Tensor> delays = new ArrayList<>();
      for (Tensor section : group.unstack(0)) {
        Tensor output =
            where(
                level.eq(0),
                level,
                level.mul(section.get(":3").sum().div(section.get("3:").sum())));
        delays.add(output.sub(level.mul(section.get(0))));
        delays.add(level.mul(section.get(2)).sub(output.mul(section.get(5))));
        level = output;
      }
      signal = inBlocks(new Block(group, delays, signal));
    }
    return signal;
  }

  private static Tensor inBlocks(Block whole) {
    long length = whole.samples().shape().size(0);
    if (length <= 0 || Recorder.isOpen()) {
      return run(whole).output();
    }
    long size =
        BLOCKS.stream().filter(block -> 2 * block <= length).findFirst().orElse(BLOCKS.getLast());
    List<Tensor> delays = whole.delays();
    List<Tensor> outputs = new ArrayList<>();
    for (long start = 0; start < length; start += size) {
      long[][] widths = new long[whole.samples().rank()][2];
      widths[0][1] = Math.max(0, start + size - length);
      Tensor samples = whole.samples().get(Index.slice(start, start + size));
      Scanned<List<Tensor>, Tensor> done =
          COMPILED.apply(
              new Block(
                  whole.sections(), delays, widths[0][1] > 0 ? samples.pad(widths) : samples));
      delays = done.state();
      outputs.add(done.output());
    }
    return concat(outputs, 0).get(Index.sliceTo(length));
  }

  /** The transposed direct form II. */
  private static Scanned<List<Tensor>, Tensor> run(Block block) {
    List<List<Tensor>> sections =
        block.sections().unstack(0).stream().map(row -> row.unstack(0)).toList();
    return scan(
        (List<Tensor> delays, Tensor sample) -> {
          List<Tensor> next = new ArrayList<>();
          Tensor x = sample;
          for (List<Tensor> c : sections) {
            Tensor y = x.mul(c.get(0)).add(delays.get(next.size()));
            next.add(x.mul(c.get(1)).add(delays.get(next.size() + 1)).sub(y.mul(c.get(4))));
            next.add(x.mul(c.get(2)).sub(y.mul(c.get(5))));
            x = y;
          }
          return new Scanned<>(next, x);
        },
        block.delays(),
        block.samples());
  }
}
