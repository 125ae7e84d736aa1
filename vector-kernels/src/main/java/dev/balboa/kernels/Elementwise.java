package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.FIELDS;
import static dev.balboa.kernels.codegen.Loop.ROW;

import dev.balboa.kernels.codegen.FormulaLoops;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.List;
import java.util.function.Function;

/**
 * A kernel that applies a formula at every position, for operands of any strides.
 *
 * {@snippet :
 * Elementwise add = Elementwise.of("add", List.of(FLOAT32, FLOAT32), FLOAT32, x -> x.get(0).add(x.get(1)));
 * add.run(sizes, sum, left, right);
 * }
 */
public final class Elementwise {
  /**
   * The positions in a tile: enough to hide the cost of finding it, and few enough to share out.
   */
  private static final int TILE = 8192;

  /** Threads divide a line at multiples of this, which whole vectors and cache lines fill. */
  private static final int GRAIN = 1024;

  /** A transposed tile is wide and high enough that both directions stream from memory. */
  private static final int TRANSPOSED_HEIGHT = 128;

  private static final int TRANSPOSED_WIDTH = 256;

  private final Twins loops;
  private final boolean isVectorised;

  private Elementwise(Twins loops) {
    this.loops = loops;
    this.isVectorised = FormulaLoops.hasVectorForm(loops.formula());
  }

  /** Makes a kernel. Its loops are generated on first use, so keep it. */
  public static Elementwise of(
      String name, List<Element> inputs, Element output, Function<List<Expr>, Expr> function) {
    return of(name, Formula.of(inputs, output, function));
  }

  /** Makes the kernel of a formula. */
  public static Elementwise of(String name, Formula formula) {
    return new Elementwise(Twins.map(name, formula));
  }

  /** Returns the formula, from which a longer one can be made. */
  public Formula formula() {
    return loops.formula();
  }

  /** Returns whether it has a vector loop on a machine that has vectors. */
  public boolean isVectorised() {
    return isVectorised;
  }

  /**
   * Computes the output, which is the first operand, from the others. An input may be the output
   * itself, but must not overlap it otherwise.
   */
  public void run(long[] sizes, Operand... operands) {
    for (long size : sizes) {
      if (size == 0) {
        return;
      }
    }
    if (sizes.length == 1 && suitVectors(operands)) {
      runLine(sizes[0], operands);
    } else {
      runRows(Space.of(sizes, operands));
    }
  }

  /**
   * Combines dense rows with the rows of a target that some positions pick, in order and on this
   * thread. The formula's first input is the target's row.
   *
   * @param positions the address of {@code count} longs, each a row of the target, or negative to
   *     skip one
   */
  public void updateRows(long target, long rowLength, long positions, long count, long rows) {
    int size = loops.size(0);
    int sourceSize = loops.size(2);
    Matrix row = new Matrix(0, 0, size);
    long[] tile = Matrix.tile(row, row, new Matrix(0, 0, sourceSize));
    for (long i = 0; i < count; i++) {
      long position = Memory.getLong(positions + i * Long.BYTES);
      for (long done = 0; position >= 0 && done < rowLength; done += TILE) {
        tile[ADDRESS] = target + (position * rowLength + done) * size;
        tile[FIELDS + ADDRESS] = tile[ADDRESS];
        tile[2 * FIELDS + ADDRESS] = rows + (i * rowLength + done) * sourceSize;
        loops.run(tile, 1, (int) Math.min(TILE, rowLength - done), 0);
      }
    }
  }

  /** Computes the output, which is the first matrix, on this thread and with little to set up. */
  void runTile(int rows, int columns, Matrix... operands) {
    loops.run(Matrix.tile(operands), rows, columns, 0);
  }

  private boolean suitVectors(Operand[] operands) {
    for (int i = 0; i < operands.length; i++) {
      if (!loops.suits(i, operands[i].strides()[0])) {
        return false;
      }
    }
    return true;
  }

  /** The common case, in which a worker has only one array to fetch from the caller's cache. */
  private void runLine(long length, Operand[] operands) {
    long[] tile = new long[operands.length * FIELDS];
    for (int i = 0; i < operands.length; i++) {
      tile[i * FIELDS + ADDRESS] = operands[i].address();
      tile[i * FIELDS + COLUMN] = operands[i].strides()[0];
    }
    if (length <= GRAIN) {
      loops.run(tile, 1, (int) length, 0);
    } else {
      Workers.split(
          Math.ceilDiv(length, GRAIN),
          GRAIN * loops.nanos(),
          (start, end) -> runPart(tile, start * GRAIN, Math.min(length, end * GRAIN)));
    }
  }

  /** Short calls let the compiled loop take over from its twin, and let collections start. */
  private void runPart(long[] line, long start, long end) {
    long[] tile = line.clone();
    for (long first = start; first < end; first += TILE) {
      for (int at = 0; at < tile.length; at += FIELDS) {
        tile[at + ADDRESS] = line[at + ADDRESS] + first * line[at + COLUMN];
      }
      loops.run(tile, 1, (int) Math.min(TILE, end - first), 0);
    }
  }

  private void runRows(Space space) {
    int count = ShortRows.joinable(space, loops);
    if (count == 1) {
      runTiles(space);
      return;
    }
    try (Scratch scratch = Scratch.open()) {
      runTiles(ShortRows.joined(space, count, scratch));
    }
    if (space.rows().size() % count > 0) {
      runTiles(ShortRows.rest(space, count));
    }
  }

  private void runTiles(Space space) {
    long[] strides = space.columns().strides();
    int width = (int) Math.min(space.columns().size(), TILE);
    boolean gathers = false;
    for (int i = 1; i < strides.length && width >= loops.lanes(); i++) {
      if (!loops.suits(i, strides[i])) {
        gathers = true;
        if (space.preferRows(i, loops.size(i))) {
          space.forEachTile(
              TRANSPOSED_HEIGHT, TRANSPOSED_WIDTH, loops.nanos() + 0.3, this::runGathered);
          return;
        }
      }
    }
    if (gathers && loops.lanes() > 1) {
      space.forEachTile(TILE / width, width, loops.nanos() + 0.5, this::runGathered);
    } else {
      double nanos = loops.nanos() * (width < loops.lanes() ? loops.lanes() : 1);
      space.forEachTile(
          TILE / width, width, nanos, (tile, rows, columns) -> loops.run(tile, rows, columns, 0));
    }
  }

  /** Copies the tile of each strided input to where a vector loop can read it. */
  private void runGathered(long[] tile, int rows, int columns) {
    try (Scratch scratch = Scratch.open()) {
      for (int i = 1; i < tile.length / FIELDS; i++) {
        int at = i * FIELDS;
        if (!loops.suits(i, tile[at + COLUMN])) {
          int size = loops.size(i);
          long rowBytes = Copies.spreadOverCache((long) columns * size);
          Matrix source = new Matrix(tile[at + ADDRESS], tile[at + ROW], tile[at + COLUMN]);
          Matrix dense = new Matrix(scratch.allocate(rows * rowBytes), rowBytes, size);
          Copies.copyTile(size, rows, columns, dense, source);
          dense.describe(tile, i);
        }
      }
      loops.run(tile, rows, columns, 0);
    }
  }
}
