package dev.balboa;

/** What a loaded graph can be fed, and can give: numbers or strings. */
public sealed interface GraphValue permits Tensor, Strings {
  /** Returns its sizes. */
  Shape shape();
}
