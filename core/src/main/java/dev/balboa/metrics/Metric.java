package dev.balboa.metrics;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.internal.transform.trace.Recorder;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A measure that {@link Metrics} makes. It has no state: {@link #compute} measures one batch, and
 * {@link #streaming()} starts a count over many.
 *
 * {@snippet :
 * Metrics.mean().compute(tensor(1f, 2f, 6f));                       // 3
 * Metrics.mean().compute(tensor(1f, 2f, 6f), tensor(1f, 1f, 0f));   // 1.5
 * }
 *
 * <p>Weights are a scalar, or have the rank of what they weigh with each size equal or 1. Where
 * just one of two operands ends in an axis of size 1, that axis is dropped. Nothing else
 * broadcasts.
 *
 * @param <I> what it measures: a tensor, {@link Predictions}, or whatever {@link #map} takes
 */
public final class Metric<I> {
  /** Sums a batch. */
  @FunctionalInterface
  interface Counter<I> {
    Tally count(I input, @Nullable Tensor weights);
  }

  private final String name;
  private final Shape sumsShape;
  private final Counter<I> counter;
  private final UnaryOperator<Tensor> result;

  /** Every metric is a function of sums, so a stream has only to add them. */
  Metric(String name, Shape sumsShape, Counter<I> counter, UnaryOperator<Tensor> result) {
    this.name = name;
    this.sumsShape = sumsShape;
    this.counter = counter;
    this.result = result;
  }

  /** Returns its name, such as {@code accuracy}. */
  public String name() {
    return name;
  }

  /**
   * Measures one batch. The result is float32, or float64 for float64 values and for a confusion
   * matrix.
   */
  public Tensor compute(I input) {
    return finish(count(input));
  }

  /** Measures one batch, in which each element counts as much as its weight. */
  public Tensor compute(I input, Tensor weights) {
    return finish(count(input, weights));
  }

  /** Starts a {@linkplain #streaming(String) stream} under this metric's name. */
  public StreamingMetric<I> streaming() {
    return streaming(name);
  }

  /**
   * Starts a stream at zero.
   *
   * @param name what its nodes in a graph are named after
   * @throws IllegalArgumentException if TensorFlow would not accept the name
   * @throws IllegalStateException inside {@code trace} or {@code jit}, or for a confusion matrix
   *     with no class count
   */
  public StreamingMetric<I> streaming(String name) {
    NodeNames.check("streaming", name);
    if (!sumsShape.isFullyDefined()) {
      throw new IllegalStateException(
          "streaming: a stream cannot grow. Give %s its number of classes.".formatted(this.name));
    }
    if (Recorder.isOpen()) {
      throw new IllegalStateException(
          "streaming: a stream made inside trace or jit would start anew in each call. Make \"%s\" before, and update it inside."
              .formatted(name));
    }
    return new StreamingMetric<>(name, this, sumsShape);
  }

  /**
   * Returns a metric that applies a function to its input, and hands that to this one.
   *
   * {@snippet :
   * Metric<Predictions> ofLogits =
   *     Metrics.accuracy().map(p -> new Predictions(p.values().argmax(-1), p.targets()));
   * }
   */
  public <J> Metric<J> map(Function<? super J, ? extends I> function) {
    Objects.requireNonNull(function, "function");
    return new Metric<>(
        name, sumsShape, (input, weights) -> counter.count(function.apply(input), weights), result);
  }

  /**
   * Returns a metric that applies a function to this one's result, which it gets as float64.
   *
   * {@snippet :
   * Metric<Tensor> rootMeanSquare = Metrics.mean().map(Tensor::square).mapResult(Tensor::sqrt);
   * }
   */
  public Metric<I> mapResult(UnaryOperator<Tensor> function) {
    Objects.requireNonNull(function, "function");
    return new Metric<>(name, sumsShape, counter, sums -> function.apply(result.apply(sums)));
  }

  Tally count(I input) {
    return counter.count(input, null);
  }

  Tally count(I input, Tensor weights) {
    return counter.count(input, Dispatch.usable(name, weights));
  }

  Tensor resultOf(Tensor sums) {
    return result.apply(sums);
  }

  private Tensor finish(Tally tally) {
    Tensor value = resultOf(tally.sums());
    return value.dtype().isFloating() ? value.cast(tally.resultType()) : value;
  }

  @Override
  public String toString() {
    return "Metric " + name;
  }
}
