package dev.balboa.metrics;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static dev.balboa.metrics.MetricKeys.*;
import static org.assertj.core.api.Assertions.*;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphKeys;
import dev.balboa.graph.GraphVariable;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.testing.TfSession;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Streams in a graph, run through their collections here and in TensorFlow. */
class TracedStreamTest {
  private static final List<Tensor> BATCHES =
      List.of(tensor(1.0, 2.0), tensor(new double[] {-3}), tensor(6.0, 7.0, 8.0));

  private final StreamingMetric<Tensor> all = Metrics.mean().streaming("all");
  private final StreamingMetric<Tensor> positive = Metrics.mean().streaming("positive");
  private final StreamingMetric<Tensor> twice = Metrics.mean().streaming("twice");
  private final Variable calls = variable("calls", tensor(0.0));

  private Tensor evaluate(Tensor x) {
    calls.assignAdd(tensor(1.0));
    all.update(x);
    var _ = cond(x.sum().gt(0), () -> positive.update(x), positive::value);
    twice.update(x);
    var _ = whileLoop(i -> i.lt(2), i -> i.add(twice.update(x.sum()).mul(0).add(1)), tensor(0.0));
    return calls.value();
  }

  @ParameterizedTest
  @EnumSource
  @Tag("full")
  void updatesCountEachBatchAndDoNothingElse(ControlFlow form) {
    all.update(tensor(100.0));
    Traced<Tensor, Tensor> traced = traced(this::evaluate);
    Graph graph = traced.graph();
    List<String> updates = graph.collection(METRIC_UPDATES);
    List<String> values = graph.collection(METRIC_VALUES);
    double[] expected = {21 / 6.0, 24 / 5.0, 63 / 12.0};
    try (TfSession session = new TfSession(traced, form)) {
      session.target("init");
      BATCHES.subList(0, 2).forEach(batch -> session.fetch(List.of(batch), updates));
      for (var fetched :
          List.of(
              session.fetch(BATCHES.subList(2, 3), updates), session.fetch(List.of(), values))) {
        assertThat(fetched.stream().mapToDouble(v -> v.data()[0]).toArray()).isEqualTo(expected);
      }
      assertThat(session.fetch(List.of(), List.of("calls/Read")).getFirst().data()).containsOnly(0);
      session.target(graph.collection(METRIC_RESETS).getFirst());
      assertThat(session.fetch(List.of(), values))
          .extracting(v -> v.data()[0])
          .containsExactly(0.0, expected[1], expected[2]);
    }

    graph.runTargets(Map.of(), graph.collection(METRIC_RESETS));
    BATCHES.forEach(batch -> graph.runTargets(Map.of("x", batch), updates));
    assertThat(graph.run(Map.of(), values).stream().mapToDouble(Tensor::item).toArray())
        .isEqualTo(expected);
    assertThat(all.value().item()).isEqualTo(expected[0]);
    assertThat(calls.value().item()).isZero();
  }

  @Test
  void eachStreamHasOneMemberInEachCollection() {
    Graph graph = traced(x -> nameScope("eval", () -> evaluate(x))).graph();
    assertThat(graph.collection(METRIC_UPDATES)).hasSize(3).startsWith("eval/all/update:0");
    assertThat(graph.collection(METRIC_VALUES)).hasSize(3).startsWith("eval/all/value:0");
    assertThat(graph.collection(METRIC_RESETS)).hasSize(3).startsWith("eval/all/reset");
    assertThat(graph.collection(METRIC_VARIABLES))
        .containsExactlyInAnyOrderElementsOf(graph.collection(GraphKeys.LOCAL_VARIABLES))
        .noneMatch(GraphVariable::trainable)
        .extracting(GraphVariable::name)
        .containsExactly("all/sums:0", "positive/sums:0", "twice/sums:0");
    assertThat(graph.collection(GraphKeys.GLOBAL_VARIABLES)).hasSize(1);

    all.update(tensor(1.0));
    graph.runTargets(Map.of(), graph.collection(GraphKeys.LOCAL_INIT_OP));
    assertThat(all.value().item()).isZero();
  }

  @Test
  void fetchingTheResultTooCountsABatchOnce() {
    Graph graph = traced(this::evaluate).graph();
    graph.runTargets(Map.of("x", tensor(1.0, 2.0)), List.of("output", "all/update"));
    assertThat(all.update(tensor(6.0)).item()).isEqualTo(3);
  }

  @Test
  void eachUpdateDrawsNewNumbers() {
    Rng rng = rng(5);
    Graph graph = traced(x -> all.update(rng.random(4))).graph();
    graph.runTargets(Map.of(), graph.collection(METRIC_UPDATES));
    graph.runTargets(Map.of(), graph.collection(METRIC_UPDATES));
    Rng same = rng(5);
    Tensor both = concat(List.of(same.random(4), same.random(4)), 0).cast(FLOAT64);
    assertThat(all.value().item()).isCloseTo(both.mean().item(), within(1e-12));
  }

  @Test
  void aStreamMadeInsideATraceIsRefused() {
    assertThatIllegalStateException()
        .isThrownBy(() -> traced(x -> Metrics.mean().streaming().update(x)))
        .withMessageContaining("Make \"mean\" before");
  }

  private static Traced<Tensor, Tensor> traced(Function<Tensor, Tensor> function) {
    return trace(function, placeholder("x", FLOAT64, -1));
  }
}
