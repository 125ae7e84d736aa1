package dev.balboa.internal.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.NodeNames;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.PassThrough;
import dev.balboa.internal.tensor.Spec;

/**
 * Its input, under a name that a user chose.
 *
 * @param name the name, within its scope
 */
public record Name(String name) implements PassThrough {
  /** Names a tensor, if this thread is tracing. */
  public static Tensor give(String name, Tensor tensor) {
    NodeNames.check("named", name);
    Dispatch.usable("named", tensor);
    Recorder recorder = Recorder.current();
    return recorder == null ? tensor : new Name(name).call(recorder.lift(tensor));
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    return graph.named(inputs[0]);
  }
}
