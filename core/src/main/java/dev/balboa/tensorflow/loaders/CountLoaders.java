package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Loads the ops that count each row's integers, from dense, sparse or ragged rows, into dense or
 * sparse counts.
 */
final class CountLoaders {
  private CountLoaders() {}

  /**
   * The integers to count.
   *
   * @param rows the row of each
   * @param leading the sizes before that of the bins: the number of rows, or none for a vector
   */
  private record Counted(Tensor rows, Tensor values, Shape leading) {
    static Counted dense(Tensor x) {
      Shape leading = Inputs.ranked(x, 1, 2).shape().slice(0, x.rank() - 1);
      return new Counted(
          arange(x.shape().numElements()).floorDivide(Math.max(1, x.size(-1))),
          x.flatten(),
          leading);
    }

    static Counted sparse(List<Tensor> in) {
      SparseTensor x = SparseTensor.at(0, in);
      x.shape().assertRankAtMost(2);
      boolean isVector = x.shape().rank() == 1;
      return new Counted(
          isVector ? zerosLike(x.along(0)) : x.along(0),
          x.values(),
          x.shape().slice(0, isVector ? 0 : 1));
    }

    static Counted ragged(List<Tensor> in) {
      return new Counted(
          RaggedLoaders.rowsOf(in.getFirst()), in.get(1), Shape.vector(in.getFirst().size(0) - 1));
    }

    /** Returns the cell and the weight of each value that has one of so many bins. */
    List<Tensor> cells(long bins, Tensor weights) {
      Tensor isKept =
          RuntimeCheck.that("a count", values.ge(0), "a value is negative", values)
              .cast(INT64)
              .lt(bins);
      Tensor each =
          weights.shape().numElements() == 0
              ? ones(weights.dtype(), values.shape())
              : weights.reshape(values.shape());
      return List.of(rows.mul(bins).add(values).get(isKept), each.get(isKept));
    }
  }

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "SparseBincount" -> node -> dense(node, 5, Counted::sparse);
      case "RaggedBincount" -> node -> dense(node, 4, Counted::ragged);
      case "DenseCountSparseOutput" -> node -> sparse(node, 2, in -> Counted.dense(in.getFirst()));
      case "SparseCountSparseOutput" -> node -> sparse(node, 4, Counted::sparse);
      case "RaggedCountSparseOutput" -> node -> sparse(node, 3, Counted::ragged);
      default -> null;
    };
  }

  private static Operation dense(
      NodeView node, int inputs, Function<List<Tensor>, Counted> reader) {
    return taking(
        node,
        inputs,
        in -> {
          Counted counted = reader.apply(in);
          long bins = Inputs.number(in.get(inputs - 2));
          Shape shape = counted.leading().concatenateWith(Shape.vector(bins));
          List<Tensor> cells = counted.cells(bins, in.getLast());
          return totals(node, cells.getLast(), cells.getFirst(), shape.numElements())
              .reshape(shape);
        });
  }

  private static Operation sparse(
      NodeView node, int inputs, Function<List<Tensor>, Counted> reader) {
    return takingAll(
        node,
        inputs,
        in -> {
          Counted counted = reader.apply(in);
          long seen = counted.values().size(0) == 0 ? 0 : counted.values().max().getLong();
          long bins =
              node.integer("maxlength", -1) >= 0
                  ? node.integer("maxlength")
                  : Math.max(seen + 1, node.integer("minlength", -1));
          List<Tensor> cells = counted.cells(bins, in.getLast());
          Tensor filled = cells.getFirst().uniqueValues();
          Tensor both = stack(List.of(filled.floorDivide(bins), filled.remainder(bins)), 1);
          return List.of(
              counted.leading().rank() == 0 ? both.get(":, 1:") : both,
              totals(node, cells.getLast(), filled.searchSorted(cells.getFirst()), filled.size(0)),
              counted.leading().concatenateWith(Shape.vector(bins)).toTensor(INT64));
        });
  }

  private static Tensor totals(NodeView node, Tensor weights, Tensor cells, long count) {
    return (node.bool("binary_output", false)
            ? onesLike(cells).segmentSum(cells, count).gt(0)
            : weights.segmentSum(cells, count))
        .cast(weights.dtype());
  }
}
