package dev.balboa.internal.jit;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Tree;
import dev.balboa.internal.transform.autodiff.Pullback;
import dev.balboa.internal.transform.batching.Batcher;
import dev.balboa.internal.transform.trace.Body;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A compiled body wrapped as one op, which is how {@code grad} and {@code vmap} see a compiled
 * function. Its gradient and its batched form are compiled in turn.
 */
final class Program implements Op {
  private record Backward(
      List<Tensor> inputs, List<@Nullable Tensor> upstream, List<Boolean> wanted) {}

  private record Rows(Size count, List<Mapped> inputs) {}

  private final Body body;

  /** The body's last inputs, which the op does not take. */
  private final List<Tensor> constants;

  private final Function<Backward, List<@Nullable Tensor>> backward =
      new CompiledFunction<>(this::pullBack);
  private final Function<Rows, List<Mapped>> batched =
      new CompiledFunction<>(rows -> Batcher.run(rows.count(), rows.inputs(), this::replay));
  private volatile @Nullable Plan plan;

  Program(Body body, List<Tensor> constants) {
    this.body = body;
    this.constants = constants;
  }

  /** Returns the plan. It is made when first needed, which under {@code vmap} is never. */
  Plan plan() {
    Plan made = plan;
    if (made == null) {
      made = Planner.plan(body, withConstants(parameters()), /* isOutermost= */ true);
      plan = made;
    }
    return made;
  }

  /** Records a function of some values of a plan. */
  static Program of(UnaryOperator<List<Tensor>> function, List<Value> arguments) {
    return Recording.of(function, Tree.of(CompiledFunction.OP, List.of(Value.operands(arguments))))
        .program();
  }

  /** Adds the body's calls to those of another plan, and returns its results. */
  List<Value> inlineInto(Simplifier simplifier, List<Value> arguments) {
    return simplifier.inline(body, withConstants(arguments));
  }

  /** Records and plans the body's calls anew, to no end but the exercise. */
  void compileAgain() {
    Plan _ = of(this::replay, parameters()).plan();
  }

  private List<Value> withConstants(List<Value> arguments) {
    List<Value> inputs = new ArrayList<>(arguments);
    constants.forEach(constant -> inputs.add(new Value((Dense) constant)));
    return inputs;
  }

  private List<Value> parameters() {
    return body.inputs().stream()
        .limit(body.inputs().size() - constants.size())
        .map(input -> new Value(input.spec()))
        .toList();
  }

  @Override
  public String name() {
    return CompiledFunction.OP;
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Spec[] specs = new Spec[body.results().size()];
    Arrays.setAll(specs, body::resultSpec);
    return specs;
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] specs) {
    Dense[] results = plan().run(inputs, new Buffers());
    Arrays.asList(results).forEach(Buffers::handOver);
    return results;
  }

  /** The compiled gradient computes again what it needs of the forward pass. */
  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    List<Boolean> flags = IntStream.range(0, wanted.length).mapToObj(i -> wanted[i]).toList();
    return backward
        .apply(new Backward(List.of(inputs), Arrays.asList(upstream), flags))
        .toArray(new Tensor[0]);
  }

  private List<@Nullable Tensor> pullBack(Backward call) {
    return Pullback.of(name(), this::replay, call.inputs(), call.wanted()::get)
        .apply(call.upstream());
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    return batched.apply(new Rows(count, List.of(inputs))).toArray(Mapped[]::new);
  }

  private List<Tensor> replay(List<Tensor> inputs) {
    return body.apply(name(), Stream.concat(inputs.stream(), constants.stream()).toList());
  }
}
