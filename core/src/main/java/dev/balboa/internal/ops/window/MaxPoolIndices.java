package dev.balboa.internal.ops.window;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.tensor.Scalars;

/**
 * The first largest cell of each window, for any type. Padding never wins.
 *
 * @param maxima each window's largest value, or the type's lowest if it is all padding
 * @param cells the winner's number within its window
 * @param positions the winner's row-major position among the image's elements, or -1 for none
 */
public record MaxPoolIndices(Tensor maxima, Tensor cells, Tensor positions) {
  private static final int CELL_AXIS = -2;

  /**
   * Finds the winners.
   *
   * @param bonus what is added to the cells first: it broadcasts to {@code [cell, channel]}
   */
  public static MaxPoolIndices of(Patches patches, Tensor image, Tensor bonus) {
    Tensor positions = patches.positions(image);
    Tensor inside = positions.ge(0);
    Tensor scores = where(inside, patches.of(image, 0).add(bonus), lowest(image.dtype()));
    Tensor isBest = scores.eq(scores.max(keepDims(CELL_AXIS))).logicalOr(scores.ne(scores));
    Tensor cells = isBest.logicalAnd(inside).argmax(keepDims(CELL_AXIS));
    return new MaxPoolIndices(
        scores.takeAlongAxis(cells, CELL_AXIS).squeeze(CELL_AXIS),
        cells.squeeze(CELL_AXIS),
        positions.takeAlongAxis(cells, CELL_AXIS).squeeze(CELL_AXIS));
  }

  /** Returns the lowest finite number of a type, as a scalar. */
  public static Tensor lowest(DType type) {
    return type.isFloating()
        ? Scalars.of("lowest", type, -type.finfo().max())
        : Scalars.of("lowest", type, type.iinfo().min().longValueExact());
  }

  /** Adds values up at row-major positions, in zeros of another tensor's shape. Skips -1. */
  public static Tensor spread(Tensor values, Tensor positions, Tensor target) {
    values.shape().assertIsCompatibleWith(positions.shape());
    Tensor zeros = Balboa.zeros(values.dtype(), target.shapeTensor()).flatten();
    Tensor kept = where(positions.ge(0), values, 0).flatten();
    return Scatter.ADD
        .call(zeros, positions.maximum(0).flatten(), kept)
        .reshape(target.shapeTensor());
  }
}
