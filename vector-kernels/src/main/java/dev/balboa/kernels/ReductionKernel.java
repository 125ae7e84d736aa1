package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;
import static dev.balboa.kernels.codegen.Loop.ROW;

import dev.balboa.kernels.Space.Axis;
import dev.balboa.kernels.codegen.OutOfLine;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A kernel that computes a term at every position and combines the terms along some axes.
 *
 * <p>No total takes in more than {@value #BLOCK} terms in a row: longer axes give partial totals,
 * which are reduced in turn. So the error of a sum grows with the logarithm of its length. The
 * order depends on sizes and strides alone, not on the threads or the vector width.
 */
public final class ReductionKernel implements AxisKernel {
  private static final int BLOCK = 64;

  private static final int SPREAD = RunFolder.SPREAD;
  private static final int STREAMS = RowFolder.STREAMS;

  /** Fewer totals side by side than this do not fill the widest vector. */
  private static final int NARROW = 16;

  /** The longest run that {@link #foldRows} takes. */
  static final int LONGEST_ROW = BLOCK * SPREAD;

  /** An input this large comes from memory, which repays compiling a {@link RowFolder}. */
  private static final int MANY_TERMS = 1 << 23;

  private static final int TILE_WIDTH = 2048;
  private static final int WIDEST_TILE = 8192;
  private static final int TILE_TERMS = 16384;

  private final int size;
  private final Twins fold;
  private final Twins start;
  private final RunFolder runs;
  private final RowFolder longRows;
  private final ReductionKernel ofTotals;

  private ReductionKernel(
      String name, Formula step, Formula join, Formula start, @Nullable ReductionKernel ofTotals) {
    this.size = step.output().size();
    this.fold = Twins.fold(name, step);
    this.start = Twins.map("start", start);
    this.runs = new RunFolder(name, step, join, start);
    this.longRows = new RowFolder(name, step);
    this.ofTotals = ofTotals == null ? this : ofTotals;
  }

  /**
   * Makes a kernel. Its loops are generated on first use, so keep it.
   *
   * @param total the type in which terms are combined, and of the output
   * @param term gives the term from the inputs at one position
   * @param combine joins two terms or totals, in whichever order
   * @param identity the total of no terms
   */
  public static ReductionKernel of(
      String name,
      List<Element> inputs,
      Element total,
      Function<List<Expr>, Expr> term,
      BinaryOperator<Expr> combine,
      Number identity) {
    return of(name, Formula.of(inputs, total, term), total, combine, identity);
  }

  /** As the other {@code of}, for terms that are the values of a formula. */
  public static ReductionKernel of(
      String name, Formula terms, Element total, BinaryOperator<Expr> combine, Number identity) {
    Formula start = Formula.of(List.of(), total, _ -> Expr.constant(total.lane(), identity));
    Formula join = Formula.of(List.of(total, total), total, x -> combine.apply(x.get(0), x.get(1)));
    List<Element> operands = new ArrayList<>(terms.inputs());
    operands.addFirst(total);
    List<Expr> stored = Formula.storedInputs(operands);
    Expr term = terms.output().decode(terms.on(stored.subList(1, stored.size())));
    Expr combined = combine.apply(total.decode(stored.getFirst()), term.to(total.lane()));
    Formula step = new Formula(operands, total, total.encode(combined));
    ReductionKernel ofTotals = new ReductionKernel(name + "Totals", join, join, start, null);
    return new ReductionKernel(name, step, join, start, ofTotals);
  }

  @Override
  public void run(long[] sizes, boolean[] reduced, long output, Operand... inputs) {
    long length = inputs.length == 1 ? lengthOfOneRun(sizes, reduced, inputs[0]) : 0;
    if (length > 0 && length <= LONGEST_ROW) {
      foldRows(1, (int) length, output, new Matrix(inputs[0].address(), 0, fold.size(1)));
    } else {
      runAxes(sizes, reduced, output, inputs);
    }
  }

  /** Returns the count of a dense input that is reduced whole, and else 0. */
  private long lengthOfOneRun(long[] sizes, boolean[] reduced, Operand input) {
    long length = 1;
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      if (sizes[axis] != 1 && (!reduced[axis] || input.strides()[axis] != length * fold.size(1))) {
        return 0;
      }
      length *= sizes[axis];
    }
    return length;
  }

  private void runAxes(long[] sizes, boolean[] reduced, long output, Operand[] inputs) {
    Operand[] operands = operandsOf(output, inputs, sizes.length);
    List<Axis> kept = axesOf(sizes, reduced, false, operands);
    List<Axis> folded = axesOf(sizes, reduced, true, operands);
    if (count(kept) == 0) {
      return;
    }
    if (count(folded) == 0) {
      folded = new ArrayList<>(List.of(new Axis(0, new long[operands.length])));
    }
    folded.sort(Comparator.comparingLong(axis -> -Math.abs(axis.strides()[1])));
    reduce(Space.addresses(operands), Space.merged(kept), Space.merged(folded));
  }

  /** A small reduction that needs no partial totals has nothing left to set up. */
  @Override
  public Runnable bind(long[] sizes, boolean[] reduced, long output, Operand... inputs) {
    Operand[] operands = operandsOf(output, inputs, sizes.length);
    List<Axis> kept = Space.merged(axesOf(sizes, reduced, false, operands));
    List<Axis> folded = Space.merged(axesOf(sizes, reduced, true, operands));
    long terms = count(kept) * count(folded);
    if (kept.size() > 1
        || folded.size() != 1
        || terms == 0
        || terms > TILE_TERMS
        || count(folded) > (isDenseRun(folded.getFirst()) ? LONGEST_ROW : BLOCK)) {
      return AxisKernel.super.bind(sizes, reduced, output, inputs);
    }
    layOutDensely(kept);
    Space space = new Space(Space.addresses(operands), kept);
    long[] tile = space.firstTile();
    int totals = (int) count(kept);
    Axis axis = folded.getFirst();
    boolean gathers = !suitVectors(space.columns());
    return isDenseRun(axis)
        ? () -> foldRuns(tile.clone(), totals, axis)
        : () -> foldAcross(tile.clone(), 1, totals, axis, gathers);
  }

  private static Operand[] operandsOf(long output, Operand[] inputs, int rank) {
    Operand[] operands = new Operand[inputs.length + 1];
    operands[0] = new Operand(output, new long[rank]);
    System.arraycopy(inputs, 0, operands, 1, inputs.length);
    return operands;
  }

  private static List<Axis> axesOf(
      long[] sizes, boolean[] reduced, boolean areReduced, Operand[] operands) {
    List<Axis> axes = new ArrayList<>();
    for (int axis = 0; axis < sizes.length; axis++) {
      if (reduced[axis] == areReduced) {
        axes.add(Axis.of(sizes, axis, operands));
      }
    }
    return axes;
  }

  /** Folds the last of the axes into the output, or into partial totals and then those. */
  private void reduce(long[] addresses, List<Axis> kept, List<Axis> folded) {
    Axis axis = folded.isEmpty() ? new Axis(1, new long[addresses.length]) : folded.removeLast();
    boolean isRun = isDenseRun(axis) && !suitsVectorsAcross(kept);
    if (folded.isEmpty() && axis.size() <= (isRun ? LONGEST_ROW : BLOCK)) {
      layOutDensely(kept);
      foldAxis(addresses, kept, axis, isRun);
      return;
    }
    // Where the kept axes cannot fill vectors, the folded one is dealt out to do so.
    boolean isNarrow = kept.isEmpty() || kept.getLast().size() < NARROW;
    boolean spreads = !isRun && isNarrow && axis.size() >= 4 * SPREAD;
    Blocks blocks = new Blocks(axis, spreads ? SPREAD : 1, isRun);
    folded.add(new Axis(blocks.totals(), new long[addresses.length]));
    // The partial totals lie side by side where their terms do, so that vectors can store them.
    boolean comeLast = isRun || (spreads && !interleaves(axis, kept));
    List<Axis> rest = new ArrayList<>(kept);
    int place = comeLast ? kept.size() : spreads ? Math.max(0, kept.size() - 1) : 0;
    rest.addAll(place, folded);
    layOutDensely(rest);
    try (Scratch scratch = Scratch.open()) {
      long[] first = addresses.clone();
      first[0] = scratch.allocate(count(rest) * size);
      OutOfLine.run(() -> foldBlocks(first, rest, place + folded.size() - 1, blocks));
      long[] second = {addresses[0], first[0]};
      OutOfLine.run(() -> ofTotals.reduce(second, asTotals(kept), asTotals(folded)));
    }
  }

  /**
   * How an axis is cut: into whole blocks, a shorter block, and an end. A block gives {@code width}
   * totals, and the end one.
   *
   * @param isRun whether the axis is dense, and so is folded by vectors along it
   */
  private record Blocks(Axis axis, int width, boolean isRun) {
    int depth() {
      return isRun ? LONGEST_ROW : BLOCK;
    }

    long whole() {
      return axis.size() / width / depth();
    }

    long shorterDepth() {
      return axis.size() / width % depth();
    }

    long end() {
      return axis.size() % width;
    }

    long totals() {
      return (whole() + Long.signum(shorterDepth())) * width + Long.signum(end());
    }
  }

  /**
   * Folds the blocks of an axis into partial totals.
   *
   * @param position which of the other axes is that of those totals
   */
  private void foldBlocks(long[] addresses, List<Axis> others, int position, Blocks blocks) {
    long[] strides = blocks.axis().strides();
    int width = blocks.width();
    long[] across = strides.clone();
    across[0] = others.remove(position).strides()[0];
    long[] next = addresses.clone();
    long[][] parts = {{blocks.whole(), blocks.depth()}, {1, blocks.shorterDepth()}};
    for (long[] countAndDepth : parts) {
      Axis part = new Axis(countAndDepth[0], scaled(across, countAndDepth[1] * width));
      part.strides()[0] = across[0] * width;
      if (part.size() > 0 && countAndDepth[1] > 0) {
        List<Axis> axes = new ArrayList<>(others);
        axes.addAll(position, List.of(part, new Axis(width, across)));
        foldAxis(next, axes, new Axis(countAndDepth[1], scaled(strides, width)), blocks.isRun());
        Arrays.setAll(next, i -> next[i] + part.size() * part.strides()[i]);
      }
    }
    if (blocks.end() > 0) {
      foldAxis(next, others, new Axis(blocks.end(), strides), false);
    }
  }

  private void foldAxis(long[] addresses, List<Axis> others, Axis axis, boolean isRun) {
    OutOfLine.run(() -> foldTiles(addresses, others, axis, isRun));
  }

  private void foldTiles(long[] addresses, List<Axis> others, Axis axis, boolean isRun) {
    Space space = new Space(addresses, others);
    int depth = (int) axis.size();
    int totals = TILE_TERMS / Math.max(depth, 1);
    if (isRun) {
      space.forEachTile(
          1, totals, fold.nanos() * depth + 5, (tile, _, count) -> foldRuns(tile, count, axis));
      return;
    }
    space.preferLongRows();
    boolean gathers = !suitVectors(space.columns());
    if (!gathers && count(others) * depth >= MANY_TERMS && longRows.suits(space.columns().size())) {
      streamTiles(space, count(others), axis);
      return;
    }
    int width = (int) Math.min(space.columns().size(), gathers ? totals / 4 & -NARROW : TILE_WIDTH);
    double nanos =
        width < fold.lanes() ? fold.nanos() * fold.lanes() : fold.nanos() + (gathers ? 0.3 : 0);
    space.forEachTile(
        Math.max(1, totals / width),
        width,
        nanos * depth,
        (tile, rows, columns) -> foldAcross(tile, rows, columns, axis, gathers));
  }

  /** Each new piece of a row starts the prefetcher anew, so tiles are wide if there are enough. */
  private void streamTiles(Space space, long totals, Axis axis) {
    long share = Long.highestOneBit(totals / (4L * Workers.count()));
    int width = (int) Math.min(space.columns().size(), Math.clamp(share, TILE_WIDTH, WIDEST_TILE));
    space.forEachTile(
        (int) Math.max(1, TILE_TERMS / axis.size() / width),
        width,
        fold.nanos() * axis.size(),
        (tile, rows, columns) -> foldLongRows(tile, rows, columns, axis));
  }

  /** As {@link #foldAcross}, for rows that come from memory. */
  private void foldLongRows(long[] tile, int rows, int columns, Axis axis) {
    start.run(tile, rows, columns, 0);
    setDepth(tile, axis);
    int left = (int) axis.size();
    for (; left >= STREAMS; left -= STREAMS) {
      longRows.run(tile, rows, columns);
      descend(tile, STREAMS);
    }
    if (left > 0) {
      fold.run(tile, rows, columns, left);
    }
  }

  /** Folds an axis into a tile of totals, with vectors across the totals. */
  private void foldAcross(long[] tile, int rows, int columns, Axis axis, boolean isStrided) {
    start.run(tile, rows, columns, 0);
    foldOnwards(tile, rows, columns, axis, isStrided);
  }

  private void foldOnwards(long[] tile, int rows, int columns, Axis axis, boolean isStrided) {
    int length = (int) axis.size();
    setDepth(tile, axis);
    if (isStrided && fold.lanes() > 1 && columns >= fold.lanes() && tile[COLUMN] == size) {
      for (int row = 0; row < rows; row++) {
        foldGathered(tile, row, columns, length);
      }
      return;
    }
    int step = columns > 4 * SPREAD ? STREAMS : BLOCK;
    for (int done = 0; done < length; done += step) {
      fold.run(tile, rows, columns, Math.min(step, length - done));
      descend(tile, step);
    }
  }

  private static void setDepth(long[] tile, Axis axis) {
    for (int i = 1; i < axis.strides().length; i++) {
      tile[i * FIELDS + DEPTH] = axis.strides()[i];
    }
  }

  private static void descend(long[] tile, int steps) {
    for (int at = FIELDS; at < tile.length; at += FIELDS) {
      tile[at + ADDRESS] += steps * tile[at + DEPTH];
    }
  }

  /** Folds a row of a tile, from copies of the inputs in which its columns are dense. */
  private void foldGathered(long[] tile, int row, int columns, int depth) {
    long[] line = tile.clone();
    try (Scratch scratch = Scratch.open()) {
      for (int i = 0, at = 0; at < line.length; i++, at += FIELDS) {
        line[at + ADDRESS] += row * line[at + ROW];
        if (!fold.suits(i, line[at + COLUMN])) {
          Matrix terms = new Matrix(line[at + ADDRESS], line[at + DEPTH], line[at + COLUMN]);
          int height = terms.rowStride() == 0 ? Math.min(depth, 1) : depth;
          Matrix dense = TileCopy.of(fold.size(i)).gather(height, columns, terms, scratch);
          dense.describe(line, i);
          line[at + DEPTH] = height == depth ? dense.rowStride() : 0;
        }
      }
      fold.run(line, 1, columns, depth);
    }
  }

  /**
   * Reduces each row of one input on this thread, with little to set up.
   *
   * @param input a matrix whose rows are dense, and at most {@link #LONGEST_ROW} long
   */
  void foldRows(int rows, int length, long output, Matrix input) {
    long[] tile = Matrix.tile(new Matrix(output, 0, size), input.transposed());
    foldRuns(tile, rows, new Axis(length, new long[] {0, input.columnStride()}));
  }

  /**
   * Likewise reduces each column of a matrix that has dense rows, at most {@link #BLOCK} of them.
   */
  void foldColumns(int rows, int columns, long output, Matrix input) {
    long[] tile = Matrix.tile(new Matrix(output, 0, size), input);
    foldAcross(tile, 1, columns, new Axis(rows, new long[] {0, input.rowStride()}), false);
  }

  /**
   * Folds dense runs, one for each column of the tile: with vectors along them, and then the ends.
   */
  private void foldRuns(long[] tile, int count, Axis axis) {
    int rounds = (int) axis.size() / SPREAD;
    if (rounds == 0) {
      start.run(tile, 1, count, 0);
    } else {
      long[] along = tile.clone();
      for (int i = 0, at = 0; at < tile.length; i++, at += FIELDS) {
        along[at + ROW] = tile[at + COLUMN];
        along[at + COLUMN] = axis.strides()[i];
        tile[at + ADDRESS] += i == 0 ? 0 : rounds * (SPREAD * axis.strides()[i]);
      }
      runs.run(along, count, rounds);
    }
    if (axis.size() % SPREAD > 0) {
      foldOnwards(tile, 1, count, new Axis(axis.size() % SPREAD, axis.strides()), true);
    }
  }

  private boolean isDenseRun(Axis axis) {
    return axis.size() >= SPREAD && axis.strides()[1] != 0 && suitVectors(axis);
  }

  /** Returns whether the first input is dense along a long kept axis, as a sliding window is. */
  private boolean suitsVectorsAcross(List<Axis> kept) {
    return !kept.isEmpty()
        && kept.getLast().size() >= TILE_WIDTH
        && kept.getLast().strides()[1] != 0
        && suitVectors(kept.getLast());
  }

  /** Returns whether every input's steps along an axis are whole rows of the last kept one. */
  private static boolean interleaves(Axis axis, List<Axis> kept) {
    for (int i = 1; i < axis.strides().length && !kept.isEmpty(); i++) {
      if (axis.strides()[i] != kept.getLast().strides()[i] * kept.getLast().size()) {
        return false;
      }
    }
    return true;
  }

  private boolean suitVectors(Axis axis) {
    for (int i = 1; i < axis.strides().length; i++) {
      if (!fold.suits(i, axis.strides()[i])) {
        return false;
      }
    }
    return true;
  }

  /** Sets the output's strides along the axes to row-major ones. */
  private void layOutDensely(List<Axis> axes) {
    long stride = size;
    for (Axis axis : axes.reversed()) {
      axis.strides()[0] = stride;
      stride *= axis.size();
    }
  }

  /** Returns the axes for a pass whose one input is this pass's output. */
  private static List<Axis> asTotals(List<Axis> axes) {
    List<Axis> next = new ArrayList<>();
    for (Axis axis : axes) {
      next.add(new Axis(axis.size(), new long[] {0, axis.strides()[0]}));
    }
    return Space.merged(next);
  }

  private static long[] scaled(long[] strides, long factor) {
    long[] scaled = new long[strides.length];
    Arrays.setAll(scaled, i -> strides[i] * factor);
    return scaled;
  }

  private static long count(List<Axis> axes) {
    long count = 1;
    for (Axis axis : axes) {
      count *= axis.size();
    }
    return count;
  }
}
