package dev.balboa;

import dev.balboa.internal.serial.GraphCodec;
import dev.balboa.internal.serial.SerialTensor;
import dev.balboa.internal.tensor.SerialProxies;
import dev.balboa.tensorflow.model.MetaGraphCodec;
import java.io.Serializable;
import java.util.function.Supplier;

/**
 * Connects each {@link Hook} to the layer that serves it. These are classes and not lambdas, since
 * every program's start would pay for spinning those.
 */
final class Hooks {
  private Hooks() {}

  static void set() {
    SerialProxies.HOOK.set(new Proxies());
    GraphCodec.HOOK.set(new Codecs());
  }

  private static final class Proxies implements SerialProxies {
    @Override
    public Serializable of(Tensor tensor) {
      return new SerialTensor(tensor);
    }
  }

  private static final class Codecs implements Supplier<GraphCodec> {
    @Override
    public GraphCodec get() {
      return new MetaGraphCodec();
    }
  }
}
