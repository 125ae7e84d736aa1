package dev.balboa.internal.transform.export;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.context.CondRegion;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.BodyRecorder;
import dev.balboa.internal.transform.trace.Node;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Some tensor calls on the values of a graph that is being written, recorded so that each can be
 * exported in turn.
 *
 * @param body the calls
 * @param arguments what to pass for its inputs
 * @param <P> the format's handle on a value
 */
public record RecordedCalls<P>(Body body, List<P> arguments) {
  /** A value of a graph that is being written. */
  public interface Operand {
    /** Returns its type. */
    DType dtype();

    /** Returns what is known of its shape. */
    Shape shape();

    /** Returns its elements, if they are known. */
    @Nullable Tensor constant();
  }

  /**
   * Records calls. Those on constants alone are folded, and the new constants are written with a
   * function.
   */
  public static <P extends Operand> RecordedCalls<P> of(
      P[] inputs, Function<Tensor[], List<Tensor>> calls, Function<Tensor, P> constant) {
    List<P> arguments = new ArrayList<>();
    IdentityHashMap<Object, P> constants = new IdentityHashMap<>();
    List<Object> sources;
    Body body;
    try (BodyRecorder recorder =
        BodyRecorder.open("export", _ -> new CondRegion("export", null, true, null))) {
      Tensor[] operands = new Tensor[inputs.length];
      for (int i = 0; i < inputs.length; i++) {
        Tensor value = inputs[i].constant();
        if (value != null) {
          constants.put(value, inputs[i]);
          operands[i] = value;
        } else {
          arguments.add(inputs[i]);
          operands[i] = recorder.parameter(new Spec(inputs[i].dtype(), inputs[i].shape()));
        }
      }
      List<Node.Value> results = recorder.valuesOf(calls.apply(operands));
      sources = recorder.sourcesOf(results);
      body = recorder.build(results, sources);
    }
    for (Object source : sources) {
      arguments.add(constants.computeIfAbsent(source, _ -> constant.apply((Tensor) source)));
    }
    return new RecordedCalls<>(body, arguments);
  }
}
