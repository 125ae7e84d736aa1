package dev.balboa;

/**
 * What {@link Balboa#valueAndGrad} returns.
 *
 * @param value the function's scalar result
 * @param grad its gradient, in a tree like the parameters'
 * @param <P> the parameters' tree
 */
public record ValueAndGrad<P>(Tensor value, P grad) {}
