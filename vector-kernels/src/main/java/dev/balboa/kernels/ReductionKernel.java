package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;
import static dev.balboa.kernels.codegen.Loop.ROW;

import dev.balboa.kernels.Space.Axis;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Scratch;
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

  /** A dense run is dealt out to this many totals, which vectors of any width can hold. */
  private static final int SPREAD = Twins.WIDEST_FOLD;

  /** How many of those totals are left when the last are combined one by one: a whole vector. */
  private static final int NARROWED = 16;

  /** The longest run that {@link #foldRows} takes. */
  static final int LONGEST_ROW = BLOCK * SPREAD;

  /** How many rows are read side by side; the prefetchers follow only so many streams. */
  private static final int STREAMS = 8;

  private static final int TILE_WIDTH = 2048;
  private static final int TILE_TERMS = 16384;

  private final int size;
  private final Twins fold;
  private final Twins start;
  private final ReductionKernel ofTotals;

  private ReductionKernel(
      String name, Formula step, Twins start, @Nullable ReductionKernel ofTotals) {
    this.size = step.output().size();
    this.fold = Twins.fold(name, step);
    this.start = start;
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
    Twins start =
        Twins.map(
            "start", Formula.of(List.of(), total, _ -> Expr.constant(total.lane(), identity)));
    Formula join = Formula.of(List.of(total, total), total, x -> combine.apply(x.get(0), x.get(1)));
    List<Element> operands = new ArrayList<>(terms.inputs());
    operands.addFirst(total);
    List<Expr> stored = Formula.storedInputs(operands);
    Expr term = terms.output().decode(terms.on(stored.subList(1, stored.size())));
    Expr combined = combine.apply(total.decode(stored.getFirst()), term.to(total.lane()));
    Formula step = new Formula(operands, total, total.encode(combined));
    return new ReductionKernel(
        name, step, start, new ReductionKernel(name + "Totals", join, start, null));
  }

  @Override
  public void run(long[] sizes, boolean[] reduced, long output, Operand... inputs) {
    Operand[] operands = new Operand[inputs.length + 1];
    operands[0] = new Operand(output, new long[sizes.length]);
    System.arraycopy(inputs, 0, operands, 1, inputs.length);
    List<Axis> kept = new ArrayList<>();
    List<Axis> folded = new ArrayList<>();
    for (int axis = 0; axis < sizes.length; axis++) {
      (reduced[axis] ? folded : kept).add(Axis.of(sizes, axis, operands));
    }
    if (count(kept) == 0) {
      return;
    }
    if (count(folded) == 0) {
      folded = new ArrayList<>(List.of(new Axis(0, new long[operands.length])));
    }
    folded.sort(Comparator.comparingLong(axis -> -Math.abs(axis.strides()[1])));
    reduce(Space.addresses(operands), Space.merged(kept), Space.merged(folded));
  }

  /** Folds the last of the axes into the output, or into partial totals and then those. */
  private void reduce(long[] addresses, List<Axis> kept, List<Axis> folded) {
    Axis axis = folded.isEmpty() ? new Axis(1, new long[addresses.length]) : folded.removeLast();
    int width = isDenseRun(axis) ? SPREAD : 1;
    int block = BLOCK * width;
    if (folded.isEmpty() && axis.size() <= block) {
      layOutDensely(kept);
      foldAxis(addresses, kept, axis);
      return;
    }
    long count = axis.size() / block * width + Long.signum(axis.size() % block);
    folded.add(new Axis(count, new long[addresses.length]));
    // The partial totals lie side by side where their terms do, so that vectors can store them.
    List<Axis> rest = new ArrayList<>(kept);
    rest.addAll(width > 1 ? kept.size() : 0, folded);
    layOutDensely(rest);
    try (Scratch scratch = Scratch.open()) {
      long[] first = addresses.clone();
      first[0] = scratch.allocate(count(rest) * size);
      foldBlocks(first, rest, (width > 1 ? rest : folded).size() - 1, axis, width);
      long[] second = {addresses[0], first[0]};
      ofTotals.reduce(second, asTotals(kept), asTotals(folded));
    }
  }

  /**
   * Folds each whole block of an axis into so many totals, and the shorter one at its end into one.
   *
   * @param position which of the other axes is that of those totals
   */
  private void foldBlocks(long[] addresses, List<Axis> others, int position, Axis axis, int width) {
    long[] across = axis.strides().clone();
    across[0] = others.remove(position).strides()[0];
    int block = BLOCK * width;
    Axis blocks = new Axis(axis.size() / block, scaled(across, block));
    blocks.strides()[0] = across[0] * width;
    if (axis.size() % block > 0) {
      long[] last = addresses.clone();
      Arrays.setAll(last, i -> addresses[i] + blocks.size() * blocks.strides()[i]);
      foldAxis(last, others, new Axis(axis.size() % block, axis.strides()));
    }
    if (blocks.size() > 0) {
      others.addAll(position, List.of(blocks, new Axis(width, across)));
      foldAxis(addresses, others, new Axis(BLOCK, scaled(axis.strides(), width)));
    }
  }

  private void foldAxis(long[] addresses, List<Axis> others, Axis axis) {
    Space space = new Space(addresses, others);
    int depth = (int) axis.size();
    int totals = TILE_TERMS / Math.max(depth, 1);
    if (isDenseRun(axis)) {
      space.forEachTile(
          1,
          totals,
          fold.nanos() * depth + 10,
          (tile, _, runs) -> {
            try (Scratch scratch = Scratch.open()) {
              foldRuns(tile, runs, axis, scratch.allocate(spreadBytes(runs)));
            }
          });
      return;
    }
    int width = (int) Math.min(space.columns().size(), TILE_WIDTH);
    boolean vectors = width >= fold.lanes() && suitVectors(space.columns());
    space.forEachTile(
        Math.max(1, totals / width),
        width,
        fold.nanos() * depth * (vectors ? 1 : fold.lanes()),
        (tile, rows, columns) -> foldAcross(tile, rows, columns, axis));
  }

  /** Folds an axis into a tile of totals, with vectors across the totals. */
  private void foldAcross(long[] tile, int rows, int columns, Axis axis) {
    start.run(tile, rows, columns, 0);
    int length = (int) axis.size();
    int step = columns > 4 * SPREAD ? STREAMS : BLOCK;
    for (int done = 0; done < length; done += step) {
      for (int i = 1; i < axis.strides().length; i++) {
        tile[i * FIELDS + DEPTH] = axis.strides()[i];
        tile[i * FIELDS + ADDRESS] += done == 0 ? 0 : step * axis.strides()[i];
      }
      fold.run(tile, rows, columns, Math.min(step, length - done));
    }
  }

  /** Returns the working memory that so many dense runs need. */
  long spreadBytes(long runs) {
    return runs * SPREAD * size;
  }

  /**
   * Reduces each row of one input on this thread, with little to set up.
   *
   * @param input a matrix whose rows are dense, and at most {@link #LONGEST_ROW} long
   * @param work the address of {@link #spreadBytes}
   */
  void foldRows(int rows, int length, long output, Matrix input, long work) {
    long[] tile = Matrix.tile(new Matrix(output, 0, size), input.transposed());
    foldRuns(tile, rows, new Axis(length, new long[] {0, input.columnStride()}), work);
  }

  /** Folds dense runs, one for each column of the tile, with vectors along the run. */
  private void foldRuns(long[] tile, int runs, Axis axis, long work) {
    Matrix totals = new Matrix(tile[ADDRESS], tile[COLUMN], size);
    Matrix spread = new Matrix(work, spreadBytes(1), size);
    spread.describe(tile, 0);
    for (int i = 1; i < axis.strides().length; i++) {
      tile[i * FIELDS + ROW] = tile[i * FIELDS + COLUMN];
      tile[i * FIELDS + COLUMN] = axis.strides()[i];
      tile[i * FIELDS + DEPTH] = axis.strides()[i] * SPREAD;
    }
    int whole = (int) axis.size() / SPREAD;
    start.run(tile, runs, SPREAD, 0);
    fold.run(tile, runs, SPREAD, whole);
    for (int at = FIELDS; at < tile.length; at += FIELDS) {
      tile[at + ADDRESS] += whole * tile[at + DEPTH];
    }
    fold.run(tile, runs, (int) axis.size() % SPREAD, 1);
    combineSpread(totals, spread, runs);
  }

  private void combineSpread(Matrix totals, Matrix spread, int runs) {
    long[] tile = Matrix.tile(spread, spread.from(0, NARROWED));
    tile[FIELDS + DEPTH] = (long) NARROWED * size;
    ofTotals.fold.run(tile, runs, NARROWED, SPREAD / NARROWED - 1);
    totals.describe(tile, 0);
    spread.describe(tile, 1);
    tile[FIELDS + DEPTH] = size;
    start.run(tile, runs, 1, 0);
    ofTotals.fold.run(tile, runs, 1, NARROWED);
  }

  private boolean isDenseRun(Axis axis) {
    return axis.size() >= SPREAD && axis.strides()[1] != 0 && suitVectors(axis);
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

  private static long[] scaled(long[] strides, int factor) {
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
