package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.EjmlMatrices;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks on stacks of matrices, and the small tensor expressions that several ops share. */
public final class Matrices {
  private Matrices() {}

  /** Returns the length of the diagonal, or -1 if it is unknown, and refuses too long a one. */
  static long checkedSize(String op, Tensor a) {
    long size = steps(a.shape());
    if (size > EjmlMatrices.LARGEST_SIZE) {
      throw new InvalidShapeException(
          "%s: %s is too large: the shorter side may be at most %s."
              .formatted(op, Spec.of(a), EjmlMatrices.LARGEST_SIZE));
    }
    return size;
  }

  /** Returns a tensor, or throws if it has fewer than two axes. */
  public static Tensor require(String op, Tensor a) {
    if (Dispatch.usable(op, a).rank() < 2) {
      throw new InvalidShapeException(
          "%s: needs a matrix or a stack of matrices, not %s.".formatted(op, Spec.of(a)));
    }
    return a;
  }

  /** Returns a tensor, or throws if its matrices are known not to be square. */
  public static Tensor requireSquare(String op, Tensor a) {
    if (differ(require(op, a).shape().size(-2), a.shape().size(-1))) {
      throw new InvalidShapeException(
          "%s: the matrix must be square, not %s.".formatted(op, Spec.of(a)));
    }
    return a;
  }

  /** Returns a tensor in the float type that it is computed in. */
  public static Tensor working(Tensor a) {
    return a.cast(Types.working(Types.floating(a.dtype())));
  }

  /** Returns a result in the float type that an input gives it. A real result stays real. */
  public static Tensor rounded(Tensor result, Tensor input) {
    DType type = Types.floating(input.dtype());
    return result.cast(result.dtype().isComplex() ? type : Types.part(type));
  }

  /** Returns the transpose of each matrix. */
  public static Tensor transposed(Tensor a) {
    return a.swapAxes(-1, -2);
  }

  /** Returns the conjugate transpose of each matrix. */
  public static Tensor adjoint(Tensor a) {
    return transposed(a).conj();
  }

  /** Returns the Hermitian matrices that lower triangles define. */
  static Tensor hermitian(Tensor lower) {
    Tensor below = lower.tril(-1);
    return where(onDiagonal(lower), lower.real(), below.add(adjoint(below)));
  }

  /** Returns identity matrices with the type and shape of some others, as a view of one. */
  public static Tensor identityLike(Tensor a) {
    return onDiagonal(a).cast(a.dtype()).broadcastTo(a.shapeTensor());
  }

  /** Returns whether two sizes are both known, and not the same. */
  public static boolean differ(long one, long other) {
    return one != other && one >= 0 && other >= 0;
  }

  static Shape batch(Tensor a) {
    return a.shape().slice(0, a.rank() - 2);
  }

  /** Returns the length of the diagonal, or -1 if that is unknown. */
  static long steps(Shape shape) {
    return Math.min(shape.size(-2), shape.size(-1));
  }

  /** Returns the spec of a result that has some sizes for each matrix. */
  static Spec each(Tensor a, long... sizes) {
    return new Spec(a.dtype(), batch(a).concatenateWith(Shape.of(sizes)));
  }

  static Size rows(Tensor a) {
    return Size.of(a, a.rank() - 2);
  }

  static Size columns(Tensor a) {
    return Size.of(a, a.rank() - 1);
  }

  static Size diagonalLength(Tensor a) {
    return Size.of(rows(a).tensor().minimum(columns(a).tensor()));
  }

  static Tensor top(Tensor a, Size count) {
    return DynamicSlice.along(a, a.rank() - 2, Size.of(0), count);
  }

  static Tensor below(Tensor a, Size skipped) {
    return DynamicSlice.along(a, a.rank() - 2, skipped, rows(a).minus(skipped));
  }

  static Tensor left(Tensor a, Size count) {
    return DynamicSlice.along(a, a.rank() - 1, Size.of(0), count);
  }

  static Tensor right(Tensor a, Size skipped) {
    return DynamicSlice.along(a, a.rank() - 1, skipped, columns(a).minus(skipped));
  }

  /** Returns the mask of one matrix's diagonal. */
  static Tensor onDiagonal(Tensor a) {
    return arange(rows(a).tensor()).expandDims(1).eq(arange(columns(a).tensor()));
  }

  /**
   * Returns a stack of gradients with zeros for each matrix whose upstream gradients are all 0.
   * Such a matrix may hold NaN, which the products in a rule would pass back.
   */
  static Tensor ifUsed(Tensor gradient, @Nullable Tensor... upstream) {
    int batchRank = gradient.rank() - 2;
    Tensor isUsed = Balboa.tensor(false);
    for (Tensor part : upstream) {
      if (part != null) {
        int[] own = IntStream.range(batchRank, part.rank()).toArray();
        isUsed = isUsed.logicalOr(own.length == 0 ? part.ne(0) : part.ne(0).any(own));
      }
    }
    return ChainRule.ifUsed(gradient, isUsed.expandDims(-1).expandDims(-1));
  }

  /**
   * Returns {@code x_ij / (values_j - values_i)} off the diagonal, and 0 on it. An {@code x_ij} of
   * 0 gives 0, so a vector's gradient is not spoilt by other values that repeat.
   */
  static Tensor overGaps(Tensor x, Tensor values) {
    Tensor diagonal = onDiagonal(x);
    Tensor gaps = values.expandDims(-2).sub(values.expandDims(-1));
    return ChainRule.over(where(diagonal, 0, x), where(diagonal, 1, gaps));
  }

  /** Returns the lower triangle with its diagonal halved. */
  static Tensor lowerHalf(Tensor a) {
    return where(onDiagonal(a), a.mul(0.5), a.tril());
  }

  /** Turns the gradient for a symmetric matrix into that for the lower triangle that defines it. */
  static Tensor folded(Tensor gradient) {
    return lowerHalf(gradient.add(transposed(gradient)));
  }

  static Tensor orZeros(@Nullable Tensor upstream, Tensor result) {
    return upstream != null ? upstream : Creation.zerosView(result);
  }

  /** Returns the largest of some magnitudes along axes that are kept, or 0 where there are none. */
  static Tensor largest(Tensor magnitudes, int... axes) {
    return padded(magnitudes, 0, axes).max(Balboa.keepDims(axes));
  }

  /** Returns the smallest of some magnitudes along axes that are kept, or infinity. */
  static Tensor smallest(Tensor magnitudes, int... axes) {
    return padded(magnitudes, Double.POSITIVE_INFINITY, axes).min(Balboa.keepDims(axes));
  }

  /** Appends a value along those of the axes that may be empty. */
  static Tensor padded(Tensor x, double value, int... axes) {
    long[][] widths = new long[x.rank()][2];
    boolean pads = false;
    for (int axis : axes) {
      if (x.shape().size(axis) <= 0) {
        widths[Math.floorMod(axis, x.rank())][1] = 1;
        pads = true;
      }
    }
    return pads ? x.pad(widths, value) : x;
  }
}
