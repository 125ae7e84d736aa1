package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.INT32;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;
import static dev.balboa.tensorflow.nodes.Operation.binary;
import static dev.balboa.tensorflow.nodes.Operation.unary;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ops that read a shape, change one, or compute with shapes. */
final class ShapeLoaders {
  private ShapeLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Shape", "ShapeN" -> node -> shapes(node);
      case "Size" -> node -> size(node);
      case "Rank" -> _ -> unary(x -> tensor(x.rank()));
      case "EnsureShape" -> node -> ensureShape(node);
      case "Reshape" -> _ -> binary(ShapeLoaders::reshape);
      case "ExpandDims" -> _ -> binary((x, axis) -> x.expandDims(Inputs.axis(axis)));
      case "Squeeze" -> node -> squeeze(node);
      case "Transpose" -> _ -> binary((x, order) -> x.permuteDims(Inputs.axes(order)));
      case "ConjugateTranspose" ->
          _ -> binary((x, order) -> x.permuteDims(Inputs.axes(order)).conj());
      case "BroadcastTo" -> _ -> binary((x, sizes) -> x.broadcastTo(Inputs.vector(sizes)));
      case "BroadcastArgs" -> _ -> binary(ShapeLoaders::broadcastSizes);
      case "BroadcastGradientArgs" ->
          node -> takingAll(node, 2, in -> summedAxes(in.get(0), in.get(1)));
      case "ConcatOffset" -> _ -> ShapeLoaders::concatOffsets;
      case "UnravelIndex" -> _ -> binary(ShapeLoaders::unravelIndex);
      default -> null;
    };
  }

  private static Operation shapes(NodeView node) {
    DType type = node.type("out_type", INT32);
    return in ->
        in.stream()
            .map(x ->
                x.shape().isFullyDefined() ? x.shape().toTensor(type) : x.shapeTensor().cast(type))
            .toList();
  }

  private static Operation size(NodeView node) {
    DType type = node.type("out_type", INT32);
    return unary(x -> {
      Size count = Sizes.product(Sizes.of(x));
      return count.isKnown() ? Scalars.of("Size", type, count.value()) : count.tensor().cast(type);
    });
  }

  private static Operation ensureShape(NodeView node) {
    Shape shape = node.shape("shape");
    return unary(x -> EnsureShape.to("EnsureShape", "the tensor", x, new Spec(x.dtype(), shape)));
  }

  /** Beside a 0, a -1 could be anything. TensorFlow takes it from the sizes that are not 0. */
  private static Tensor reshape(Tensor x, Tensor given) {
    Tensor sizes = Inputs.vector(Inputs.ranked(given, 0, 1));
    if (x.shape().numElements() != 0 || !(sizes instanceof Dense)) {
      return x.reshape(sizes);
    }
    long[] target = Inputs.longs(sizes);
    if (LongStream.of(target).noneMatch(size -> size == 0)) {
      return x.reshape(target);
    }
    long open = positiveProduct(x.shape().toArray()) / positiveProduct(target);
    int axis = LongStream.of(target).boxed().toList().indexOf(-1L);
    if (axis >= 0) {
      target[axis] = open;
    }
    return x.reshape(target);
  }

  private static long positiveProduct(long[] sizes) {
    return LongStream.of(sizes).filter(size -> size > 0).reduce(1, Math::multiplyExact);
  }

  private static Operation squeeze(NodeView node) {
    int[] axes =
        LongStream.of(node.integers("squeeze_dims", new long[0]))
            .mapToInt(Inputs::narrowed)
            .toArray();
    return unary(x ->
        x.squeeze(
            IntStream.of(axes).map(axis -> Axes.resolve("Squeeze", x, axis)).distinct().toArray()));
  }

  private static Tensor broadcastSizes(Tensor first, Tensor second) {
    Tensor a = alignedWith(second, first);
    Tensor b = alignedWith(first, second);
    Tensor fits = a.eq(b).logicalOr(a.eq(1)).logicalOr(b.eq(1));
    return RuntimeCheck.that(
        "BroadcastArgs", fits, "the shapes do not broadcast", where(a.eq(1), b, a));
  }

  /** Puts ones before a vector of sizes, until it is as long as another. */
  private static Tensor alignedWith(Tensor other, Tensor sizes) {
    long missing = Math.max(other.size(0) - Inputs.ranked(sizes, 1, 1).size(0), 0);
    return sizes.pad(new long[][] {{missing, 0}}, 1);
  }

  /** These are all the axes of size 1, even if neither is stretched, but none for equal shapes. */
  private static List<Tensor> summedAxes(Tensor first, Tensor second) {
    Tensor target = broadcastSizes(first, second);
    Tensor differ = first.size(0) == second.size(0) ? first.ne(second).any() : tensor(true);
    return Stream.of(first, second)
        .map(sizes ->
            NonZero.of("BroadcastGradientArgs", alignedWith(target, sizes).eq(1).logicalAnd(differ))
                .cast(first.dtype()))
        .toList();
  }

  private static List<Tensor> concatOffsets(List<Tensor> inputs) {
    Tensor shapes = stack(inputs.subList(1, inputs.size()), 0);
    Tensor axis =
        new ResolveIndices("ConcatOffset", "the shapes' axes", true)
            .apply(Inputs.single(inputs.getFirst()), Size.of(shapes, 1));
    Tensor isJoined = Iota.along(shapes, 1).eq(axis);
    Tensor fits = isJoined.logicalOr(shapes.eq(inputs.get(1)));
    Tensor lengths =
        RuntimeCheck.that(
            "ConcatOffset", fits, "the other sizes must be the same", where(isJoined, shapes, 0));
    return lengths.cumulativeSum(0).cast(shapes.dtype()).sub(lengths).unstack(0);
  }

  private static Tensor unravelIndex(Tensor indices, Tensor shape) {
    List<Size> sizes = Inputs.sizes(shape);
    Tensor rest = FlatAxes.positions("UnravelIndex", indices, Sizes.product(sizes));
    List<Tensor> coordinates = new ArrayList<>();
    for (Size size : sizes.reversed()) {
      coordinates.addFirst(rest.remainder(size.tensor()));
      rest = rest.floorDivide(size.tensor());
    }
    return stack(coordinates, 0).cast(indices.dtype());
  }
}
