package dev.balboa;

/** What {@link Tensor#pad(long[][], PadMode)} puts beyond the elements {@code 1 2 3}. */
public enum PadMode {
  /** The nearest element: {@code 1 1 | 1 2 3 | 3 3}. */
  EDGE,
  /** A mirror image about the last element: {@code 3 2 | 1 2 3 | 2 1}. */
  REFLECT,
  /** A mirror image about the edge: {@code 2 1 | 1 2 3 | 3 2}. */
  SYMMETRIC,
  /** The elements from the other end: {@code 2 3 | 1 2 3 | 1 2}. */
  WRAP
}
