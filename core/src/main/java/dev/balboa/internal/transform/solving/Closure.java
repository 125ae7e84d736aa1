package dev.balboa.internal.transform.solving;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.transform.context.CondRegion;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.BodyRecorder;
import dev.balboa.internal.transform.trace.Node;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A user's function, recorded so that the traced tensors which it captured can be replaced by
 * others.
 */
public final class Closure {
  private final String op;
  private final Body body;
  private final List<Tensor> operands;

  /** Records a function of tensors like some samples. */
  public Closure(String op, Function<List<Tensor>, Tensor> function, List<Tensor> samples) {
    List<Object> sources;
    try (BodyRecorder recorder = BodyRecorder.open(op, _ -> new CondRegion(op, null, true, null))) {
      List<Tensor> parameters =
          samples.stream().map(sample -> recorder.parameter(Spec.of(sample))).toList();
      List<Node.Value> result = recorder.valuesOf(List.of(function.apply(parameters)));
      if (!recorder.assignedCells().isEmpty()) {
        throw new IllegalArgumentException(
            op + ": under a transform, the function must neither assign a variable nor draw.");
      }
      sources = recorder.sourcesOf(result);
      this.body = recorder.build(result, sources);
    }
    this.op = op;
    this.operands = BodyRecorder.operandsOf(sources);
  }

  /** Returns what it captured, but for the constants. */
  public List<Tensor> captured() {
    return operands.stream().filter(Tracer.class::isInstance).toList();
  }

  /** Returns the function with the next few of some tensors in place of those that it captured. */
  public Function<List<Tensor>, Tensor> with(Iterator<Tensor> replacements) {
    List<Tensor> bound =
        operands.stream()
            .map(operand -> operand instanceof Tracer ? replacements.next() : operand)
            .toList();
    return x -> body.apply(op, Stream.concat(x.stream(), bound.stream()).toList()).getFirst();
  }
}
