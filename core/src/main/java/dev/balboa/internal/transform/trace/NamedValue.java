package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.ComplexParts;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.PassThrough;
import java.util.stream.Stream;

/**
 * Its input, under a name that a user chose.
 *
 * @param name the name, within its scope
 */
public record NamedValue(String name) implements PassThrough {
  /** Names a tensor, if this thread is tracing. */
  public static Tensor give(String name, Tensor tensor) {
    NodeNames.check("named", name);
    Dispatch.usable("named", tensor);
    Recorder recorder = Recorder.current();
    if (tensor instanceof ComplexTensor) {
      // A transform between here and the graph could not follow the joined value.
      return recorder instanceof GraphRecorder graph
              && Stream.of(tensor.real(), tensor.imag())
                  .allMatch(part -> part instanceof Dense || part instanceof Symbol)
          ? ComplexParts.of(new NamedValue(name).call(graph.joined(tensor)))
          : new ComplexTensor(
              give(name + "_real", tensor.real()), give(name + "_imag", tensor.imag()));
    }
    return recorder == null ? tensor : new NamedValue(name).call(recorder.lift(tensor));
  }
}
