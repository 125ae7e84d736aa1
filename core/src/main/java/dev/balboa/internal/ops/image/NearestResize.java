package dev.balboa.internal.ops.image;

import static dev.balboa.DType.FLOAT32;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.stream.IntStream;

/**
 * A {@link Resize} that copies pixels. The inputs are the images, and the new height and width as
 * int64 scalars.
 *
 * @param resize where the pixels lie
 */
public record NearestResize(Resize resize) implements Composite.Simple {
  @Override
  public String name() {
    return resize.name();
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long[] sizes = inputs[0].shape().toArray();
    sizes[1] = Size.of(inputs[1]).value();
    sizes[2] = Size.of(inputs[2]).value();
    return new Spec(inputs[0].dtype(), Shape.of(sizes));
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    return resize.inTensorCalls(inputs[0], Size.of(inputs[1]), Size.of(inputs[2]));
  }

  /** Returns whether places that are rounded to float32 pick the same pixels along an axis. */
  public boolean holdsInFloat32(long size, long count) {
    if (resize.precision() == FLOAT32) {
      return true;
    } else if (size < 0 || count < 0) {
      return false;
    }
    long[] exact = Resize.exactNearest(Size.of(size), Size.of(count)).toLongArray();
    float step = (float) size / (float) count;
    return IntStream.range(0, exact.length)
        .allMatch(i -> (long) (((float) i + 0.5f) * step) == exact[i]);
  }
}
