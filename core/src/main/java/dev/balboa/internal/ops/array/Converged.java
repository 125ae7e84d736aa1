package dev.balboa.internal.ops.array;

import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.ConvergenceException;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * An identity op on a solver's result, which throws unless the solver converged. Its other inputs
 * are a truth value, and a float64 vector of figures for the message. Both may have leading axes.
 *
 * @param name the user's op
 * @param complaint a format with a {@code %.0f} or a {@code %.3g} for each figure
 */
public record Converged(String name, String complaint) implements SimpleOp, Partwise {
  /** Returns a result that can be used only if a condition holds. */
  public static Tensor require(
      String op, Tensor holds, Tensor result, String complaint, Tensor... figures) {
    Tensor[] wide =
        Arrays.stream(figures)
            .map(x -> stopGradient(x).cast(FLOAT64).broadcastTo(holds.shapeTensor()))
            .toArray(Tensor[]::new);
    return new Converged(op, complaint).call(result, holds, stack(List.of(wide), -1));
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[0]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    if (!inputs[1].all().getBoolean()) {
      Tensor figures = inputs[2].reshape(-1, inputs[2].size(-1)).get(inputs[1].argmin().getLong());
      throw new ConvergenceException(
          name
              + ": "
              + String.format(Locale.ROOT, complaint, figures.doubles().boxed().toArray())
              + ".");
    }
    return inputs[0];
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return upstream;
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return new Mapped(
        call(inputs[0].value(), inputs[1].stacked(count), inputs[2].stacked(count)),
        inputs[0].hasRows());
  }
}
