package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;
import static dev.balboa.tensorflow.nodes.Operation.binary;
import static dev.balboa.tensorflow.nodes.Operation.unary;

import dev.balboa.Balboa;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The ops that pick elements by their indices, or put them there. */
final class GatherLoaders {
  private GatherLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Gather" -> _ -> binary((x, indices) -> gather(x, indices, 0, 0));
      case "GatherV2" ->
          node -> {
            int batchAxes = Inputs.narrowed(node.integer("batch_dims", 0));
            return taking(
                node, 3, in -> gather(in.get(0), in.get(1), Inputs.axis(in.get(2)), batchAxes));
          };
      case "GatherNd" -> node -> binary(Coordinates.of(node)::gather);
      case "ScatterNd" -> node -> scatterIntoZeros(node);
      case "TensorScatterUpdate" -> node -> scatter(node, Scatter.Mode.SET, x -> x);
      case "TensorScatterAdd", "ScatterNdNonAliasingAdd" ->
          node -> scatter(node, Scatter.Mode.ADD, x -> x);
      case "TensorScatterSub" -> node -> scatter(node, Scatter.Mode.ADD, Tensor::neg);
      case "TensorScatterMin" -> node -> scatter(node, Scatter.Mode.MIN, x -> x);
      case "TensorScatterMax" -> node -> scatter(node, Scatter.Mode.MAX, x -> x);
      case "SparseToDense" -> node -> sparseToDense(node);
      case "DynamicPartition" -> node -> partition(node);
      case "DynamicStitch", "ParallelDynamicStitch" -> _ -> Operation.single(GatherLoaders::stitch);
      case "InvertPermutation" -> _ -> unary(GatherLoaders::invertPermutation);
      case "Where" -> _ -> unary(x -> stack(x.nonzero(), 1));
      default -> null;
    };
  }

  /** Gathers along an axis. The first few axes are a batch, each member with its own indices. */
  static Tensor gather(Tensor x, Tensor indices, int givenAxis, int givenBatchAxes) {
    int axis = Axes.resolve("Gather", x, givenAxis);
    int batchAxes = givenBatchAxes < 0 ? givenBatchAxes + indices.rank() : givenBatchAxes;
    if (batchAxes < 0
        || batchAxes > Math.min(axis, indices.rank())
        || !x.shape().slice(0, batchAxes).isCompatibleWith(indices.shape().slice(0, batchAxes))) {
      throw new InvalidShapeException(
          "%s do not share %s batch axes before axis %s."
              .formatted(Axes.describe(x, indices), givenBatchAxes, axis));
    }
    if (IntStream.range(0, x.rank())
        .anyMatch(other -> other != axis && x.shape().size(other) == 0)) {
      // With nothing to copy, TensorFlow looks at no index.
      return Balboa.zeros(x.dtype(), Sizes.vector(gatheredSizes(x, indices, axis, batchAxes)));
    }
    Tensor positions = FlatAxes.positions("Gather", indices, Size.of(x, axis));
    if (batchAxes == 0) {
      return x.take(positions, axis);
    }
    List<Size> sizes = Sizes.of(x);
    Size members = Sizes.product(sizes.subList(0, batchAxes));
    Size each = Sizes.product(Sizes.of(indices).subList(batchAxes, indices.rank()));
    Size between = Sizes.product(sizes.subList(batchAxes, axis));
    Tensor lineStarts = Iota.of(members.times(between)).mul(sizes.get(axis).tensor());
    Tensor rows =
        Reshape.to(lineStarts, List.of(members, between, Size.of(1)))
            .add(Reshape.to(positions, List.of(members, Size.of(1), each)));
    return Reshape.to(
        Reshape.joinFirst(x, axis + 1).take(rows, 0), gatheredSizes(x, indices, axis, batchAxes));
  }

  private static List<Size> gatheredSizes(Tensor x, Tensor indices, int axis, int batchAxes) {
    List<Size> sizes = Sizes.of(x);
    sizes.remove(axis);
    sizes.addAll(axis, Sizes.of(indices).subList(batchAxes, indices.rank()));
    return sizes;
  }

  private static Operation scatter(
      NodeView node, Scatter.Mode mode, UnaryOperator<Tensor> prepare) {
    Coordinates coordinates = Coordinates.of(node);
    return taking(
        node, 3, in -> coordinates.scatter(mode, in.get(0), in.get(1), prepare.apply(in.get(2))));
  }

  private static Operation scatterIntoZeros(NodeView node) {
    Coordinates coordinates = Coordinates.of(node);
    return taking(
        node,
        3,
        in -> {
          Tensor zeros = Scalars.ofBits(in.get(1).dtype(), 0).broadcastTo(Inputs.vector(in.get(2)));
          return coordinates.scatter(Scatter.Mode.ADD, zeros, in.get(0), in.get(1));
        });
  }

  private static Operation sparseToDense(NodeView node) {
    boolean validates = node.bool("validate_indices", true);
    Coordinates coordinates = new Coordinates(node.op(), false);
    return taking(
        node,
        4,
        in -> {
          Tensor indices =
              Inputs.ranked(in.get(0), 0, 2).rank() == 2 ? in.get(0) : in.get(0).reshape(-1, 1);
          Tensor blank = Inputs.single(in.get(3)).broadcastTo(Inputs.vector(in.get(1)));
          Tensor values = in.get(2).broadcastTo(Sizes.vector(List.of(Size.of(indices, 0))));
          if (validates) {
            Tensor ascends = coordinates.rows(blank, indices).diff().gt(0);
            values =
                RuntimeCheck.that(
                    "SparseToDense", ascends, "the indices must be distinct and in order", values);
          }
          return coordinates.scatter(Scatter.Mode.SET, blank, indices, values);
        });
  }

  private static Operation partition(NodeView node) {
    String op = node.op();
    int count = Inputs.narrowed(node.integer("num_partitions"));
    return takingAll(
        node,
        2,
        in -> {
          Tensor rows = FlatAxes.matching(op, in.get(0), in.get(1));
          Tensor parts = FlatAxes.positions(op, in.get(1), Size.of(count));
          return IntStream.range(0, count)
              .mapToObj(part -> rows.take(NonZero.of(op, parts.eq(part)), 0))
              .toList();
        });
  }

  /** The indices come first, and then as many data. Rows that no index names are zeros. */
  private static Tensor stitch(List<Tensor> inputs) {
    String op = "DynamicStitch";
    int count = inputs.size() / 2;
    Tensor indices =
        concat(inputs.subList(0, count).stream().map(Tensor::flatten).toList(), 0).cast(INT64);
    Tensor rows =
        concat(
            IntStream.range(0, count)
                .mapToObj(i -> FlatAxes.matching(op, inputs.get(count + i), inputs.get(i)))
                .toList(),
            0);
    Size length = FlatAxes.countFor(indices);
    return new Scatter(op, Scatter.Mode.SET)
        .call(FlatAxes.zeros(rows, length), FlatAxes.positions(op, indices, length), rows);
  }

  private static Tensor invertPermutation(Tensor order) {
    String op = "InvertPermutation";
    Size length = Size.of(Inputs.ranked(order, 1, 1), 0);
    Tensor inverse =
        new Scatter(op, Scatter.Mode.SET)
            .call(
                FlatAxes.filled(order, length, tensor(-1L)),
                FlatAxes.positions(op, order, length),
                Iota.of(length));
    return RuntimeCheck.that(op, inverse.ge(0), "an index occurs twice", inverse)
        .cast(order.dtype());
  }
}
