package dev.balboa.internal.ops.window;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A convolution in tensor calls: a gather of each window's cells, and a matrix product. It takes
 * memory for all the windows, but its ops batch over any number of filters, even an unknown one.
 *
 * @param op the call that it stands for
 */
public record ComposedConvolution(ConvolutionOp op) {
  /** Takes the op's inputs. */
  public Tensor apply(List<Tensor> inputs) {
    DType type = inputs.getLast().dtype();
    List<Tensor> x =
        inputs.stream().map(t -> t.dtype() == type ? t.cast(Types.working(type)) : t).toList();
    Tensor result =
        switch (op.pass()) {
          case FORWARD -> forward(x.get(0), x.get(1));
          case INPUT_GRADIENT -> adjoint(image -> forward(image, x.get(1)), x.get(0), x.get(2));
          case FILTER_GRADIENT -> adjoint(filter -> forward(x.get(0), filter), x.get(1), x.get(2));
        };
    return result.cast(type);
  }

  /** Applies the transpose of a linear function, whose argument has some sizes. */
  private static Tensor adjoint(UnaryOperator<Tensor> linear, Tensor sizes, Tensor upstream) {
    Tensor zeros = Broadcast.to(Scalars.ofBits(upstream.dtype(), 0), sizes);
    return Balboa.grad(x -> linear.apply(x).mul(upstream).sum(), zeros);
  }

  private Tensor forward(Tensor image, Tensor filter) {
    List<DynamicWindows> axes = new ArrayList<>();
    for (int axis = 0; axis < op.slides().size(); axis++) {
      axes.add(
          DynamicWindows.of(
              op.name(), op.slides().get(axis), Size.of(image, axis + 1), Size.of(filter, axis)));
    }
    List<Size> filterSizes = Sizes.of(filter);
    Size outputs = filterSizes.removeLast();
    Size groups = Size.of(op.groups());
    Size depth = Sizes.product(filterSizes);
    List<Size> sizes = new ArrayList<>(List.of(Size.of(image, 0)));
    axes.forEach(axis -> sizes.add(axis.windows()));

    Tensor patches = patches(image, axes, filterSizes.getLast());
    Tensor left = Reshape.to(patches, List.of(groups, Sizes.product(sizes), depth));
    Size each = Size.of(outputs.tensor().floorDivide(op.groups()));
    Tensor right = Reshape.to(filter, List.of(depth, groups, each)).swapAxes(0, 1);
    sizes.add(outputs);
    return Reshape.to(left.matmul(right).swapAxes(0, 1), sizes);
  }

  /** Returns what the windows read, as {@code [group, image, window, cell, channel]}. */
  private Tensor patches(Tensor image, List<DynamicWindows> axes, Size channelsInGroup) {
    Tensor padded = DynamicWindows.pad(image, axes, Scalars.ofBits(image.dtype(), 0));
    List<Size> sizes = Sizes.of(padded);
    Size area = Sizes.product(sizes.subList(1, sizes.size() - 1));
    Tensor flat =
        Reshape.to(padded, List.of(sizes.getFirst(), area, Size.of(op.groups()), channelsInGroup));
    return flat.take(cells(axes), 1).moveAxis(3, 0);
  }

  /** Returns the row-major position in a padded image of each cell of each window. */
  private static Tensor cells(List<DynamicWindows> axes) {
    Tensor cells = axes.getFirst().cells();
    for (DynamicWindows axis : axes.subList(1, axes.size())) {
      Tensor outer = cells.mul(axis.padded().tensor()).get(":, None, :, None");
      Size windows = Size.of(cells, 0).times(axis.windows());
      Size taps = Size.of(cells, 1).times(Size.of(axis.cells(), 1));
      cells = Reshape.to(outer.add(axis.cells().expandDims(1)), List.of(windows, taps));
    }
    return cells;
  }
}
