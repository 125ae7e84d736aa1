package dev.balboa.internal.ops.indexing;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.index.At;
import dev.balboa.internal.tensor.index.NewAxis;
import dev.balboa.internal.tensor.index.Range;
import dev.balboa.kernels.Operand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * The view that positions, slices and new axes select.
 *
 * @param indices one position or slice for each axis of the input, with new axes among them
 */
public record Subscript(List<Index> indices) implements SliceUpdate.View, Partwise {
  /** Indexes one axis, and takes the whole of the others. */
  public static Tensor along(Tensor x, int axis, Index index) {
    List<Index> indices = new ArrayList<>(Collections.nCopies(x.rank(), Index.all()));
    indices.set(axis, index);
    return new Subscript(indices).call(x);
  }

  @Override
  public String name() {
    return "get";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return infer(Spec.of(inputs[0]));
  }

  Spec infer(Spec x) {
    long[] sizes = new long[indices.size()];
    int rank = 0;
    int axis = 0;
    for (Index index : indices) {
      long size = index instanceof NewAxis ? 1 : x.shape().size(axis++);
      if (!(index instanceof At(long position))) {
        sizes[rank++] = index instanceof Range range && size >= 0 ? range.count(size) : size;
      } else if (size >= 0 && (position < -size || position >= size)) {
        throw new IndexOutOfBoundsException(
            "get: index %s is out of range for axis %s of %s.".formatted(position, axis - 1, x));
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

  /** Returns where the selected elements of an array lie. */
  Operand select(Operand whole, Shape shape, Shape selected) {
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
    return new SliceUpdate(this).call(Creation.zerosView(inputs[0]), upstream);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(forStack().call(inputs[0].value()));
  }

  @Override
  public Tensor batchUpdate(Size count, Mapped[] inputs) {
    return new SliceUpdate(forStack()).call(Stacks.all(count, inputs));
  }

  /** Returns this op for a tensor with one more leading axis, which it takes whole. */
  Subscript forStack() {
    List<Index> shifted = new ArrayList<>(indices);
    shifted.addFirst(Index.all());
    return new Subscript(shifted);
  }

  @Override
  public boolean onlyMoves(int input) {
    return true;
  }
}
