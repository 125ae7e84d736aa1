package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.broadcastArrays;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.tensor.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads the ops on ragged tensors, which are values with a vector of splits for each ragged axis.
 */
final class RaggedLoaders {
  private RaggedLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "RaggedRange" ->
          node ->
              takingAll(
                  node,
                  3,
                  in ->
                      range(
                          broadcastArrays(in.stream().map(Tensor::flatten).toArray(Tensor[]::new)),
                          node.type("Tsplits", INT64)));
      case "RaggedGather" -> _ -> RaggedLoaders::gather;
      case "RaggedTensorToSparse" -> _ -> RaggedLoaders::toSparse;
      case "RaggedTensorToTensor" ->
          node -> {
            List<String> kinds = node.strings("row_partition_types");
            return taking(node, 3 + kinds.size(), in -> toDense(in, kinds));
          };
      default -> null;
    };
  }

  /** Returns the row of each value. */
  static Tensor rowsOf(Tensor splits) {
    Tensor lengths = Inputs.ranked(splits, 1, 1).cast(INT64).diff();
    return arange(lengths.size(0)).repeat(lengths, 0);
  }

  private static Tensor splitsOf(Tensor lengths) {
    return lengths.cumulativeSum(0).pad(new long[][] {{1, 0}});
  }

  /** Returns each value's position within its row, given the ascending rows. */
  private static Tensor within(Tensor rows) {
    return arange(rows.size(0)).sub(rows.searchSorted(rows));
  }

  private static List<Tensor> range(List<Tensor> in, DType splitType) {
    Tensor steps =
        RuntimeCheck.that("RaggedRange", in.get(2).ne(0), "a step must not be 0", in.get(2));
    Tensor splits = splitsOf(in.get(1).sub(in.get(0)).div(steps).ceil().maximum(0).cast(INT64));
    Tensor rows = rowsOf(splits);
    return List.of(
        splits.cast(splitType),
        in.get(0).take(rows, 0).add(steps.take(rows, 0).mul(within(rows).cast(steps.dtype()))));
  }

  private static List<Tensor> gather(List<Tensor> in) {
    Tensor indices = in.getLast();
    DType splitType = in.getFirst().dtype();
    List<Tensor> outputs = new ArrayList<>();
    for (int axis = 1; axis < indices.rank(); axis++) {
      outputs.add(
          arange(indices.shape().slice(0, axis).numElements() + 1)
              .mul(indices.size(axis))
              .cast(splitType));
    }
    Tensor picks =
        new InRange("RaggedGather", "index")
            .apply(indices.flatten(), Size.of(in.getFirst().size(0) - 1));
    for (Tensor splits : in.subList(0, in.size() - 2)) {
      Tensor next = splitsOf(splits.diff().take(picks, 0));
      outputs.add(next.cast(splitType));
      picks = splits.take(picks, 0).take(rowsOf(next), 0).add(within(rowsOf(next)));
    }
    outputs.add(in.get(in.size() - 2).take(picks, 0));
    return outputs;
  }

  /** Returns each value's index along each outer axis, given the rows at each ragged level. */
  private static List<Tensor> indices(List<Tensor> levels) {
    List<Tensor> indices = new ArrayList<>(List.of(levels.getFirst(), within(levels.getFirst())));
    for (Tensor rows : levels.subList(1, levels.size())) {
      indices.replaceAll(outer -> outer.take(rows, 0));
      indices.add(within(rows));
    }
    return indices;
  }

  private static long longest(Tensor rows) {
    return rows.size(0) == 0 ? 0 : within(rows).max().getLong() + 1;
  }

  private static List<Tensor> toSparse(List<Tensor> in) {
    Tensor values = in.getLast();
    List<Tensor> levels =
        new ArrayList<>(in.subList(0, in.size() - 1).stream().map(RaggedLoaders::rowsOf).toList());
    long[] sizes =
        Stream.of(
                LongStream.of(in.getFirst().size(0) - 1),
                levels.stream().mapToLong(RaggedLoaders::longest),
                Arrays.stream(values.shape().toArray(), 1, values.rank()))
            .flatMapToLong(part -> part)
            .toArray();
    for (int axis = 1; axis < values.rank(); axis++) {
      levels.add(
          arange(values.shape().slice(0, axis + 1).numElements())
              .floorDivide(Math.max(1, values.size(axis))));
    }
    return List.of(stack(indices(levels), 1), values.flatten(), tensor(sizes));
  }

  /** The inputs are the wanted shape, the values, the filler, and the partitions. */
  private static Tensor toDense(List<Tensor> in, List<String> kinds) {
    boolean hasCount = kinds.getFirst().equals("FIRST_DIM_SIZE");
    List<Tensor> levels =
        IntStream.range(hasCount ? 1 : 0, kinds.size())
            .mapToObj(i ->
                kinds.get(i).equals("ROW_SPLITS")
                    ? rowsOf(in.get(3 + i))
                    : in.get(3 + i).cast(INT64))
            .toList();
    Tensor values = in.get(1);
    long[] own =
        Stream.of(
                LongStream.of(hasCount ? Inputs.number(in.get(3)) : in.get(3).size(0) - 1),
                levels.stream().mapToLong(RaggedLoaders::longest),
                Arrays.stream(values.shape().toArray(), 1, values.rank()))
            .flatMapToLong(part -> part)
            .toArray();
    long[] wanted =
        in.getFirst().rank() == 0
            ? own
            : Inputs.longs(Layers.shaped("shape", in.getFirst(), Shape.vector(own.length)));
    Shape shape =
        Shape.of(
            IntStream.range(0, own.length)
                .mapToLong(axis -> wanted[axis] < 0 ? own[axis] : wanted[axis])
                .toArray());
    Tensor indices = stack(indices(levels), 1);
    Tensor isKept = indices.lt(shape.slice(0, levels.size() + 1).toTensor(INT64)).all(1);
    return in.get(2)
        .broadcastTo(shape)
        .at(indices.get(isKept).unstack(1).stream().map(Index::at).toArray(Index[]::new))
        .set(values.get(isKept));
  }
}
