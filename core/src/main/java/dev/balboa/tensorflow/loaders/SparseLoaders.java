package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Loads the ops on sparse tensors. */
final class SparseLoaders {
  private SparseLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "SparseReorder" ->
          node -> takingAll(node, 3, in -> SparseTensor.at(0, in).ordered().parts().subList(0, 2));
      case "SparseReshape" -> node -> takingAll(node, 3, SparseLoaders::reshape);
      case "SparseFillEmptyRows" ->
          node -> takingAll(node, 4, in -> fillEmptyRows(SparseTensor.at(0, in), in.get(3)));
      case "SparseConcat" -> node -> in -> join(in, Inputs.narrowed(node.integer("concat_dim")));
      case "SparseSlice" ->
          node -> takingAll(node, 5, in -> slice(SparseTensor.at(0, in), in.get(3), in.get(4)));
      case "SparseReduceSum" ->
          node ->
              taking(
                  node,
                  4,
                  in ->
                      sum(
                          SparseTensor.at(0, in),
                          Inputs.axes(in.get(3)),
                          node.bool("keep_dims", false)));
      case "SparseTensorDenseAdd" ->
          node -> taking(node, 4, in -> SparseTensor.at(0, in).toDense().add(in.get(3)));
      case "SparseTensorDenseMatMul" ->
          node ->
              taking(
                  node,
                  4,
                  in ->
                      product(
                          SparseTensor.at(0, in),
                          node.bool("adjoint_a", false),
                          node.bool("adjoint_b", false)
                              ? in.get(3).transpose().conj()
                              : in.get(3)));
      case "SparseDenseCwiseMul" -> node -> withDense(node, Tensor::mul);
      case "SparseDenseCwiseDiv" -> node -> withDense(node, (a, b) -> a.div(b).cast(a.dtype()));
      case "SparseDenseCwiseAdd" -> node -> withDense(node, Tensor::add);
      default -> null;
    };
  }

  private static List<Tensor> reshape(List<Tensor> in) {
    SparseTensor x = SparseTensor.of(in.get(0), Balboa.zeros(in.get(0).size(0)), in.get(1));
    Shape shape = x.shape();
    long[] sizes = Inputs.longs(in.get(2));
    long known = LongStream.of(sizes).filter(size -> size != -1).reduce(1, Math::multiplyExact);
    Shape target =
        Shape.of(
            LongStream.of(sizes)
                .map(size -> size == -1 ? shape.numElements() / known : size)
                .toArray());
    if (target.numElements() != shape.numElements()) {
      throw new InvalidShapeException(
          "cannot reshape %s to %s.".formatted(shape, Arrays.toString(sizes)));
    }
    Tensor wanted = target.toTensor(INT64);
    return List.of(
        x.positions().expandDims(1).floorDivide(SparseTensor.strides(target)).remainder(wanted),
        wanted);
  }

  private static List<Tensor> fillEmptyRows(SparseTensor x, Tensor filler) {
    Tensor isEmpty = onesLike(x.along(0)).segmentSum(x.along(0), x.shape().size(0)).eq(0);
    Tensor rows = arange(isEmpty.size(0)).get(isEmpty).expandDims(1);
    SparseTensor all =
        new SparseTensor(
            concat(
                List.of(x.indices(), rows.pad(new long[][] {{0, 0}, {0, x.shape().rank() - 1L}})),
                0),
            concat(List.of(x.values(), filler.broadcastTo(rows.size(0))), 0),
            x.shape());
    Tensor order = all.along(0).argsort();
    return List.of(
        all.picked(order).indices(),
        all.picked(order).values(),
        isEmpty,
        order.argsort().get(Index.sliceTo(x.values().size(0))));
  }

  private static List<Tensor> join(List<Tensor> in, int given) {
    int count = in.size() / 3;
    List<SparseTensor> parts =
        IntStream.range(0, count)
            .mapToObj(i -> SparseTensor.of(in.get(i), in.get(count + i), in.get(2 * count + i)))
            .toList();
    long[] sizes = parts.getFirst().shape().toArray();
    int axis = given < 0 ? given + sizes.length : given;
    List<Tensor> indices = new ArrayList<>();
    long offset = 0;
    for (SparseTensor part : parts) {
      sizes[axis] = part.shape().size(axis);
      part.shape().assertIsCompatibleWith(Shape.of(sizes));
      indices.add(part.indices().add(arange(sizes.length).eq(axis).mul(offset)));
      offset += sizes[axis];
    }
    sizes[axis] = offset;
    return new SparseTensor(
            concat(indices, 0), concat(in.subList(count, 2 * count), 0), Shape.of(sizes))
        .ordered()
        .parts();
  }

  private static List<Tensor> slice(SparseTensor x, Tensor start, Tensor size) {
    Tensor moved = x.indices().sub(start);
    Tensor isKept = moved.ge(0).logicalAnd(moved.lt(size)).all(1);
    return List.of(
        moved.get(isKept),
        x.values().get(isKept),
        x.shape().toTensor(INT64).sub(start).minimum(size).maximum(0));
  }

  private static Tensor sum(SparseTensor x, int[] axes, boolean keepsAxes) {
    long[] sizes = x.shape().toArray();
    IntStream.of(axes).forEach(axis -> sizes[axis < 0 ? axis + sizes.length : axis] = 1);
    Tensor sums =
        new SparseTensor(x.indices().minimum(tensor(sizes).sub(1)), x.values(), Shape.of(sizes))
            .toDense();
    return keepsAxes || axes.length == 0 ? sums : sums.squeeze(axes);
  }

  private static Tensor product(SparseTensor a, boolean isAdjoint, Tensor b) {
    int outer = isAdjoint ? 1 : 0;
    Layers.shaped("dense matrix", b, Shape.of(a.shape().withRank(2).size(1 - outer), -1));
    Tensor values = isAdjoint ? a.values().conj() : a.values();
    return b.take(a.along(1 - outer), 0)
        .mul(values.expandDims(1))
        .segmentSum(a.along(outer), a.shape().size(outer))
        .cast(b.dtype());
  }

  private static Operation withDense(NodeView node, BinaryOperator<Tensor> function) {
    return taking(
        node,
        4,
        in -> {
          SparseTensor x = SparseTensor.at(0, in);
          return function.apply(
              x.values(),
              in.get(3)
                  .broadcastTo(x.shape())
                  .get(x.indices().unstack(1).stream().map(Index::at).toArray(Index[]::new)));
        });
  }
}
