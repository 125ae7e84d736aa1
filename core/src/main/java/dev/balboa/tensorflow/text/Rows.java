package dev.balboa.tensorflow.text;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;

import dev.balboa.DType;
import dev.balboa.GraphValue;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Rows of different lengths, which TensorFlow gives as sparse or as ragged tensors.
 *
 * @param rows the rows
 */
record Rows<T>(List<List<T>> rows) {
  /** Cuts values at some splits, which must ascend from 0 to their count. */
  static <T> Rows<T> ragged(List<T> values, Tensor splits) {
    long[] at = splits.toLongArray();
    if (at.length == 0
        || at[0] != 0
        || at[at.length - 1] != values.size()
        || IntStream.range(1, at.length).anyMatch(i -> at[i] < at[i - 1])) {
      throw new IllegalArgumentException(
          "the row splits must ascend from 0 to %s.".formatted(values.size()));
    }
    return new Rows<>(
        IntStream.range(1, at.length)
            .mapToObj(i -> values.subList((int) at[i - 1], (int) at[i]))
            .toList());
  }

  /** Takes the entries of a sparse matrix, in the order of their rows. */
  static <T> Rows<T> sparse(List<T> values, Tensor indices, Tensor shape) {
    Tensor rows = indices.reshape(values.size(), 2).get(":, 0");
    return ragged(values, rows.searchSorted(arange(shape.getLong(0) + 1)));
  }

  static <T> Rows<T> dense(List<T> values, Shape shape) {
    return ragged(values, arange(shape.withRank(2).size(0) + 1).mul(shape.size(1)));
  }

  List<T> values() {
    return rows.stream().flatMap(List::stream).toList();
  }

  int longest() {
    return rows.stream().mapToInt(List::size).max().orElse(0);
  }

  Tensor splits(DType type) {
    return tensor(
            LongStream.concat(LongStream.of(0), rows.stream().mapToLong(List::size)).toArray())
        .cumulativeSum(0)
        .cast(type);
  }

  /** Returns a row and a position for each value. */
  Tensor indices() {
    return tensor(
            IntStream.range(0, rows.size())
                .boxed()
                .flatMapToLong(row ->
                    LongStream.range(0, rows.get(row).size()).flatMap(i -> LongStream.of(row, i)))
                .toArray())
        .reshape(-1, 2);
  }

  /** Returns the indices, the given values and the dense shape. */
  List<GraphValue> asSparse(GraphValue values) {
    return List.of(indices(), values, tensor((long) rows.size(), (long) longest()));
  }
}
