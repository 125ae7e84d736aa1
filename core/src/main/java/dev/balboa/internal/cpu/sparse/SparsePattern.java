package dev.balboa.internal.cpu.sparse;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where a sparse matrix has its entries: row by row, and within a row by ascending column. */
public final class SparsePattern {
  /** The most rows, columns or entries. */
  public static final int MOST = Integer.MAX_VALUE - 16;

  final int[] starts;
  final int[] indices;
  private final int columns;
  private volatile @Nullable Placed transposed;

  /**
   * A pattern, and where some given entries went.
   *
   * @param pattern the pattern
   * @param slots for each given entry, its int64 position among the pattern's
   */
  public record Placed(SparsePattern pattern, Tensor slots) {}

  private SparsePattern(int[] starts, int[] indices, int columns) {
    this.starts = starts;
    this.indices = indices;
    this.columns = columns;
  }

  /**
   * Returns the pattern of some places, which lie inside the matrix, in any order, and may repeat.
   */
  public static Placed of(int rows, int columns, int[] rowOf, int[] columnOf) {
    int[] starts = new int[rows + 1];
    long[] entries = byRow(rowOf, columnOf, starts);
    int[] indices = new int[entries.length];
    long[] slots = new long[entries.length];
    int count = 0;
    for (int row = 0, at = 0; row < rows; row++) {
      int end = starts[row];
      Arrays.sort(entries, at, end);
      for (starts[row] = count; at < end; at++) {
        int column = (int) (entries[at] >>> Integer.SIZE);
        if (count == starts[row] || indices[count - 1] != column) {
          indices[count++] = column;
        }
        slots[(int) entries[at]] = count - 1L;
      }
    }
    starts[rows] = count;
    return new Placed(
        new SparsePattern(starts, Arrays.copyOf(indices, count), columns),
        Balboa.tensor(slots).keep());
  }

  /**
   * Returns each entry's column and then its number, grouped by row, and notes where each row ends.
   */
  private static long[] byRow(int[] rowOf, int[] columnOf, int[] ends) {
    for (int row : rowOf) {
      ends[row + 1]++;
    }
    for (int row = 1; row < ends.length; row++) {
      ends[row] += ends[row - 1];
    }
    long[] entries = new long[rowOf.length];
    for (int i = 0; i < entries.length; i++) {
      entries[ends[rowOf[i]]++] = (long) columnOf[i] << Integer.SIZE | i;
    }
    return entries;
  }

  /** Returns the number of rows. */
  public int rows() {
    return starts.length - 1;
  }

  /** Returns the number of columns. */
  public int columns() {
    return columns;
  }

  /** Returns the number of entries. */
  public int count() {
    return indices.length;
  }

  /** Returns each entry's row, in a new array. */
  public int[] rowOfEach() {
    int[] rowOf = new int[indices.length];
    for (int row = 0; row < rows(); row++) {
      Arrays.fill(rowOf, starts[row], starts[row + 1], row);
    }
    return rowOf;
  }

  /** Returns each entry's column, in a new array. */
  public int[] columnOfEach() {
    return indices.clone();
  }

  /** Returns the transpose's pattern, and where each of these entries lies in it. */
  public Placed transposed() {
    Placed known = transposed;
    if (known == null) {
      known = of(columns, rows(), indices, rowOfEach());
      transposed = known;
    }
    return known;
  }

  @Override
  public String toString() {
    return "%s entries of [%s, %s]".formatted(count(), rows(), columns);
  }
}
