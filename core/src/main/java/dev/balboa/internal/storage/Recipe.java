package dev.balboa.internal.storage;

import java.util.List;

/** A way to compute some storage's bytes again. */
public interface Recipe {
  /** Returns what it reads. */
  List<Storage> sources();

  /** Returns new storage with the same bytes, in the current scope. */
  Storage compute();
}
