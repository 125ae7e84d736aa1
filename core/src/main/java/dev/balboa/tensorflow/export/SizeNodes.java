package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;

/**
 * Writes sizes as int32, where Balboa has int64. What is known is folded, and a size that is not is
 * read only once in a scope.
 */
record SizeNodes(GraphWriter graph) {
  /** A longer chain of arithmetic is left in int64 and cast, which bounds the recursion. */
  private static final int LONGEST_CHAIN = 32;

  /** Writes the vector of a value's sizes. */
  Port shapeOf(Port x) {
    if (x.shape().isFullyDefined()) {
      return graph.int32s(x.shape().toArray());
    }
    return graph
        .site()
        .once(
            List.of("shape", x.name()),
            () -> graph.typed("Shape", x).attr("out_type", INT32).output(INT32));
  }

  /** Writes a value's size along an axis, counted from the front. */
  Port sizeOf(Port x, int axis) {
    long size = x.rank() < 0 ? -1 : x.shape().size(axis);
    return size >= 0
        ? graph.int32(size)
        : graph.site().once(List.of(axis, x.name()), () -> element(shapeOf(x), axis));
  }

  /** Returns whether a scalar is sure to be a value's size along an axis. */
  boolean isSizeOf(Port size, Port x, int axis) {
    return areEqual(size, sizeOf(x, axis));
  }

  /** Writes the sizes of an op's input, in a list that the caller may change. */
  List<Port> of(Port x) {
    return new ArrayList<>(IntStream.range(0, x.rank()).mapToObj(i -> sizeOf(x, i)).toList());
  }

  /** Writes whether a value has no elements. */
  Port isEmpty(Port x) {
    Port count = graph.typed("Size", x).attr("out_type", INT32).output(INT32);
    return graph.test("Equal", count, graph.int32(0));
  }

  /** Writes sizes as int32, by doing their arithmetic in that type from the start. */
  Port narrow(Port sizes) {
    return narrow(sizes, LONGEST_CHAIN);
  }

  private Port narrow(Port sizes, int chain) {
    Tensor value = sizes.constant();
    if (value != null) {
      Arrays.stream(value.toLongArray()).forEach(graph.require()::fitsInt32);
    }
    if (sizes.dtype() == INT32 || value != null) {
      return graph.cast(sizes, INT32);
    }
    boolean isRedone =
        chain > 0
            && !sizes.isFrom("Cast")
            && (sizes.has(Trait.SIZE) || sizes.isFrom("Pack", "ConcatV2"));
    return graph
        .site()
        .once(
            List.of("int32", sizes.name()),
            () -> isRedone ? redo(sizes.origin(), chain - 1) : graph.cast(sizes, INT32))
        .withShape(sizes.shape());
  }

  private Port redo(Origin origin, int chain) {
    Port[] inputs = origin.inputs.stream().map(x -> narrow(x, chain)).toArray(Port[]::new);
    GraphWriter.Builder node = graph.node(origin.op, inputs);
    origin.attributes.forEach((name, value) -> node.attr(name, value == INT64 ? INT32 : value));
    return node.output(INT32);
  }

  /** Writes integers as int32 where they are sure to fit, and otherwise as int64. */
  Port indices(Port x) {
    Port own = x.isFrom("Cast") && x.dtype() == INT64 ? x.input(0) : x;
    if (own.dtype().canCast(INT32)) {
      return graph.cast(x, INT32);
    }
    boolean fits =
        x.has(Trait.SIZE) || x.isConstant(value -> value.cast(FLOAT64).abs().le(Integer.MAX_VALUE));
    return fits ? narrow(x) : graph.cast(x, INT64);
  }

  /** Writes the entries of an op's vector of sizes, in a list that the caller may change. */
  List<Port> entries(Port vector) {
    Port narrow = narrow(vector);
    IntStream positions = IntStream.range(0, (int) vector.shape().size(0));
    return new ArrayList<>(positions.mapToObj(i -> entry(narrow, i)).toList());
  }

  /** As {@link #entries(Port)}, with constants for those that a shape knows. */
  List<Port> entries(Port vector, Shape known) {
    List<Port> entries = entries(vector);
    for (int axis = 0; axis < entries.size(); axis++) {
      if (known.size(axis) >= 0) {
        entries.set(axis, graph.int32(known.size(axis)));
      }
    }
    return entries;
  }

  /** Writes an entry of an int32 vector, counted from the front. */
  Port entry(Port vector, int position) {
    Tensor value = vector.constant();
    if (value != null) {
      return graph.int32(value.getLong(position));
    } else if (vector.isFrom("Pack")) {
      return vector.input(position);
    }
    return vector.isFrom("Shape") ? sizeOf(vector.input(0), position) : element(vector, position);
  }

  private Port element(Port vector, int position) {
    return new StridedSliceNodes(List.of(Index.at(position)))
        .write(graph, "StridedSlice", vector)
        .withShape(Shape.scalar());
  }

  /** Writes scalars as a vector. */
  Port vector(List<Port> entries) {
    return entries.isEmpty() ? graph.int32s() : graph.pack(0, entries.toArray(Port[]::new));
  }

  /** Writes the matrix of widths that a pad takes. */
  Port widths(List<Port> before, List<Port> after) {
    return graph.pack(1, vector(before), vector(after));
  }

  /** Writes a reshape. If only one size is unknown it becomes -1, so that none is computed. */
  Port reshape(Port x, List<Port> sizes) {
    List<Port> unknown = sizes.stream().filter(size -> size.number().isEmpty()).toList();
    if (unknown.size() == 1 && sizes.stream().allMatch(size -> size.number().orElse(1) > 0)) {
      return graph.reshape(
          x, graph.int32s(sizes.stream().mapToLong(size -> size.number().orElse(-1)).toArray()));
    }
    return graph.reshape(x, vector(sizes));
  }

  Port plus(Port a, Port b) {
    return b.isZero() ? a : apply("AddV2", Long::sum, a, b);
  }

  Port minus(Port a, Port b) {
    if (areEqual(a, b)) {
      return graph.int32(0);
    } else if (a.isFrom("AddV2") && areEqual(a.input(0), b)) {
      return a.input(1);
    }
    return b.isZero() ? a : apply("Sub", (x, y) -> x - y, a, b);
  }

  Port times(Port a, Port b) {
    return apply("Mul", (x, y) -> x * y, a, b);
  }

  Port dividedBy(Port a, long divisor) {
    return apply("FloorDiv", Math::floorDiv, a, graph.int32(divisor));
  }

  Port modulo(Port a, long divisor) {
    return divisor == 1
        ? graph.int32(0)
        : apply("FloorMod", Math::floorMod, a, graph.int32(divisor));
  }

  Port atLeastZero(Port a) {
    return a.has(Trait.NOT_NEGATIVE) ? a : apply("Maximum", Math::max, a, graph.like(a, 0));
  }

  private Port apply(String op, LongBinaryOperator folded, Port a, Port b) {
    return a.number().isPresent() && b.number().isPresent()
        ? graph.int32(folded.applyAsLong(a.number().orElseThrow(), b.number().orElseThrow()))
        : graph.op(op, a, b);
  }

  private static boolean areEqual(Port a, Port b) {
    return a.name().equals(b.name()) || (a.number().isPresent() && a.number().equals(b.number()));
  }
}
