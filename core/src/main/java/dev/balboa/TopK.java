package dev.balboa;

/**
 * What {@link Tensor#topK} returns.
 *
 * @param values the largest elements, in descending order
 * @param indices their int64 positions; of equal elements, the earlier comes first
 */
public record TopK(Tensor values, Tensor indices) {}
