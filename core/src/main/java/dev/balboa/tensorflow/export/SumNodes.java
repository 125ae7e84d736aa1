package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT32;

import dev.balboa.Shape;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;

/** Writes sums and means. Runtimes add float32 in one chain, so a long one is done in stages. */
record SumNodes(GraphWriter graph) {
  /** The error of a chain grows with its length, and at this one stays below 1e-4. */
  static final int LONGEST_CHAIN = 1 << 12;

  /** Writes a "Sum" or a "Mean" of a value whose shape is known as far as it can be. */
  Port write(String op, Port x, boolean keepDims, long... axes) {
    long[] sizes = x.shape().toArray();
    double terms =
        Arrays.stream(axes)
            .mapToDouble(axis -> Math.abs(sizes[(int) axis]))
            .reduce(1, (a, b) -> a * b);
    if (x.dtype() != FLOAT32 || terms <= LONGEST_CHAIN) {
      return graph.reduce(op, x, keepDims, axes);
    }
    int longest =
        Arrays.stream(axes)
            .mapToObj(Math::toIntExact)
            .max(Comparator.comparingLong(axis -> sizes[axis]))
            .orElseThrow();
    long block = blockLength(sizes[longest]);
    Port parts =
        block == sizes[longest]
            ? graph.reduce(op, x, true, longest)
            : byBlocks(op, x, longest, block);
    sizes[longest] = Math.ceilDiv(sizes[longest], block);
    return write(op, parts.withShape(Shape.of(sizes)), keepDims, axes);
  }

  /** Prefers a divisor, which needs no padding. */
  private static long blockLength(long size) {
    return LongStream.iterate(
            Math.min(size, LONGEST_CHAIN),
            length -> length >= 32 || length == size,
            length -> length - 1)
        .filter(length -> size % length == 0)
        .findFirst()
        .orElse(LONGEST_CHAIN);
  }

  /** Reduces each block along an axis to one element. */
  private Port byBlocks(String op, Port x, int axis, long block) {
    long size = x.shape().size(axis);
    long blocks = Math.ceilDiv(size, block);
    long[] after = new long[x.rank()];
    after[axis] = blocks * block - size;
    Port padded =
        graph.pad(x, graph.pack(1, graph.int32s(new long[x.rank()]), graph.int32s(after)));
    List<Port> sizes = graph.sizes().of(x);
    sizes.set(axis, graph.int32(block));
    sizes.add(axis, graph.int32(blocks));
    Port parts = graph.reduce(op, graph.sizes().reshape(padded, sizes), false, axis + 1);
    return op.equals("Mean") && after[axis] > 0
        ? graph.op("Mul", parts, (double) (blocks * block) / (double) size)
        : parts;
  }
}
