package dev.balboa.kernels;

import dev.balboa.kernels.codegen.Loop;
import dev.balboa.kernels.codegen.RecurrenceLoop;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Place;
import java.util.List;
import java.util.Optional;

/**
 * A kernel that repeats a codelet on a few scalars, all in one method, as a hand-written loop
 * would.
 */
public final class Recurrence {
  private final Loop loop;

  private Recurrence(Loop loop) {
    this.loop = loop;
  }

  /**
   * Makes a kernel, unless the codelet is too long.
   *
   * @param places those of the codelet's outputs, and then of its inputs
   * @param isConditional whether it stops once the first byte of operand 0 is 0
   */
  public static Optional<Recurrence> of(
      Codelet codelet, List<Place> places, int operands, boolean isConditional) {
    return new RecurrenceLoop(codelet, places, operands, isConditional)
        .generate()
        .map(Recurrence::new);
  }

  /**
   * Takes up to so many turns, after each of which the operands move on a column, and returns how
   * many it took.
   */
  public int run(int turns, Matrix... operands) {
    long[] tile = Matrix.tile(operands);
    tile[Loop.ROW] = turns;
    loop.run(tile, 1, turns, 0);
    return (int) tile[Loop.ROW];
  }
}
