package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.indexing.SumOfViews;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.formula.Lane;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The ops that pick or move elements, unrolled. Each returns null for inputs that it does not take.
 *
 * @param checks gets masks that fail where an index is out of range
 */
record ScalarIndexing(List<Expr> checks) {
  /** So many rows can be added in order, with no care for their rounding. */
  private static final int MOST_SCATTERED = 16;

  @Nullable ScalarTensor take(int axis, ScalarTensor x, ScalarTensor indices, Spec spec) {
    if (indices.dtype() == DType.UINT64) {
      return null;
    }
    int size = x.size(axis);
    List<Expr> positions = positions(indices, size, true);
    int inner = (int) x.spec().shape().slice(axis + 1, x.spec().shape().rank()).numElements();
    return ScalarTensor.of(
        spec,
        at -> {
          int first = at / inner / positions.size() * size * inner + at % inner;
          return pick(
              positions.get(at / inner % positions.size()), size, i -> x.get(first + i * inner));
        });
  }

  /** Picks from each line along the last axis by that line's own indices. */
  @Nullable ScalarTensor takeAlongLines(ScalarTensor x, ScalarTensor indices, Spec spec) {
    if (indices.dtype() == DType.UINT64) {
      return null;
    }
    int size = x.size(-1);
    List<Expr> positions = positions(indices, size, true);
    return ScalarTensor.of(
        spec, at -> pick(positions.get(at), size, i -> x.get(at / indices.size(-1) * size + i)));
  }

  @Nullable ScalarTensor resolve(ResolveIndices op, ScalarTensor indices, Value size, Spec spec) {
    return indices.dtype() == DType.UINT64 || !size.isConstant()
        ? null
        : new ScalarTensor(spec, positions(indices, size.constant().bitsAt(0), op.wraps()));
  }

  /** Takes the tensor, the indices and the rows. */
  @Nullable ScalarTensor scatter(Scatter.Mode mode, List<ScalarTensor> inputs) {
    ScalarTensor x = inputs.get(0);
    ScalarTensor rows = inputs.get(2);
    if (inputs.get(1).dtype() == DType.UINT64
        || inputs.get(1).count() > MOST_SCATTERED
        || rows.dtype() != Types.working(x.dtype())
        || rows.dtype() != x.dtype()) {
      return null;
    }
    List<Expr> positions = positions(inputs.get(1), x.size(0), true);
    Formula combine = mode.kernel(x.dtype()).formula();
    int width = x.count() / x.size(0);
    return ScalarTensor.of(
        x.spec(),
        at -> {
          Expr value = x.get(at);
          for (int i = 0; i < positions.size(); i++) {
            Expr given = rows.get(i * width + at % width);
            Expr next = mode == Scatter.Mode.SET ? given : combine.on(List.of(value, given));
            value = positions.get(i).eq(at / width).select(next.as(value.lane()), value);
          }
          return value;
        });
  }

  /** Compares the position with every one along the line. */
  private static Expr pick(Expr position, int size, IntFunction<Expr> line) {
    Expr found = line.apply(0);
    for (int i = 1; i < size; i++) {
      found = position.eq(i).select(line.apply(i), found);
    }
    return found;
  }

  private List<Expr> positions(ScalarTensor indices, long size, boolean wraps) {
    return indices.stored().stream()
        .map(index -> position(indices.element().decode(index), size, wraps))
        .toList();
  }

  private Expr position(Expr index, long size, boolean wraps) {
    Expr signed = index.to(Lane.LONG);
    Expr position = wraps ? signed.lt(0).select(signed.add(size), signed) : signed;
    checks.add(position.gt(-1).and(position.lt(size)));
    return position;
  }

  static @Nullable ScalarTensor sumOfViews(SumOfViews op, List<ScalarTensor> terms, Spec spec) {
    if (!terms.stream().allMatch(x -> x.isPlainFloat() && x.dtype() == spec.dtype())) {
      return null;
    }
    Tensor numbers = numbered(spec.shape(), 0);
    Expr zero = terms.getFirst().get(0).like(0);
    List<Expr> sums = new ArrayList<>(Collections.nCopies((int) spec.shape().numElements(), zero));
    for (int view = 0; view < terms.size(); view++) {
      long[] places = op.views().get(view).call(numbers).toLongArray();
      for (int i = 0; i < places.length; i++) {
        sums.set((int) places[i], sums.get((int) places[i]).add(terms.get(view).get(i)));
      }
    }
    return new ScalarTensor(spec, sums);
  }

  /** Finds where an op moves each element, by running it on the elements' numbers. */
  static @Nullable ScalarTensor move(SimpleOp op, Task task, List<ScalarTensor> inputs) {
    List<Expr> all = new ArrayList<>();
    Tensor[] operands = new Tensor[task.inputs().size()];
    for (int i = 0; i < operands.length; i++) {
      Value input = task.inputs().get(i);
      if (isMoved(op, i)) {
        operands[i] = numbered(input.shape(), all.size());
        all.addAll(inputs.get(i).stored());
      } else if (input.isConstant()) {
        operands[i] = input.constant();
      } else {
        return null;
      }
    }
    if (all.isEmpty()) {
      return null;
    }
    try {
      long[] sources = op.call(operands).toLongArray();
      return ScalarTensor.of(task.result().spec(), i -> all.get((int) sources[i]));
    } catch (IllegalArgumentException | IndexOutOfBoundsException refusal) {
      return null; // The call itself will fail, if it is reached.
    }
  }

  private static boolean isMoved(SimpleOp op, int input) {
    return switch (op) {
      case Permute _, Broadcast _, DynamicSlice _ -> input == 0;
      case SliceUpdate _ -> input <= 1;
      default -> op.onlyMoves(input);
    };
  }

  private static Tensor numbered(Shape shape, int first) {
    return Dense.ofBits(DType.INT64, shape, at -> first + at);
  }
}
