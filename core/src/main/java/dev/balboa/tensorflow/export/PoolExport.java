package dev.balboa.tensorflow.export;

import static dev.balboa.tensorflow.export.WindowNodes.entry;

import dev.balboa.DType;
import dev.balboa.internal.cpu.window.PoolStep;
import dev.balboa.internal.cpu.window.SlidingWindow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes pooling as TensorFlow's 2-D ops, since its 3-D ones lack float64. A signal is an image of
 * one row. A volume is pooled plane by plane and then across the planes, which gives the same means
 * and the same winners.
 *
 * @param graph where the nodes go
 * @param sizes the window's size along each spatial axis
 * @param slides how it moves along each
 */
record PoolExport(GraphWriter graph, List<Integer> sizes, List<SlidingWindow> slides) {
  /** Writes a step. One that has a single input takes the image as its values too. */
  Port write(PoolStep step, Port image, Port values) {
    return switch (sizes.size()) {
      case 1 -> writeSignal(step, image, values);
      case 2 -> writeImage(step, image, values);
      default -> writeVolume(step, image, values);
    };
  }

  private Port writeSignal(PoolStep step, Port signal, Port values) {
    Port image = graph.expandDims(signal, 2);
    Port column = values.equals(signal) ? image : graph.expandDims(values, 2);
    return WindowNodes.squeeze(graph, alongFirstAxis().writeImage(step, image, column), 2);
  }

  private Port writeVolume(PoolStep step, Port volume, Port values) {
    Port pooled = inPlanes(step.findsWinners() ? PoolStep.MAX : PoolStep.AVERAGE, volume, volume);
    if (step.isBackward()) {
      return inPlanes(step, volume, acrossPlanes(step, pooled, values));
    }
    return acrossPlanes(
        step, pooled, step == PoolStep.AT_MAX ? inPlanes(step, volume, values) : pooled);
  }

  private Port inPlanes(PoolStep step, Port volume, Port values) {
    Port planes =
        new PoolExport(graph, sizes.subList(1, 3), slides.subList(1, 3))
            .writeImage(step, merge(volume, 0), merge(values, 0));
    return unmerge(planes, volume, 0);
  }

  private Port acrossPlanes(PoolStep step, Port volume, Port values) {
    return unmerge(
        alongFirstAxis().writeImage(step, merge(volume, 2), merge(values, 2)), volume, 2);
  }

  private PoolExport alongFirstAxis() {
    SlidingWindow still = new SlidingWindow(1, 1, slides.getFirst().same(), 0, 0);
    return new PoolExport(graph, List.of(sizes.getFirst(), 1), List.of(slides.getFirst(), still));
  }

  /** Makes one axis of a volume's axis and the next. */
  private Port merge(Port volume, int axis) {
    List<Port> merged = sizesOf(volume, 5);
    merged.set(axis, graph.op("Mul", merged.get(axis), merged.remove(axis + 1)));
    return graph.reshape(volume, graph.pack(0, merged.toArray(Port[]::new)));
  }

  /** Splits an image's axis into the two that it has in a volume. */
  private Port unmerge(Port image, Port volume, int axis) {
    List<Port> split = sizesOf(image, 4);
    split.remove(axis);
    split.addAll(axis, sizesOf(volume, axis + 2).subList(axis, axis + 2));
    return graph.reshape(image, graph.pack(0, split.toArray(Port[]::new)));
  }

  private List<Port> sizesOf(Port x, int count) {
    Port shape = graph.shapeOf(x);
    return new ArrayList<>(
        IntStream.range(0, count).mapToObj(i -> entry(graph, shape, i)).toList());
  }

  private Port writeImage(PoolStep step, Port image, Port values) {
    return switch (step) {
      case MAX -> writeMax(image);
      case MAX_GRADIENT -> writeAtWinners("MaxPoolGrad", image, values);
      case AT_MAX -> writeAtWinners("MaxPoolGradGrad", image, values);
      case AVERAGE -> node("AvgPool", image);
      case AVERAGE_GRADIENT ->
          node("AvgPoolGrad", graph.cast(graph.shapeOf(image), DType.INT32), values);
    };
  }

  /** TensorFlow's maximum may skip NaN and starts from a finite value, so both are put back. */
  private Port writeMax(Port image) {
    Port lowest = graph.like(image, Double.NEGATIVE_INFINITY);
    Port isNumber = graph.cast(graph.test("Greater", image, lowest), image.dtype());
    Port kinds =
        node("MaxPool", graph.select(graph.test("IsNan", image), graph.like(image, 2), isNumber));
    Port one = graph.like(image, 1);
    Port special =
        graph.select(graph.test("Less", kinds, one), lowest, graph.like(image, Double.NaN));
    return graph.select(graph.test("Equal", kinds, one), node("MaxPool", image), special);
  }

  private Port writeAtWinners(String op, Port image, Port values) {
    double largest = image.dtype() == DType.FLOAT32 ? Float.MAX_VALUE : Double.MAX_VALUE;
    Port bounded =
        graph.op(
            "Minimum",
            graph.op("Maximum", image, graph.like(image, -0.999 * largest)),
            graph.like(image, largest));
    Port ranked =
        graph.select(
            graph.test("IsNan", image), graph.like(image, Double.POSITIVE_INFINITY), bounded);
    return node(op, ranked, node("MaxPool", ranked), values);
  }

  private Port node(String op, Port... inputs) {
    DType type = inputs[inputs.length - 1].dtype();
    return WindowNodes.sliding(graph.node(op, inputs), slides)
        .attr("ksize", WindowNodes.perAxis(1, sizes.stream().mapToLong(size -> size)))
        .attr("T", type)
        .output(type);
  }
}
