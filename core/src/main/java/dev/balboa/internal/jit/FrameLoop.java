package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Stops;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Memory;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A loop whose step is bound to a {@link Frame} once for each run. An iteration is then a list of
 * kernel calls on fixed addresses.
 *
 * @param loop the op
 * @param step its plan
 */
record FrameLoop(LoopOp loop, Plan step) implements SmallLoop {
  /** An iteration copies its state, rows and outputs. With more, that costs more than is saved. */
  private static final long MOST_COPIED_BYTES = 32 << 10;

  /** A frame reuses no memory, and should stay in the level 2 cache. */
  private static final long MOST_FRAME_BYTES = 512 << 10;

  static @Nullable FrameLoop of(LoopOp loop, Planner.Calls calls, Plan step) {
    List<Value> stored =
        step.tasks().stream()
            .filter(task -> !Frame.mayBeView(task))
            .flatMap(task -> task.results().stream())
            .toList();
    boolean fits =
        step.tasks().stream()
                .allMatch(task -> task.results().stream().allMatch(Value::hasKnownShape))
            && bytesOf(stored) <= MOST_FRAME_BYTES
            && bytesOf(step.results())
                    + bytesOf(
                        step.inputs().subList(loop.carries(), loop.carries() + loop.sequences()))
                <= MOST_COPIED_BYTES;
    if (!fits) {
      return null;
    }
    List<Value> changing = step.inputs().subList(0, loop.carries() + loop.sequences());
    return new FrameLoop(
        loop, Planner.plan(Unrolling.apply(calls, changing), step.inputs(), false));
  }

  private static double bytesOf(List<Value> values) {
    return values.stream().mapToDouble(Value::bytes).sum();
  }

  /** Copies one array of an iteration between the frame and the run's memory. */
  private record Transfer(long inFrame, Matrix outside, long bytes) {
    void fetch(long trip) {
      Memory.copy(outside.address() + trip * outside.columnStride(), inFrame, bytes);
    }

    void deliver(long trip) {
      Memory.copy(inFrame, outside.address() + trip * outside.columnStride(), bytes);
    }
  }

  @Override
  public long iterate(long limit, Run run) {
    try (Frame frame = new Frame()) {
      List<Value> inputs = step.inputs();
      List<Matrix> sources = Stream.concat(run.state().stream(), run.rows().stream()).toList();
      List<Matrix> targets = Stream.concat(run.state().stream(), run.outputs().stream()).toList();
      Transfer[] fetched = new Transfer[sources.size()];
      Arrays.setAll(fetched, i -> transfer(frame.addChanging(inputs.get(i)), sources.get(i)));
      for (int i = 0; i < run.captured().size(); i++) {
        frame.addFixed(inputs.get(fetched.length + i), run.captured().get(i));
      }
      step.tasks().forEach(frame::add);
      Transfer[] delivered = new Transfer[targets.size()];
      Arrays.setAll(
          delivered, i -> transfer(frame.contiguous(step.results().get(i)), targets.get(i)));
      return repeat(limit, fetched, frame.calls(), delivered);
    }
  }

  private static Transfer transfer(Dense inFrame, Matrix outside) {
    return new Transfer(
        Frame.addressOf(inFrame), outside, Dense.byteSize(inFrame.dtype(), inFrame.shape()));
  }

  private long repeat(long limit, Transfer[] fetched, Runnable[] calls, Transfer[] delivered) {
    boolean isConditional = loop.form().isConditional();
    long trip = 0;
    for (;
        trip < limit && (!isConditional || Memory.getByte(fetched[0].outside().address()) != 0);
        trip++) {
      Stops.beforeIteration();
      runIteration(trip, fetched, calls, delivered);
    }
    return trip;
  }

  private static void runIteration(
      long trip, Transfer[] fetched, Runnable[] calls, Transfer[] delivered) {
    for (Transfer transfer : fetched) {
      transfer.fetch(trip);
    }
    for (Runnable call : calls) {
      call.run();
    }
    for (Transfer transfer : delivered) {
      transfer.deliver(trip);
    }
  }

  @Override
  public String describe() {
    return "in a frame";
  }
}
