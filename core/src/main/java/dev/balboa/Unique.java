package dev.balboa;

/**
 * What {@link Tensor#uniqueAll} returns. All but the values are int64.
 *
 * @param values the distinct elements, in ascending order
 * @param indices the row-major position at which each first occurs
 * @param inverseIndices for each element of the input, its position among the values
 * @param counts how often each occurs
 */
public record Unique(Tensor values, Tensor indices, Tensor inverseIndices, Tensor counts) {}
