package dev.balboa.internal.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.PassThrough;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Its first input: the gradient that a function with a custom rule passes to what it captured. That
 * goes on through calls that saw the function's inputs, which follow here, as constants. So its
 * derivative by those would be wrong, and is refused.
 */
public record CapturedShare() implements PassThrough {
  /** Marks a gradient, given the function's inputs. */
  static Tensor of(Tensor gradient, List<Tensor> inputs) {
    return new CapturedShare()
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

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    return inputs[0];
  }
}
