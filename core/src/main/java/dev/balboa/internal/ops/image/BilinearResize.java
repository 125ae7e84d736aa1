package dev.balboa.internal.ops.image;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.image.BilinearKernel;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/**
 * The commonest {@link Resize} in one pass: bilinear, and all in float32. The inputs are the images
 * and an int64 vector of the new height and width.
 *
 * @param composed the same in tensor calls, which gives the gradient
 */
public record BilinearResize(Resize composed) implements SimpleOp {
  @Override
  public String name() {
    return composed.name();
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Shape images = inputs[0].shape();
    return Pixels.resized(name(), images, images.size(0), inputs[1]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    Shape images = inputs[0].shape();
    BilinearKernel.Places rows = places(images.size(1), result.shape().size(1));
    BilinearKernel.Places columns = places(images.size(2), result.shape().size(2));
    return new BilinearKernel(images, 0)
        .run(inputs[0], result, image -> new BilinearKernel.Lattice(image, rows, columns));
  }

  private BilinearKernel.Places places(long size, long count) {
    int ends = composed.grid() == Resize.Grid.CORNERS && size > 1 && count > 1 ? 1 : 0;
    float step = (size - ends) / (float) (count - ends);
    float centre = composed.grid() == Resize.Grid.HALF_PIXEL ? 0.5f : 0;
    return number -> ((float) number + centre) * step - centre;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    List<Size> sizes = Stacks.entries(inputs[1]);
    return Balboa.grad(
        x -> composed.inTensorCalls(x, sizes.get(0), sizes.get(1)).mul(upstream).sum(),
        Creation.zerosView(inputs[0]));
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor sizes = Stacks.sharedSizes(name(), inputs[1]);
    Tensor joined = call(Stacks.join(inputs[0].value(), 0), sizes);
    return Mapped.rows(Stacks.split(joined, 0, count, Stacks.rowSizes(inputs[0]).getFirst()));
  }
}
