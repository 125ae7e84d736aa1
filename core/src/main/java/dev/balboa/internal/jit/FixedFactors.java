package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.FixedMatrix;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.formula.Element;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * The matrices of a {@link Frame} that every iteration multiplies by a vector. A matrix and its
 * transpose, as a gradient has them, share one copy and so the cache.
 */
final class FixedFactors {
  /** Beyond this, the copy costs more than a few iterations gain. */
  private static final int MOST_ELEMENTS = 1 << 16;

  /** But rows that are shorter than this are slow enough to repay a larger one. */
  private static final int NARROW = 64;

  private static final int MOST_NARROW_ELEMENTS = 1 << 18;

  /**
   * A factor's note of its copy.
   *
   * @param sumsAlongLines whether the product's inner axis is the longer one
   */
  record Factor(FixedMatrix matrix, boolean sumsAlongLines) {
    void multiply(long result, long vector) {
      if (sumsAlongLines) {
        matrix.dotLines(result, vector);
      } else {
        matrix.combineLines(result, vector);
      }
    }
  }

  private record Source(Element type, int count, int length, Matrix lines) {}

  private final Map<Source, FixedMatrix> copies = new HashMap<>();
  private final Function<Spec, Dense> allocator;

  FixedFactors(Function<Spec, Dense> allocator) {
    this.allocator = allocator;
  }

  /**
   * Returns a view of a product's factor, with a {@link Factor} as its note if it gains from one.
   */
  Dense prepared(Dense factor, boolean isLeft, Dense product) {
    if (product.rank() != 2
        || product.size(isLeft ? 1 : 0) != 1
        || factor.dtype() != product.dtype()
        || !suits(factor)) {
      return factor;
    }
    int longer = factor.size(0) > factor.size(1) ? 0 : 1;
    long[] strides = factor.strides();
    Source source =
        new Source(
            Types.element(factor.dtype()),
            (int) factor.size(1 - longer),
            (int) factor.size(longer),
            new Matrix(Frame.addressOf(factor), strides[1 - longer], strides[longer]));
    Dense view = factor.sameView();
    view.setDerived(
        new Factor(copies.computeIfAbsent(source, this::copyOf), longer == (isLeft ? 1 : 0)));
    return view;
  }

  private static boolean suits(Dense factor) {
    long shorter = Math.min(factor.size(0), factor.size(1));
    return (factor.dtype() == DType.FLOAT32 || factor.dtype() == DType.FLOAT64)
        && shorter > 1
        && Math.max(factor.size(0), factor.size(1)) >= FixedMatrix.SHORTEST_LINE
        && factor.shape().numElements()
            <= (shorter < NARROW ? MOST_NARROW_ELEMENTS : MOST_ELEMENTS);
  }

  private FixedMatrix copyOf(Source source) {
    long bytes = FixedMatrix.bytes(source.type(), source.count(), source.length());
    Dense memory = allocator.apply(new Spec(DType.UINT8, Shape.vector(bytes)));
    return new FixedMatrix(
        source.type(), source.count(), source.length(), source.lines(), Frame.addressOf(memory));
  }
}
