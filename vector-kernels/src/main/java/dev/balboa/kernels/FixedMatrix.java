package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A copy of a matrix that a loop multiplies by one vector after another, from either side. It lies
 * as lines along its longer axis, which are padded with zeros to whole steps of the kernels. So a
 * product has no tails, and nothing to work out.
 *
 * <p>It serves one caller at a time.
 */
public final class FixedMatrix {
  /** A shorter line would be mostly padding. */
  public static final int SHORTEST_LINE = RunFolder.SPREAD;

  /** Prefetchers follow so many lines at once. */
  private static final int BAND = 8;

  /** A longer line is summed in pieces, to keep its digits. */
  private static final int MOST_STEPS = ReductionKernel.LONGEST_ROW / SHORTEST_LINE;

  private static final double NANOS_PER_BYTE = 0.015;
  private static final Map<Element, Kernels> KERNELS = new ConcurrentHashMap<>();

  private record Kernels(Twins across, RunFolder along, Twins add) {
    static Kernels of(Element type) {
      Formula step =
          Formula.of(List.of(type, type, type), type, x -> x.get(1).mulAdd(x.get(2), x.get(0)));
      Formula join = Formula.of(List.of(type, type), type, x -> x.get(0).add(x.get(1)));
      Formula start = Formula.of(List.of(), type, _ -> Expr.constant(type.lane(), 0));
      return new Kernels(
          Twins.fold("mulAdd", step),
          new RunFolder("mulAdd", step, join, start),
          Twins.map("join", join));
    }
  }

  private final Kernels kernels;
  private final int size;
  private final int count;
  private final int length;
  private final int steps;
  private final Matrix lines;

  /** A further line, for the long vector. */
  private final long spare;

  /**
   * Copies a matrix of float32 or float64 with so many rows of a length.
   *
   * @param memory the address of {@link #bytes} for the copy
   */
  public FixedMatrix(Element type, int count, int length, Matrix source, long memory) {
    this.kernels = KERNELS.computeIfAbsent(type, Kernels::of);
    this.size = type.size();
    this.count = count;
    this.length = length;
    this.steps = Math.ceilDiv(length, SHORTEST_LINE);
    this.lines = new Matrix(memory, lineBytes(type, length), size);
    this.spare = lines.from(count, 0).address();
    Memory.clear(memory, bytes(type, count, length));
    Copies.copy(size, new long[] {count, length}, lines.operand(), source.operand());
  }

  /** Returns the memory that a copy needs. */
  public static long bytes(Element type, int count, int length) {
    return (count + 1) * lineBytes(type, length);
  }

  private static long lineBytes(Element type, int length) {
    return TileCopy.spreadOverCache(
        (long) Math.ceilDiv(length, SHORTEST_LINE) * SHORTEST_LINE * type.size());
  }

  /** Writes each line's dot product with a dense vector, one after another. */
  public void dotLines(long result, long vector) {
    long bytes = (long) length * size;
    Memory.copy(vector, spare, bytes);
    Memory.clear(spare + bytes, lines.rowStride() - bytes);
    Workers.split(
        count,
        NANOS_PER_BYTE * bytes,
        (start, end) -> dot(result + start * size, lines.from(start, 0), (int) (end - start)));
  }

  private void dot(long result, Matrix some, int many) {
    dotPiece(result, some, many, 0);
    for (int step = MOST_STEPS; step < steps; step += MOST_STEPS) {
      try (Scratch scratch = Scratch.open()) {
        Matrix sums = new Matrix(result, 0, size);
        Matrix more = new Matrix(scratch.allocate((long) many * size), 0, size);
        dotPiece(more.address(), some, many, step);
        kernels.add().run(Matrix.tile(sums, sums, more), 1, many, 0);
      }
    }
  }

  private void dotPiece(long result, Matrix some, int many, int step) {
    long column = (long) step * SHORTEST_LINE;
    long[] tile =
        Matrix.tile(
            new Matrix(result, size, 0),
            some.from(0, column),
            new Matrix(spare + column * size, 0, size));
    kernels.along().run(tile, many, Math.min(MOST_STEPS, steps - step));
  }

  /** Writes the sum of the lines, each times its element of a dense vector. */
  public void combineLines(long result, long vector) {
    Memory.clear(spare, lines.rowStride());
    Workers.split(
        steps,
        NANOS_PER_BYTE * count * SHORTEST_LINE * size,
        (start, end) ->
            combine(vector, start * SHORTEST_LINE, (int) (end - start) * SHORTEST_LINE));
    Memory.copy(spare, result, (long) length * size);
  }

  private void combine(long vector, long column, int columns) {
    Matrix sums = new Matrix(spare + column * size, 0, size);
    for (int line = 0; line < count; line += BAND) {
      long[] tile =
          Matrix.tile(
              sums, new Matrix(vector + (long) line * size, 0, 0), lines.from(line, column));
      tile[FIELDS + DEPTH] = size;
      tile[2 * FIELDS + DEPTH] = lines.rowStride();
      kernels.across().run(tile, 1, columns, Math.min(BAND, count - line));
    }
  }
}
