package dev.balboa;

/** The direction of a sort. NaN counts as larger than every number. */
public enum Order {
  /** From the smallest to the largest. */
  ASCENDING,
  /** From the largest to the smallest. */
  DESCENDING
}
