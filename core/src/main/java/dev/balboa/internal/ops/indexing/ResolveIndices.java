package dev.balboa.internal.ops.indexing;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;

/**
 * Checks indices against a size, an int64 scalar, and gives them as int64 positions.
 *
 * @param name the user's op
 * @param target what is indexed, for a message
 * @param wraps whether negative indices count from the end
 */
public record ResolveIndices(String name, String target, boolean wraps)
    implements DiscreteOp, Placing.Simple {
  /** Resolves indices along an axis of a tensor. */
  public static Tensor along(String op, Tensor indices, Tensor x, int axis) {
    return new ResolveIndices(op, "axis " + axis + " of " + Spec.of(x), true)
        .apply(indices, Size.of(x, axis));
  }

  /** Resolves indices along an axis of each row of a {@code vmap}. */
  static Tensor inRows(String op, Tensor indices, Mapped x, int axis) {
    return new ResolveIndices(op, "axis " + axis + " of " + Stacks.rowSpec(x), true)
        .apply(indices, Stacks.rowSizes(x).get(axis));
  }

  /** Resolves each row's indices along an axis, for rows that lie end to end along it. */
  static Tensor inJoinedRows(String op, Size count, Mapped indices, Mapped x, int axis) {
    Mapped positions = new Mapped(inRows(op, indices.value(), x, axis), indices.hasRows());
    Mapped starts = Mapped.rows(Iota.of(count).mul(Stacks.rowSizes(x).get(axis).tensor()));
    Tensor[] terms = Stacks.aligned(positions, starts);
    return terms[0].add(terms[1]);
  }

  /** Checks that the indices are integers, and calls the op. */
  public Tensor apply(Tensor indices, Size size) {
    return call(Positions.requireIntegers(name, indices), size.tensor());
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(DType.INT64, inputs[0].shape());
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    return inputs[0].isContiguous() && Positions.areResolved(inputs[0], inputs[1].bitsAt(0))
        ? inputs[0]
        : Placing.Simple.super.run(inputs, spec);
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    try (Workspace work = new Workspace()) {
      Positions.resolve(
          name, work, inputs[0], inputs[1].bitsAt(0), wraps, () -> target, work.output(result));
    }
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor limit = Stacks.sharedSizes(name, inputs[1]);
    return Mapped.rows(call(inputs[0].value(), limit));
  }
}
