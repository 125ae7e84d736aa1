package dev.balboa.examples;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Tensor;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/**
 * Numbers in named columns.
 *
 * @param values float64 {@code [rows, columns]}, all finite
 */
record TextTable(String source, List<String> names, Tensor values) {
  long rows() {
    return values.size(0);
  }

  /** Returns the columns with a mean of 0 and a deviation of 1. A constant one becomes zeros. */
  Tensor standardised() {
    Tensor varies = values.max(0).gt(values.min(0));
    return Balboa.where(varies, values.sub(values.mean(0)).div(values.std(0)), 0);
  }

  IOException error(String problem) {
    return new IOException(source + ": " + problem);
  }

  /** Prints a matrix that has one row for each of this table's columns. */
  void printByColumn(PrintWriter console, List<String> headings, Tensor matrix) {
    String label = "%-" + (names.stream().mapToInt(String::length).max().orElse(0) + 1) + "s";
    console.printf(label, "");
    headings.forEach(heading -> console.printf(" %13s", heading));
    console.println();
    for (int column = 0; column < names.size(); column++) {
      console.printf(label, names.get(column));
      matrix
          .get(Index.at(column))
          .doubles()
          .forEach(x -> console.printf(Locale.ROOT, " %13.6g", x));
      console.println();
    }
  }
}
