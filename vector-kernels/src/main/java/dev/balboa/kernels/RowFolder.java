package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Folds long rows into a row of totals, several at a time.
 *
 * <p>A processor prefetches by the stride of each load instruction. A fold's one load hops from row
 * to row, and so reads memory far below its speed. Here some steps of the fold are written out as
 * one map, in which each row has a load of its own. The operations and their order are the same.
 */
final class RowFolder {
  /** How many rows are read side by side; the prefetchers follow only so many streams. */
  static final int STREAMS = 8;

  /** Shorter rows, in bytes, end before the prefetcher has found them. */
  private static final int SHORTEST_ROW = 1024;

  /** A longer formula does not wait for memory. */
  private static final int LONGEST_FORMULA = 6;

  /** The total and two inputs. The addresses of more would not stay in registers. */
  private static final int MOST_OPERANDS = 3;

  private final String name;
  private final Formula step;
  private final boolean isLight;
  private final boolean isMulAdd;

  /** Made on first use, by whether the map is a wide one. */
  private final Map<Boolean, Twins> steps = new ConcurrentHashMap<>();

  /** Takes the formula that gives the new total from the old one and the inputs. */
  RowFolder(String name, Formula step) {
    this.name = name;
    this.step = step;
    this.isLight = step.cost() <= LONGEST_FORMULA && step.inputs().size() <= MOST_OPERANDS;
    this.isMulAdd = step.cost() <= 2 && step.inputs().size() == MOST_OPERANDS;
  }

  /** Returns whether this is quicker than a fold, for rows that have left the caches. */
  boolean suits(long columns) {
    return isLight && columns * step.inputs().get(1).size() >= SHORTEST_ROW;
  }

  /** Takes a fold's tile, and does {@link #STREAMS} steps along its depth. */
  void run(long[] tile, int rows, int columns) {
    int inputs = tile.length - FIELDS;
    long[] operands = new long[2 * FIELDS + STREAMS * inputs];
    System.arraycopy(tile, 0, operands, 0, FIELDS);
    System.arraycopy(tile, 0, operands, FIELDS, FIELDS);
    for (int depth = 0, to = 2 * FIELDS; depth < STREAMS; depth++) {
      for (int from = FIELDS; from < tile.length; from += FIELDS, to += FIELDS) {
        System.arraycopy(tile, from, operands, to, FIELDS);
        operands[to + ADDRESS] += depth * tile[from + DEPTH];
      }
    }
    steps.computeIfAbsent(scalesRows(tile), this::newSteps).run(operands, rows, columns, 0);
  }

  /**
   * Returns whether a tile is of a row times a matrix. With four vectors to a turn such a loop has
   * fewer instructions between its loads, so more of them are under way and it reads a tenth
   * faster. Other formulas gain nothing, or grow too long to compile.
   */
  private boolean scalesRows(long[] tile) {
    return isMulAdd && (tile[FIELDS + COLUMN] == 0 || tile[2 * FIELDS + COLUMN] == 0);
  }

  private Twins newSteps(boolean isWide) {
    return isWide ? Twins.wideMap(name, writtenOut()) : Twins.map(name, writtenOut());
  }

  /** Returns the formula of the total and then of each step's inputs. */
  private Formula writtenOut() {
    List<Element> inputs = new ArrayList<>(List.of(step.output()));
    Expr total = Expr.input(0, step.output().stored());
    for (int depth = 0; depth < STREAMS; depth++) {
      List<Expr> arguments = new ArrayList<>(List.of(total));
      for (Element input : step.inputs().subList(1, step.inputs().size())) {
        arguments.add(Expr.input(inputs.size(), input.stored()));
        inputs.add(input);
      }
      total = step.on(arguments);
    }
    return new Formula(inputs, step.output(), total);
  }
}
