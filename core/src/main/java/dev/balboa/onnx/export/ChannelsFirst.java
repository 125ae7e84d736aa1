package dev.balboa.onnx.export;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Moves images into ONNX's layout and back. The move back is put off past element-wise ops, so that
 * it meets the next layer's move and both vanish.
 */
final class ChannelsFirst {
  private ChannelsFirst() {}

  static Wire from(NodeWriter graph, Wire image) {
    return graph.transpose(image, toFirst(image.rank()));
  }

  /** Takes the shape that the image has with its channels last. */
  static Wire back(NodeWriter graph, Wire image, Shape shape) {
    return graph.transpose(
        image.withShape(NodeWriter.permuted(shape, toFirst(shape.rank()))), toLast(shape.rank()));
  }

  static boolean isMovedBack(Wire x) {
    return x.rank() > 2 && Arrays.equals(x.order(), toLast(x.rank()));
  }

  private static long[] toFirst(int rank) {
    return LongStream.range(0, rank)
        .map(axis -> axis == 0 ? 0 : axis == 1 ? rank - 1 : axis - 1)
        .toArray();
  }

  private static long[] toLast(int rank) {
    return LongStream.range(0, rank)
        .map(axis -> axis == 0 ? 0 : axis == rank - 1 ? 1 : axis + 1)
        .toArray();
  }

  static List<Wire> elementWise(
      NodeWriter graph, Wire[] inputs, Spec result, BiFunction<Wire[], Spec, Wire> form) {
    int rank = result.shape().rank();
    boolean isWorthIt =
        Stream.of(inputs).anyMatch(x -> x.rank() == rank && isMovedBack(x))
            && Stream.of(inputs)
                .allMatch(x -> x.rank() == 0 || x.rank() == rank || x.constant() != null);
    if (!isWorthIt) {
      return List.of(form.apply(inputs, result));
    }
    Wire[] moved =
        Stream.of(inputs)
            .map(x -> x.rank() == 0 ? x : from(graph, withRank(graph, x, rank)))
            .toArray(Wire[]::new);
    Wire image =
        form.apply(
            moved, new Spec(result.dtype(), NodeWriter.permuted(result.shape(), toFirst(rank))));
    return List.of(back(graph, graph.cast(image, result.dtype()), result.shape()));
  }

  private static Wire withRank(NodeWriter graph, Wire x, int rank) {
    Tensor value = x.constant();
    if (value == null || x.rank() == rank) {
      return x;
    }
    return graph.constant(
        value.reshape(
            LongStream.concat(
                    LongStream.generate(() -> 1).limit(rank - x.rank()),
                    LongStream.of(x.shape().toArray()))
                .toArray()));
  }
}
