package dev.balboa.internal.ops.image;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.image.BilinearKernel;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The commonest {@link CropAndResize} in one pass: bilinear, and all in float32. The inputs are the
 * images, the boxes, the int64 numbers of their images, which have been checked, and an int64
 * vector of the height and width.
 *
 * @param composed the same in tensor calls, which gives the gradient and the batching rule
 */
public record BilinearCrop(CropAndResize composed) implements SimpleOp {
  @Override
  public String name() {
    return composed.name();
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    CropAndResize.checkShapes(name(), inputs[0], inputs[1], inputs[2]);
    return Pixels.resized(name(), inputs[0].shape(), inputs[1].shape().size(0), inputs[3]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    Shape images = inputs[0].shape();
    float[] boxes = inputs[1].toFloatArray();
    long[] owners = inputs[2].toLongArray();
    return new BilinearKernel(images, (float) composed.outside())
        .run(
            inputs[0],
            result,
            box ->
                new BilinearKernel.Lattice(
                    Objects.checkIndex(owners[(int) box], images.size(0)),
                    places(boxes, 4 * (int) box, images.size(1), result.shape().size(1)),
                    places(boxes, 4 * (int) box + 1, images.size(2), result.shape().size(2))));
  }

  /**
   * Rounds at the same steps as {@link CropAndResize}, so that both find the same places inside.
   */
  private static BilinearKernel.Places places(float[] boxes, int at, long size, long count) {
    float last = (float) (size - 1);
    float step = (boxes[at + 2] - boxes[at]) * last / (float) Math.max(count - 1, 1);
    double first = (double) (count > 1 ? boxes[at] : (boxes[at] + boxes[at + 2]) / 2) * last;
    return number -> {
      float place = (float) (first + (float) number * step);
      return place >= 0 && place <= last ? place : Float.NaN;
    };
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return Balboa.grad(
        x -> {
          List<Tensor> varied = new ArrayList<>(List.of(inputs));
          varied.set(input, x);
          return inTensorCalls(varied).mul(upstream).sum();
        },
        inputs[input]);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Stacks.sharedSizes(name(), inputs[3]);
    return Stacks.composed(inputs, this::inTensorCalls);
  }

  /** Computes the same from other ops. */
  public Tensor inTensorCalls(List<Tensor> in) {
    List<Size> sizes = Stacks.entries(in.get(3));
    return composed.inTensorCalls(in.get(0), in.get(1), in.get(2), sizes.get(0), sizes.get(1));
  }
}
