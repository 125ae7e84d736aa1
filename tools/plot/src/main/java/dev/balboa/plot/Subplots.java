package dev.balboa.plot;

import java.util.List;

/** Plots in a grid, which is filled row by row. */
record Subplots(int columns, List<Plot> plots) implements Content {
  int rows() {
    return Math.ceilDiv(plots.size(), columns);
  }
}
