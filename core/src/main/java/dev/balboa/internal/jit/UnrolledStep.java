package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.Unrolled;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Several calls on tiny tensors, which a {@link Frame} runs as one stretch of scalar code.
 *
 * @param kernel that code
 * @param calls what runs where one of its checks fails, and outside a frame
 */
record UnrolledStep(Unrolled kernel, Plan calls) implements Step {
  /**
   * Joins calls, each of which can be unrolled.
   *
   * @param results those of their results that are read afterwards
   * @param changing the values that differ from one iteration to the next
   */
  static Task task(List<Task> calls, List<Value> results, Set<Value> changing) {
    List<Value> inputs = inputsOf(calls).sorted(Comparator.comparing(changing::contains)).toList();
    Scalariser scalariser = new Scalariser();
    inputs.forEach(scalariser::addInput);
    calls.forEach(scalariser::tryAdd);

    Step step =
        new UnrolledStep(
            new Unrolled(scalariser.codelet(results), scalariser.checks()),
            new Plan(inputs, calls, results, false));
    return new Task(step, inputs, results);
  }

  /** Returns what some calls read, but for constants and their own results. */
  static Stream<Value> inputsOf(List<Task> calls) {
    Set<Value> own =
        calls.stream().flatMap(call -> call.results().stream()).collect(Collectors.toSet());
    return calls.stream()
        .flatMap(call -> call.inputs().stream())
        .distinct()
        .filter(x -> !x.isConstant() && !own.contains(x));
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    return calls.run(inputs, buffers);
  }

  @Override
  public Runnable bind(Frame frame, Dense[] inputs, Dense[] results, Runnable general) {
    LongStream places =
        Stream.concat(Stream.of(inputs), Stream.of(results))
            .flatMapToLong(UnrolledStep::addressesOf);
    long fixed =
        Stream.of(inputs)
            .takeWhile(x -> !frame.changes(x))
            .mapToLong(x -> x.shape().numElements())
            .sum();
    BooleanSupplier unrolled = kernel.bind(places.toArray(), (int) fixed);
    return () -> {
      if (!unrolled.getAsBoolean()) {
        general.run();
      }
    };
  }

  private static LongStream addressesOf(Dense tensor) {
    Operand operand = Frame.operand(tensor, tensor.rank());
    long[] sizes = tensor.shape().toArray();
    return LongStream.range(0, tensor.shape().numElements())
        .map(i -> operand.addressAt(sizes, sizes.length, i));
  }

  @Override
  public String describe() {
    return "unrolled";
  }

  @Override
  public boolean canFail() {
    return true;
  }

  @Override
  public List<Plan> plans() {
    return List.of(calls);
  }
}
