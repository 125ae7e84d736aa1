package dev.balboa.internal.serial;

import dev.balboa.Shape;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serial;
import java.io.Serializable;

/** Stands for a shape in a stream. Its name is permanent. */
public final class SerialShape implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private transient Shape shape;

  /** Takes a shape. */
  public SerialShape(Shape shape) {
    this.shape = shape;
  }

  @Serial
  private void writeObject(ObjectOutputStream stream) throws IOException {
    FormWriter.write(stream, out -> out.shape(shape));
  }

  @Serial
  private void readObject(ObjectInputStream stream) throws IOException, ClassNotFoundException {
    shape = FormReader.read(stream, "shape", FormReader::shape);
  }

  @Serial
  private Object readResolve() {
    return shape;
  }
}
