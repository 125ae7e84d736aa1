package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.KeepDims;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.PoolStep;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.window.MaxPoolIndices;
import dev.balboa.internal.ops.window.Patches;
import dev.balboa.internal.ops.window.Pool;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.transform.trace.Recorder;
import dev.balboa.linalg.Linalg;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Pooling, on an image whose channels are last. */
final class PoolOps {
  private final Call call;
  private final Tensor image;
  private final List<Integer> kernel;
  private final List<SlidingWindow> slides = new ArrayList<>();

  /**
   * As the slides, but with the further padding into which {@code ceil_mode} lets the last window
   * reach.
   */
  private final List<SlidingWindow> reaches = new ArrayList<>();

  private PoolOps(Call call) {
    this.call = call;
    this.image = call.layouts().toLast(Inputs.ranked(call.x(), 3));
    Sliding sliding = new Sliding(call, image.rank() - 2);
    this.kernel = sliding.kernel();
    for (int axis = 0; axis < kernel.size(); axis++) {
      SlidingWindow slide = sliding.explicit(image, axis, kernel.get(axis));
      slides.add(slide);
      reaches.add(
          new SlidingWindow(
              slide.stride(),
              slide.dilation(),
              false,
              slide.before(),
              slide.after() + overhang(slide, axis)));
    }
  }

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "MaxPool" -> call -> new PoolOps(call).maxima();
      case "AveragePool" -> single(call -> call.layouts().fromLast(new PoolOps(call).averages()));
      case "LpPool" -> single(call -> call.layouts().fromLast(new PoolOps(call).norms()));
      case "GlobalMaxPool" -> single(call -> global(call, Tensor::max));
      case "GlobalAveragePool" -> single(call -> global(call, Tensor::mean));
      case "GlobalLpPool" ->
          single(
              call -> global(call, (x, axes) -> Linalg.vectorNorm(x, call.integer("p", 2), axes)));
      case "MaxUnpool" -> single(PoolOps::unpooled);
      default -> null;
    };
  }

  /** No window may start past the image. */
  private int overhang(SlidingWindow slide, int axis) {
    if (!call.flag("ceil_mode") || slide.stride() == 1) {
      return 0;
    }
    long end = image.size(axis + 1) + slide.before();
    long room = end + slide.after() - slide.span(kernel.get(axis));
    long lastStart = Math.ceilDiv(room, slide.stride()) * slide.stride();
    return lastStart < end ? (int) (lastStart - room) : 0;
  }

  private List<Tensor> maxima() {
    if (!call.wants(1) && image.dtype().isFloating()) {
      return List.of(
          call.layouts()
              .fromLast(
                  kernelSkipsPadding()
                      ? new Pool("MaxPool", PoolStep.MAX, kernel, reaches).apply(image)
                      : pooled(PoolStep.MAX, image, Double.NEGATIVE_INFINITY)));
    }
    MaxPoolIndices winners =
        MaxPoolIndices.of(patches(reaches), image, Scalars.zero(image.dtype()));
    return List.of(
        call.layouts().fromLast(winners.maxima()),
        numbering().flatten().take(winners.positions()).moveAxis(-1, 1));
  }

  /**
   * It does if each window has a real cell. TensorFlow has no such form, so a trace pads the image
   * itself.
   */
  private boolean kernelSkipsPadding() {
    return kernel.size() <= 3
        && !Recorder.isTracingGraph()
        && IntStream.range(0, kernel.size())
            .allMatch(axis ->
                reaches.get(axis).dilation() == 1
                    && Math.max(reaches.get(axis).before(), reaches.get(axis).after())
                        < kernel.get(axis));
  }

  /** Returns the number that ONNX gives each cell of the image. */
  private Tensor numbering() {
    int[] order =
        IntStream.range(0, image.rank())
            .map(axis -> axis < 2 || !call.flag("storage_order") ? axis : image.rank() + 1 - axis)
            .toArray();
    List<Size> sizes = Sizes.of(call.x().permuteDims(order));
    return Reshape.to(Iota.of(Sizes.product(sizes)), sizes).permuteDims(order).moveAxis(1, -1);
  }

  private Tensor averages() {
    Tensor means = pooled(PoolStep.AVERAGE, image, 0);
    boolean countsPadding = call.flag("count_include_pad");
    if (countsPadding
        ? reaches.equals(slides)
        : reaches.stream().allMatch(slide -> slide.before() + slide.after() == 0)) {
      return means;
    }
    List<Size> sizes = Sizes.of(image);
    sizes.set(0, Size.of(1));
    sizes.set(sizes.size() - 1, Size.of(1));
    Tensor counted =
        ones(image.dtype(), Sizes.vector(sizes)).pad(widths(slides), countsPadding ? 1 : 0);
    long[][] overhangs = new long[image.rank()][2];
    IntStream.range(0, slides.size())
        .forEach(axis ->
            overhangs[axis + 1][1] = (long) reaches.get(axis).after() - slides.get(axis).after());
    return means.div(unpadded(PoolStep.AVERAGE, counted.pad(overhangs)));
  }

  private Tensor norms() {
    int p = call.integer("p", 2);
    long cells = kernel.stream().mapToLong(Integer::longValue).reduce(1, Math::multiplyExact);
    return pooled(PoolStep.AVERAGE, Shapes.wide(image).abs().pow(p), 0)
        .mul(cells)
        .pow(1.0 / p)
        .cast(image.dtype());
  }

  private Tensor pooled(PoolStep step, Tensor x, double padding) {
    boolean isPadded = reaches.stream().anyMatch(slide -> slide.before() + slide.after() > 0);
    return unpadded(step, isPadded ? x.pad(widths(reaches), padding) : x);
  }

  private Tensor unpadded(PoolStep step, Tensor x) {
    List<SlidingWindow> inside =
        slides.stream()
            .map(slide -> new SlidingWindow(slide.stride(), slide.dilation(), false, 0, 0))
            .toList();
    if (kernel.size() <= 3 && inside.stream().allMatch(SlidingWindow::isPlain)) {
      return new Pool(call.node().op(), step, kernel, inside).apply(x);
    }
    Tensor cells = patches(inside).of(x, 0);
    return step == PoolStep.MAX ? cells.max(-2) : cells.mean(-2);
  }

  private Patches patches(List<SlidingWindow> windows) {
    return new Patches(
        call.node().op(), kernel.stream().map(size -> Size.of(size)).toList(), windows);
  }

  private long[][] widths(List<SlidingWindow> windows) {
    long[][] widths = new long[image.rank()][2];
    IntStream.range(0, windows.size())
        .forEach(axis ->
            widths[axis + 1] = new long[] {windows.get(axis).before(), windows.get(axis).after()});
    return widths;
  }

  private static Tensor global(Call call, BiFunction<Tensor, KeepDims, Tensor> function) {
    Tensor image = call.layouts().toLast(Inputs.ranked(call.x(), 3));
    return call.layouts()
        .fromLast(function.apply(image, keepDims(IntStream.range(1, image.rank() - 1).toArray())));
  }

  /** The indices number the cells of the output, whose sizes may be given. */
  private static Tensor unpooled(Call call) {
    Tensor x = Inputs.ranked(call.x(), 3);
    Sliding sliding = new Sliding(call, x.rank() - 2);
    List<Size> sizes = Sizes.of(x);
    for (int axis = 0; axis < sliding.rank(); axis++) {
      sizes.set(
          axis + 2,
          sliding.stated(axis).inputFor(sizes.get(axis + 2), Size.of(sliding.kernel().get(axis))));
    }
    Tensor result = zeros(x.dtype(), call.has(2) ? call.input(2) : Sizes.vector(sizes));
    return Shapes.like(result.flatten().at(call.input(1).flatten()).set(x.flatten()), result);
  }
}
