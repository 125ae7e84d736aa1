package dev.balboa.internal.cpu.random;

import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.Lane;
import java.util.List;

/**
 * The Box-Muller transform as a formula: from uniform numbers {@code u} and {@code turn}, the
 * normal number {@code sqrt(-2 log u) * sin(2 pi turn)}.
 */
final class BoxMuller {
  /** The least uniform number that goes into a logarithm, as in TensorFlow. */
  static final double LEAST_UNIFORM = 1e-7;

  /** Terms of the sine's series that reach full precision up to a quarter turn. */
  private static final int FLOAT_TERMS = 7;

  private static final int DOUBLE_TERMS = 11;

  static final PerType<Elementwise> KERNELS =
      new PerType<>(type ->
          Elementwise.of(
              "boxMuller",
              List.of(Types.element(type), Types.element(type)),
              Types.element(type),
              x -> radius(x.get(0)).mul(sine(x.get(1)))));

  private BoxMuller() {}

  private static Expr radius(Expr uniform) {
    return Functions.log(uniform.atLeast(LEAST_UNIFORM)).mul(-2).sqrt();
  }

  /** Takes from 0 to 1.25 turns. Folding them to within a quarter turn of 0 is exact. */
  private static Expr sine(Expr turn) {
    Expr mirrored = turn.gt(0.25).select(turn.like(0.5).sub(turn), turn);
    Expr folded = turn.gt(0.75).select(turn.sub(1), mirrored);
    double[] series = new double[turn.lane() == Lane.FLOAT ? FLOAT_TERMS : DOUBLE_TERMS];
    series[0] = Math.TAU;
    for (int i = 1; i < series.length; i++) {
      series[i] = -series[i - 1] * Math.TAU * Math.TAU / (2 * i * (2 * i + 1));
    }
    return Functions.polynomial(folded.mul(folded), series).mul(folded);
  }
}
