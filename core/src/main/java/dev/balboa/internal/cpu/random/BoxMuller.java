package dev.balboa.internal.cpu.random;

import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.Lane;
import dev.balboa.kernels.formula.Logarithms;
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

  private BoxMuller() {}

  /** Returns two normal numbers: by the sine, and by the cosine, which is a quarter turn on. */
  static List<Expr> pair(Expr uniform, Expr turn) {
    Expr radius = radius(uniform);
    return List.of(radius.mul(sine(turn)), radius.mul(sine(turn.add(0.25))));
  }

  private static Expr radius(Expr uniform) {
    return Logarithms.log(uniform.atLeast(LEAST_UNIFORM)).mul(-2).sqrt();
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
