package dev.balboa.internal.ops.indexing;

import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.ScatterAddKernel;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.elementwise.Binary;
import dev.balboa.internal.ops.elementwise.BinaryOps;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.Scatters;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Memory;
import java.util.List;

/**
 * A copy of a tensor in which the rows that a vector of indices picks are combined, in order, with
 * the rows of another. Its inputs are the tensor, the indices and the rows.
 *
 * @param name the user's op
 * @param mode how a row is combined
 */
public record Scatter(String name, Mode mode) implements InPlaceOp, Placing.Simple {
  /** Adds rows. */
  public static final Scatter ADD = new Scatter("scatterAdd", Mode.ADD);

  /** How a new value meets the one in its place. */
  public enum Mode {
    /** The new value replaces the old. If an index repeats, its last value stays. */
    SET,
    /** It is added. */
    ADD,
    /** It is a factor. */
    MUL,
    /** The smaller stays. */
    MIN,
    /** The larger stays. */
    MAX;

    private static final PerType<Elementwise> REPLACE =
        new PerType<>(type -> {
          Element bits = Element.ofSize(type.byteSize());
          return Elementwise.of("set", List.of(bits, bits), bits, List::getLast);
        });

    /** Combines whole tensors. */
    public Tensor combine(Tensor old, Tensor values) {
      return this == SET ? values : op().apply(old, values);
    }

    /** Returns the kernel that takes an old value and a new one. */
    public Elementwise kernel(DType type) {
      return this == SET ? REPLACE.get(type) : op().kernel(type);
    }

    private Binary op() {
      return switch (this) {
        case ADD -> BinaryOps.ADD;
        case MUL -> BinaryOps.MUL;
        case MIN -> BinaryOps.MINIMUM;
        default -> BinaryOps.MAXIMUM;
      };
    }
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Shape shape = inputs[0].shape();
    Shape rows = inputs[1].shape().concatenateWith(shape.slice(1, shape.rank()));
    if (!rows.isCompatibleWith(inputs[2].shape())) {
      throw new InvalidShapeException(name + ": cannot update " + Axes.describe(inputs) + ".");
    }
    return Spec.of(inputs[0]);
  }

  @Override
  public Tensor[] onComplex(Tensor[] inputs) {
    return mode == Mode.SET || mode == Mode.ADD
        ? Partwise.eachPart(this, inputs)
        : InPlaceOp.super.onComplex(inputs);
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    DType type = Types.working(result.dtype());
    try (Workspace work = new Workspace()) {
      long positions = positions(work, inputs, type);
      long target = work.outputFrom(result, type, inputs[0]);
      combineRows(work, target, type, positions, inputs);
    }
  }

  /** Updates a dense target, which has the first input's shape and some type. */
  private void combineRows(
      Workspace work, long target, DType type, long positions, Dense[] inputs) {
    long rowLength = inputs[0].shape().slice(1, inputs[0].rank()).numElements();
    long count = inputs[1].size(0);
    long height = inputs[0].size(0);
    Scatters scatters = new Scatters(target, height, rowLength, positions, count);
    if (isLongSum(type, count)) {
      new ScatterAddKernel(positions, count)
          .add(target, height, rowLength, work.contiguous(inputs[2], type));
    } else if (rowLength == 1 && mode == Mode.SET) {
      Operand values = work.operand(inputs[2], type);
      scatters.set(type.byteSize(), values.address(), values.strides()[0]);
    } else if (rowLength == 1 && isCount(type, inputs[2])) {
      scatters.addToLongs(inputs[2].bitsAt(0));
    } else if (rowLength == 1 && mode == Mode.ADD && type == DType.FLOAT64) {
      scatters.addToDoubles(work.contiguous(inputs[2], type));
    } else if (rowLength == 1
        && (mode == Mode.MAX || mode == Mode.MIN)
        && (type == DType.FLOAT32 || type == DType.FLOAT64)) {
      scatters.keepExtremes(type.byteSize(), work.contiguous(inputs[2], type), mode == Mode.MAX);
    } else {
      scatters.combine(mode.kernel(type), work.contiguous(inputs[2], type));
    }
  }

  /** Returns whether one long is added at every position. */
  private boolean isCount(DType type, Dense values) {
    return mode == Mode.ADD
        && type == DType.INT64
        && values.size(0) > 1
        && values.strides()[0] == 0;
  }

  /** The kernel of a long sum overwrites its positions. */
  private long positions(Workspace work, Dense[] inputs, DType type) {
    return isLongSum(type, inputs[1].size(0))
        ? Positions.resolve(name, work, inputs[1], inputs[0], 0)
        : Positions.toRead(name, work, inputs[1], inputs[0], 0);
  }

  private boolean isLongSum(DType type, long count) {
    return mode == Mode.ADD && type == DType.FLOAT32 && count > ScatterAddKernel.LONGEST_CHAIN;
  }

  @Override
  public int valuesInput() {
    return 2;
  }

  /** In place, 16-bit floats would be rounded after each row that is added or multiplied in. */
  @Override
  public boolean canPatch(DType type) {
    return (mode != Mode.ADD && mode != Mode.MUL) || Types.working(type) == type;
  }

  @Override
  public void patch(Dense[] inputs) {
    Dense whole = inputs[0];
    long count = inputs[1].size(0);
    Shape row = whole.shape().slice(1, whole.rank());
    Elementwise kernel = mode.kernel(whole.dtype());
    try (Workspace work = new Workspace()) {
      long positions = Positions.resolve(name, work, inputs[1], whole, 0);
      if (whole.isContiguous()) {
        combineRows(work, work.address(whole), whole.dtype(), positions, inputs);
        return;
      }
      if (isLongSum(whole.dtype(), count) && new ScatterAddKernel(positions, count).hasCrowds()) {
        SliceUpdate.copyInto(whole, run(inputs, Spec.of(whole)));
        return;
      }
      Operand targets = work.operand(whole);
      Operand rows = work.operand(inputs[2]);
      for (long i = 0; i < count; i++) {
        Operand target = targets.row(Memory.getLong(positions + i * Long.BYTES));
        kernel.run(row.toArray(), target, target, rows.row(i));
      }
    }
  }

  @Override
  public Runnable saveForUndo(Dense[] inputs) {
    Tensor rows = new Take(name, 0).call(inputs[0], inputs[1]);
    Dense[] saved = {inputs[0], (Dense) Cast.copy(inputs[1]).keep(), (Dense) rows.keep()};
    return () -> new Scatter(name, Mode.SET).patch(saved);
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor indices = inputs[1];
    return switch (mode) {
      case ADD -> input == 0 ? upstream : upstream.take(indices, 0);
      case SET ->
          input == 0
              ? call(upstream, indices, Creation.zerosView(inputs[2]))
              : ofLastWrites(upstream.take(indices, 0), inputs);
      case MUL ->
          input == 0
              ? ChainRule.product(upstream, call(Balboa.onesLike(upstream), indices, inputs[2]))
              : ChainRule.product(
                  upstream.take(indices, 0),
                  ScatteredProduct.others(this, inputs[0], indices, inputs[2]));
      case MIN, MAX -> shareAmongTies(input, upstream, inputs, result);
    };
  }

  /** Keeps the gradients of the rows that no later one overwrites. */
  private Tensor ofLastWrites(Tensor shares, Tensor[] inputs) {
    if (inputs[1].shape().numElements() == 1) {
      return shares;
    }
    Tensor order = Iota.along(inputs[2], 0);
    Tensor writers = call(Iota.along(inputs[0], 0), inputs[1], order);
    return where(writers.take(inputs[1], 0).eq(order), shares, 0);
  }

  private static Tensor shareAmongTies(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor oldWins = inputs[0].eq(result).logicalOr(inputs[0].isNan());
    Tensor newWins = inputs[2].eq(result.take(inputs[1], 0)).logicalOr(inputs[2].isNan());
    Tensor winners = ADD.call(oldWins.cast(DType.INT64), inputs[1], newWins.cast(DType.INT64));
    Tensor share = upstream.cast(Types.working(result.dtype())).div(winners).cast(result.dtype());
    return input == 0 ? where(oldWins, share, 0) : where(newWins, share.take(inputs[1], 0), 0);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor positions = ResolveIndices.inJoinedRows(name, count, inputs[1], inputs[0], 0);
    Tensor joined =
        call(
            Stacks.join(inputs[0].stacked(count), 0),
            Stacks.join(positions, 0),
            Stacks.join(inputs[2].stacked(count), 0));
    return Mapped.rows(Stacks.split(joined, 0, count, Stacks.rowSizes(inputs[0]).getFirst()));
  }
}
