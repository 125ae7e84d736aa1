package dev.balboa.nn;

import dev.balboa.Tensor;
import java.util.Map;

/**
 * All that training changes. It is a tree of tensors, so it can be saved, returned from a scope and
 * traced.
 *
 * @param <P> the type of the parameters' tree
 * @param params the parameters
 * @param step the number of updates so far, an int64 scalar
 * @param moments the optimiser's running averages by name, each a tree like the parameters. Those
 *     of 16-bit parameters are float32. If there are any such, {@code master} is a float32 copy of
 *     the parameters, which takes in the steps that are too small for 16 bits.
 */
public record OptimizerState<P>(P params, Tensor step, Map<String, P> moments) {}
