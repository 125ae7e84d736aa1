package dev.balboa.tensorflow.wire;

import static dev.balboa.Balboa.concat;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.relocated.proto.TensorSliceProto;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The blocks in which a checkpoint holds a large or a partitioned tensor. */
final class SavedSlices {
  /**
   * A part of a tensor.
   *
   * @param starts where it starts along each axis
   * @param values its elements
   */
  record Block(List<Long> starts, Tensor values) {}

  private SavedSlices() {}

  /**
   * Returns a block's key in the index, in TensorFlow's ordered code, with a char for each byte.
   */
  static String key(String name, TensorSliceProto slice) {
    StringBuilder key = new StringBuilder("\0").append(ByteStrings.encode(name)).append("\0\1");
    key.append(slice.getExtentCount() == 0 ? "\0" : "\1" + (char) slice.getExtentCount());
    for (TensorSliceProto.Extent extent : slice.getExtentList()) {
      key.append(signed(extent.getStart()))
          .append(signed(extent.hasLength() ? extent.getLength() : -1));
    }
    return key.toString();
  }

  /** A number of n bytes has its first n bits flipped. */
  private static String signed(long number) {
    int length = BigInteger.valueOf(number).bitLength() / 7 + 1;
    BigInteger flipped =
        BigInteger.valueOf(number)
            .xor(BigInteger.ONE.shiftLeft(length).subtract(BigInteger.ONE).shiftLeft(7 * length));
    return IntStream.range(0, length)
        .mapToObj(i ->
            Character.toString(flipped.shiftRight(Byte.SIZE * (length - 1 - i)).intValue() & 0xff))
        .collect(Collectors.joining());
  }

  static Shape shape(TensorSliceProto slice, Shape whole) {
    whole.assertHasRank(slice.getExtentCount());
    return Shape.of(
        IntStream.range(0, whole.rank())
            .mapToLong(axis ->
                slice.getExtent(axis).hasLength()
                    ? slice.getExtent(axis).getLength()
                    : whole.size(axis))
            .toArray());
  }

  /** Parses a saver's description of a part. */
  static Index[] parse(String description, Shape whole) {
    List<String> words = List.of(description.split(" ", -1));
    whole.assertIsCompatibleWith(
        Shape.of(words.subList(0, words.size() - 1).stream().mapToLong(Long::parseLong).toArray()));
    return Stream.of(words.getLast().split(":", -1))
        .map(extent -> extent.split(",", -1))
        .map(pair ->
            pair.length < 2
                ? Index.all()
                : Index.slice(
                    Long.parseLong(pair[0]), Long.parseLong(pair[0]) + Long.parseLong(pair[1])))
        .toArray(Index[]::new);
  }

  /** Joins blocks that must tile a shape. */
  static Tensor join(List<Block> blocks, Shape whole) {
    Tensor joined = join(blocks, 0);
    if (!joined.shape().equals(whole)
        || blocks.stream()
            .noneMatch(block -> block.starts().stream().allMatch(start -> start == 0))) {
      throw new IllegalArgumentException(
          "its slices cover %s of %s.".formatted(joined.shape(), whole));
    }
    return joined;
  }

  /** Cuts along the first axis that no block crosses, as every way of sharding leaves one. */
  private static Tensor join(List<Block> blocks, int depth) {
    if (blocks.size() == 1) {
      return blocks.getFirst().values();
    }
    for (int axis = 0; axis < blocks.getFirst().starts().size() && depth < Axes.MAX_RANK; axis++) {
      List<List<Block>> slabs = slabs(blocks, axis);
      if (slabs.size() > 1) {
        return concat(slabs.stream().map(slab -> join(slab, depth + 1)).toList(), axis);
      }
    }
    throw new IllegalArgumentException("its slices overlap, or leave gaps.");
  }

  private static List<List<Block>> slabs(List<Block> blocks, int axis) {
    List<List<Block>> slabs = new ArrayList<>();
    long end = Long.MIN_VALUE;
    for (Block block :
        blocks.stream().sorted(Comparator.comparing(each -> each.starts().get(axis))).toList()) {
      if (slabs.isEmpty() || block.starts().get(axis) == end) {
        slabs.add(new ArrayList<>());
      }
      slabs.getLast().add(block);
      end = Math.max(end, block.starts().get(axis) + block.values().size(axis));
    }
    return slabs;
  }
}
