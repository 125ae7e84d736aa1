package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.PassThrough;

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
    return recorder == null ? tensor : new NamedValue(name).call(recorder.lift(tensor));
  }
}
