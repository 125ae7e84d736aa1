package dev.balboa.tensorflow.loaders;

import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.PoolStep;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.ops.window.MaxPoolIndices;
import dev.balboa.internal.ops.window.Patches;
import dev.balboa.internal.ops.window.Pool;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Loads max and average pooling, and their gradients. */
final class PoolLoaders {
  /** How near to the maximum of a volume's window a cell must be to tie with it. */
  private static final double TIE = 1e-5;

  private final String op;
  private final Windowing windowing;
  private final List<Integer> sizes;
  private final List<SlidingWindow> slides;

  /** How many neighbouring channels are pooled into one. */
  private final int depth;

  private PoolLoaders(NodeView node, long[] window, long[] strides) {
    this.op = node.op();
    this.windowing = Windowing.of(node);
    List<Integer> allSizes = windowing.perAxis("ksize", window);
    List<Integer> allStrides = windowing.perAxis("strides", strides);
    this.sizes = allSizes.subList(1, window.length - 1);
    this.slides =
        windowing.slides(
            allStrides.subList(1, window.length - 1), Collections.nCopies(sizes.size(), 1));
    this.depth = allSizes.getLast();
    if (depth > 1 && !op.equals("MaxPool") && !op.equals("MaxPoolV2")) {
      throw node.unsupported("ksize");
    }
    if (allStrides.getLast() != depth) {
      throw node.unsupported("strides");
    }
  }

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "MaxPool", "MaxPoolV2", "MaxPool3D" ->
          node -> load(node, pool -> Operation.unary(x -> pool.forward(PoolStep.MAX, x)));
      case "AvgPool", "AvgPool3D" ->
          node -> load(node, pool -> Operation.unary(x -> pool.forward(PoolStep.AVERAGE, x)));
      case "MaxPoolGrad", "MaxPoolGradV2" ->
          node ->
              load(
                  node,
                  pool ->
                      Operation.single(
                          in -> pool.atWinners(PoolStep.MAX_GRADIENT, in.get(0), in.get(2))));
      case "MaxPool3DGrad" ->
          node ->
              load(
                  node,
                  pool ->
                      Operation.single(in -> pool.toAllMaxima(in.get(0), in.get(1), in.get(2))));
      case "MaxPoolGradGrad", "MaxPoolGradGradV2", "MaxPool3DGradGrad" ->
          node ->
              load(
                  node,
                  pool ->
                      Operation.single(
                          in -> pool.atWinners(PoolStep.AT_MAX, in.get(0), in.get(2))));
      case "AvgPoolGrad", "AvgPool3DGrad" ->
          node -> load(node, pool -> Operation.binary(pool::averageGradient));
      case "MaxPoolWithArgmax" -> node -> load(node, pool -> pool.withPositions(node));
      case "MaxPoolGradWithArgmax" -> node -> load(node, pool -> pool.fromPositions(node));
      default -> null;
    };
  }

  private static Operation load(NodeView node, Function<PoolLoaders, Operation> operation) {
    if (node.op().endsWith("V2")) {
      // The window and the strides are the last two inputs.
      AxisOrder.of(node);
      node.choice("padding", "", "SAME", "VALID");
      return in -> {
        long[] window = in.get(in.size() - 2).toLongArray();
        return operation
            .apply(new PoolLoaders(node, window, in.getLast().toLongArray()))
            .apply(in.subList(0, in.size() - 2));
      };
    }
    return operation.apply(new PoolLoaders(node, node.integers("ksize"), node.integers("strides")));
  }

  private Tensor forward(PoolStep step, Tensor input) {
    Shape window = Shape.of(sizes.stream().mapToLong(Integer::longValue).toArray());
    Tensor pooled =
        Windowing.orEmpty(
            acrossChannels(windowing.image(input)),
            window,
            slides,
            x -> fitsPool(x) ? new Pool(op, step, sizes, slides).call(x) : winners(x).maxima());
    return windowing.layout().fromLast(pooled);
  }

  private Tensor acrossChannels(Tensor image) {
    if (depth == 1) {
      return image;
    }
    List<Size> split = Sizes.of(image);
    split.add(Size.of(split.removeLast().tensor().floorDivide(depth)));
    split.add(Size.of(depth));
    return Reshape.to(image, split).max(-1);
  }

  private Tensor atWinners(PoolStep step, Tensor input, Tensor upstream) {
    Tensor image = windowing.image(input);
    Tensor values = windowing.image(upstream);
    Tensor result;
    if (fitsPool(image) && image.dtype() == values.dtype()) {
      result = new Pool(op, step, sizes, slides).call(image, values);
    } else if (step == PoolStep.MAX_GRADIENT) {
      result = MaxPoolIndices.spread(values, winners(image).positions(), image);
    } else {
      Layers.shaped("gradient", values, image.shape());
      result = values.flatten().take(winners(image).positions(), 0);
    }
    return windowing.layout().fromLast(result);
  }

  /** For volumes alone, TensorFlow gives a window's whole gradient to every cell that ties. */
  private Tensor toAllMaxima(Tensor input, Tensor maxima, Tensor upstream) {
    Tensor image = windowing.image(input);
    Tensor gaps = patches().of(image, 0).sub(windowing.image(maxima).expandDims(-2));
    Tensor gradient = windowing.image(Layers.shaped("gradient", upstream, maxima.shape()));
    Tensor shares = Balboa.where(gaps.abs().lt(TIE), gradient.expandDims(-2), 0);
    return windowing
        .layout()
        .fromLast(MaxPoolIndices.spread(shares, patches().positions(image), image));
  }

  private Tensor averageGradient(Tensor imageSizes, Tensor upstream) {
    List<Size> shape = windowing.layout().toLast(Layers.sizes(imageSizes, windowing.rank()));
    Tensor image = Scalars.ofBits(upstream.dtype(), 0).broadcastTo(Sizes.vector(shape));
    Pool pool = new Pool(op, PoolStep.AVERAGE_GRADIENT, sizes, slides);
    return windowing.layout().fromLast(pool.call(image, windowing.image(upstream)));
  }

  private Operation withPositions(NodeView node) {
    DType type = node.type("Targmax", INT64);
    boolean countsBatch = node.bool("include_batch_in_index", false);
    return in -> {
      Tensor image = windowing.image(in.getFirst());
      MaxPoolIndices winners = winners(image);
      Tensor positions = winners.positions();
      return List.of(
          winners.maxima(), (countsBatch ? positions : positions.sub(starts(image))).cast(type));
    };
  }

  private Operation fromPositions(NodeView node) {
    boolean countsBatch = node.bool("include_batch_in_index", false);
    return Operation.single(in -> {
      Tensor image = windowing.image(in.get(0));
      Size count = Sizes.product(Sizes.of(image).subList(countsBatch ? 0 : 1, image.rank()));
      Tensor given = new InRange(op, "position").apply(windowing.image(in.get(2)), count);
      return MaxPoolIndices.spread(
          in.get(1), countsBatch ? given : given.add(starts(image)), image);
    });
  }

  /** Returns the row-major position at which each image of a batch starts. */
  private static Tensor starts(Tensor image) {
    Size count = Sizes.product(Sizes.of(image).subList(1, image.rank()));
    return Iota.along(image, 0).mul(count.tensor());
  }

  /** Balboa's own op has neither integers nor explicit padding. */
  private boolean fitsPool(Tensor image) {
    return image.dtype().isFloating() && slides.stream().allMatch(SlidingWindow::isPlain);
  }

  private MaxPoolIndices winners(Tensor image) {
    return MaxPoolIndices.of(patches(), image, Scalars.ofBits(image.dtype(), 0));
  }

  private Patches patches() {
    return new Patches(op, sizes.stream().map(size -> Size.of(size)).toList(), slides);
  }
}
