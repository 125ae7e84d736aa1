package dev.balboa;

/** Where {@link Tensor#searchSorted} puts a value among elements that equal it. */
public enum Side {
  /** Before them. */
  LEFT,
  /** After them. */
  RIGHT
}
