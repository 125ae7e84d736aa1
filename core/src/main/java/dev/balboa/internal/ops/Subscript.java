package dev.balboa.internal.ops;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.index.At;
import dev.balboa.internal.index.Ellipsis;
import dev.balboa.internal.index.NewAxis;
import dev.balboa.internal.index.Range;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Operand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The view that positions, slices and new axes select.
 *
 * @param indices one position or slice for each axis of the input, with new axes among them
 */
public record Subscript(List<Index> indices) implements SimpleOp {
  /** TensorFlow's StridedSlice has kernels up to this rank. */
  private static final int MOST_EXPORTED_AXES = 8;

  /** Checks a user's indices and calls the op. */
  public static Tensor apply(Tensor x, List<Index> indices) {
    return new Subscript(withoutEllipsis("get", Dispatch.usable("get", x), indices)).call(x);
  }

  /** Indexes one axis, and takes the whole of the others. */
  public static Tensor along(Tensor x, int axis, Index index) {
    List<Index> indices = new ArrayList<>(Collections.nCopies(x.rank(), Index.all()));
    indices.set(axis, index);
    return new Subscript(indices).call(x);
  }

  private static List<Index> withoutEllipsis(String op, Tensor x, List<Index> indices) {
    int position = indices.size();
    int consumed = 0;
    List<Index> expanded = new ArrayList<>();
    for (Index index : indices) {
      if (index instanceof Ellipsis && position < indices.size()) {
        throw new IllegalArgumentException(op + ": " + indices + " has more than one ellipsis.");
      } else if (index instanceof Ellipsis) {
        position = expanded.size();
      } else {
        expanded.add(index);
        consumed += index instanceof NewAxis ? 0 : 1;
      }
    }
    if (consumed > x.rank()) {
      throw new IndexOutOfBoundsException(
          "%s: %s indexes %s axes, but %s has %s."
              .formatted(op, indices, consumed, Spec.of(x), x.rank()));
    }
    expanded.addAll(position, Collections.nCopies(x.rank() - consumed, Index.all()));
    return expanded;
  }

  @Override
  public String name() {
    return "get";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Tensor x = inputs[0];
    long[] sizes = new long[indices.size()];
    int rank = 0;
    int axis = 0;
    for (Index index : indices) {
      long size = index instanceof NewAxis ? 1 : x.shape().size(axis++);
      if (!(index instanceof At(long position))) {
        sizes[rank++] = index instanceof Range range && size >= 0 ? range.count(size) : size;
      } else if (size >= 0 && (position < -size || position >= size)) {
        throw new IndexOutOfBoundsException(
            "get: index %s is out of range for axis %s of %s."
                .formatted(position, axis - 1, Spec.of(x)));
      }
    }
    return new Spec(x.dtype(), Shape.of(Arrays.copyOf(sizes, rank)));
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    Dense x = inputs[0];
    Operand selected = select(new Operand(x.offset(), x.strides()), x.shape(), result.shape());
    return x.view(result.shape(), selected.address(), selected.strides());
  }

  private Operand select(Operand whole, Shape shape, Shape selected) {
    long address = whole.address();
    long[] strides = new long[selected.rank()];
    int to = 0;
    int axis = 0;
    for (Index index : indices) {
      if (index instanceof At(long position)) {
        address +=
            (position < 0 ? position + shape.size(axis) : position) * whole.strides()[axis++];
      } else if (index instanceof Range range) {
        address += range.first(shape.size(axis)) * whole.strides()[axis];
        // A step past the axis takes one element, and must not overflow the stride.
        strides[to] = selected.size(to) > 1 ? range.step() * whole.strides()[axis] : 0;
        to++;
        axis++;
      } else {
        to++;
      }
    }
    return new Operand(address, strides);
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return new Scattered(this).call(upstream, inputs[0].shapeTensor());
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    graph.requireRankAtMost(MOST_EXPORTED_AXES, inputs[0].rank());
    return indices.isEmpty() ? inputs[0] : write(graph, "StridedSlice", inputs[0], null);
  }

  /** Writes StridedSlice, or its gradient, which takes the same bounds before one more input. */
  private Port write(GraphWriter graph, String op, Port first, @Nullable Port last) {
    graph.requireRankAtMost(Integer.SIZE - 2, indices.size());
    long[][] bounds = new long[3][indices.size()];
    int[] masks = new int[4];
    for (int i = 0; i < indices.size(); i++) {
      Range range =
          indices.get(i) instanceof At(long at)
              ? new Range(at, at + 1, 1)
              : indices.get(i) instanceof Range r ? r : new Range(0L, 0L, 1);
      bounds[0][i] = tame(range.start());
      bounds[1][i] = tame(range.stop());
      bounds[2][i] = tame(range.step());
      masks[0] |= range.start() == null ? 1 << i : 0;
      masks[1] |= range.stop() == null ? 1 << i : 0;
      masks[2] |= indices.get(i) instanceof NewAxis ? 1 << i : 0;
      masks[3] |= indices.get(i) instanceof At ? 1 << i : 0;
    }
    List<Port> ports = new ArrayList<>(List.of(first));
    Arrays.stream(bounds).map(graph::integers).forEach(ports::add);
    if (last != null) {
      ports.add(last);
    }
    DType type = (last == null ? first : last).dtype();
    return graph
        .node(op, ports.toArray(Port[]::new))
        .attr("T", type)
        .attr("Index", DType.INT64)
        .attr("begin_mask", masks[0])
        .attr("end_mask", masks[1])
        .attr("new_axis_mask", masks[2])
        .attr("shrink_axis_mask", masks[3])
        .output(type);
  }

  /** Keeps a bound past every real axis, but where TensorFlow's sums of it cannot overflow. */
  private static long tame(@Nullable Long bound) {
    return bound == null ? 0 : Math.clamp(bound, -(1L << 48), 1L << 48);
  }

  @Override
  public boolean onlyMoves(int input) {
    return true;
  }

  /** The gradient: zeros of some sizes, with the first input in the selected places. */
  private record Scattered(Subscript subscript) implements SimpleOp {
    @Override
    public String name() {
      return "getGradient";
    }

    @Override
    public Spec infer(Tensor[] inputs) {
      return new Spec(inputs[0].dtype(), Sizes.shape(name(), inputs[1]));
    }

    @Override
    public Dense run(Dense[] inputs, Spec spec) {
      Dense result = Dense.allocate(spec);
      Shape part = subscript.infer(new Tensor[] {result}).shape();
      inputs[0].shape().assertIsCompatibleWith(part);
      int size = spec.dtype().byteSize();
      try (Workspace work = new Workspace()) {
        Operand whole = work.target(result);
        Copies.fill(size, spec.shape().toArray(), whole, 0);
        Copies.copy(
            size,
            part.toArray(),
            subscript.select(whole, spec.shape(), part),
            work.operand(inputs[0]));
      }
      return result;
    }

    @Override
    public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
      return subscript.call(upstream);
    }

    @Override
    public Port export(GraphWriter graph, Port[] inputs, Spec result) {
      graph.requireRankAtMost(MOST_EXPORTED_AXES, result.shape().rank());
      return result.shape().rank() == 0
          ? graph.reshape(inputs[0], inputs[1])
          : subscript.write(graph, "StridedSliceGrad", inputs[1], inputs[0]);
    }
  }
}
