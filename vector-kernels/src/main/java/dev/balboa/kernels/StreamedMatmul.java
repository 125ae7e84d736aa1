package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.DEPTH;

import dev.balboa.kernels.codegen.DotsLoop;
import dev.balboa.kernels.codegen.Loop;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Multiplies a group of dense rows by a matrix that is read once, where it lies, on one thread. It
 * follows several streams of that matrix at once, as one alone leaves the memory idle. A 16-bit
 * float is widened in a register, once for the whole group.
 */
public final class StreamedMatmul {
  private static final int TALLEST_GROUP = 4;

  private record Key(Element stored, int height) {}

  private static final Map<Key, StreamedMatmul> KERNELS = new ConcurrentHashMap<>();

  private final int height;
  private final int streams;
  private final int size;
  private final Twins scaledRows;
  private final Loop dots;

  private StreamedMatmul(Key key) {
    Element element = key.stored() == Element.FLOAT64 ? Element.FLOAT64 : Element.FLOAT32;
    height = key.height();
    streams = height == 1 ? 8 : 4; // Each row takes a register for each stream.
    size = element.size();
    List<Element> inputs = new ArrayList<>(Collections.nCopies(streams, key.stored()));
    inputs.addAll(Collections.nCopies(height + height * streams, element));
    scaledRows = Twins.map("scaledRows", Codelet.of(inputs, element, this::addScaled));
    dots = new DotsLoop(key.stored(), element, lanes(), height, streams).generate();
  }

  /**
   * Returns the kernel for so many rows.
   *
   * @param stored the matrix's type. The rows and the result are float64 if it is, and else float32
   */
  public static StreamedMatmul of(Element stored, long rows) {
    return KERNELS.computeIfAbsent(
        new Key(stored, rows == 1 ? 1 : TALLEST_GROUP), StreamedMatmul::new);
  }

  /** Takes an element of each stream, the sums, and then each sum's factors. */
  private List<Expr> addScaled(List<Expr> x) {
    List<Expr> sums = new ArrayList<>();
    for (int row = 0; row < height; row++) {
      List<Expr> factors = x.subList(streams + height + row * streams, x.size());
      Expr sum = x.get(streams + row);
      for (int stream = 0; stream < streams; stream++) {
        sum = x.get(stream).mulAdd(factors.get(stream), sum);
      }
      sums.add(sum);
    }
    return sums;
  }

  /** Returns the rows in a group. */
  public int height() {
    return height;
  }

  /** Returns how many rows or columns of the matrix are read at once. */
  public int streams() {
    return streams;
  }

  /** Returns the elements in a vector. */
  public int lanes() {
    return scaledRows.lanes();
  }

  /**
   * For a right operand with dense rows: adds to dense rows of sums the terms from {@code count}
   * rows of each stream, which start {@code gap} rows apart.
   */
  public void addTerms(int n, int count, long gap, Matrix sums, Matrix left, Matrix right) {
    Matrix[] operands = new Matrix[2 * height + streams + height * streams];
    for (int stream = 0; stream < streams; stream++) {
      operands[height + stream] = right.from(stream * gap, 0);
    }
    for (int row = 0; row < height; row++) {
      operands[row] = new Matrix(sums.from(row, 0).address(), 0, size);
      operands[height + streams + row] = operands[row];
      for (int stream = 0; stream < streams; stream++) {
        operands[2 * height + streams + row * streams + stream] =
            new Matrix(left.from(row, stream * gap).address(), size, 0);
      }
    }
    scaledRows.run(Matrix.tile(operands), count, n, 0);
  }

  /**
   * For a right operand with dense columns: writes each element of the product as one partial sum
   * for each lane, densely. The inner size must be a multiple of the lanes, and the columns of the
   * streams.
   */
  public void partialSums(int n, int k, long sums, Matrix left, Matrix right) {
    int count = n / streams;
    long vector = (long) lanes() * size;
    long[] tile =
        Matrix.tile(
            new Matrix(sums, vector, count * vector),
            new Matrix(left.address(), 0, 0),
            new Matrix(right.address(), right.columnStride(), count * right.columnStride()));
    tile[DEPTH] = n * vector;
    tile[Loop.FIELDS + DEPTH] = left.rowStride();
    dots.run(tile, count, 1, k / lanes());
  }
}
