package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.storage.LruCache;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The formula of a group, without its shapes. Equal recipes share a kernel, so the layers of a
 * network and the plans for other batch sizes need no new compiling.
 */
final class Recipe {
  /** A large model has under a hundred. Each can hold 100 KB of the JVM's code cache. */
  private static final int MOST_KERNELS = 256;

  /** A plan holds its own kernels, so eviction only ends the sharing. */
  private static final LruCache<Key, Object> KERNELS = new LruCache<>(MOST_KERNELS);

  /** One value of the formula. The inputs come before all of these. */
  private sealed interface Line {}

  private record Constant(Element type, long bits) implements Line {}

  private record Apply(Formula formula, List<Integer> arguments) implements Line {}

  private record Key(
      List<Element> inputs, List<Line> lines, int result, Element output, List<Object> closing) {}

  private final Map<Value, Integer> numbers = new HashMap<>();
  private final List<Element> inputs = new ArrayList<>();
  private final List<Line> lines = new ArrayList<>();
  private final int result;
  private final Element output;

  /** Takes element-wise calls and broadcasts in order. Their other inputs are scalar constants. */
  Recipe(List<Task> calls, List<Value> loaded, Value last) {
    for (Value input : loaded) {
      numbers.put(input, inputs.size());
      inputs.add(Types.element(input.dtype()));
    }
    for (Task call : calls) {
      List<Integer> arguments = new ArrayList<>();
      Group.operandsOf(call).forEach(operand -> arguments.add(numberOf(operand)));
      numbers.put(
          call.result(),
          call.settledOp() instanceof Broadcast
              ? arguments.getFirst()
              : add(new Apply(Group.kernelOf(call).formula(), arguments)));
    }
    this.result = numberOf(last);
    this.output = Types.element(last.dtype());
  }

  private int numberOf(Value value) {
    return numbers.computeIfAbsent(
        value, _ -> add(new Constant(Types.element(value.dtype()), value.constant().bitsAt(0))));
  }

  private int add(Line line) {
    lines.add(line);
    return inputs.size() + lines.size() - 1;
  }

  /** Returns the kernel that stores the last value. */
  Elementwise map() {
    return (Elementwise) shared(List.of(), () -> Elementwise.of("fused", formula()));
  }

  /** Returns the kernel that reduces the last value. */
  AxisKernel reduction(Reduce op) {
    DType total = Types.working(op.type());
    return (AxisKernel)
        shared(List.of(op.reducer(), total), () -> op.reducer().kernels().kernel(formula(), total));
  }

  private Object shared(List<Object> closing, Supplier<Object> maker) {
    return KERNELS.computeIfAbsent(
        new Key(inputs, lines, result, output, closing), _ -> maker.get());
  }

  /**
   * Rounds each intermediate value to the type that it would be stored in, so that fusion changes
   * no bit of the result.
   */
  private Formula formula() {
    List<Expr> values = new ArrayList<>();
    inputs.forEach(input -> values.add(Expr.input(values.size(), input.stored())));
    for (Line line : lines) {
      values.add(
          switch (line) {
            case Constant(Element type, long bits) -> type.constant(bits);
            case Apply(Formula formula, List<Integer> arguments) ->
                formula.on(arguments.stream().map(values::get).toList());
          });
    }
    return new Formula(inputs, output, values.get(result).as(output.stored()));
  }
}
