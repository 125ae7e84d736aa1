package dev.balboa.onnx.export;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.einsum;
import static dev.balboa.Balboa.tensor;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.PoolStep;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.ops.window.MaxPoolIndices;
import dev.balboa.internal.ops.window.Patches;
import dev.balboa.internal.ops.window.Pool;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The ONNX forms of convolution and pooling, and of their gradients. */
final class WindowForms {
  private WindowForms() {}

  static void addTo(FormTable table) {
    table.add(
        ConvolutionOp.class,
        (op, graph, in, result) ->
            switch (op.pass()) {
              case FORWARD -> convolution(op, graph, in, result);
              case INPUT_GRADIENT -> transposed(op, graph, in, result);
              case FILTER_GRADIENT -> graph.calls(x -> filterGradient(op, x), in);
            });
    table.add(
        Pool.class,
        (op, graph, in, result) ->
            switch (op.step()) {
              case MAX, AVERAGE -> pool(op, graph, in[0], result);
              default -> graph.calls(x -> poolGradient(op, x[0], x[1]), in);
            });
  }

  private static Wire filter(NodeWriter graph, Wire filter) {
    int rank = filter.rank();
    return graph.widen(
        graph.transpose(
            filter,
            LongStream.concat(LongStream.of(rank - 1, rank - 2), LongStream.range(0, rank - 2))
                .toArray()));
  }

  private static Map<String, Object> movement(List<SlidingWindow> slides) {
    return new HashMap<>(
        Map.of(
            "strides",
            slides.stream().mapToLong(SlidingWindow::stride).toArray(),
            "dilations",
            slides.stream().mapToLong(SlidingWindow::dilation).toArray()));
  }

  /** Returns the padding before all spatial axes of an image, and then that after them. */
  private static Tensor padding(List<SlidingWindow> slides, Tensor imageSizes, Tensor window) {
    List<Size> before = new ArrayList<>();
    List<Size> after = new ArrayList<>();
    for (SlidingWindow slide : slides) {
      int axis = before.size();
      Tensor reach =
          slide.stride() == 1
              ? tensor(0L)
              : imageSizes.get(axis + 1).sub(1).remainder(slide.stride());
      Size total = Size.of(window.get(axis).sub(1).mul(slide.dilation()).sub(reach).maximum(0));
      before.add(slide.same() ? total.dividedBy(2) : Size.of(slide.before()));
      after.add(slide.same() ? total.minus(before.getLast()) : Size.of(slide.after()));
    }
    before.addAll(after);
    return Sizes.vector(before);
  }

  /**
   * Stands in for sizes of which only the spatial ones matter, so that those fold where they are
   * known.
   */
  private static Wire spatial(NodeWriter graph, Shape image, Wire sizes) {
    return image.slice(1, image.rank() - 1).isFullyDefined()
        ? graph.integers(image.toArray())
        : sizes;
  }

  private static Wire convolution(ConvolutionOp op, NodeWriter graph, Wire[] in, Spec result) {
    Map<String, Object> attributes = movement(op.slides());
    attributes.put("group", (long) op.groups());
    Wire image = graph.widen(ChannelsFirst.from(graph, in[0]));
    Wire pads =
        graph.calls(
            x -> padding(op.slides(), x[0], x[1]),
            spatial(graph, in[0].shape(), graph.shapeOf(in[0])),
            graph.shapeOf(in[1]));
    Tensor known = pads.constant();
    if (known != null) {
      attributes.put("pads", known.toLongArray());
    } else if (op.slides().stream().allMatch(slide -> slide.same() && slide.dilation() == 1)) {
      attributes.put("auto_pad", "SAME_UPPER");
    } else {
      image = padded(graph, image, pads, op.slides().size());
    }
    return ChannelsFirst.back(
        graph, graph.op("Conv", attributes, image, filter(graph, in[1])), result.shape());
  }

  private static Wire padded(NodeWriter graph, Wire image, Wire widths, int axes) {
    return graph.op(
        "Pad", image, widths, Wire.NONE, graph.integers(LongStream.range(2, 2 + axes).toArray()));
  }

  /** Crops what the filter reaches to the image's sizes, or pads it. */
  private static Wire transposed(ConvolutionOp op, NodeWriter graph, Wire[] in, Spec result) {
    int axes = op.slides().size();
    Map<String, Object> attributes = movement(op.slides());
    attributes.put("group", (long) op.groups());
    Wire crops =
        graph.calls(
            x -> {
              Tensor before = padding(op.slides(), x[0], x[1]).get(Index.sliceTo(axes));
              Tensor strides =
                  Sizes.vector(op.slides().stream().mapToLong(SlidingWindow::stride).toArray());
              Tensor dilations =
                  Sizes.vector(op.slides().stream().mapToLong(SlidingWindow::dilation).toArray());
              Tensor reached =
                  x[2].get("1:-1")
                      .sub(1)
                      .mul(strides)
                      .add(x[1].get(":-2").sub(1).mul(dilations))
                      .add(1);
              return concat(List.of(before, reached.sub(before).sub(x[0].get("1:-1"))), 0);
            },
            spatial(graph, result.shape(), in[0]),
            graph.shapeOf(in[1]),
            spatial(graph, in[2].shape(), graph.shapeOf(in[2])));
    Tensor known = crops.constant();
    if (known != null) {
      attributes.put("pads", known.maximum(0).toLongArray());
      attributes.put(
          "output_padding", known.get(Index.sliceFrom(axes)).neg().maximum(0).toLongArray());
    }
    Wire image =
        graph.op(
            "ConvTranspose",
            attributes,
            graph.widen(ChannelsFirst.from(graph, in[2])),
            filter(graph, in[1]));
    return ChannelsFirst.back(
        graph,
        known != null ? image : padded(graph, image, graph.op("Neg", crops), axes),
        result.shape());
  }

  /** The product of the windows' cells with the upstream gradient, for each group. */
  private static Tensor filterGradient(ConvolutionOp op, Tensor[] x) {
    List<Size> sizes = Inputs.sizes(x[1]);
    int axes = op.slides().size();
    Tensor cells =
        Reshape.joinFirst(
            new Patches(op.name(), sizes.subList(0, axes), op.slides()).of(x[0], 0), axes + 1);
    Tensor upstream = Reshape.joinFirst(x[2], axes + 1);
    return einsum(
            "ncgi,ngo->cigo",
            cells.unflatten(2, op.groups(), -1),
            upstream.unflatten(1, op.groups(), -1))
        .reshape(x[1]);
  }

  private static Wire pool(Pool op, NodeWriter graph, Wire image, Spec result) {
    Map<String, Object> attributes = movement(op.slides());
    attributes.put("kernel_shape", op.sizes().stream().mapToLong(Integer::longValue).toArray());
    Wire window = graph.integers(op.sizes().stream().mapToLong(Integer::longValue).toArray());
    Tensor pads =
        graph
            .calls(
                x -> padding(op.slides(), x[0], x[1]),
                spatial(graph, image.shape(), graph.shapeOf(image)),
                window)
            .constant();
    attributes.put(
        pads != null ? "pads" : "auto_pad", pads != null ? pads.toLongArray() : "SAME_UPPER");
    return ChannelsFirst.back(
        graph,
        graph.op(
            op.step() == PoolStep.MAX ? "MaxPool" : "AveragePool",
            attributes,
            graph.widen(ChannelsFirst.from(graph, image))),
        result.shape());
  }

  private static Tensor poolGradient(Pool op, Tensor image, Tensor values) {
    Patches patches =
        new Patches(
            op.name(), op.sizes().stream().map(size -> Size.of(size)).toList(), op.slides());
    if (op.step() == PoolStep.AVERAGE_GRADIENT) {
      Tensor positions = patches.positions(image);
      Tensor shares = values.div(positions.ge(0).sum(-2).cast(values.dtype()));
      return MaxPoolIndices.spread(
          shares.expandDims(-2).broadcastTo(positions.shapeTensor()), positions, image);
    }
    Tensor winners = MaxPoolIndices.of(patches, image, Scalars.zero(image.dtype())).positions();
    return op.step() == PoolStep.AT_MAX
        ? values.flatten().take(winners)
        : MaxPoolIndices.spread(values, winners, image);
  }
}
