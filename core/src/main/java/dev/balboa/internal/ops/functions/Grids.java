package dev.balboa.internal.ops.functions;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.GridOrder;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Tensors whose elements follow from their positions. */
public final class Grids {
  private Grids() {}

  /** Returns a matrix with ones on one diagonal. */
  public static Tensor eye(DType type, long rows, long columns, long diagonal) {
    Tensor grid = Balboa.tensor(false).broadcastTo(Sizes.shape("eye", Sizes.vector(rows, columns)));
    return Iota.along(grid, 1).eq(diagonalColumns(grid, diagonal)).cast(type);
  }

  /** Keeps the elements on a diagonal and to one side of it, in the last two axes. */
  public static Tensor triangle(String op, Tensor x, long diagonal, boolean lower) {
    Tensor columns = Iota.along(requireMatrices(op, x), x.rank() - 1);
    Tensor edge = diagonalColumns(x, diagonal);
    return Balboa.where(lower ? columns.le(edge) : columns.ge(edge), x, Scalars.zero(x.dtype()));
  }

  /**
   * Returns the column in which a diagonal crosses each row. Unlike {@link #offsets}, it needs no
   * int64 for every element.
   */
  private static Tensor diagonalColumns(Tensor x, long diagonal) {
    return Iota.along(x, x.rank() - 2).add(Math.min(diagonal, 1L << 62));
  }

  /** Returns a diagonal of the last two axes. */
  public static Tensor diagonal(Tensor x, long offset) {
    long shift = Math.clamp(offset, -Long.MAX_VALUE, Long.MAX_VALUE);
    Tensor block =
        requireMatrices("diagonal", x)
            .get(
                Index.ellipsis(),
                Index.sliceFrom(Math.max(-shift, 0)),
                Index.sliceFrom(Math.max(shift, 0)));
    Tensor length = Size.of(block, -2).tensor().minimum(Size.of(block, -1).tensor());
    Index positions = Index.at(Iota.of(Size.of(length)));
    return block.get(Index.ellipsis(), positions, positions);
  }

  /** Puts a vector on the diagonal of a matrix, or takes the diagonal of a matrix. */
  public static Tensor diag(Tensor x) {
    if (Dispatch.usable("diag", x).rank() != 1 && x.rank() != 2) {
      throw new InvalidShapeException("diag: takes a vector or a matrix, not " + Spec.of(x) + ".");
    }
    if (x.rank() == 2) {
      return diagonal(x, 0);
    }
    Tensor positions = Iota.along(x, 0);
    return Balboa.where(positions.expandDims(1).eq(positions), x, Scalars.zero(x.dtype()));
  }

  /** Returns each vector repeated over the grid that they all span. */
  public static List<Tensor> meshgrid(List<Tensor> vectors, GridOrder order) {
    List<Tensor> placed = new ArrayList<>();
    for (Tensor vector : vectors) {
      if (Dispatch.usable("meshgrid", vector).rank() != 1) {
        throw new InvalidShapeException("meshgrid: takes vectors, not " + Spec.of(vector) + ".");
      }
      int position = placed.size();
      long[] sizes = new long[vectors.size()];
      Arrays.fill(sizes, 1);
      sizes[order == GridOrder.XY && position < 2 && sizes.length > 1 ? 1 - position : position] =
          -1;
      placed.add(vector.reshape(sizes));
    }
    return Arrangements.broadcastArrays(placed);
  }

  /** Returns float32 rows that are 1 at each label. */
  public static Tensor oneHot(Tensor labels, long depth) {
    if (depth < 0) {
      throw new InvalidShapeException(
          "oneHot: the depth must not be negative, but is " + depth + ".");
    }
    Tensor checked =
        new ResolveIndices("oneHot", "a depth of " + depth, false).apply(labels, Size.of(depth));
    return new OneHot(depth).call(checked);
  }

  /** Returns the tensor whose elements are a function of their indices. */
  public static Tensor fromFunction(Shape shape, ToDoubleFunction<long[]> function) {
    long[] sizes = shape.toArray();
    long[] index = new long[sizes.length];
    return Dense.ofBits(
        DType.FLOAT64,
        shape,
        position -> {
          long rest = position;
          for (int axis = sizes.length - 1; axis >= 0; axis--) {
            index[axis] = rest % sizes[axis];
            rest /= sizes[axis];
          }
          return Double.doubleToRawLongBits(function.applyAsDouble(index));
        });
  }

  static Tensor requireMatrices(String op, Tensor x) {
    if (Dispatch.usable(op, x).rank() < 2) {
      throw new InvalidShapeException(
          op + ": takes a matrix or a stack of them, not " + Spec.of(x) + ".");
    }
    return x;
  }

  /** Returns each column's number less each row's. */
  public static Tensor offsets(Tensor x) {
    return Iota.along(x, x.rank() - 1).sub(Iota.along(x, x.rank() - 2));
  }
}
