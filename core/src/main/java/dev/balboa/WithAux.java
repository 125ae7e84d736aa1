package dev.balboa;

/**
 * What a function returns to {@link Balboa#gradWithAux}.
 *
 * @param value the scalar to differentiate
 * @param aux a tree of further results, such as metrics, which are not differentiated
 * @param <A> their tree
 */
public record WithAux<A>(Tensor value, A aux) {}
