package dev.balboa.internal.ops.matmul;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.reduction.SumTo;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Shortcut;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The gradients of attention's query, key and value. The inputs are the op's own, its result, and
 * the gradient of that.
 *
 * @param forward the op
 */
public record AttentionGradient(Attention forward) implements Shortcut {
  private static final int RESULTS = 3;

  Tensor[] callAll(Tensor[] inputs, Tensor result, Tensor upstream) {
    Tensor[] all = Arrays.copyOf(inputs, inputs.length + 2);
    all[inputs.length] = result;
    all[inputs.length + 1] = upstream;
    return Dispatch.callAll(this, all);
  }

  private static <T> T[] forwardInputs(T[] inputs) {
    return Arrays.copyOf(inputs, inputs.length - 2);
  }

  @Override
  public String name() {
    return "attentionGradient";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    return Stream.of(inputs).limit(RESULTS).map(Spec::of).toArray(Spec[]::new);
  }

  @Override
  public Tensor[] expandAll(Tensor[] inputs) {
    @Nullable Tensor[] all = forward.pulledBack(forwardInputs(inputs), inputs[inputs.length - 1]);
    return IntStream.range(0, RESULTS)
        .mapToObj(i -> Objects.requireNonNull(all[i]))
        .toArray(Tensor[]::new);
  }

  @Override
  public boolean suits(Tensor[] inputs) {
    return forward.suits(forwardInputs(inputs));
  }

  /** Only the calls keep an unused NaN out of the gradients. */
  @Override
  public Dense @Nullable [] tryRun(Dense[] inputs, Spec[] results) {
    Dense result = inputs[inputs.length - 2];
    Dense[] gradients = new Dense[RESULTS];
    Arrays.setAll(
        gradients,
        i ->
            Dense.allocate(
                new Spec(result.dtype(), overBatch(results[i].shape(), result.shape(), i > 0))));
    try (Workspace work = new Workspace()) {
      forward
          .kernel(work, forwardInputs(inputs))
          .backward(
              work.operand(result),
              work.operand(inputs[inputs.length - 1]),
              Stream.of(gradients).map(work::target).toList());
    }
    if (!Stream.of(gradients).allMatch(SumsOfProducts::isFinite)) {
      return null;
    }
    Arrays.setAll(gradients, i -> (Dense) SumTo.apply(gradients[i], inputs[i].shapeTensor()));
    return gradients;
  }

  /** Returns an operand's shape once it is broadcast to the result's batch. */
  private Shape overBatch(Shape own, Shape result, boolean isShared) {
    int batchAxes = own.rank() - (isShared && forward.group() > 1 ? 3 : 2);
    return result.slice(0, batchAxes).concatenateWith(own.slice(batchAxes, own.rank()));
  }
}
