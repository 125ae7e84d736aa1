package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import java.io.InvalidObjectException;
import java.io.Serializable;

/** Gives the proxy that stands for a tensor in a Java stream. No tensor writes its own fields. */
public interface SerialProxies {
  /** The one implementation. */
  Hook<SerialProxies> HOOK = new Hook<>();

  /** Returns a tensor's proxy, or throws if its values cannot be read. */
  Serializable of(Tensor tensor);

  /**
   * Returns the error for a stream that holds an object's own fields, which nothing has checked.
   */
  static InvalidObjectException notAProxy(String subject) {
    return new InvalidObjectException(
        "the stream has a %s in a form that Balboa never writes.".formatted(subject));
  }
}
