package dev.balboa.internal.tensor.text;

import dev.balboa.PrintOptions;

/** Holds the JVM's print options. */
public final class Printing {
  private static volatile PrintOptions options = PrintOptions.defaults();

  private Printing() {}

  /** Returns the options that tensors print with. */
  public static PrintOptions options() {
    return options;
  }

  /** Sets them. */
  public static void setOptions(PrintOptions newOptions) {
    options = newOptions;
  }
}
