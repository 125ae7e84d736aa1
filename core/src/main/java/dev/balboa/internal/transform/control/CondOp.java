package dev.balboa.internal.transform.control;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.autodiff.Accumulating;
import dev.balboa.internal.transform.autodiff.Pullback;
import dev.balboa.internal.transform.trace.Body;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs one of two bodies. Its inputs are a bool scalar, and the operands that both bodies take.
 *
 * @param whenTrue the first branch
 * @param whenFalse the second
 */
public record CondOp(Body whenTrue, Body whenFalse) implements Accumulating {
  @Override
  public String name() {
    return Branches.OP;
  }

  /** A size is known only if both branches agree on it. */
  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Spec[] specs = new Spec[whenTrue.results().size()];
    for (int i = 0; i < specs.length; i++) {
      Spec first = whenTrue.resultSpec(i);
      Shape second = whenFalse.resultSpec(i).shape();
      long[] sizes = first.shape().toArray();
      Arrays.setAll(sizes, axis -> sizes[axis] == second.size(axis) ? sizes[axis] : -1);
      specs[i] = new Spec(first.dtype(), Shape.of(sizes));
    }
    return specs;
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] results) {
    Body taken = Predicates.holds(inputs[0]) ? whenTrue : whenFalse;
    return taken.apply(name(), Lists.from(List.<Tensor>of(inputs), 1)).stream()
        .map(Dense.class::cast)
        .toArray(Dense[]::new);
  }

  @Override
  public boolean accumulates(int input) {
    return true;
  }

  /**
   * Recomputes the taken branch, so that the forward pass need not return its intermediate values.
   */
  @Override
  public @Nullable Tensor[] addGradients(
      @Nullable Tensor[] sums,
      @Nullable Tensor[] upstream,
      Tensor[] inputs,
      Tensor[] results,
      boolean[] wanted) {
    List<Tensor> operands = Lists.from(List.of(inputs), 1);
    BitSet reached = GradientPaths.of(this).inputsOf(i -> upstream[i] != null);
    IntPredicate isNeeded = i -> wanted[i + 1] && reached.get(i);
    List<Integer> positions = Lists.positions(0, operands.size(), isNeeded);
    Function<Body, List<Tensor>> backward =
        branch -> {
          List<Tensor> arguments = branch.arguments(operands);
          List<@Nullable Tensor> shares =
              Pullback.of(name(), x -> branch.apply(name(), x), arguments, isNeeded)
                  .addTo(Arrays.asList(sums).subList(1, sums.length), Arrays.asList(upstream));
          return positions.stream()
              .map(i -> Pullback.orZeros(shares.get(i), arguments.get(i)))
              .toList();
        };
    List<Tensor> shares =
        Branches.cond(inputs[0], () -> backward.apply(whenTrue), () -> backward.apply(whenFalse));
    @Nullable Tensor[] gradients = new Tensor[inputs.length];
    for (int i = 0; i < positions.size(); i++) {
      int operand = positions.get(i);
      gradients[operand + 1] = Pullback.orZeros(shares.get(i), operands.get(operand));
    }
    return gradients;
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    return new CondBatching(this, count, List.of(inputs)).results().toArray(Mapped[]::new);
  }
}
