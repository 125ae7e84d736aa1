package dev.balboa.internal.serial;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serial;
import java.io.Serializable;

/** Stands for a tensor in a stream. Its name is permanent. */
public final class SerialTensor implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private transient Dense tensor;

  /** Takes a tensor, or throws an {@link IllegalStateException} if it cannot be read. */
  public SerialTensor(Tensor tensor) {
    this.tensor = ComplexTensor.packed(Format.OP, tensor);
  }

  @Serial
  private void writeObject(ObjectOutputStream stream) throws IOException {
    FormWriter.write(stream, out -> out.tensor(tensor));
  }

  @Serial
  private void readObject(ObjectInputStream stream) throws IOException, ClassNotFoundException {
    tensor = FormReader.read(stream, "tensor", FormReader::tensor);
  }

  @Serial
  private Object readResolve() {
    return ComplexTensor.unpacked(tensor).keep();
  }
}
