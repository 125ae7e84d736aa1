package dev.balboa.internal.cpu.linalg;

/**
 * A copy of a narrow matrix, on which a factorisation takes its single steps. Its columns are
 * arrays of doubles, since C2 compiles short loops over those far better than over native memory.
 */
final class Panel {
  private final MatrixView source;
  private final double[][] columns;

  Panel(MatrixView source) {
    this.source = source;
    this.columns = new double[(int) source.columns()][];
    for (int column = 0; column < columns.length; column++) {
      columns[column] = new double[Math.toIntExact(source.rows())];
      source.readColumn(column, columns[column]);
    }
  }

  /** Overwrites the matrix that this was copied from. */
  void writeBack() {
    for (int column = 0; column < columns.length; column++) {
      source.writeColumn(column, columns[column]);
    }
  }

  /** Eliminates below one element of the diagonal, and returns the row that it took as pivot. */
  int eliminate(int step) {
    double[] multipliers = columns[step];
    int pivot = positionOfLargest(multipliers, step);
    for (double[] column : columns) {
      double held = column[step];
      column[step] = column[pivot];
      column[pivot] = held;
    }
    if (multipliers[step] != 0) {
      divideBelow(multipliers, step);
      for (int later = step + 1; later < columns.length; later++) {
        subtractMultiple(columns[later], multipliers, columns[later][step], step + 1);
      }
    }
    return pivot;
  }

  /**
   * Makes one column that of the Cholesky factor, or returns false if its pivot is not positive.
   */
  boolean takeRoot(int step) {
    double[] column = columns[step];
    for (int done = 0; done < step; done++) {
      subtractMultiple(column, columns[done], columns[done][step], step);
    }
    if (!(column[step] > 0)) {
      return false;
    }
    column[step] = Math.sqrt(column[step]);
    divideBelow(column, step);
    return true;
  }

  private static int positionOfLargest(double[] column, int start) {
    int position = start;
    double largest = -1;
    for (int i = start; i < column.length; i++) {
      if (Math.abs(column[i]) > largest) {
        largest = Math.abs(column[i]);
        position = i;
      }
    }
    return position;
  }

  /** A reciprocal could overflow, and would round twice. */
  private static void divideBelow(double[] column, int row) {
    double divisor = column[row];
    for (int i = row + 1; i < column.length; i++) {
      column[i] /= divisor;
    }
  }

  private static void subtractMultiple(double[] target, double[] other, double factor, int start) {
    for (int i = start; i < target.length; i++) {
      target[i] -= other[i] * factor;
    }
  }
}
