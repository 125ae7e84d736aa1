package dev.balboa.tensorflow.loaders;

import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.nodes.Operation.binary;
import static dev.balboa.tensorflow.nodes.Operation.unary;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The ops that move blocks of an image into its batch or its channels, and back. */
final class BlockLoaders {
  private BlockLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "SpaceToBatchND" ->
          node -> taking(node, 3, in -> spaceToBatch(in.get(0), blocks(in.get(1)), in.get(2)));
      case "BatchToSpaceND" ->
          node -> taking(node, 3, in -> batchToSpace(in.get(0), blocks(in.get(1)), in.get(2)));
      case "SpaceToBatch" ->
          node -> {
            long side = side(node);
            return binary((x, widths) ->
                spaceToBatch(Inputs.ranked(x, 4, 4), new long[] {side, side}, widths));
          };
      case "BatchToSpace" ->
          node -> {
            long side = side(node);
            return binary(
                (x, crops) -> batchToSpace(Inputs.ranked(x, 4, 4), new long[] {side, side}, crops));
          };
      case "SpaceToDepth" -> node -> ofImages(node, BlockLoaders::spaceToDepth);
      case "DepthToSpace" -> node -> ofImages(node, BlockLoaders::depthToSpace);
      default -> null;
    };
  }

  private static long side(NodeView node) {
    long side = node.integer("block_size");
    if (side < 2) {
      throw node.unsupported("block_size");
    }
    return side;
  }

  private static long[] blocks(Tensor given) {
    long[] blocks = Inputs.longs(given);
    if (LongStream.of(blocks).anyMatch(size -> size < 1)) {
      throw new InvalidShapeException(
          "the block's sizes %s must be positive.".formatted(Arrays.toString(blocks)));
    }
    return blocks;
  }

  /** Returns a size's quotient. An empty tensor would get through a reshape with any. */
  private static Size divided(Size size, long divisor) {
    if (size.isKnown() && size.value() % divisor != 0) {
      throw new InvalidShapeException(
          "the size %s is no multiple of %s.".formatted(size.value(), divisor));
    }
    return size.dividedBy(divisor);
  }

  private static Tensor spaceToBatch(Tensor x, long[] blocks, Tensor pairs) {
    int count = blocks.length;
    List<Size> widths =
        new ArrayList<>(
            Collections.nCopies(2 * (Inputs.ranked(x, count + 1).rank() - count), Size.of(0)));
    widths.addAll(2, Inputs.sizes("the widths", pairs, 2 * count));
    Tensor padded = PadLoaders.withZeros(x, widths);
    List<Size> split = Sizes.of(padded);
    List<Size> joined = Sizes.of(padded);
    for (int i = count - 1; i >= 0; i--) {
      split.set(i + 1, divided(split.get(i + 1), blocks[i]));
      split.add(i + 2, Size.of(blocks[i]));
      joined.set(i + 1, split.get(i + 1));
      joined.set(0, joined.getFirst().times(Size.of(blocks[i])));
    }
    return Reshape.to(blocksFirst(count, split.size()).call(Reshape.to(padded, split)), joined);
  }

  private static Tensor batchToSpace(Tensor x, long[] blocks, Tensor pairs) {
    int count = blocks.length;
    List<Size> crops = Inputs.sizes("the crops", pairs, 2 * count);
    List<Size> joined = Sizes.of(Inputs.ranked(x, count + 1));
    joined.set(0, divided(joined.getFirst(), Shape.of(blocks).numElements()));
    List<Size> split = new ArrayList<>(joined);
    for (int i = 0; i < count; i++) {
      split.add(i, Size.of(blocks[i]));
      joined.set(i + 1, joined.get(i + 1).times(Size.of(blocks[i])));
    }
    Tensor result =
        Reshape.to(blocksFirst(count, split.size()).inverse().call(Reshape.to(x, split)), joined);
    for (int i = 0; i < count; i++) {
      Size before = crops.get(2 * i);
      result =
          DynamicSlice.along(
              result, i + 1, before, joined.get(i + 1).minus(before).minus(crops.get(2 * i + 1)));
    }
    return result;
  }

  /** Reorders {@code [batch, rows, block, columns, block, ...]} so that the blocks' axes lead. */
  private static Permute blocksFirst(int count, int rank) {
    List<Integer> order =
        new ArrayList<>(IntStream.rangeClosed(1, count).map(i -> 2 * i).boxed().toList());
    order.addAll(IntStream.range(0, rank).boxed().filter(axis -> !order.contains(axis)).toList());
    return new Permute(order);
  }

  private static Operation ofImages(NodeView node, BiFunction<Tensor, Size, Tensor> channelsLast) {
    Size side = Size.of(side(node));
    if (node.choice("data_format", "NHWC", "NHWC", "NCHW").equals("NHWC")) {
      return unary(x -> channelsLast.apply(Inputs.ranked(x, 4, 4), side));
    }
    return unary(
        x -> channelsLast.apply(Inputs.ranked(x, 4, 4).moveAxis(1, 3), side).moveAxis(3, 1));
  }

  private static Tensor spaceToDepth(Tensor x, Size side) {
    Size batch = Size.of(x, 0);
    Size rows = divided(Size.of(x, 1), side.value());
    Size columns = divided(Size.of(x, 2), side.value());
    Size run = Size.of(x, 3).times(side);
    Tensor split = Reshape.to(x, List.of(batch, rows, side, columns, run));
    return Reshape.to(split.swapAxes(2, 3), List.of(batch, rows, columns, run.times(side)));
  }

  private static Tensor depthToSpace(Tensor x, Size side) {
    Size batch = Size.of(x, 0);
    Size rows = Size.of(x, 1);
    Size columns = Size.of(x, 2);
    Size channels = divided(Size.of(x, 3), side.times(side).value());
    Tensor split = Reshape.to(x, List.of(batch, rows, columns, side, channels.times(side)));
    return Reshape.to(
        split.swapAxes(2, 3), List.of(batch, rows.times(side), columns.times(side), channels));
  }
}
