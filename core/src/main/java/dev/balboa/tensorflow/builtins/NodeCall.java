package dev.balboa.tensorflow.builtins;

import dev.balboa.DType;
import dev.balboa.GraphValue;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.tensorflow.text.TextOperation;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** The inputs of one execution of a node. Each method refuses a value of another kind. */
public final class NodeCall implements TextOperation.Operands {
  private final Object[] values;
  private final Run run;

  /** Takes live inputs. */
  public NodeCall(Object[] values, Run run) {
    this.values = values;
    this.run = run;
  }

  Run run() {
    return run;
  }

  Object value(int position) {
    if (position >= values.length) {
      throw new IllegalArgumentException(
          "it has %s inputs, which is too few.".formatted(values.length));
    }
    return values[position];
  }

  Object[] valuesFrom(int position) {
    return Arrays.copyOfRange(values, position, values.length);
  }

  <T> T value(int position, Class<T> kind) {
    return EdgeValues.as(kind, value(position));
  }

  @Override
  public int count() {
    return values.length;
  }

  @Override
  public Tensor tensor(int position) {
    return EdgeValues.tensor(value(position), run);
  }

  @Override
  public ByteStrings strings(int position) {
    return run.strings().decode(tensor(position));
  }

  /** Returns results as they lie on edges. */
  Object[] outputs(List<? extends GraphValue> results) {
    return results.stream()
        .map(result ->
            result instanceof ByteStrings strings ? run.strings().encode(strings) : result)
        .toArray();
  }

  /** Returns all the inputs, as tensors. */
  public List<Tensor> tensors() {
    Tensor[] tensors = new Tensor[values.length];
    for (int i = 0; i < tensors.length; i++) {
      tensors[i] = tensor(i);
    }
    return List.of(tensors);
  }

  Tensor scalar(int position) {
    Tensor tensor = tensor(position);
    if (tensor.rank() != 0) {
      throw new InvalidShapeException(
          "input %s must be a scalar, not %s.".formatted(position, Spec.of(tensor)));
    }
    return tensor;
  }

  int integer(int position) {
    return integerAt(scalar(position), 0);
  }

  int[] integers(int position) {
    Tensor tensor = tensor(position);
    if (tensor.rank() != 1) {
      throw new InvalidShapeException(
          "input %s must be a vector, not %s.".formatted(position, Spec.of(tensor)));
    }
    int[] values = new int[Math.toIntExact(tensor.size(0))];
    Arrays.setAll(values, i -> integerAt(tensor, i));
    return values;
  }

  private static int integerAt(Tensor tensor, int position) {
    return Math.toIntExact(
        Scalars.toLong(tensor.dtype(), Dispatch.values("an index", tensor).bitsAt(position)));
  }

  /** Returns sizes with -1 for those unknown or traced, or an unknown rank for a scalar. */
  Shape shape(int position) {
    Tensor sizes = tensor(position);
    if (sizes.rank() == 0) {
      return Shape.unknown();
    }
    long[] entries = Sizes.entries(sizes.cast(DType.INT64));
    return Shape.of(
        LongStream.of(entries).map(size -> size == Sizes.UNKNOWN ? -1 : size).toArray());
  }
}
