package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;

import dev.balboa.kernels.codegen.Loop;
import dev.balboa.kernels.codegen.RunLoop;
import dev.balboa.kernels.codegen.TieredLoop;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Scratch;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reduces runs that are dense or repeated in every input. Each is dealt out to {@link #SPREAD}
 * totals, which are then combined half with half, whatever the vectors' width.
 */
final class RunFolder {
  /** Vectors of any width can hold so many totals. */
  static final int SPREAD = Twins.WIDEST_FOLD;

  /** A loop that keeps its totals in registers has a copy of the formula for each vector. */
  private static final int MOST_STEPS = 96;

  /** A longer formula has work enough to hide that its totals are in memory. */
  private static final int LONGEST_FORMULA = 24;

  /** They take half of the registers that AVX2 has. */
  private static final int MOST_VECTORS = 8;

  private final String name;
  private final Twins fold;
  private final Twins start;
  private final Twins join;
  private final RunLoop inRegisters;
  private final Map<Long, Loop> loops = new ConcurrentHashMap<>(2);

  RunFolder(String name, Formula step, Formula join, Formula start) {
    this.name = name;
    this.fold = Twins.fold(name, step);
    this.start = Twins.map("start", start);
    this.join = Twins.map("join", join);
    this.inRegisters =
        new RunLoop(
            step.codelet(), join.codelet(), start.body(), fold.lanes(), SPREAD / fold.lanes());
  }

  /**
   * Takes a tile whose rows are the runs, and each of whose inputs has its stride along them as
   * that between columns. The output has one element for each row.
   *
   * @param rounds the length of a run, in multiples of {@link #SPREAD}
   */
  void run(long[] tile, int runs, int rounds) {
    long repeated = 0;
    for (int i = 1; i < tile.length / FIELDS; i++) {
      repeated |= tile[i * FIELDS + COLUMN] == 0 ? 1L << i : 0;
    }
    loops.computeIfAbsent(repeated, this::newLoop).run(tile, runs, 0, rounds);
  }

  private Loop newLoop(long repeated) {
    int vectors = inRegisters.vectors();
    int steps = inRegisters.step().cost();
    // A fold that only stands in is not worth a vector loop of its own.
    return vectors > MOST_VECTORS || steps > LONGEST_FORMULA || vectors * steps > MOST_STEPS
        ? inMemory(fold::run)
        : TieredLoop.of(
            name + " of runs",
            () -> inRegisters.generate(name + "_runs", repeated),
            () -> inMemory(fold.standIn()),
            new TieredLoop.Rehearsal(inRegisters.step().inputs().size(), 3, 0, 4));
  }

  private Loop inMemory(Loop folding) {
    return (tile, runs, _, rounds) -> runInMemory(folding, tile.clone(), runs, rounds);
  }

  private void runInMemory(Loop folding, long[] tile, int runs, int rounds) {
    int size = fold.size(0);
    Matrix results = Matrix.of(tile, 0);
    try (Scratch scratch = Scratch.open()) {
      Matrix totals =
          new Matrix(scratch.allocate((long) runs * SPREAD * size), (long) SPREAD * size, size);
      totals.describe(tile, 0);
      for (int at = FIELDS; at < tile.length; at += FIELDS) {
        tile[at + DEPTH] = tile[at + COLUMN] * SPREAD;
      }
      start.run(tile, runs, SPREAD, 0);
      folding.run(tile, runs, SPREAD, rounds);
      for (int half = SPREAD / 2; half > 0; half /= 2) {
        join.run(
            Matrix.tile(half == 1 ? results : totals, totals, totals.from(0, half)), runs, half, 0);
      }
    }
  }
}
