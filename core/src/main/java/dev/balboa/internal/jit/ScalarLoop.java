package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Stops;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Recurrence;
import dev.balboa.kernels.formula.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A loop over a few scalars, compiled into one method. */
record ScalarLoop(Recurrence kernel) implements SmallLoop {
  /** Each load or store is inlined as a few hundred of C2's nodes. */
  private static final int MOST_PLACES = 96;

  /** More would not fit into one method. */
  private static final int MOST_OPERATIONS = 1000;

  /** An interrupt is noticed after so many iterations. */
  private static final int STRETCH = 2048;

  /** The kernel's operands are the step's inputs, and then its outputs. */
  static @Nullable ScalarLoop of(LoopOp loop, List<Task> calls, Plan step) {
    List<Value> inputs = step.inputs();
    List<Value> results = step.results();
    List<Value> all = Stream.concat(results.stream(), inputs.stream()).toList();
    if (!all.stream().allMatch(Scalariser::isTiny) || Value.elements(all.stream()) > MOST_PLACES) {
      return null;
    }
    Scalariser scalariser = new Scalariser();
    inputs.forEach(scalariser::addInput);
    if (!calls.stream()
            .allMatch(call -> scalariser.tryAdd(call) && scalariser.operations() <= MOST_OPERATIONS)
        || !scalariser.checks().isEmpty()) {
      return null;
    }
    List<Place> places = new ArrayList<>();
    for (int i = 0; i < results.size(); i++) {
      boolean isState = i < loop.carries();
      addPlaces(places, isState ? i : inputs.size() + i - loop.carries(), results.get(i), isState);
    }
    for (int i = 0; i < inputs.size(); i++) {
      addPlaces(
          places, i, inputs.get(i), i < loop.carries() || i >= loop.carries() + loop.sequences());
    }
    return Recurrence.of(
            scalariser.codelet(results),
            places,
            all.size() - loop.carries(),
            loop.form().isConditional())
        .map(ScalarLoop::new)
        .orElse(null);
  }

  private static void addPlaces(List<Place> places, int operand, Value value, boolean isFixed) {
    for (long i = 0; i < value.shape().numElements(); i++) {
      places.add(new Place(operand, i * value.dtype().byteSize(), isFixed));
    }
  }

  @Override
  public long iterate(long limit, Run run) {
    try (Workspace work = new Workspace()) {
      return repeat(limit, operands(run, x -> work.contiguous(x, x.dtype())));
    }
  }

  @Override
  public LongUnaryOperator bind(Frame outer, Run run) {
    if (!run.captured().stream().allMatch(Dense::isContiguous)) {
      return limit -> iterate(limit, run);
    }
    Matrix[] operands = operands(run, Frame::addressOf);
    return limit -> repeat(limit, operands);
  }

  private static Matrix[] operands(Run run, ToLongFunction<Dense> addressOf) {
    List<Matrix> operands = new ArrayList<>(run.state());
    operands.addAll(run.rows());
    run.captured().forEach(x -> operands.add(new Matrix(addressOf.applyAsLong(x), 0, 0)));
    operands.addAll(run.outputs());
    return operands.toArray(Matrix[]::new);
  }

  private long repeat(long limit, Matrix[] operands) {
    Matrix[] moved = new Matrix[operands.length];
    long trips = 0;
    for (int taken = STRETCH; taken == STRETCH && trips < limit; trips += taken) {
      Stops.beforeIteration();
      for (int i = 0; i < moved.length; i++) {
        moved[i] = operands[i].from(0, trips);
      }
      taken = kernel.run((int) Math.min(STRETCH, limit - trips), moved);
    }
    return trips;
  }

  @Override
  public String describe() {
    return "as one method";
  }
}
