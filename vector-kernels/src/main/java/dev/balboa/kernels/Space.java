package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.FIELDS;
import static dev.balboa.kernels.codegen.Loop.ROW;

import dev.balboa.kernels.machine.Workers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The positions that a kernel visits, in as few axes as its operands' strides allow. */
final class Space {
  /** Finding a tile takes about as long as so many positions do. */
  private static final int TINY_TILE = 128;

  /**
   * One axis.
   *
   * @param size its length
   * @param strides the stride of each operand along it, the output first
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Axis(long size, long[] strides) {
    static Axis of(long[] sizes, int axis, Operand[] operands) {
      long[] strides = new long[operands.length];
      for (int i = 0; i < strides.length; i++) {
        strides[i] = operands[i].strides()[axis];
      }
      return new Axis(sizes[axis], strides);
    }

    /** Returns whether stepping along this axis continues where a run along the inner one ends. */
    boolean continues(Axis inner) {
      for (int i = 0; i < strides.length; i++) {
        if (strides[i] != inner.strides[i] * inner.size) {
          return false;
        }
      }
      return true;
    }
  }

  /** Work on one tile. It may change the array, which is laid out as a {@code Loop} expects. */
  @FunctionalInterface
  interface TileTask {
    void run(long[] operands, int rows, int columns);
  }

  private final long[] addresses;
  private final List<Axis> axes;

  /** The last axis gives a tile's columns and the one before its rows. */
  Space(long[] addresses, List<Axis> axes) {
    this.addresses = addresses;
    this.axes = merged(axes);
    while (this.axes.size() < 2) {
      this.axes.addFirst(new Axis(1, new long[addresses.length]));
    }
  }

  static Space of(long[] sizes, Operand[] operands) {
    List<Axis> axes = new ArrayList<>(sizes.length);
    for (int axis = 0; axis < sizes.length; axis++) {
      axes.add(Axis.of(sizes, axis, operands));
    }
    return new Space(addresses(operands), axes);
  }

  static long[] addresses(Operand[] operands) {
    long[] addresses = new long[operands.length];
    for (int i = 0; i < addresses.length; i++) {
      addresses[i] = operands[i].address();
    }
    return addresses;
  }

  /** Drops the axes of one element, and joins neighbours that every operand walks as one. */
  static List<Axis> merged(List<Axis> axes) {
    List<Axis> merged = new ArrayList<>(axes.size() + 2);
    for (Axis axis : axes) {
      if (axis.size() == 1) {
        continue;
      }
      boolean joins = !merged.isEmpty() && merged.getLast().continues(axis);
      merged.add(joins ? new Axis(merged.removeLast().size() * axis.size(), axis.strides()) : axis);
    }
    return merged;
  }

  Axis columns() {
    return axes.getLast();
  }

  Axis rows() {
    return axes.get(axes.size() - 2);
  }

  int rank() {
    return axes.size();
  }

  /** Returns the operands of the tile at the origin. */
  long[] firstTile() {
    long[] operands = new long[addresses.length * FIELDS];
    locate(operands, 0, 0, 0);
    return operands;
  }

  /** Returns where each operand has the start of a row. */
  long[] addressesAt(long row) {
    long[] moved = addresses.clone();
    Arrays.setAll(moved, i -> addresses[i] + row * rows().strides()[i]);
    return moved;
  }

  /** Makes the rows run along an axis in which an operand has that stride, if there is one. */
  boolean preferRows(int operand, long stride) {
    for (int axis = axes.size() - 2; axis >= 0; axis--) {
      if (axes.get(axis).strides()[operand] == stride) {
        Axis rows = axes.remove(axis);
        axes.add(axes.size() - 1, rows);
        return true;
      }
    }
    return false;
  }

  /** Makes the rows run along the longest other axis, if a tile would else be tiny. */
  void preferLongRows() {
    int longest = axes.size() - 2;
    if (rows().size() * columns().size() < TINY_TILE) {
      for (int axis = longest - 1; axis >= 0; axis--) {
        longest = axes.get(axis).size() > axes.get(longest).size() ? axis : longest;
      }
      Axis rows = axes.remove(longest);
      axes.add(axes.size() - 1, rows);
    }
  }

  /** Visits every position once, in tiles of at most the given size, on the workers. */
  void forEachTile(int height, int width, double positionNanos, TileTask task) {
    long rows = rows().size();
    long columns = columns().size();
    long across = Math.ceilDiv(columns, width);
    long down = Math.ceilDiv(rows, height);
    long planes = 1;
    for (int axis = 0; axis < axes.size() - 2; axis++) {
      planes *= axes.get(axis).size();
    }
    double tileNanos = positionNanos * rows * columns / (across * down);
    Workers.split(
        planes * down * across,
        tileNanos,
        (start, end) -> {
          long[] operands = new long[addresses.length * FIELDS];
          for (long tile = start; tile < end; tile++) {
            long row = tile / across % down * height;
            long column = tile % across * width;
            locate(operands, tile / across / down, row, column);
            task.run(
                operands,
                (int) Math.min(height, rows - row),
                (int) Math.min(width, columns - column));
          }
        });
  }

  private void locate(long[] operands, long plane, long row, long column) {
    long[] rowStrides = rows().strides();
    long[] columnStrides = columns().strides();
    for (int i = 0; i < addresses.length; i++) {
      operands[i * FIELDS + ADDRESS] =
          addresses[i] + row * rowStrides[i] + column * columnStrides[i];
      operands[i * FIELDS + ROW] = rowStrides[i];
      operands[i * FIELDS + COLUMN] = columnStrides[i];
    }
    long rest = plane;
    for (int axis = axes.size() - 3; rest > 0; axis--) {
      Axis outer = axes.get(axis);
      long position = rest % outer.size();
      rest /= outer.size();
      for (int i = 0; i < addresses.length; i++) {
        operands[i * FIELDS + ADDRESS] += position * outer.strides()[i];
      }
    }
  }
}
