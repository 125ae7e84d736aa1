package dev.balboa.metrics;

import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.CollectionFiling;
import java.util.List;

/**
 * A metric over all the batches that it has been given.
 *
 * {@snippet :
 * StreamingMetric<Tensor> loss = Metrics.mean().streaming();
 * loss.update(tensor(1f, 2f));   // 1.5
 * loss.update(tensor(6f));       // 3
 * loss.reset();
 * }
 *
 * <p>Its sums and results are float64, since float32 would stop counting at 2^24. Threads may share
 * it: no update is lost or seen in part, and one that throws changes nothing.
 *
 * <p>A traced function that updates it files it under the {@link MetricKeys}.
 *
 * @param <I> what it measures
 */
public final class StreamingMetric<I> {
  private final String name;
  private final Metric<I> metric;

  /** All sums share one variable, which makes an update a single atomic step. */
  private final VariableCell sums;

  StreamingMetric(String name, Metric<I> metric, Shape sumsShape) {
    this.name = name;
    this.metric = metric;
    this.sums = VariableCell.of(name + "/sums", VariableCell.Role.TOTAL, zeros(FLOAT64, sumsShape));
  }

  /** Returns its name. */
  public String name() {
    return name;
  }

  /** Returns the metric of everything since the last reset. */
  public Tensor value() {
    return metric.resultOf(sums.value());
  }

  /** Adds a batch, and returns the new value. */
  public Tensor update(I input) {
    return add(metric.count(input));
  }

  /** Adds a batch with {@linkplain Metric weights}, and returns the new value. */
  public Tensor update(I input, Tensor weights) {
    return add(metric.count(input, weights));
  }

  /** Forgets every batch. */
  public void reset() {
    sums.assign(zeros(FLOAT64, sums.shape()));
  }

  /** Returns the variables that hold its sums, as for a checkpoint. */
  public List<Variable> variables() {
    return List.of(sums);
  }

  private Tensor add(Tally batch) {
    sums.assignAdd(stopGradient(batch.sums()));
    if (CollectionFiling.isFirstUse(this)) {
      file();
    }
    return value();
  }

  private void file() {
    CollectionFiling.apart(MetricKeys.METRIC_VALUES, name + "/value", this::value);
    CollectionFiling.assignments(
        MetricKeys.METRIC_UPDATES, name + "/update", sums, metric::resultOf);
    CollectionFiling.apart(
        MetricKeys.METRIC_RESETS,
        name + "/reset",
        () -> {
          reset();
          return null;
        });
    MetricKeys.METRIC_VARIABLES.add(sums);
  }

  @Override
  public String toString() {
    return "StreamingMetric " + name;
  }
}
