package dev.balboa.onnx.model;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.Serial;
import java.io.Serializable;

/**
 * Stands for an ONNX graph in a stream. Its name is permanent.
 *
 * @param model what the model's file would hold
 */
@SuppressWarnings("ArrayRecordComponent")
record SerialOnnxGraph(byte[] model) implements Serializable {
  @Serial
  private Object readResolve() throws InvalidObjectException {
    try {
      return OnnxGraph.parse(model, null);
    } catch (IOException damage) {
      throw new InvalidObjectException(damage.getMessage(), damage);
    }
  }
}
