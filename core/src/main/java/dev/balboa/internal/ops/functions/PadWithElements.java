package dev.balboa.internal.ops.functions;

import dev.balboa.PadMode;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.List;

/**
 * Pads a tensor with its own elements.
 *
 * @param widths how many, for each axis
 * @param mode which ones
 */
public record PadWithElements(List<Widths> widths, PadMode mode) implements Composite.Simple {
  /**
   * The padding of one axis.
   *
   * @param before that at its start
   * @param after that at its end
   */
  public record Widths(long before, long after) {}

  @Override
  public String name() {
    return "pad";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long[] sizes = inputs[0].shape().toArray();
    Arrays.setAll(sizes, axis -> sizes[axis] < 0 ? -1 : sizes[axis] + added(axis));
    return new Spec(inputs[0].dtype(), Shape.of(sizes));
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    Tensor padded = inputs[0];
    for (int axis = 0; axis < widths.size(); axis++) {
      if (added(axis) > 0) {
        Size size = Size.of(inputs[0], axis);
        Tensor length =
            RuntimeCheck.that(
                "pad", size.tensor().gt(0), "an empty axis has nothing to pad with", size.tensor());
        Tensor positions = Iota.of(size.plus(Size.of(added(axis)))).sub(widths.get(axis).before());
        padded = padded.take(source(positions, length), axis);
      }
    }
    return padded;
  }

  private long added(int axis) {
    return widths.get(axis).before() + widths.get(axis).after();
  }

  private Tensor source(Tensor positions, Tensor length) {
    return switch (mode) {
      case EDGE -> positions.maximum(0).minimum(length.sub(1));
      case WRAP -> positions.remainder(length);
      case REFLECT, SYMMETRIC -> {
        Tensor period = mode == PadMode.REFLECT ? length.sub(1).mul(2) : length.mul(2);
        Tensor phase = positions.remainder(period);
        yield phase.minimum(period.sub(phase).sub(mode == PadMode.REFLECT ? 0 : 1));
      }
    };
  }
}
