package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.formula.PrimitiveOp;
import dev.balboa.kernels.machine.Memory;
import java.lang.classfile.TypeKind;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;

/**
 * Generates the two loops that run a formula: a map and a fold.
 *
 * <p>With one lane the loop is the scalar twin, and takes any strides. With more, the columns must
 * be a whole number of steps, and each operand must be dense along them or, if its bit in {@code
 * repeated} is set, the same in every column.
 */
public final class FormulaLoops {
  /** In a map of so few steps, counting is a good part of the work. */
  private static final int SHORT_MAP = 8;

  private final Code code;
  private final Emitter emitter;
  private final int lanes;
  private final long repeated;
  private final List<Element> elements;
  private final List<Expr> steps;
  private final List<Expr> results;
  private final int[][] fields;

  private FormulaLoops(
      Code code, Codelet codelet, List<Element> elements, int lanes, long repeated) {
    this.code = code;
    this.emitter = Emitter.of(code, lanes);
    this.lanes = lanes;
    this.repeated = repeated;
    this.elements = elements;
    this.steps = codelet.steps();
    this.results = codelet.results();
    this.fields = new int[elements.size()][Loop.FIELDS];
    for (int operand = 0; operand < fields.length; operand++) {
      for (int field = 0; field < Loop.FIELDS; field++) {
        fields[operand][field] = code.field(operand, field);
      }
    }
  }

  /** Returns how many elements a vector loop of a codelet takes at once; 1 if it has none. */
  public static int lanes(Codelet codelet) {
    return VectorEmitter.lanesFor(codelet);
  }

  /** Returns whether a vector map of these steps is left for C2 to unroll. */
  public static boolean isUnrolled(List<Expr> steps) {
    return steps.size() <= SHORT_MAP;
  }

  /** Returns whether every operation of a formula has a vector instruction. */
  public static boolean hasVectorForm(Formula formula) {
    return VectorEmitter.hasInstructions(formula.codelet());
  }

  /** Returns a loop that takes any strides, and sets the outputs from the inputs there. */
  public static Loop scalarMap(String name, Codelet codelet) {
    return map(name, codelet, 1, 1, 0);
  }

  /**
   * Returns a vector loop that does the same. To rehearse it, pass a depth of 1, and else 0.
   *
   * @param vectors how many vectors a turn takes; 1 if any lanes may be rare
   * @param twin the scalar map, which takes the vectors that have rare lanes
   */
  public static Loop vectorMap(
      String name, Codelet codelet, int lanes, int vectors, long repeated, Loop twin) {
    Loop loop = map(name, codelet, lanes, vectors, repeated);
    return codelet.uses(PrimitiveOp.RARELY) ? new ResumedLoop(loop, twin, lanes) : loop;
  }

  /**
   * Returns a map that takes its rows in order, each where a table says. An operand's table has a
   * long for each row, and lies as far from its address as its stride along the depth is.
   */
  public static Loop mapOfPickedRows(String name, Codelet codelet, int lanes, long repeated) {
    List<Element> elements = codelet.operands();
    Loop loop =
        LoopClass.define(
            name,
            code -> {
              FormulaLoops writer = new FormulaLoops(code, codelet, elements, lanes, repeated);
              writer.writeMap(writer::pickedRowStarts, 1, lanes == 1 && lanes(codelet) > 1);
            });
    return CheckedLoop.of(
        loop,
        (operands, rows, columns, _) -> {
          long[] one = operands.clone();
          for (long row = 0; row < rows; row++) {
            for (int at = 0; at < one.length; at += Loop.FIELDS) {
              long address = operands[at + Loop.ADDRESS];
              long picked = Memory.getLong(address + one[at + Loop.DEPTH] + row * Long.BYTES);
              one[at + Loop.ADDRESS] = address + picked * one[at + Loop.ROW];
            }
            checkTile(elements, lanes, repeated, one, 1, columns, 1);
          }
        });
  }

  private static Loop map(String name, Codelet codelet, int lanes, int vectors, long repeated) {
    int step = lanes * vectors;
    List<Element> elements = codelet.operands();
    Loop loop =
        LoopClass.define(
            name,
            code -> {
              FormulaLoops writer = new FormulaLoops(code, codelet, elements, lanes, repeated);
              writer.writeMap(writer::rowStarts, vectors, false);
            });
    return CheckedLoop.of(
        loop,
        (operands, rows, columns, _) ->
            checkTile(
                elements, lanes, repeated, operands, rows, Math.ceilDiv(columns, step) * step, 1));
  }

  /**
   * Returns a loop that updates each output element with the inputs along the depth, in order.
   *
   * @param formula gives the new output from the old one, its first input, and the other inputs
   * @param vectors how many vectors of columns are in flight at once, to hide latency
   */
  public static Loop fold(String name, Codelet formula, int lanes, int vectors, long repeated) {
    Loop loop =
        LoopClass.define(
            name,
            code ->
                new FormulaLoops(code, formula, formula.inputs(), lanes, repeated)
                    .writeFold(vectors));
    int step = lanes * vectors;
    return CheckedLoop.of(
        loop,
        (operands, rows, columns, depth) ->
            checkTile(
                formula.inputs(),
                lanes,
                repeated,
                operands,
                rows,
                Math.ceilDiv(columns, step) * step,
                depth));
  }

  private static void checkTile(
      List<Element> elements,
      int lanes,
      long repeated,
      long[] operands,
      int rows,
      int columns,
      int depth) {
    for (int i = 0; i < elements.size(); i++) {
      int at = i * Loop.FIELDS;
      int size = elements.get(i).size();
      long vectorStride = (repeated >> i & 1) != 0 ? 0 : size;
      CheckedLoop.checkReach(
          operands[at + Loop.ADDRESS],
          size,
          rows,
          operands[at + Loop.ROW],
          columns,
          lanes == 1 ? operands[at + Loop.COLUMN] : vectorStride,
          i == 0 ? 1 : depth,
          operands[at + Loop.DEPTH]);
    }
  }

  /** Takes whether rows are mostly shorter than the lead-in of an unrolled loop. */
  private void writeMap(IntFunction<Address[]> rowStarts, int vectors, boolean hasShortRows) {
    code.repeat(
        Code.ROWS,
        1,
        row -> {
          Address[] starts = rowStarts.apply(row);
          Value[] same = loadRepeated(starts);
          repeatInnermost(
              Code.COLUMNS,
              lanes * vectors,
              !hasShortRows && (lanes == 1 || isUnrolled(steps)),
              column -> {
                Address[] here = new Address[starts.length];
                Arrays.setAll(here, operand -> atColumn(starts, operand, column));
                for (int vector = 0; vector < vectors; vector++) {
                  mapVector(here, same, vector);
                }
              });
        });
  }

  private void mapVector(Address[] here, Value[] same, int vector) {
    int outputs = results.size();
    List<Value> values =
        evaluate(
            emitter.constants(steps),
            i -> read(i + outputs, same, atVector(here, i + outputs, vector)));
    for (int i = 0; i < outputs; i++) {
      emitter.store(elements.get(i), atVector(here, i, vector), values.get(i));
    }
  }

  private void writeFold(int vectors) {
    code.repeat(
        Code.ROWS,
        1,
        row -> {
          Address[] starts = rowStarts(row);
          code.repeat(Code.COLUMNS, lanes * vectors, column -> foldStrip(starts, column, vectors));
        });
  }

  private void foldStrip(Address[] rowStarts, int column, int vectors) {
    Address[] strip = new Address[rowStarts.length];
    for (int operand = 0; operand < strip.length; operand++) {
      strip[operand] = code.at(code.hold(atColumn(rowStarts, operand, column)));
    }
    Value[] totals = new Value[vectors];
    for (int v = 0; v < vectors; v++) {
      totals[v] = emitter.load(elements.getFirst(), atVector(strip, 0, v));
    }
    repeatInnermost(
        Code.DEPTH,
        1,
        lanes == 1,
        depth -> {
          Address[] here = advance(strip, depth, Loop.DEPTH);
          Value[] same = loadRepeated(here);
          Map<Expr, Value> constants = emitter.constants(steps);
          for (int v = 0; v < vectors; v++) {
            int vector = v;
            Value total = totals[v];
            emitter.assign(
                total,
                evaluate(
                        constants,
                        i ->
                            i == 0
                                ? emitter.carried(total)
                                : read(i, same, atVector(here, i, vector)))
                    .getFirst());
          }
        });
    for (int v = 0; v < vectors; v++) {
      emitter.store(elements.getFirst(), atVector(strip, 0, v), totals[v]);
    }
  }

  /** Only scalar loops and the shortest vector maps gain from being unrolled. */
  private void repeatInnermost(int limit, int step, boolean unrolls, IntConsumer body) {
    if (unrolls) {
      code.repeat(limit, step, body);
    } else {
      code.repeatRolled(limit, step, body);
    }
  }

  private List<Value> evaluate(Map<Expr, Value> constants, IntFunction<Value> inputs) {
    return emitter.evaluate(steps, results, constants, inputs);
  }

  private Value read(int operand, Value[] same, Address address) {
    return isRepeated(operand) ? same[operand] : emitter.load(elements.get(operand), address);
  }

  private Value[] loadRepeated(Address[] addresses) {
    Value[] values = new Value[addresses.length];
    for (int operand = 0; operand < values.length; operand++) {
      if (isRepeated(operand)) {
        values[operand] = emitter.broadcast(elements.get(operand), addresses[operand]);
      }
    }
    return values;
  }

  private Address[] rowStarts(int row) {
    Address[] origins = new Address[fields.length];
    for (int operand = 0; operand < origins.length; operand++) {
      origins[operand] = code.at(fields[operand][Loop.ADDRESS]);
    }
    return advance(origins, row, Loop.ROW);
  }

  private Address[] pickedRowStarts(int row) {
    Address[] starts = new Address[fields.length];
    for (int operand = 0; operand < starts.length; operand++) {
      int[] field = fields[operand];
      Address table = () -> code.out.lload(field[Loop.ADDRESS]).lload(field[Loop.DEPTH]).ladd();
      Address start =
          () -> {
            emitter.pushFromMemory(TypeKind.LONG, code.indexed(table, row, Long.BYTES));
            code.out.lload(field[Loop.ROW]).lmul().lload(field[Loop.ADDRESS]).ladd();
          };
      starts[operand] = code.at(code.hold(start));
    }
    return starts;
  }

  private Address[] advance(Address[] from, int counter, int stride) {
    Address[] to = new Address[from.length];
    for (int operand = 0; operand < to.length; operand++) {
      to[operand] =
          code.at(code.hold(code.strided(from[operand], counter, fields[operand][stride])));
    }
    return to;
  }

  private Address atColumn(Address[] starts, int operand, int column) {
    if (lanes == 1) {
      return code.strided(starts[operand], column, fields[operand][Loop.COLUMN]);
    }
    int size = elements.get(operand).size();
    return isRepeated(operand)
        ? starts[operand]
        : code.indexedUnchecked(starts[operand], column, size);
  }

  private Address atVector(Address[] starts, int operand, int vector) {
    long bytes = (long) vector * lanes * elements.get(operand).size();
    return bytes == 0 ? starts[operand] : code.plus(starts[operand], bytes);
  }

  private boolean isRepeated(int operand) {
    return (repeated >> operand & 1) != 0;
  }
}
