package dev.balboa.internal.ops.reduction;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.FirstMatchKernel;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.Collections;
import java.util.List;

/**
 * The position of the first largest or smallest element along an axis, or of the first NaN.
 *
 * @param extreme the reduction that finds that element
 * @param axis its axis
 */
public record ArgMinMax(Reduce extreme, int axis) implements DiscreteOp, Placing.Simple {
  /** A longer line is searched in blocks, so that only one of them is read twice. */
  private static final int LONG_LINE = 1 << 16;

  private static final int BLOCK = 2048;

  /** Searches along one axis, or with none given the flattened tensor. */
  public static Tensor apply(String op, Reducer reducer, Tensor x, int[] axes, boolean keepDims) {
    Dispatch.usable(op, x);
    if (axes.length > 1) {
      throw new IllegalArgumentException(op + ": give one axis, or none to search all elements.");
    }
    if (axes.length == 0) {
      Tensor position = apply(op, reducer, x.reshape(-1), new int[] {0}, false);
      return keepDims ? Reshape.to(position, Collections.nCopies(x.rank(), Size.of(1))) : position;
    }
    int axis = Axes.resolve(op, x, axes[0]);
    Reduce extreme = new Reduce(op, reducer, Axes.markOrAll(op, x, axis), false, x.dtype());
    Tensor positions = new ArgMinMax(extreme, axis).call(x);
    return keepDims ? positions.expandDims(axis) : positions;
  }

  @Override
  public String name() {
    return extreme.name();
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(DType.INT64, extreme.infer(inputs).shape());
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    Dense x = inputs[0];
    if (x.size(axis) > LONG_LINE && x.strides()[axis] == x.dtype().byteSize()) {
      Dense lines = (Dense) x.moveAxis(axis, -1).reshape(-1, x.size(axis));
      Workspace.copy(
          Dense.ofBits(DType.INT64, result.shape(), line -> searchBlocks(lines.row(line))), result);
    } else {
      FirstMatchKernel.find(x, (Dense) extreme.call(x).expandDims(axis), axis, result);
    }
  }

  private long searchBlocks(Tensor line) {
    long whole = line.size(0) / BLOCK;
    Tensor blocks = line.get(Index.slice(0, whole * BLOCK)).reshape(whole, BLOCK);
    Tensor bests = Reduce.extreme(name(), extreme.reducer(), blocks, new int[] {1}, false);
    long start = searchLine(bests) * BLOCK;
    Tensor block = line.get(Index.slice(start, start + BLOCK));
    Tensor end = line.get(Index.slice(whole * BLOCK, line.size(0)));
    long found = searchLine(Concat.apply(List.of(block, end), 0));
    return found < BLOCK ? start + found : (whole - 1) * BLOCK + found;
  }

  private long searchLine(Tensor line) {
    return ((Dense) apply(name(), extreme.reducer(), line, new int[] {0}, false)).bitsAt(0);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(new ArgMinMax(extreme.forStack(), axis + 1).call(inputs[0].value()));
  }
}
