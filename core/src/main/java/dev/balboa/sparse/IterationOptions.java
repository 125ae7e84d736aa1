package dev.balboa.sparse;

import dev.balboa.Tensor;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings of {@link SparseLinalg#cg} and {@link SparseLinalg#gmres}. Each method returns a
 * changed copy.
 *
 * {@snippet :
 * IterationOptions.defaults().rtol(1e-10).preconditioner(r -> r.div(a.diagonal()));
 * }
 */
public final class IterationOptions {
  private static final IterationOptions DEFAULTS = new IterationOptions(1e-5, 0, 30, null, null);

  final double rtol;
  final int restart;
  final @Nullable Tensor start;
  final @Nullable UnaryOperator<Tensor> preconditioner;
  private final long maxIterations;

  private IterationOptions(
      double rtol,
      long maxIterations,
      int restart,
      @Nullable Tensor start,
      @Nullable UnaryOperator<Tensor> preconditioner) {
    this.rtol = rtol;
    this.maxIterations = maxIterations;
    this.restart = restart;
    this.start = start;
    this.preconditioner = preconditioner;
  }

  /**
   * Returns the defaults: a tolerance of 1e-5, ten iterations for each unknown, and a start at 0.
   */
  public static IterationOptions defaults() {
    return DEFAULTS;
  }

  /** Sets the norm of the residual at which to stop, as a fraction of that of the right side. */
  public IterationOptions rtol(double fraction) {
    require(fraction > 0 && fraction < 1, "rtol must lie between 0 and 1, not " + fraction);
    return new IterationOptions(fraction, maxIterations, restart, start, preconditioner);
  }

  /** Sets after how many products with the matrix to give up. */
  public IterationOptions maxIterations(long most) {
    require(most > 0, "maxIterations must be 1 or more, not " + most);
    return new IterationOptions(rtol, most, restart, start, preconditioner);
  }

  /** Sets how many vectors GMRES keeps before it restarts: 30 by default. */
  public IterationOptions restart(int vectors) {
    require(vectors > 0, "restart must be 1 or more, not " + vectors);
    return new IterationOptions(rtol, maxIterations, vectors, start, preconditioner);
  }

  /** Sets a first guess. */
  public IterationOptions start(Tensor guess) {
    return new IterationOptions(
        rtol, maxIterations, restart, Objects.requireNonNull(guess, "start"), preconditioner);
  }

  /** Sets a linear function that is near the matrix's inverse. */
  public IterationOptions preconditioner(UnaryOperator<Tensor> function) {
    return new IterationOptions(
        rtol, maxIterations, restart, start, Objects.requireNonNull(function, "preconditioner"));
  }

  long limitFor(long unknowns) {
    return maxIterations > 0 ? maxIterations : 10 * unknowns;
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw new IllegalArgumentException(problem + ".");
    }
  }

  @Override
  public String toString() {
    return "IterationOptions[rtol=%s, maxIterations=%s, restart=%s]"
        .formatted(rtol, maxIterations > 0 ? maxIterations : "10 n", restart);
  }
}
