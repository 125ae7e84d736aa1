package dev.balboa.layers;

import dev.balboa.Fixed;
import dev.balboa.Tensor;
import java.util.function.UnaryOperator;

/**
 * A function of one tensor, with its parameters. Write your own as a record, and mark what is no
 * parameter {@link Fixed}.
 *
 * {@snippet :
 * record Residual(Layer inner) implements Layer {
 *   public Tensor apply(Tensor x) {
 *     return x.add(inner.apply(x));
 *   }
 * }
 * }
 */
@FunctionalInterface
public interface Layer extends UnaryOperator<Tensor> {}
