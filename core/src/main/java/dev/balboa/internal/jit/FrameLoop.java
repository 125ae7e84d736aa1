package dev.balboa.internal.jit;

import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Stops;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A loop whose step is bound to a {@link Frame} once for each run. An iteration is then a list of
 * kernel calls on fixed addresses.
 *
 * @param loop the op
 * @param step its plan
 * @param overwritten see {@link StateInPlace}
 */
record FrameLoop(LoopOp loop, Plan step, Map<Value, Value> overwritten) implements SmallLoop {
  /** An iteration copies its state, rows and outputs. With more, that costs more than is saved. */
  private static final long MOST_COPIED_BYTES = 32 << 10;

  static @Nullable FrameLoop of(LoopOp loop, Planner.Calls calls, Plan step) {
    boolean fits =
        Frame.canHold(step)
            && bytesOf(step.results())
                    + bytesOf(
                        step.inputs().subList(loop.carries(), loop.carries() + loop.sequences()))
                <= MOST_COPIED_BYTES;
    if (!fits) {
      return null;
    }
    List<Value> changing = step.inputs().subList(0, loop.carries() + loop.sequences());
    Plan unrolled = Planner.plan(Unrolling.apply(calls, changing), step.inputs(), false);
    return new FrameLoop(loop, unrolled, StateInPlace.of(unrolled, loop.carries()));
  }

  private static double bytesOf(List<Value> values) {
    return values.stream().mapToDouble(Value::bytes).sum();
  }

  /**
   * Copies one dense array of an iteration. A matrix's column stride leads to the next iteration's.
   */
  private record Transfer(Matrix from, Matrix to, long bytes) {
    static Transfer into(Dense place, Matrix source) {
      return new Transfer(source, fixed(place), Dense.byteSize(place.dtype(), place.shape()));
    }

    static Transfer outOf(Dense place, Matrix target) {
      return into(place, target).reversed();
    }

    Transfer reversed() {
      return new Transfer(to, from, bytes);
    }

    static void runAll(Transfer[] transfers, long trip) {
      for (Transfer each : transfers) {
        Memory.copy(
            each.from.address() + trip * each.from.columnStride(),
            each.to.address() + trip * each.to.columnStride(),
            each.bytes);
      }
    }
  }

  private static Matrix fixed(Dense place) {
    return new Matrix(Frame.addressOf(place), 0, 0);
  }

  /**
   * An iteration fetches its rows, makes its calls, and delivers its outputs and then its state.
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Iteration(Transfer[] fetched, Runnable[] calls, Transfer[] delivered) {
    void run(long trip) {
      Transfer.runAll(fetched, trip);
      for (Runnable call : calls) {
        call.run();
      }
      Transfer.runAll(delivered, trip);
    }
  }

  @Override
  public long iterate(long limit, Run run) {
    try (Frame frame = new Frame(overwritten)) {
      return runsIn(frame, run).applyAsLong(limit);
    }
  }

  @Override
  public LongUnaryOperator bind(Frame outer, Run run) {
    return runsIn(outer.inner(overwritten), run);
  }

  private LongUnaryOperator runsIn(Frame frame, Run run) {
    List<Dense> state =
        step.inputs().stream().limit(loop.carries()).map(frame::addChanging).toList();
    Iteration iteration = iterationIn(frame, state, run);
    Runnable prologue = Frame.inOrder(frame.prologue());
    Transfer[] entering = new Transfer[state.size()];
    Arrays.setAll(entering, i -> Transfer.into(state.get(i), run.state().get(i)));
    Transfer[] leaving = Stream.of(entering).map(Transfer::reversed).toArray(Transfer[]::new);
    return limit -> {
      prologue.run();
      Transfer.runAll(entering, 0);
      long trips = repeat(limit, iteration, state);
      Transfer.runAll(leaving, 0);
      return trips;
    };
  }

  private Iteration iterationIn(Frame frame, List<Dense> state, Run run) {
    List<Value> inputs = step.inputs().subList(state.size(), step.inputs().size());
    Transfer[] fetched = new Transfer[run.rows().size()];
    Arrays.setAll(fetched, i -> Transfer.into(frame.addChanging(inputs.get(i)), run.rows().get(i)));
    for (int i = 0; i < run.captured().size(); i++) {
      frame.addFixed(inputs.get(fetched.length + i), run.captured().get(i));
    }
    step.tasks().forEach(frame::add);
    List<Transfer> delivered = new ArrayList<>();
    for (int i = 0; i < run.outputs().size(); i++) {
      delivered.add(
          Transfer.outOf(
              frame.contiguous(step.results().get(state.size() + i)), run.outputs().get(i)));
    }
    delivered.addAll(stateTransfers(frame, state));
    return new Iteration(
        fetched, frame.calls().toArray(Runnable[]::new), delivered.toArray(Transfer[]::new));
  }

  /** A part that lies in the old state is set aside first, since another may take its place. */
  private List<Transfer> stateTransfers(Frame frame, List<Dense> state) {
    List<Storage> old = state.stream().map(Dense::storage).toList();
    List<Transfer> transfers = new ArrayList<>();
    for (int i = 0; i < state.size(); i++) {
      Value result = step.results().get(i);
      Dense next = frame.contiguous(result);
      if (Frame.addressOf(next) != Frame.addressOf(state.get(i))) {
        transfers.add(
            Transfer.into(
                state.get(i), fixed(old.contains(next.storage()) ? frame.copied(result) : next)));
      }
    }
    return transfers;
  }

  private long repeat(long limit, Iteration iteration, List<Dense> state) {
    boolean isConditional = loop.form().isConditional();
    long condition = isConditional ? Frame.addressOf(state.getFirst()) : 0;
    long trip = 0;
    for (; trip < limit && (!isConditional || Memory.getByte(condition) != 0); trip++) {
      Stops.beforeIteration();
      iteration.run(trip);
    }
    return trip;
  }

  @Override
  public String describe() {
    return "in a frame";
  }
}
