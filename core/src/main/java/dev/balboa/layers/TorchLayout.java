package dev.balboa.layers;

import dev.balboa.Tensor;
import java.util.Map;

/**
 * A record whose weights PyTorch names or lays out in another way. {@link StateDict} asks it to
 * convert them.
 */
public interface TorchLayout {
  /**
   * Changes the entries under this record, whose dotted names start after its own, into this
   * record's names and layout.
   */
  void fromTorch(Map<String, Tensor> entries);
}
