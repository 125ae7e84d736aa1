package dev.balboa.kernels;

import dev.balboa.kernels.codegen.Loop;
import dev.balboa.kernels.codegen.ShuffleLoop;
import dev.balboa.kernels.codegen.TieredLoop;
import dev.balboa.kernels.codegen.TransposeLoop;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Scratch;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Copies a tile that fits the cache, on this thread, through vector registers wherever the two
 * layouts allow it.
 */
public final class TileCopy {
  /** The bytes of a cache line. */
  public static final int CACHE_LINE = 64;

  /** The side of the smallest block that is transposed whole. Fewer lines are shuffled. */
  private static final int SMALL_BLOCK = 4;

  /** Elements that lie further apart than this are picked one by one. */
  private static final int LONGEST_STEP = 4;

  private static final TileCopy[] BY_SIZE = {
    new TileCopy(1), new TileCopy(2), new TileCopy(4), new TileCopy(8)
  };

  private enum Move {
    /** Exchanges the rows and columns of square blocks of some side. */
    TRANSPOSE,
    /** Parts some lines whose elements alternate. */
    PART,
    /** Interleaves some lines. */
    WEAVE,
    /** Takes every so many elements. */
    PICK,
    /** Takes the elements from the last to the first. */
    REVERSE
  }

  private static final int MOST_COUNT = 16;

  private final int size;
  private final Element element;
  private final int lanes;
  private final Twins alongRows;
  private final AtomicReferenceArray<@Nullable Loop> loops =
      new AtomicReferenceArray<>(Move.values().length * MOST_COUNT);

  private TileCopy(int size) {
    this.size = size;
    this.element = Element.ofSize(size);
    this.alongRows = Twins.map("copyTile", Formula.identity(element));
    this.lanes = alongRows.lanes();
  }

  /** Returns the copier for elements of 1, 2, 4 or 8 bytes. */
  public static TileCopy of(int size) {
    return BY_SIZE[Integer.numberOfTrailingZeros(size)];
  }

  /** Pads a row so that a column of such rows does not fall into a few sets of the cache. */
  public static long spreadOverCache(long rowBytes) {
    return rowBytes % (4 * CACHE_LINE) == 0 ? rowBytes + CACHE_LINE : rowBytes;
  }

  /** Copies a tile into scratch memory with dense rows, and returns where it now lies. */
  public Matrix gather(int rows, int columns, Matrix source, Scratch scratch) {
    long rowBytes = spreadOverCache((long) columns * size);
    Matrix dense = new Matrix(scratch.allocate(rows * rowBytes), rowBytes, size);
    copy(rows, columns, dense, source);
    return dense;
  }

  /** Copies a tile between two places that do not overlap. */
  public void copy(int rows, int columns, Matrix target, Matrix source) {
    if (target.columnStride() != size && target.rowStride() == size) {
      copy(columns, rows, target.transposed(), source.transposed());
    } else if (target.columnStride() != size || lanes < SMALL_BLOCK) {
      copyAlongRows(rows, columns, target, source);
    } else if (source.rowStride() == 0 && hasManyRaggedRows(rows, columns, target)) {
      repeatRow(rows, columns, target, source);
    } else if (source.columnStride() == size) {
      copyRuns(rows, columns, target, source);
    } else if (source.rowStride() == size
        && rows > 1
        && (source.columnStride() != 0 || columns < lanes)) {
      transpose(rows, columns, target, source);
    } else {
      pick(rows, columns, target, source);
    }
  }

  /** Returns whether a tile is dense, and vector loops would leave much of each row to a tail. */
  private boolean hasManyRaggedRows(int rows, int columns, Matrix tile) {
    return tile.rowStride() == (long) columns * size
        && columns % lanes > 0
        && columns < 4 * lanes
        && rows >= 4 * lanes;
  }

  /**
   * Fills a dense tile with a row that has a ragged end. As many copies as there are lanes have
   * none, so those are made first and repeated in turn.
   */
  private void repeatRow(int rows, int columns, Matrix target, Matrix row) {
    int whole = rows / lanes;
    copy(lanes, columns, target, row);
    Matrix groups = new Matrix(target.address(), lanes * target.rowStride(), size);
    Matrix firstGroup = new Matrix(target.address(), 0, size);
    copyAlongRows(whole - 1, lanes * columns, groups.from(1, 0), firstGroup);
    copyAlongRows(rows % lanes, columns, target.from((long) whole * lanes, 0), firstGroup);
  }

  /** Runs that are shorter than a vector are moved in elements as wide as divide them. */
  private void copyRuns(int rows, int columns, Matrix target, Matrix source) {
    int wide = columns >= lanes ? size : Integer.lowestOneBit(columns * size | Long.BYTES);
    of(wide)
        .copyAlongRows(
            rows,
            columns * size / wide,
            new Matrix(target.address(), target.rowStride(), wide),
            new Matrix(source.address(), source.rowStride(), wide));
  }

  private void transpose(int rows, int columns, Matrix target, Matrix source) {
    long vector = (long) lanes * size;
    if (rows <= SMALL_BLOCK && columns >= lanes && source.columnStride() == (long) rows * size) {
      Matrix to = new Matrix(target.address(), target.rowStride(), vector);
      Matrix from = new Matrix(source.address(), vector, rows * vector);
      int done = shuffle(Move.PART, rows, columns, to, from);
      copyAlongRows(rows, columns - done, target.from(0, done), source.from(0, done));
    } else if (columns <= SMALL_BLOCK
        && rows >= lanes
        && target.rowStride() == (long) columns * size) {
      Matrix to = new Matrix(target.address(), vector, columns * vector);
      Matrix from = new Matrix(source.address(), source.columnStride(), vector);
      int done = shuffle(Move.WEAVE, columns, rows, to, from);
      copyAlongRows(rows - done, columns, target.from(done, 0), source.from(done, 0));
    } else if (Math.min(rows, columns) >= SMALL_BLOCK) {
      transposeBlocks(rows, columns, target, source);
    } else {
      pick(rows, columns, target, source);
    }
  }

  /** The blocks at a ragged edge overlap their neighbours. */
  private void transposeBlocks(int rows, int columns, Matrix target, Matrix source) {
    int side = Math.min(lanes, Integer.highestOneBit(Math.min(rows, columns)));
    Loop loop = loop(Move.TRANSPOSE, side);
    for (int row = 0; row < rows; ) {
      int height = Math.max(side, (rows - row) & -side);
      int top = Math.min(row, rows - height);
      for (int column = 0; column < columns; ) {
        int width = Math.max(side, (columns - column) & -side);
        int left = Math.min(column, columns - width);
        loop.run(Matrix.tile(target.from(top, left), source.from(top, left)), height, width, 0);
        column += width;
      }
      row += height;
    }
  }

  private void pick(int rows, int columns, Matrix target, Matrix source) {
    long step = source.columnStride() / size;
    boolean isShort =
        source.columnStride() % size == 0 && (step == -1 || (step > 1 && step <= LONGEST_STEP));
    int done = 0;
    if (isShort && columns > lanes) {
      // A pick leaves out the last element, since the vector that held it would reach past the
      // array.
      done = step < 0 ? columns : columns - 1;
      pickVectors(rows, done / lanes, target, source);
      if (done % lanes > 0) {
        pickVectors(rows, 1, target.from(0, done - lanes), source.from(0, done - lanes));
      }
    }
    copyAlongRows(rows, columns - done, target.from(0, done), source.from(0, done));
  }

  /** Fills the first few vectors of each row, from elements that are reversed or lie apart. */
  private void pickVectors(int rows, int vectors, Matrix target, Matrix source) {
    int step = (int) (source.columnStride() / size);
    long vector = (long) lanes * size;
    long first = source.from(0, step < 0 ? lanes - 1 : 0).address();
    long[] tile =
        Matrix.tile(
            new Matrix(target.address(), 0, vector), new Matrix(first, vector, step * vector));
    tile[Loop.DEPTH] = target.rowStride();
    tile[Loop.FIELDS + Loop.DEPTH] = source.rowStride();
    (step < 0 ? loop(Move.REVERSE, 1) : loop(Move.PICK, step)).run(tile, rows, vectors, 0);
  }

  /** Does as much of a length as whole vectors fill, and returns how much that is. */
  private int shuffle(Move move, int count, int length, Matrix target, Matrix source) {
    loop(move, count).run(Matrix.tile(target, source), 1, length / lanes, 0);
    return length & -lanes;
  }

  @SuppressWarnings("EnumOrdinal") // The table lives only as long as the JVM.
  private Loop loop(Move move, int count) {
    int slot = move.ordinal() * MOST_COUNT + count - 1;
    Loop loop = loops.get(slot);
    if (loop == null) {
      loop = generate(move, count);
      loops.set(slot, loop);
    }
    return loop;
  }

  private Loop generate(Move move, int count) {
    return switch (move) {
      case TRANSPOSE ->
          TieredLoop.of(
              "transpose",
              () -> TransposeLoop.generate(element, count),
              alongRows::scalarTwin,
              new TieredLoop.Rehearsal(
                  2, 2 * count, 2 * count, 0, /* isHuge= */ count == MOST_COUNT));
      case PART -> shuffler(count, count, i -> i % lanes * count + i / lanes);
      case WEAVE -> shuffler(count, count, i -> i % count * lanes + i / count);
      case PICK -> shuffler(count, 1, i -> i * count);
      case REVERSE -> shuffler(1, 1, i -> lanes - 1 - i);
    };
  }

  private Loop shuffler(int sources, int targets, IntUnaryOperator origin) {
    return new ShuffleLoop(element, lanes, sources, targets, origin).generate();
  }

  private void copyAlongRows(int rows, int columns, Matrix target, Matrix source) {
    if (rows > 0) {
      alongRows.run(Matrix.tile(target, source), rows, columns, 0);
    }
  }
}
