package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import org.jspecify.annotations.Nullable;

/** An op whose result is its first input. It is there to mark or to check that. */
public interface PassThrough extends SimpleOp, Partwise {
  @Override
  default Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[0]);
  }

  @Override
  default Dense run(Dense[] inputs, Spec result) {
    return inputs[0];
  }

  @Override
  default @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return upstream;
  }

  @Override
  default Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(call(inputs[0].value()));
  }
}
