package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.zeros;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.ops.window.MaxPoolIndices;
import dev.balboa.internal.ops.window.Patches;
import dev.balboa.internal.ops.window.TransposedConvolution;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Convolutions, and the sum of overlapping blocks. */
final class ConvolutionOps {
  private ConvolutionOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "Conv" ->
          single(call ->
              biased(call, convolved(call, call.layouts().toLast(call.x()), call.input(1))));
      case "ConvTranspose" -> single(call -> biased(call, transposed(call)));
      case "Col2Im" -> single(ConvolutionOps::blocksToImage);
      default -> null;
    };
  }

  private static Tensor biased(Call call, Tensor image) {
    return call.layouts().fromLast(call.has(2) ? image.add(call.input(2)) : image);
  }

  /** Moves a filter's two axes of channels to the end, and swaps them. */
  private static Tensor filter(Tensor weights) {
    int rank = Inputs.ranked(weights, 3).rank();
    return Shapes.laidOut(
        weights.permuteDims(
            IntStream.concat(IntStream.range(2, rank), IntStream.of(1, 0)).toArray()));
  }

  private static int groups(Call call) {
    if (call.integer("group", 1) < 1) {
      throw call.unsupported("group");
    }
    return call.integer("group", 1);
  }

  /** Takes and returns an image whose channels are last. */
  static Tensor convolved(Call call, Tensor image, Tensor weights) {
    Tensor filter = filter(weights);
    Sliding sliding = new Sliding(call, filter.rank() - 2);
    List<SlidingWindow> slides = new ArrayList<>();
    for (int axis = 0; axis < sliding.rank(); axis++) {
      SlidingWindow stated = sliding.stated(axis);
      slides.add(
          sliding.autoPad().equals("SAME_UPPER")
              ? new SlidingWindow(stated.stride(), stated.dilation(), true, 0, 0)
              : sliding.explicit(image, axis, filter.size(axis)));
    }
    return ConvolutionOp.apply(call.node().op(), image, filter, slides, groups(call));
  }

  /**
   * Mixes the channels, which are last, by a matrix of {@code [out, in]} for each of the node's
   * groups.
   */
  static Tensor pointwise(Call call, Tensor image, Tensor weights) {
    int rank = image.rank() - 2;
    Tensor filter = Shapes.withRank(Shapes.laidOut(weights.transpose()), rank + 2);
    return ConvolutionOp.apply(
        call.node().op(),
        image,
        filter,
        Collections.nCopies(rank, new SlidingWindow(1, 1, false, 0, 0)),
        groups(call));
  }

  /** Computes all that the filter reaches, and then crops or pads that. */
  private static Tensor transposed(Call call) {
    Tensor image = call.layouts().toLast(call.x());
    Sliding sliding = new Sliding(call, call.input(1).rank() - 2);
    List<SlidingWindow> slides =
        IntStream.range(0, sliding.rank())
            .mapToObj(sliding::stated)
            .map(slide -> new SlidingWindow(slide.stride(), slide.dilation(), false, 0, 0))
            .toList();
    Tensor whole =
        TransposedConvolution.apply(
            "ConvTranspose", image, filter(call.input(1)), slides, groups(call), List.of());
    List<Size> widths = new ArrayList<>(Collections.nCopies(2 * whole.rank(), Size.of(0)));
    for (int axis = 0; axis < sliding.rank(); axis++) {
      SlidingWindow slide = sliding.stated(axis);
      Size reached = Size.of(whole, axis + 1);
      Size most = reached.plus(Size.of(sliding.entry("output_padding", axis, 1, 0)));
      Size before = Size.of(slide.before());
      Size size = most.minus(before).minus(Size.of(slide.after()));
      if (call.has("output_shape") || sliding.autoPad().startsWith("SAME")) {
        size =
            call.has("output_shape")
                ? Size.of(lastOf(call.integers("output_shape"), sliding.rank() - axis))
                : Size.of(image, axis + 1).times(Size.of(slide.stride()));
        Size total = Shapes.positive(most.minus(size));
        before =
            sliding.autoPad().equals("SAME_UPPER")
                ? total.dividedBy(2)
                : total.minus(total.dividedBy(2));
      }
      widths.set(axis + 1, Size.of(0).minus(before));
      widths.set(whole.rank() + axis + 1, size.plus(before).minus(reached));
    }
    return Shapes.padded(whole, widths, Scalars.zero(whole.dtype()));
  }

  private static long lastOf(long[] sizes, int fromEnd) {
    return sizes[sizes.length - fromEnd];
  }

  private static Tensor blocksToImage(Call call) {
    List<Size> sizes = Inputs.sizes(call.input(1));
    List<Size> block = Inputs.sizes("the block's sizes", call.input(2), sizes.size());
    Sliding sliding = new Sliding(call, sizes.size());
    Tensor cells =
        Inputs.ranked(call.x(), 3, 3)
            .unflatten(1, -1, Inputs.number(Sizes.product(block).tensor()));
    sizes.addFirst(Size.of(cells, 0));
    sizes.add(Size.of(cells, 1));
    Tensor image = zeros(cells.dtype(), Sizes.vector(sizes));
    Tensor positions =
        new Patches(
                "Col2Im",
                block,
                IntStream.range(0, block.size()).mapToObj(sliding::stated).toList())
            .positions(image);
    return call.layouts()
        .fromLast(
            MaxPoolIndices.spread(Shapes.like(cells.swapAxes(1, 3), positions), positions, image));
  }
}
