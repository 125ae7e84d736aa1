package dev.balboa;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a record's component as no parameter. It may then be anything, such as a rate, a function
 * or a tensor that is not trained. Every transform passes it through unchanged, and {@code jit}
 * makes a plan for each value of it, by {@code equals}.
 *
 * {@snippet :
 * record Block(Tensor weights, @Fixed double gain, @Fixed UnaryOperator<Tensor> activation) {}
 * }
 *
 * <p>A checkpoint holds the tensors, variables and generators in it. All else comes from the
 * template.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Fixed {}
