package dev.balboa.integrate;

import dev.balboa.Tensor;
import java.util.List;
import java.util.function.BinaryOperator;

/** The right side of {@code dy/dt = f(t, y)}, for any values of the tensors that it depends on. */
@FunctionalInterface
interface Field {
  /** Returns f for some parameters. */
  BinaryOperator<Tensor> with(List<Tensor> parameters);

  /** Returns the method that some options name, for this field with some parameters. */
  default StepMethod method(OdeOptions options, List<Tensor> parameters) {
    BinaryOperator<Tensor> f = with(parameters);
    return options.method == OdeMethod.ROSENBROCK ? new Rosenbrock(f) : new DormandPrince(f);
  }
}
