package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.internal.transform.control.LoopForm;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.internal.transform.control.RowStack;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a compiled loop. Ownership of the state passes from each iteration to the next, so a step
 * may update it in place.
 */
final class LoopStep implements Step {
  /** Fewer iterations do not repay setting up a small loop. */
  private static final int FEWEST_SMALL = 3;

  private final LoopOp loop;
  private final Plan step;

  /** The positions, among the loop's inputs, of the captured tensors that the plan takes. */
  private final int[] captured;

  private final @Nullable SmallLoop small;
  private final LoopInvariants divided;

  private LoopStep(LoopOp loop, Plan step, int[] captured, @Nullable SmallLoop small) {
    this.divided = LoopInvariants.of(step, loop.carries() + loop.sequences());
    this.small = small;
    this.loop = loop;
    this.step = step;
    this.captured = captured;
  }

  static Task task(LoopOp loop, List<Value> inputs, List<Spec> specs) {
    int firstCaptured = 1 + loop.carries() + loop.sequences();
    List<Value> arguments = new ArrayList<>();
    for (int i = 1; i < inputs.size(); i++) {
      Value input = inputs.get(i);
      arguments.add(
          i >= firstCaptured
              ? input.twin()
              : new Value(i <= loop.carries() ? specs.get(i) : LoopOp.rowOf(input)));
    }
    Planner.Calls calls = Planner.simplified(loop.step(), arguments);
    Plan step = Planner.plan(calls, arguments, false);
    int[] captured =
        IntStream.range(firstCaptured, inputs.size())
            .filter(i -> !inputs.get(i).isConstant())
            .toArray();
    List<Value> results = new ArrayList<>();
    for (int i = 0; i < specs.size(); i++) {
      results.add(
          new Value(
              i <= loop.carries()
                  ? specs.get(i)
                  : stackSpec(specs.get(i), step.resultSpec(i - 1))));
    }
    return new Task(
        new LoopStep(loop, step, captured, SmallLoop.of(loop, calls, step)), inputs, results);
  }

  /** With a known number of rows above 0, the plan knows as much of a stack as of its rows. */
  private static Spec stackSpec(Spec traced, Spec row) {
    long rows = traced.shape().size(0);
    return rows > 0
        ? new Spec(traced.dtype(), Shape.vector(rows).concatenateWith(row.shape()))
        : traced;
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Spec[] specs = loop.inferAll(inputs);
    Dense[] state = Arrays.copyOfRange(inputs, 1, 1 + loop.carries());
    if (!loop.continues(0, inputs[0], state)) {
      Dense[] results = Buffers.own(() -> loop.runAll(inputs, specs));
      Buffers.release(inputs);
      return results;
    }
    if (small != null && inputs[0].bitsAt(0) >= FEWEST_SMALL) {
      Dense[] results = Buffers.own(() -> iterateInPlace(small, inputs));
      Buffers.release(inputs);
      return results;
    }
    Dense[] results = Buffers.own(() -> iterate(inputs, state, specs, buffers));
    // The last state is among the results, which have been given uses of their own.
    System.arraycopy(state, 0, inputs, 1, state.length);
    Buffers.release(inputs);
    return results;
  }

  private Dense[] iterate(Dense[] inputs, Dense[] state, Spec[] specs, Buffers buffers) {
    List<RowStack> stacks = loop.newStacks(inputs[0]);
    Dense[] invariants = divided.compute(capturedOf(inputs), buffers);
    long trips = 0;
    for (; loop.continues(trips, inputs[0], state); trips++) {
      long position = loop.position(trips, inputs[0]);
      Dense[] results = divided.each().run(arguments(inputs, state, position, invariants), buffers);
      for (int i = 0; i < state.length; i++) {
        state[i] = results[i];
        if (!results[i].shape().equals(specs[1 + i].shape())) {
          loop.form().carries().get(i).checked(loop.name(), specs[1 + i], results[i]);
        }
      }
      for (int i = 0; i < stacks.size(); i++) {
        stacks.get(i).set(position, results[state.length + i]);
        Buffers.release(results[state.length + i]);
      }
    }
    Buffers.release(invariants);
    List<Dense> results = new ArrayList<>(List.of(Scalars.ofBits(DType.INT64, trips)));
    results.addAll(List.of(state));
    stacks.forEach(stack -> results.add((Dense) stack.finish()));
    return results.toArray(Dense[]::new);
  }

  private Dense[] iterateInPlace(SmallLoop form, Dense[] inputs) {
    long limit = inputs[0].bitsAt(0);
    Dense[] results = new Dense[1 + step.results().size()];

    SmallLoop.Run run =
        new SmallLoop.Run(
            new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), capturedOf(inputs));
    try (Workspace work = new Workspace()) {
      for (int i = 1; i < results.length; i++) {
        Spec spec = step.resultSpec(i - 1);
        if (i <= loop.carries()) {
          results[i] = Dense.allocate(spec);
          run.state().add(new Matrix(work.outputFrom(results[i], spec.dtype(), inputs[i]), 0, 0));
        } else {
          results[i] =
              Dense.allocate(spec.dtype(), Shape.vector(limit).concatenateWith(spec.shape()));
          run.outputs()
              .add(
                  inTurn(
                      work.output(results[i]), Dense.byteSize(spec.dtype(), spec.shape()), limit));
        }
      }
      for (int i = 1 + loop.carries(); i <= loop.carries() + loop.sequences(); i++) {
        run.rows().add(denseRows(work, inputs[i].rows(0, limit)));
      }
      results[0] = Scalars.ofBits(DType.INT64, form.iterate(limit, run));
    }
    return results;
  }

  /** The state is copied to the places of its results, and the loop runs on those. */
  @Override
  public Runnable bind(Frame frame, Dense[] inputs, Dense[] results, Runnable general) {
    List<Dense> sequences =
        List.of(inputs).subList(1 + loop.carries(), 1 + loop.carries() + loop.sequences());
    if (small == null
        || frame.changes(inputs[0])
        || inputs[0].bitsAt(0) <= 0
        || !sequences.stream().allMatch(x -> x.row(0).isContiguous())) {
      return general;
    }
    long limit = inputs[0].bitsAt(0);
    LongUnaryOperator iterate = small.bind(frame, runInFrame(limit, inputs, sequences, results));
    Runnable start =
        Frame.inOrder(
            IntStream.rangeClosed(1, loop.carries())
                .mapToObj(i -> Frame.copying(inputs[i], results[i]))
                .toList());
    long trips = Frame.addressOf(results[0]);
    boolean isConditional = loop.form().isConditional();
    return () -> {
      start.run();
      boolean isEntered = !isConditional || Memory.getByte(Frame.addressOf(results[1])) != 0;
      Memory.setLong(trips, isEntered ? iterate.applyAsLong(limit) : 0);
    };
  }

  private SmallLoop.Run runInFrame(
      long limit, Dense[] inputs, List<Dense> sequences, Dense[] results) {
    Function<Dense, Matrix> rows = x -> inTurn(Frame.addressOf(x), x.strides()[0], limit);
    return new SmallLoop.Run(
        Stream.of(results)
            .skip(1)
            .limit(loop.carries())
            .map(x -> new Matrix(Frame.addressOf(x), 0, 0))
            .toList(),
        sequences.stream().map(rows).toList(),
        Stream.of(results).skip(1L + loop.carries()).map(rows).toList(),
        capturedOf(inputs));
  }

  private Matrix denseRows(Workspace work, Dense sequence) {
    Dense first = sequence.row(0);
    long stride = sequence.strides()[0];
    long count = sequence.size(0);
    if (first.isContiguous()) {
      return inTurn(work.address(sequence), stride, count);
    }
    return stride == 0
        ? new Matrix(work.contiguous(first, first.dtype()), 0, 0)
        : inTurn(
            work.contiguous(sequence, first.dtype()),
            Dense.byteSize(first.dtype(), first.shape()),
            count);
  }

  /** Returns some rows as the columns of a matrix, in the order in which the loop meets them. */
  private Matrix inTurn(long address, long stride, long count) {
    return loop.form().kind() == LoopForm.Kind.BACKWARD
        ? new Matrix(address + (count - 1) * stride, 0, -stride)
        : new Matrix(address, 0, stride);
  }

  private List<Dense> capturedOf(Dense[] inputs) {
    return IntStream.of(captured).mapToObj(i -> inputs[i]).toList();
  }

  private Dense[] arguments(Dense[] inputs, Dense[] state, long position, Dense[] invariants) {
    int rows = loop.sequences();
    Dense[] arguments = Arrays.copyOf(state, state.length + rows + invariants.length);
    for (int i = state.length; i < arguments.length; i++) {
      arguments[i] =
          i < state.length + rows
              ? inputs[1 + i].row(position)
              : invariants[i - state.length - rows];
      Buffers.retain(arguments[i]);
    }
    return arguments;
  }

  @Override
  public String describe() {
    return small == null ? loop.name() : loop.name() + " " + small.describe();
  }

  @Override
  public boolean canFail() {
    return true;
  }

  @Override
  public List<Plan> plans() {
    if (small != null) {
      return List.of(small instanceof FrameLoop framed ? framed.step() : step);
    }
    return divided.before().tasks().isEmpty()
        ? List.of(divided.each())
        : List.of(divided.before(), divided.each());
  }
}
