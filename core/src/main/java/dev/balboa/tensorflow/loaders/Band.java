package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.functions.Grids;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.List;

/**
 * Some neighbouring diagonals of a stack of matrices. They are packed as the rows of a matrix, the
 * highest first, or as a vector if there is only one.
 *
 * @param lowest the offset of the lowest, which is negative below the main diagonal
 * @param highest that of the highest
 * @param upperRight whether short diagonals above the main one lie at the end of their row
 * @param lowerRight whether those below it do
 */
record Band(long lowest, long highest, boolean upperRight, boolean lowerRight) {
  static final Band MAIN = new Band(0, 0, false, false);

  /** Reads one offset or two, and takes an alignment such as RIGHT_LEFT. */
  static Band of(Tensor offsets, String align) {
    long[] k = Inputs.longs(offsets);
    if (k.length < 1 || k.length > 2 || k[0] > k[k.length - 1]) {
      throw new IllegalArgumentException(
          "the diagonals must be one offset, or two in order, not " + Arrays.toString(k) + ".");
    }
    return new Band(k[0], k[k.length - 1], align.startsWith("RIGHT"), align.endsWith("RIGHT"));
  }

  /** Returns the packed diagonals, with a scalar in the places that short ones leave. */
  Tensor get(Tensor x, Tensor padding) {
    Size width = width(x);
    Tensor offsets = Balboa.arange(highest, lowest - 1, -1).expandDims(1);
    Tensor along = Iota.of(width).sub(indents(x, offsets, width));
    Tensor inside = along.ge(0).logicalAnd(along.lt(lengths(x, offsets)));
    Tensor rows = where(inside, along.sub(offsets.minimum(0)), 0);
    Tensor columns = where(inside, along.add(offsets.maximum(0)), 0);
    Tensor packed =
        where(inside, x.get(Index.ellipsis(), Index.at(rows), Index.at(columns)), padding);
    return lowest == highest ? packed.squeeze(-2) : packed;
  }

  /** Returns matrices with packed diagonals in place of their own. */
  Tensor set(Tensor x, Tensor diagonals) {
    Size width = width(x);
    Shape wanted =
        x.shape()
            .slice(0, x.rank() - 2)
            .append(highest - lowest + 1)
            .append(width.isKnown() ? width.value() : -1);
    Tensor packed =
        EnsureShape.to(
            "MatrixSetDiag", "the diagonals", asRows(diagonals), new Spec(x.dtype(), wanted));
    if (width.equals(Size.of(0))) {
      return x;
    }
    Tensor offsets = Grids.offsets(x);
    Tensor inside = offsets.ge(lowest).logicalAnd(offsets.le(highest));
    Tensor along = Iota.along(x, x.rank() - 1).sub(offsets.maximum(0));
    Tensor rows = where(inside, Balboa.sub(highest, offsets), 0);
    Tensor columns = where(inside, along.add(indents(x, offsets, width)), 0);
    return where(inside, packed.get(Index.ellipsis(), Index.at(rows), Index.at(columns)), x);
  }

  /**
   * Returns matrices with packed diagonals, and a scalar elsewhere. A size of -1 is the least that
   * holds them, and two such give a square.
   */
  Tensor build(Tensor diagonals, long rows, long columns, Tensor padding) {
    Tensor packed = asRows(diagonals);
    Size leastRows = Size.of(packed, -1).minus(Size.of(Math.min(highest, 0)));
    Size leastColumns = Size.of(packed, -1).plus(Size.of(Math.max(lowest, 0)));
    if (rows == -1 && columns == -1) {
      leastRows = highest < 0 ? leastRows : leastColumns;
      leastColumns = leastRows;
    }
    List<Size> sizes = Sizes.of(packed).subList(0, packed.rank() - 2);
    sizes.add(rows == -1 ? leastRows : Size.of(rows));
    sizes.add(columns == -1 ? leastColumns : Size.of(columns));
    return set(padding.broadcastTo(Sizes.vector(sizes)), diagonals);
  }

  private Tensor asRows(Tensor diagonals) {
    return lowest == highest
        ? Inputs.ranked(diagonals, 1).expandDims(-2)
        : Inputs.ranked(diagonals, 2);
  }

  /** Returns the length of the longest diagonal, which is the one nearest the main one. */
  private Size width(Tensor x) {
    Tensor ends = tensor(lowest, highest);
    Tensor exist = lengths(Inputs.ranked(x, 2), ends).ge(0);
    Tensor longest = lengths(x, tensor(Math.clamp(0L, lowest, highest)));
    return Size.of(
        RuntimeCheck.that("diagonals", exist, "an offset lies outside the matrix", longest));
  }

  private static Tensor lengths(Tensor x, Tensor offsets) {
    return Size.of(x, -2)
        .tensor()
        .add(offsets.minimum(0))
        .minimum(Size.of(x, -1).tensor().sub(offsets.maximum(0)));
  }

  /** Returns where in its row each diagonal starts. */
  private Tensor indents(Tensor x, Tensor offsets, Size width) {
    Tensor isRight = where(offsets.ge(0), tensor(upperRight), tensor(lowerRight));
    return where(isRight, width.tensor().sub(lengths(x, offsets)), 0);
  }
}
