package dev.balboa.internal.transform.control;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Stops;
import dev.balboa.internal.transform.autodiff.Accumulating;
import dev.balboa.internal.transform.trace.Body;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The op behind every loop: {@code whileLoop}, {@code scan}, and their gradients.
 *
 * <p>Its inputs are the int64 limit, the state, the sequences, and the constants. The step takes
 * the state, a row of each sequence and the constants, and gives the state and the outputs. The
 * results are the int64 number of iterations, the last state, and each output stacked.
 *
 * @param form all but the step
 * @param sequences how many inputs are read row by row
 * @param step one iteration
 */
public record LoopOp(LoopForm form, int sequences, Body step) implements Accumulating {
  /** Returns how many tensors the state has. */
  public int carries() {
    return form.carries().size();
  }

  @Override
  public String name() {
    return form.label().op();
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    long limit = form.isConditional() ? Sizes.UNKNOWN : Sizes.entries(inputs[0])[0];
    Shape length = Shape.of(limit == Sizes.UNKNOWN ? -1 : limit);
    List<Spec> specs = new ArrayList<>(List.of(new Spec(DType.INT64, Shape.scalar())));
    for (int i = 0; i < carries(); i++) {
      specs.add(form.carries().get(i).invariant(inputs[1 + i]));
    }
    for (int i = 0; i < form.outputs().size(); i++) {
      Spec row = rowSpec(i, inputs);
      specs.add(new Spec(row.dtype(), length.concatenateWith(row.shape())));
    }
    return specs.toArray(Spec[]::new);
  }

  private Spec rowSpec(int output, Tensor[] inputs) {
    Spec spec = step.resultSpec(carries() + output);
    int like = form.outputs().get(output).like();
    if (like < 0) {
      return spec;
    }
    Shape model = like < carries() ? inputs[1 + like].shape() : rowOf(inputs[1 + like]).shape();
    return new Spec(spec.dtype(), spec.shape().mergeWith(model));
  }

  /** Returns what is known of each row of a sequence. */
  public static Spec rowOf(Tensor sequence) {
    long[] sizes = sequence.shape().toArray();
    return new Spec(sequence.dtype(), Shape.of(Arrays.copyOfRange(sizes, 1, sizes.length)));
  }

  /** Returns whether another iteration follows so many. */
  public boolean continues(long trips, Dense limit, Tensor[] state) {
    Stops.beforeIteration();
    return trips < limit.bitsAt(0) && (!form.isConditional() || Predicates.holds(state[0]));
  }

  /** Returns the row that the iteration after so many reads and writes. */
  public long position(long trips, Dense limit) {
    return form.kind() == LoopForm.Kind.BACKWARD ? limit.bitsAt(0) - 1 - trips : trips;
  }

  /** Returns an empty stack for each output, which belongs to the open scope. */
  public List<RowStack> newStacks(Dense limit) {
    long expected = form.isConditional() ? -1 : limit.bitsAt(0);
    return form.outputs().stream()
        .map(out -> new RowStack(name(), out.subject(), expected))
        .toList();
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] results) {
    return new LoopRun(this, inputs, results).results();
  }

  @Override
  public Op forGradient() {
    return LoopGradient.saving(this);
  }

  @Override
  public boolean accumulates(int input) {
    return input > carries() + sequences && !hasVaryingState();
  }

  private boolean hasVaryingState() {
    return form.carries().stream().anyMatch(Carry::varies);
  }

  @Override
  public @Nullable Tensor[] addGradients(
      @Nullable Tensor[] sums,
      @Nullable Tensor[] upstream,
      Tensor[] inputs,
      Tensor[] results,
      boolean[] wanted) {
    if (!form.label().backPropagate()) {
      return new Tensor[inputs.length];
    }
    return hasVaryingState()
        ? new PaddedLoop(this).gradients(upstream, inputs, wanted)
        : new LoopGradient(this, upstream, inputs, results, wanted).addTo(sums);
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    return new LoopBatching(this, count, List.of(inputs)).results().toArray(Mapped[]::new);
  }
}
