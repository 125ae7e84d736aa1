package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.FIELDS;

import dev.balboa.kernels.codegen.FormulaLoops;
import dev.balboa.kernels.formula.Bitwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.formula.PrimitiveOp;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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

  /** A smaller tile is done in less time than copies of it take to set up. */
  private static final int LEAST_GATHERED = 64;

  /** So few steps take less time in half vectors than copying the rows to fill whole ones does. */
  private static final int CHEAP = 8;

  private final Formula formula;
  private final Twins loops;
  private final boolean isVectorised;
  private final int cost;
  private final @Nullable Elementwise onWords;
  private volatile @Nullable Twins pickedRows;

  private Elementwise(String name, Formula formula) {
    this.formula = formula;
    this.cost = formula.cost();
    this.loops = Twins.map(name, formula);
    this.isVectorised = FormulaLoops.hasVectorForm(formula);
    Formula words = Bitwise.onWords(formula);
    this.onWords = words == null ? null : new Elementwise(name, words);
  }

  /** Makes a kernel. Its loops are generated on first use, so keep it. */
  public static Elementwise of(
      String name, List<Element> inputs, Element output, Function<List<Expr>, Expr> function) {
    return of(name, Formula.of(inputs, output, function));
  }

  /** Makes the kernel of a formula. */
  public static Elementwise of(String name, Formula formula) {
    return new Elementwise(name, formula);
  }

  /** Returns the formula, from which a longer one can be made. */
  public Formula formula() {
    return formula;
  }

  /** Returns its formula's {@link Formula#cost}. */
  public int cost() {
    return cost;
  }

  /** Returns whether it has a vector loop on a machine that has vectors. */
  public boolean isVectorised() {
    return isVectorised;
  }

  /** Returns whether rare inputs leave the vector loop. Within a reduction, all would. */
  public boolean hasRareCases() {
    return formula.codelet().uses(PrimitiveOp.RARELY);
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
    if (onWords != null && sizes.length == 1 && sizes[0] >= TILE && areDense(operands)) {
      runInWords(onWords, sizes[0], operands);
    } else if (sizes.length == 1 && suitVectors(operands)) {
      runLine(sizes[0], operands);
    } else {
      runRows(Space.of(sizes, operands));
    }
  }

  /**
   * Returns a call of {@link #run} that can be made many times. A small one has nothing left to set
   * up.
   */
  public Runnable bind(long[] sizes, Operand... operands) {
    Space space = Space.of(sizes, operands);
    long count = space.rows().size() * space.columns().size();
    boolean suits =
        firstStrided(space.columns().strides()) == 0 && space.columns().size() >= loops.lanes();
    if (space.rank() > 2 || count == 0 || count > (suits ? 2 * GRAIN : LEAST_GATHERED)) {
      return () -> run(sizes, operands);
    }
    return loops.bind(space.firstTile(), (int) space.rows().size(), (int) space.columns().size());
  }

  /** Computes the output, which is the first matrix, on this thread and with little to set up. */
  void runTile(int rows, int columns, Matrix... operands) {
    loops.run(Matrix.tile(operands), rows, columns, 0);
  }

  /** Returns the loops that run the formula on rows that tables pick. */
  Twins ofPickedRows() {
    Twins picked = pickedRows;
    if (picked == null) {
      picked = Twins.mapOfPickedRows("scatter", formula);
      pickedRows = picked;
    }
    return picked;
  }

  private boolean suitVectors(Operand[] operands) {
    for (int i = 0; i < operands.length; i++) {
      if (!loops.suits(i, operands[i].strides()[0])) {
        return false;
      }
    }
    return true;
  }

  private boolean areDense(Operand[] operands) {
    return Arrays.stream(operands).allMatch(operand -> operand.strides()[0] == loops.size(0));
  }

  /** A narrow element takes a whole lane, so a bitwise formula does several at once as an int. */
  private void runInWords(Elementwise kernel, long length, Operand[] operands) {
    long words = length * loops.size(0) / Integer.BYTES;
    long done = words * Integer.BYTES / loops.size(0);
    Operand[] wide = new Operand[operands.length];
    Operand[] rest = new Operand[operands.length];
    for (int i = 0; i < operands.length; i++) {
      wide[i] = new Operand(operands[i].address(), new long[] {Integer.BYTES});
      rest[i] = operands[i].skip(0, done);
    }
    kernel.runLine(words, wide);
    runLine(length - done, rest);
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
    int width = (int) Math.min(space.columns().size(), TILE);
    int strided = firstStrided(space.columns().strides());
    if (strided > 0 && width >= loops.lanes() && space.preferRows(strided, loops.size(strided))) {
      int height = (int) Math.min(space.rows().size(), TRANSPOSED_HEIGHT);
      space.forEachTile(
          height,
          Math.max(TRANSPOSED_WIDTH, TILE / height & -GRAIN),
          loops.nanos() + 0.3,
          this::runGathered);
      return;
    }
    space.preferLongRows();
    boolean isLarge = width * space.rows().size() >= LEAST_GATHERED && loops.lanes() > 1;
    if (isLarge && cost <= CHEAP && loops.fillHalfVectors(width, space.columns().strides())) {
      space.forEachTile(TILE / width, width, 2 * loops.nanos(), loops::runInHalfVectors);
    } else if (isLarge && (width < loops.lanes() || width % loops.lanes() * cost > width)) {
      space.forEachTile(TILE / 2 / width + 1, width, loops.nanos() + 0.5, this::runJoined);
    } else if (isLarge && strided > 0) {
      space.forEachTile(TILE / width, width, loops.nanos() + 0.3, this::runGathered);
    } else {
      space.forEachTile(
          TILE / width,
          width,
          loops.nanos(),
          (tile, rows, columns) -> loops.run(tile, rows, columns, 0));
    }
  }

  /** Returns the first input that a vector loop cannot walk, or 0. */
  private int firstStrided(long[] strides) {
    for (int i = 1; i < strides.length; i++) {
      if (!loops.suits(i, strides[i])) {
        return i;
      }
    }
    return 0;
  }

  private boolean isCopy(long[] tile) {
    return cost == 0
        && tile.length == 2 * FIELDS
        && formula.body().primitive() == PrimitiveOp.INPUT
        && loops.size(0) == loops.size(1);
  }

  /** Runs a tile whose rows would mostly be tails as one long row, through copies where need be. */
  private void runJoined(long[] tile, int rows, int columns) {
    Matrix output = Matrix.of(tile, 0);
    if (isCopy(tile)) {
      TileCopy.of(loops.size(0)).copy(rows, columns, output, Matrix.of(tile, 1));
      return;
    }
    try (Scratch scratch = Scratch.open()) {
      for (int i = 0; i < tile.length / FIELDS; i++) {
        Matrix given = Matrix.of(tile, i);
        if (!loops.suits(i, given.columnStride())
            || given.rowStride() != columns * given.columnStride()) {
          long rowBytes = (long) columns * loops.size(i);
          Matrix joined = new Matrix(scratch.allocate(rows * rowBytes), rowBytes, loops.size(i));
          if (i > 0) {
            TileCopy.of(loops.size(i)).copy(rows, columns, joined, given);
          }
          joined.describe(tile, i);
        }
      }
      loops.run(tile, 1, rows * columns, 0);
      if (tile[ADDRESS] != output.address()) {
        TileCopy.of(loops.size(0)).copy(rows, columns, output, Matrix.of(tile, 0));
      }
    }
  }

  /** Copies the tile of each strided input to where a vector loop can read it. */
  private void runGathered(long[] tile, int rows, int columns) {
    if (isCopy(tile)) {
      TileCopy.of(loops.size(0)).copy(rows, columns, Matrix.of(tile, 0), Matrix.of(tile, 1));
      return;
    }
    try (Scratch scratch = Scratch.open()) {
      for (int i = 1; i < tile.length / FIELDS; i++) {
        if (!loops.suits(i, tile[i * FIELDS + COLUMN])) {
          TileCopy.of(loops.size(i))
              .gather(rows, columns, Matrix.of(tile, i), scratch)
              .describe(tile, i);
        }
      }
      loops.run(tile, rows, columns, 0);
    }
  }
}
