package dev.balboa.internal.transform.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.PassThrough;
import dev.balboa.internal.tensor.Size;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * An identity op on the gradient that a function with a custom rule passes to the tensors that it
 * captured. That gradient was computed with the function's inputs held constant, so its derivative
 * by them would be wrong. They are this op's further inputs, so that it can refuse that derivative.
 */
public record CapturedGradient() implements PassThrough {
  /** Marks a gradient, given the function's inputs. */
  static Tensor of(Tensor gradient, List<Tensor> inputs) {
    return new CapturedGradient()
        .call(Stream.concat(Stream.of(gradient), inputs.stream()).toArray(Tensor[]::new));
  }

  @Override
  public String name() {
    return CustomGradient.OP;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    if (input > 0) {
      throw new IllegalArgumentException(
          "customGradient: the gradient for a tensor that the function captured cannot be differentiated by the function's input. Pass that tensor in the input too.");
    }
    return of(upstream, List.of(inputs).subList(1, inputs.length));
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor marked = call(Arrays.stream(inputs).map(Mapped::value).toArray(Tensor[]::new));
    return new Mapped(marked, inputs[0].hasRows());
  }
}
