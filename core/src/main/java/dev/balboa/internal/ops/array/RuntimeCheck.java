package dev.balboa.internal.ops.array;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/**
 * An assertion: an identity op on its first input, which throws unless its second, a bool scalar,
 * is true. Composite functions check values with it, so that the check also runs in a graph.
 *
 * @param name the user's op
 * @param complaint what is wrong otherwise
 */
public record RuntimeCheck(String name, String complaint) implements SimpleOp, Partwise {
  /** Returns a tensor that can be used only if every element of a condition is true. */
  public static Tensor that(String op, Tensor condition, String complaint, Tensor x) {
    RuntimeCheck require = new RuntimeCheck(op, complaint);
    Tensor holds = condition.all();
    if (holds instanceof Dense known) {
      require.check(known);
      return x;
    }
    return require.call(x, holds);
  }

  private void check(Dense holds) {
    if (holds.bitsAt(0) == 0) {
      throw new IllegalArgumentException(name + ": " + complaint + ".");
    }
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[0]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    check(inputs[1]);
    return inputs[0];
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return upstream;
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor checked = that(name, inputs[1].value(), complaint, inputs[0].value());
    return new Mapped(checked, inputs[0].hasRows());
  }
}
