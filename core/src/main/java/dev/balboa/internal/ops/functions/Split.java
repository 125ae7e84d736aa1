package dev.balboa.internal.ops.functions;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.Collections;
import java.util.stream.IntStream;

/**
 * Views of equal parts along an axis.
 *
 * @param parts how many
 * @param axis the axis, counted from the front
 */
public record Split(int parts, int axis) implements Composite {
  @Override
  public String name() {
    return "split";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    long[] sizes = inputs[0].shape().toArray();
    sizes[axis] = knownPartLength(inputs[0]);
    return Collections.nCopies(parts, new Spec(inputs[0].dtype(), Shape.of(sizes)))
        .toArray(Spec[]::new);
  }

  @Override
  public Tensor[] expandAll(Tensor[] inputs) {
    Tensor x = inputs[0];
    Size each = partLength(x);
    return IntStream.range(0, parts)
        .mapToObj(i -> DynamicSlice.along(x, axis, each.times(Size.of(i)), each))
        .toArray(Tensor[]::new);
  }

  private Size partLength(Tensor x) {
    long known = knownPartLength(x);
    if (known >= 0) {
      return Size.of(known);
    }
    Tensor length = Size.of(x, axis).tensor();
    Tensor even = length.remainder(parts).eq(0);
    return Size.of(RuntimeCheck.that(name(), even, complaint(x), length.floorDivide(parts)));
  }

  /** Returns -1 if only a run can tell. */
  private long knownPartLength(Tensor x) {
    long length = x.shape().size(axis);
    if (parts <= 0 || (length >= 0 && length % parts != 0)) {
      throw new IllegalArgumentException(name() + ": " + complaint(x) + ".");
    }
    return length < 0 ? -1 : length / parts;
  }

  private String complaint(Tensor x) {
    return "cannot divide axis %s of %s into %s equal parts".formatted(axis, Spec.of(x), parts);
  }
}
