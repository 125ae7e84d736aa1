package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.internal.cpu.window.PoolStep;
import dev.balboa.internal.cpu.window.SlidingWindow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes pooling. A signal is an image of one column. TensorFlow's 3-D ops lack float64, so such a
 * volume is pooled plane by plane and then across the planes, which gives the same means and the
 * same winners.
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
      case 2 -> writeOwnOp(step, image, values);
      default ->
          image.dtype() == FLOAT64
              ? writeByPlanes(step, image, values)
              : writeOwnOp(step, image, values);
    };
  }

  private Port writeSignal(PoolStep step, Port signal, Port values) {
    Port image = graph.expandDims(signal, 2);
    Port column = values.equals(signal) ? image : graph.expandDims(values, 2);
    return graph.squeeze(alongFirstAxis().writeOwnOp(step, image, column), 2);
  }

  private Port writeByPlanes(PoolStep step, Port volume, Port values) {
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
            .writeOwnOp(step, merge(volume, 0), merge(values, 0));
    return unmerge(planes, volume, 0);
  }

  private Port acrossPlanes(PoolStep step, Port volume, Port values) {
    return unmerge(
        alongFirstAxis().writeOwnOp(step, merge(volume, 2), merge(values, 2)), volume, 2);
  }

  private PoolExport alongFirstAxis() {
    SlidingWindow still = new SlidingWindow(1, 1, slides.getFirst().same(), 0, 0);
    return new PoolExport(graph, List.of(sizes.getFirst(), 1), List.of(slides.getFirst(), still));
  }

  /** Makes one axis of a volume's axis and the next. */
  private Port merge(Port volume, int axis) {
    List<Port> merged = sizesOf(volume, 5);
    merged.set(axis, graph.sizes().times(merged.get(axis), merged.remove(axis + 1)));
    return graph.sizes().reshape(volume, merged);
  }

  /** Splits an image's axis into the two that it has in a volume. */
  private Port unmerge(Port image, Port volume, int axis) {
    List<Port> split = sizesOf(image, 4);
    split.remove(axis);
    split.addAll(axis, sizesOf(volume, axis + 2).subList(axis, axis + 2));
    return graph.sizes().reshape(image, split);
  }

  private List<Port> sizesOf(Port x, int count) {
    return new ArrayList<>(
        IntStream.range(0, count).mapToObj(i -> graph.sizes().sizeOf(x, i)).toList());
  }

  private Port writeOwnOp(PoolStep step, Port image, Port values) {
    String max = sizes.size() == 2 ? "MaxPool" : "MaxPool3D";
    String average = sizes.size() == 2 ? "AvgPool" : "AvgPool3D";
    return switch (step) {
      case MAX -> node(max, image);
      case MAX_GRADIENT -> node(max + "Grad", image, node(max, image), values);
      case AT_MAX -> node(max + "GradGrad", image, node(max, image), values);
      case AVERAGE -> node(average, image);
      case AVERAGE_GRADIENT -> node(average + "Grad", graph.sizes().shapeOf(image), values);
    };
  }

  private Port node(String op, Port... inputs) {
    DType type = inputs[inputs.length - 1].dtype();
    return WindowNodes.sliding(graph.node(op, inputs), slides)
        .attr("ksize", WindowNodes.perAxis(1, sizes.stream().mapToLong(size -> size)))
        .attr("T", type)
        .output(type);
  }
}
