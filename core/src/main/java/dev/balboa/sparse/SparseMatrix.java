package dev.balboa.sparse;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.sparse.SparsePattern;
import dev.balboa.internal.ops.elementwise.ComplexArithmetic;
import dev.balboa.internal.ops.indexing.Positions;
import dev.balboa.internal.ops.sparse.SparseProduct;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;

/**
 * An immutable matrix in compressed rows, which stores only some entries. Its pattern is fixed when
 * it is made. Its values are a tensor, which every transform may follow.
 *
 * {@snippet :
 * SparseMatrix a = SparseMatrix.fromDiagonals(List.of(tensor(-1.0), tensor(2.0), tensor(-1.0)), new long[] {-1, 0, 1}, 100, 100);
 * Tensor y = a.matmul(ones(FLOAT64, 100));
 * Tensor x = SparseLinalg.spsolve(a, y);
 * }
 *
 * <p>Values are float32, float64 or complex. Integers become float64, and 16-bit floats float32.
 * The rows, the columns and the entries each number less than 2^31.
 */
public final class SparseMatrix {
  private final SparsePattern pattern;
  private final Tensor values;

  private SparseMatrix(SparsePattern pattern, Tensor values) {
    this.pattern = pattern;
    // A matrix is no tree, so a scope would not see its values among its results.
    this.values = values.cast(Types.exactFloating(values.dtype())).keep();
  }

  /**
   * Returns the matrix that has each value at its row and column. Values at one place are added up.
   */
  public static SparseMatrix fromTriplets(
      Tensor rowIndices, Tensor columnIndices, Tensor values, long rows, long columns) {
    String op = "fromTriplets";
    if (Math.min(rows, columns) < 0 || Math.max(rows, columns) > SparsePattern.MOST) {
      throw new InvalidShapeException(
          "%s: a sparse matrix cannot have the shape [%s, %s].".formatted(op, rows, columns));
    } else if (Dispatch.usable(op, values).rank() != 1
        || !values.shape().equals(rowIndices.shape())
        || !values.shape().equals(columnIndices.shape())) {
      throw new InvalidShapeException(
          "%s: needs three vectors of one length, not %s."
              .formatted(op, Axes.describe(rowIndices, columnIndices, values)));
    }
    SparsePattern.Placed placed =
        SparsePattern.of(
            (int) rows,
            (int) columns,
            checked("row", rowIndices, rows),
            checked("column", columnIndices, columns));
    return new SparseMatrix(
        placed.pattern(), scope(() -> values.segmentSum(placed.slots(), placed.pattern().count())));
  }

  private static int[] checked(String axis, Tensor indices, long size) {
    Tensor known =
        Dispatch.values("fromTriplets", Positions.requireIntegers("fromTriplets", indices))
            .cast(INT64);
    Tensor outside = known.get(known.lt(0).logicalOr(known.ge(size)));
    if (outside.size(0) > 0) {
      throw new IndexOutOfBoundsException(
          "fromTriplets: there is no %s %s among %s.".formatted(axis, outside.getLong(0), size));
    }
    return known.toIntArray();
  }

  /**
   * Returns the matrix that has some diagonals.
   *
   * @param diagonals for each, a vector of its length, or a scalar
   * @param offsets for each, how far above the main diagonal it lies
   */
  public static SparseMatrix fromDiagonals(
      List<Tensor> diagonals, long[] offsets, long rows, long columns) {
    if (diagonals.size() != offsets.length || diagonals.isEmpty()) {
      throw new IllegalArgumentException(
          "fromDiagonals: needs an offset for each of one or more diagonals.");
    }
    List<Tensor> rowOf = new ArrayList<>();
    List<Tensor> columnOf = new ArrayList<>();
    List<Tensor> values = new ArrayList<>();
    for (int i = 0; i < offsets.length; i++) {
      long offset = Math.clamp(offsets[i], -Math.abs(rows), Math.abs(columns));
      rowOf.add(arange(Math.max(0, -offset), Math.min(rows, columns - offset)));
      columnOf.add(rowOf.getLast().add(offset));
      Tensor diagonal = Dispatch.usable("fromDiagonals", diagonals.get(i));
      if (diagonal.rank() != 0 && !diagonal.shape().equals(rowOf.getLast().shape())) {
        throw new InvalidShapeException(
            "fromDiagonals: the diagonal at %s has %s elements, not %s."
                .formatted(offsets[i], rowOf.getLast().size(0), Spec.of(diagonal)));
      }
      values.add(diagonal.broadcastTo(rowOf.getLast().shape()));
    }
    return fromTriplets(concat(rowOf, 0), concat(columnOf, 0), concat(values, 0), rows, columns);
  }

  /** Returns the matrix of a dense one's elements that are not 0. */
  public static SparseMatrix of(Tensor dense) {
    if (Dispatch.usable("SparseMatrix.of", dense).rank() != 2) {
      throw new InvalidShapeException(
          "SparseMatrix.of: needs a matrix, not " + Spec.of(dense) + ".");
    }
    List<Tensor> places = dense.ne(0).nonzero();
    return fromTriplets(
        places.get(0),
        places.get(1),
        dense.get(Index.at(places.get(0)), Index.at(places.get(1))),
        dense.size(0),
        dense.size(1));
  }

  /** Returns an identity matrix. */
  public static SparseMatrix eye(DType dtype, long size) {
    return fromDiagonals(List.of(ones(dtype)), new long[] {0}, size, size);
  }

  /** Returns the numbers of rows and columns. */
  public Shape shape() {
    return Shape.of(pattern.rows(), pattern.columns());
  }

  /** Returns the type of the values. */
  public DType dtype() {
    return values.dtype();
  }

  /** Returns the stored values, row by row, and within a row from left to right. */
  public Tensor values() {
    return values;
  }

  /** Returns the int64 row of each stored value. */
  public Tensor rowIndices() {
    return tensor(pattern.rowOfEach()).cast(INT64);
  }

  /** Returns the int64 column of each stored value. */
  public Tensor columnIndices() {
    return tensor(pattern.columnOfEach()).cast(INT64);
  }

  /**
   * Returns the matrix with the same pattern and other values.
   *
   * {@snippet :
   * Tensor byValue = grad(v -> a.withValues(v).matmul(x).sum(), a.values());
   * }
   */
  public SparseMatrix withValues(Tensor others) {
    if (!Dispatch.usable("withValues", others).shape().equals(values.shape())) {
      throw new InvalidShapeException(
          "withValues: needs %s values, not %s.".formatted(pattern.count(), Spec.of(others)));
    }
    return new SparseMatrix(pattern, others);
  }

  /** Returns the product with a vector or a matrix. */
  public Tensor matmul(Tensor x) {
    return onColumns("matmul", x, new SparseProduct(pattern));
  }

  /**
   * Calls an op on the values and on columns, which is linear in each, or whose values are real.
   */
  Tensor onColumns(String name, Tensor x, SimpleOp op) {
    if (Dispatch.usable(name, x).rank() != 1 && x.rank() != 2) {
      throw new InvalidShapeException(
          "%s: needs a vector or a matrix, not %s. For a stack, use vmap."
              .formatted(name, Spec.of(x)));
    }
    DType type = dtype().promote(x.dtype());
    Tensor left = ComplexArithmetic.inPrecisionOf(type, values);
    Tensor right = ComplexArithmetic.inPrecisionOf(type, x.rank() == 1 ? x.expandDims(1) : x);
    Tensor result =
        ComplexTensor.bilinear(left, right, (entries, columns) -> op.call(entries, columns));
    return x.rank() == 1 ? result.squeeze(1) : result;
  }

  SparsePattern pattern() {
    return pattern;
  }

  /** Returns the transpose. */
  public SparseMatrix transpose() {
    return new SparseMatrix(
        pattern.transposed().pattern(), SparseProduct.transposedValues(pattern, values));
  }

  /** Returns the sum with a matrix of the same shape. */
  public SparseMatrix add(SparseMatrix other) {
    if (!shape().equals(other.shape())) {
      throw new InvalidShapeException("add: cannot add %s and %s.".formatted(this, other));
    }
    return fromTriplets(
        concat(List.of(rowIndices(), other.rowIndices()), 0),
        concat(List.of(columnIndices(), other.columnIndices()), 0),
        concat(List.of(values, other.values), 0),
        pattern.rows(),
        pattern.columns());
  }

  /** Returns the matrix times a number. */
  public SparseMatrix mul(double factor) {
    return withValues(values.mul(factor));
  }

  /**
   * Returns the Kronecker product: a block for each entry, which is that entry times another
   * matrix.
   */
  public SparseMatrix kron(SparseMatrix other) {
    long height = other.pattern.rows();
    long width = other.pattern.columns();
    return fromTriplets(
        rowIndices().mul(height).expandDims(1).add(other.rowIndices()).flatten(),
        columnIndices().mul(width).expandDims(1).add(other.columnIndices()).flatten(),
        values.expandDims(1).mul(other.values).flatten(),
        pattern.rows() * height,
        pattern.columns() * width);
  }

  /** Returns the main diagonal. */
  public Tensor diagonal() {
    Tensor rows = rowIndices();
    Tensor isOn = rows.eq(columnIndices());
    return values.get(isOn).segmentSum(rows.get(isOn), Math.min(pattern.rows(), pattern.columns()));
  }

  /** Returns the matrix with all its zeros. */
  public Tensor toDense() {
    return zeros(dtype(), shape())
        .at(Index.at(rowIndices()), Index.at(columnIndices()))
        .set(values);
  }

  @Override
  public String toString() {
    return "sparse %s %s with %s entries".formatted(dtype(), shape(), pattern.count());
  }
}
