package dev.balboa;

/**
 * What {@link Balboa#gradWithAux} returns.
 *
 * @param value the function's scalar result
 * @param grad its gradient, in a tree like the parameters'
 * @param aux its further results
 * @param <P> the parameters' tree
 * @param <A> the further results' tree
 */
public record GradWithAux<P, A>(Tensor value, P grad, A aux) {}
