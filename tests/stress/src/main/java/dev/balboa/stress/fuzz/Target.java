package dev.balboa.stress.fuzz;

import java.io.IOException;
import java.util.List;

/** Hands the fuzzer's inputs to one parser. */
interface Target {
  /** Returns good inputs to start from. */
  List<byte[]> seeds() throws IOException;

  /** Returns pieces for the fuzzer to put into its inputs, divided by white space. */
  String words();

  /**
   * Parses an input, and uses the result. Any unchecked exception is a finding, so this catches
   * those that are documented.
   *
   * @throws IOException if the input is refused
   */
  void accept(byte[] input) throws IOException;
}
