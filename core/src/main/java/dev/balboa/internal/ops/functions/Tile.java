package dev.balboa.internal.ops.functions;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.List;

/**
 * Repeats a whole tensor along each axis.
 *
 * @param times how often, for each axis
 */
public record Tile(List<Long> times) implements Composite.Simple {
  @Override
  public String name() {
    return "tile";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long[] sizes = inputs[0].shape().toArray();
    Arrays.setAll(
        sizes,
        axis ->
            sizes[axis] < 0 ? -1 : Size.of(sizes[axis]).times(Size.of(times.get(axis))).value());
    return new Spec(inputs[0].dtype(), Shape.of(sizes));
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    Tensor tiled = inputs[0];
    for (int axis = times.size() - 1; axis >= 0; axis--) {
      if (times.get(axis) != 1) {
        tiled = Arrangements.stretch(tiled, axis, axis, Size.of(times.get(axis)));
      }
    }
    return tiled;
  }
}
