package dev.balboa;

/** How {@link Balboa#meshgrid} lays out its first two axes. */
public enum GridOrder {
  /** As in a plot: the first vector runs along each row, and the second down the columns. */
  XY,
  /** As in a matrix: each vector runs along the axis of its own position. */
  IJ
}
