package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;
import static dev.balboa.kernels.codegen.Loop.ROW;

import dev.balboa.kernels.codegen.ArrayLoop;
import dev.balboa.kernels.codegen.FormulaLoops;
import dev.balboa.kernels.codegen.Loop;
import dev.balboa.kernels.codegen.OutOfLine;
import dev.balboa.kernels.codegen.TieredLoop;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.formula.PrimitiveOp;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The vector and scalar loops of one formula, each generated when first needed. A tile's columns go
 * to the widest loop that fits, and what is left over to the next.
 *
 * <p>The loops are separate methods so that meeting a first odd length does not throw away the
 * compiled vector code.
 */
final class Twins {
  /** Four additions in flight hide their latency, and more lanes than this are not laid out. */
  static final int WIDEST_FOLD = 32;

  /** A longer formula has work enough to hide that latency, and four copies compile slowly. */
  private static final int SHORT_FOLD = 12;

  /** What {@link #repeated} gives for operands that only the scalar twin can walk. */
  private static final long STRIDED = -1;

  /** Starting a scalar loop costs more than fewer turns of it do. */
  private static final int NARROW = 8;

  private enum Walk {
    MAP,
    WIDE_MAP,
    FOLD,
    PICKED_ROWS
  }

  private record Variant(int step, long repeated, Loop loop) {}

  private static final Map<Object, WeakReference<Twins>> SHARED = new WeakHashMap<>();

  @SuppressWarnings({"unused", "FieldCanBeLocal"}) // It keeps this one's entry in that map.
  private final Object key;

  private final String name;
  private final Codelet codelet;
  private final int outputs;
  private final Walk walk;
  private final int[] sizes;
  private final int lanes;
  private final int firstStep;
  private final double nanos;
  private final Loop anyTile = this::runByWidth;
  private volatile Variant[] variants = {};
  private @Nullable Loop standIn;

  private Twins(String name, Codelet codelet, Walk walk, List<Element> operands, Object key) {
    this.name = name;
    this.key = key;
    this.codelet = codelet;
    this.outputs = codelet.outputs().size();
    this.walk = walk;
    boolean folds = walk == Walk.FOLD;
    this.sizes = new int[operands.size()];
    // A fold cannot stop in the middle, to leave a rare lane to its twin.
    this.lanes = folds && codelet.uses(PrimitiveOp.RARELY) ? 1 : FormulaLoops.lanes(codelet);
    double steps = codelet.cost();
    this.firstStep =
        switch (walk) {
          case MAP, PICKED_ROWS -> lanes;
          case WIDE_MAP -> lanes == 1 || codelet.uses(PrimitiveOp.RARELY) ? lanes : 4 * lanes;
          case FOLD -> steps > SHORT_FOLD ? lanes : Math.min(4 * lanes, WIDEST_FOLD);
        };
    int bytes = 0;
    for (int i = 0; i < sizes.length; i++) {
      sizes[i] = operands.get(i).size();
      bytes += folds && i == 0 ? 0 : sizes[i];
    }
    // A core does some five operations, or moves some 60 bytes of its caches, in a nanosecond.
    this.nanos = (steps + 2) / 5 / lanes + bytes / 60.0;
  }

  static Twins map(String name, Formula formula) {
    return map(name, formula.codelet());
  }

  static Twins map(String name, Codelet codelet) {
    return shared(name, codelet, Walk.MAP, codelet.operands());
  }

  /**
   * As {@link #map}, with four vectors to a turn. It compiles slowly, so keep the formula short.
   */
  static Twins wideMap(String name, Formula formula) {
    Codelet codelet = formula.codelet();
    return shared(name, codelet, Walk.WIDE_MAP, codelet.operands());
  }

  static Twins fold(String name, Formula formula) {
    return shared(name, formula.codelet(), Walk.FOLD, formula.inputs());
  }

  /** See {@link FormulaLoops#mapOfPickedRows}. */
  static Twins mapOfPickedRows(String name, Formula formula) {
    Codelet codelet = formula.codelet();
    return shared(name, codelet, Walk.PICKED_ROWS, codelet.operands());
  }

  /** Kernels have many parts in common, and each loop waits for C2 on its own. */
  private static Twins shared(String name, Codelet codelet, Walk walk, List<Element> operands) {
    List<Object> structure = List.of(walk, codelet.structure());
    synchronized (SHARED) {
      WeakReference<Twins> known = SHARED.get(structure);
      Twins twins = known == null ? null : known.get();
      if (twins == null) {
        twins = new Twins(name, codelet, walk, operands, structure);
        SHARED.remove(structure);
        SHARED.put(structure, new WeakReference<>(twins));
      }
      return twins;
    }
  }

  /** Returns a rough time for one element, by which work is divided among threads. */
  double nanos() {
    return nanos;
  }

  int lanes() {
    return lanes;
  }

  /** Returns the element size of an operand; the outputs come first. */
  int size(int operand) {
    return sizes[operand];
  }

  /** Returns whether a vector loop can walk an operand with this stride. */
  boolean suits(int operand, long stride) {
    return stride == sizes[operand] || (stride == 0 && operand >= outputs);
  }

  /** Runs a tile, and leaves the array as it was. */
  void run(long[] operands, int rows, int columns, int depth) {
    OutOfLine.run(anyTile, operands, rows, columns, depth);
  }

  /**
   * Returns a call of a map on one tile. Where a single loop takes it all, that is called directly.
   */
  Runnable bind(long[] operands, int rows, int columns) {
    long repeated = lanes == 1 || columns % lanes > 0 ? STRIDED : repeated(operands);
    Loop loop = repeated == STRIDED ? anyTile : loop(lanes, repeated);
    return () -> loop.run(operands, rows, columns, 0);
  }

  /** It calls the loops from one place, to compile quickly. */
  private void runByWidth(long[] operands, int rows, int columns, int depth) {
    long repeated = columns < lanes || lanes == 1 ? STRIDED : repeated(operands);
    int step = repeated == STRIDED ? 1 : firstStep;
    int done = 0;
    while (done < columns) {
      int count = (columns - done) & -step;
      if (count > 0) {
        boolean turns = step == 1 && count < Math.min(rows, NARROW) && walk != Walk.PICKED_ROWS;
        shift(operands, done);
        transposeIf(turns, operands);
        loop(step, step == 1 ? 0 : repeated)
            .run(operands, turns ? count : rows, turns ? rows : count, depth);
        transposeIf(turns, operands);
        shift(operands, -done);
      }
      done += count;
      step = step > lanes ? lanes : 1;
    }
  }

  /** Returns whether rows of a width, with these strides along them, are half a vector each. */
  boolean fillHalfVectors(long width, long[] strides) {
    return 2 * width == lanes
        && lanes >= NARROW
        && IntStream.range(0, strides.length).allMatch(i -> suits(i, strides[i]));
  }

  /** Runs a map on a tile whose rows {@link #fillHalfVectors}. */
  void runInHalfVectors(long[] operands, int rows, int columns) {
    loop(columns, repeated(operands)).run(operands, rows, columns, 0);
  }

  /** Exchanges the rows and columns of a tile. */
  private static void transposeIf(boolean turns, long[] operands) {
    for (int at = 0; turns && at < operands.length; at += FIELDS) {
      long column = operands[at + COLUMN];
      operands[at + COLUMN] = operands[at + ROW];
      operands[at + ROW] = column;
    }
  }

  private void shift(long[] operands, int columns) {
    for (int at = 0; columns != 0 && at < operands.length; at += FIELDS) {
      long bytes = columns * operands[at + COLUMN];
      operands[at + ADDRESS] += bytes;
      if (walk == Walk.PICKED_ROWS) {
        operands[at + DEPTH] -= bytes; // A table is found from the address, and stays where it is.
      }
    }
  }

  /** Returns a bit for each operand that is the same in every column. */
  private long repeated(long[] operands) {
    long repeated = 0;
    for (int i = 0; i < sizes.length; i++) {
      long stride = operands[i * FIELDS + COLUMN];
      if (!suits(i, stride)) {
        return STRIDED;
      }
      repeated |= stride == 0 ? 1L << i : 0;
    }
    return repeated;
  }

  /** Returns the loop that takes any strides. */
  Loop scalarTwin() {
    return loop(1, 0);
  }

  private Loop loop(int step, long repeated) {
    Variant[] known = variants;
    for (Variant variant : known) {
      if (variant.step() == step && variant.repeated() == repeated) {
        return variant.loop();
      }
    }
    return addVariant(known, step, repeated);
  }

  @SuppressWarnings("ReferenceEquality") // The array is replaced whenever a loop is added.
  private synchronized Loop addVariant(Variant[] searched, int step, long repeated) {
    if (variants != searched) {
      return loop(step, repeated);
    }
    Loop loop =
        step == 1
            ? generate(1, 0)
            : TieredLoop.of(
                name + " " + codelet.outputs().getFirst().name().toLowerCase(Locale.ROOT),
                () -> generate(step, repeated),
                step < lanes ? this::scalarTwin : this::standIn,
                rehearsal(step));
    Variant[] more = Arrays.copyOf(variants, variants.length + 1);
    more[more.length - 1] = new Variant(step, repeated, loop);
    variants = more;
    return loop;
  }

  /** Returns what does the vector loops' work until they are compiled. */
  synchronized Loop standIn() {
    if (standIn == null) {
      standIn =
          switch (walk) {
            case MAP, WIDE_MAP -> ArrayLoop.map(codelet);
            case FOLD -> ArrayLoop.fold(codelet);
            case PICKED_ROWS -> scalarTwin();
          };
    }
    return standIn;
  }

  private Loop generate(int step, long repeated) {
    String title = name + "_" + codelet.outputs().getFirst() + "_x" + step;
    int width = Math.min(step, lanes);
    if (walk == Walk.PICKED_ROWS) {
      return FormulaLoops.mapOfPickedRows(title, codelet, step, repeated);
    } else if (walk == Walk.FOLD) {
      return FormulaLoops.fold(title, codelet, width, step / width, repeated);
    }
    return step == 1
        ? FormulaLoops.scalarMap(title, codelet)
        : FormulaLoops.vectorMap(title, codelet, width, step / width, repeated, scalarTwin());
  }

  private TieredLoop.Rehearsal rehearsal(int step) {
    if (walk == Walk.FOLD) {
      return new TieredLoop.Rehearsal(sizes.length, 2, 2 * step, 6);
    }
    int turns = FormulaLoops.isUnrolled(codelet.steps()) ? 12 : 3;
    return new TieredLoop.Rehearsal(sizes.length, 2, turns * step, 1, /* isHuge= */ step > lanes);
  }
}
