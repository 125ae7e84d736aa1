package dev.balboa.metrics;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.metrics.Curve.PRECISION_RECALL;
import static dev.balboa.metrics.Curve.ROC;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Trees;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("full")
class MetricsTest {
  private static final Tensor COUNT = arange(1000);

  /** Hundredths, so that many scores tie and many lie on a threshold. */
  private static final Tensor SCORES = COUNT.mul(37).remainder(101).div(100).cast(FLOAT32);

  private static final Tensor WEIGHTS = COUNT.remainder(4).mul(0.5);
  private static final Predictions YES_OR_NO =
      new Predictions(
          SCORES, COUNT.mul(53).remainder(97).div(96).lt(SCORES.mul(0.8).add(0.1)).cast(INT64));

  /** A metric, its input, and its results without weights and with them. */
  record Case(Metric<Predictions> metric, Predictions batch, double plain, double weighted) {
    Tensor weights() {
      return WEIGHTS.get(":" + batch.values().size(0));
    }

    @Override
    public String toString() {
      return metric.name() + " of " + plain;
    }
  }

  /** The results are those of Keras's metrics, and at k of {@code tf.compat.v1.metrics}. */
  static List<Case> cases() {
    double[] uneven = {0.9, 0, 0.25, 0.3, 1};
    Tensor scores = SCORES.reshape(100, 10);
    Tensor labels = arange(300).mul(7).remainder(11).sub(1).reshape(100, 3);
    Tensor repeats = arange(100).remainder(3).eq(0);
    labels = labels.at(":, 2").set(where(repeats, labels.get(":, 0"), labels.get(":, 2")));
    Predictions oneLabel = new Predictions(scores, arange(100).mul(3).remainder(10));
    Predictions padded = new Predictions(scores, labels);
    Predictions threeLabels = new Predictions(scores, labels.maximum(0));
    return List.of(
        new Case(Metrics.auc(), YES_OR_NO, 0.76801032, 0.76860255),
        new Case(Metrics.auc(ROC, 11), YES_OR_NO, 0.76595628, 0.76736426),
        new Case(Metrics.auc(ROC, 2), YES_OR_NO, 0.5, 0.5),
        new Case(Metrics.auc(ROC, uneven), YES_OR_NO, 0.70007521, 0.70408589),
        new Case(Metrics.auc(PRECISION_RECALL), YES_OR_NO, 0.75431448, 0.75071758),
        new Case(Metrics.auc(PRECISION_RECALL, 11), YES_OR_NO, 0.75016510, 0.74549186),
        new Case(Metrics.auc(PRECISION_RECALL, 2), YES_OR_NO, 0.502, 0.498),
        new Case(Metrics.auc(PRECISION_RECALL, uneven), YES_OR_NO, 0.68395305, 0.68333989),
        new Case(Metrics.precision(), YES_OR_NO, 0.70707071, 0.70469797),
        new Case(Metrics.precision(0.3), YES_OR_NO, 0.62049061, 0.62042391),
        new Case(Metrics.recall(), YES_OR_NO, 0.69721115, 0.70281124),
        new Case(Metrics.recall(0.3), YES_OR_NO, 0.85657370, 0.86211514),
        new Case(Metrics.precisionAtK(3), oneLabel, 0.1, 0.10222222),
        new Case(Metrics.precisionAtK(3), padded, 0.26, 0.24888889),
        new Case(Metrics.precisionAtK(3), threeLabels, 0.27666667, 0.26666667),
        new Case(Metrics.recallAtK(3), oneLabel, 0.3, 0.30666667),
        new Case(Metrics.recallAtK(3), threeLabels, 0.31203008, 0.30075188));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aBatchAndAStreamGiveTensorFlowsValues(Case c) {
    assertEquals(FLOAT32, c.metric().compute(c.batch()).dtype());
    assertEquals(c.plain(), c.metric().compute(c.batch()).item(), 1e-6);
    assertEquals(c.weighted(), c.metric().compute(c.batch(), c.weights()).item(), 1e-6);
    assertEquals(c.plain(), c.metric().compute(c.batch(), tensor(3)).item(), 1e-6);

    StreamingMetric<Predictions> stream = c.metric().streaming();
    for (String rows : List.of(":0", ":7", "7:60", "60:")) {
      Tensor updated = stream.update(rows(c.batch(), rows), c.weights().get(rows));
      assertEquals(stream.value().item(), updated.item());
    }
    assertEquals(c.weighted(), stream.value().item(), 1e-6);
    stream.reset();
    Expect.exactly(stream.value(), FLOAT64, Shape.scalar(), 0);
    assertEquals(c.plain(), stream.update(c.batch()).item(), 1e-6);
  }

  @Test
  void everyMetricTracesAndExportsWithAnUnknownBatchSize() {
    List<Metric<Predictions>> metrics = new ArrayList<>();
    List<List<Tensor>> feeds = new ArrayList<>();
    for (Case c : cases()) {
      metrics.add(c.metric());
      feeds.add(List.of(c.batch().values().cast(FLOAT64), c.batch().targets(), c.weights()));
    }
    for (Metric<Predictions> metric :
        List.of(
            Metrics.mean().map(Predictions::values),
            Metrics.accuracy(),
            Metrics.confusionMatrix(),
            Metrics.confusionMatrix(6))) {
      metrics.add(metric);
      feeds.add(List.of(COUNT.remainder(5), COUNT.remainder(3).expandDims(1), WEIGHTS));
    }
    Function<List<List<Tensor>>, List<Tensor>> all =
        inputs -> {
          List<Tensor> results = new ArrayList<>();
          for (int i = 0; i < metrics.size(); i++) {
            Predictions batch = new Predictions(inputs.get(i).get(0), inputs.get(i).get(1));
            results.add(metrics.get(i).compute(batch).cast(FLOAT64));
            results.add(metrics.get(i).compute(batch, inputs.get(i).get(2)).cast(FLOAT64));
          }
          return results;
        };
    int[] made = {0};
    Traced<List<List<Tensor>>, List<Tensor>> traced =
        trace(all, Trees.map(x -> anyBatch("x" + made[0]++, x), feeds));
    for (String rows : List.of(":0", ":1", ":")) {
      List<List<Tensor>> part = Trees.map(x -> x.get(rows), feeds);
      List<Tensor> eager = all.apply(part);
      List<Tensor> replayed = traced.apply(part);
      List<Values> exported = Tf.run(traced, Trees.leaves(part).stream().map(Values::of).toList());
      for (int i = 0; i < eager.size(); i++) {
        String context = metrics.get(i / 2) + " of rows " + rows;
        Expect.close(eager.get(i), replayed.get(i), context);
        Expect.close(Values.of(eager.get(i)), exported.get(i), FLOAT64, context);
      }
    }
  }

  @Test
  void aGraphChecksAtEachRunWhatItsShapesLeaveOpen() {
    Traced<List<Tensor>, Tensor> auc =
        trace(
            x -> Metrics.auc(ROC).compute(new Predictions(x.get(0), x.get(1)), x.get(2)),
            List.of(
                placeholder("scores", FLOAT64, -1),
                placeholder("targets", FLOAT64, -1),
                placeholder("weights", FLOAT64, -1)));
    Tensor two = ones(FLOAT64, 2);
    for (List<Tensor> bad :
        List.of(
            List.of(two, ones(FLOAT64, 1), two),
            List.of(two, two, ones(FLOAT64, 3)),
            List.of(two.mul(2), two, two),
            List.of(two, two.neg(), two))) {
      refused(() -> auc.apply(bad), "auc: ");
    }
  }

  @Test
  void theMeanWeighsAndKeepsItsType() {
    Metric<Tensor> mean = Metrics.mean();
    Tensor x = tensor(new double[][] {{1, 2}, {3, 6}});
    Expect.exactly(mean.compute(x), FLOAT64, Shape.scalar(), 3);
    Expect.exactly(mean.compute(x.cast(FLOAT16)), FLOAT32, Shape.scalar(), 3);
    Expect.exactly(mean.compute(x.cast(INT64)), FLOAT32, Shape.scalar(), 3);
    assertEquals(3.75, mean.compute(x, tensor(new int[][] {{1}, {3}})).item());
    assertEquals(4, mean.compute(x, tensor(new boolean[][] {{false, true}})).item());
    assertEquals(0, mean.compute(x, tensor(-1)).item());
    assertEquals(0, mean.compute(zeros(0)).item());
    assertEquals(Double.NaN, mean.compute(x, tensor(Double.NaN)).item());
    Tensor slopes = grad((Tensor v) -> mean.compute(v, tensor(1, 3)), tensor(5f, 7f));
    Expect.exactly(slopes, FLOAT32, Shape.vector(2), 0.25, 0.75);
  }

  @Test
  void accuracyDropsOneTrailingAxis() {
    Tensor values = tensor(0f, 1f, 2f, Float.NaN);
    Tensor targets = tensor(0, 1, 1, 0);
    Tensor weights = tensor(1, 2, 1, 0);
    for (int columns = 0; columns < 8; columns++) {
      Predictions batch =
          new Predictions(columnIf(columns & 1, values), columnIf(columns & 2, targets));
      assertEquals(0.5, Metrics.accuracy().compute(batch).item());
      assertEquals(0.75, Metrics.accuracy().compute(batch, columnIf(columns & 4, weights)).item());
    }
  }

  @Test
  void aConfusionMatrixHasARowForEachTarget() {
    Predictions batch = new Predictions(tensor(0, 2, 2, 1), tensor(0, 1, 1, 2));
    Shape three = Shape.matrix(3, 3);
    Expect.exactly(
        Metrics.confusionMatrix().compute(batch), FLOAT64, three, 1, 0, 0, 0, 0, 2, 0, 1, 0);
    assertEquals(Shape.matrix(0, 0), Metrics.confusionMatrix().compute(rows(batch, ":0")).shape());
    StreamingMetric<Predictions> stream = Metrics.confusionMatrix(3).streaming();
    stream.update(batch);
    Expect.exactly(
        stream.update(batch, tensor(0.5, 1, 2, 0)), FLOAT64, three, 1.5, 0, 0, 0, 0, 5, 0, 1, 0);
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> stream.update(new Predictions(tensor(0, 3), tensor(0, 0))))
        .withMessageContaining("confusionMatrix: the prediction 3");
    assertEquals(7.5, stream.value().sum().item());
    assertThatIllegalStateException()
        .isThrownBy(() -> Metrics.confusionMatrix().streaming())
        .withMessageContaining("number of classes");
  }

  @Test
  void atKPaddingIsNoLabelAndTiesGoToTheLowerClass() {
    Predictions batch = new Predictions(tensor(1f, 1f, 1f, 0f), tensor(1, 2, -1));
    assertEquals(0.5, Metrics.precisionAtK(2).compute(batch).item());
    assertEquals(0.5, Metrics.recallAtK(2).compute(batch).item());
    assertEquals(0, Metrics.recallAtK(1).compute(batch).item());
  }

  @Test
  void mappedMetricsChangeTheInputAndTheResult() {
    StreamingMetric<Predictions> error =
        Metrics.mean()
            .map((Predictions p) -> p.values().sub(p.targets()).square())
            .mapResult(Tensor::sqrt)
            .streaming("rmse");
    assertEquals(1, error.update(new Predictions(tensor(3f), tensor(2f))).item());
    assertEquals(5, error.update(new Predictions(tensor(0f), tensor(7f))).item());
  }

  @Test
  void aLongStreamGoesOnCounting() {
    StreamingMetric<Tensor> mean = Metrics.mean().streaming();
    mean.update(tensor(0f), tensor((float) (1 << 25)));
    assertEquals(1.0 / ((1 << 25) + 1), mean.update(tensor(1f)).item());
  }

  @Test
  void aStreamOutlivesScopesAndCountsOnceUnderGrad() {
    List<StreamingMetric<Predictions>> made = new ArrayList<>();
    scope(() -> {
      made.add(Metrics.auc(ROC).streaming());
    });
    scope(() -> {
      made.getFirst().update(YES_OR_NO);
    });
    assertEquals(0.76801032, made.getFirst().update(YES_OR_NO).item(), 1e-6);

    StreamingMetric<Tensor> mean = Metrics.mean().streaming();
    Tensor slope = grad((Tensor x) -> x.mul(mean.update(x)), tensor(3.0));
    assertEquals(3, slope.item());
    assertEquals(1.5, mean.update(tensor(0.0)).item());
  }

  @Test
  void threadsLoseNoUpdate() {
    StreamingMetric<Predictions> counts = Metrics.confusionMatrix(2).streaming();
    Predictions batch = new Predictions(tensor(0, 1), tensor(1, 1));
    try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
      for (int i = 0; i < 2000; i++) {
        threads.execute(() -> counts.update(batch));
      }
    }
    Expect.exactly(counts.value(), FLOAT64, Shape.matrix(2, 2), 0, 0, 2000, 2000);
  }

  @Test
  void badInputIsRefusedByName() {
    Tensor labels = tensor(0, 1, 1);
    Predictions logits = new Predictions(zeros(3, 2), labels);
    refused(() -> Metrics.accuracy().compute(logits), "accuracy: ", "[3, 2]", "argmax");
    refused(() -> Metrics.mean().compute(zeros(3, 3), labels), "mean: the weights [3]");
    refused(() -> Metrics.mean().compute(zeros(1), labels), "mean: the weights [3]");
    refused(() -> Metrics.recall().compute(new Predictions(labels, labels.neg())), "0 or 1");
    refused(
        () -> Metrics.auc(ROC).compute(new Predictions(tensor(Float.NaN), tensor(1))), "sigmoid");
    refused(() -> Metrics.auc(ROC, 1), "thresholds");
    refused(() -> Metrics.auc(ROC, Integer.MAX_VALUE), "thresholds");
    refused(() -> Metrics.auc(ROC, new double[] {0.5, Double.NaN}), "NaN");
    refused(() -> Metrics.precision(Double.NaN), "precision: ");
    refused(() -> Metrics.precisionAtK(0), "precisionAtK: ");
    refused(() -> Metrics.precisionAtK(3).compute(logits), "at least 3 classes");
    refused(() -> Metrics.recallAtK(1).compute(new Predictions(zeros(2, 2), labels)), "not [3]");
    refused(() -> Metrics.confusionMatrix(0), "at least 1 class");
    refused(() -> Metrics.confusionMatrix().compute(new Predictions(zeros(3), labels)), "argmax");
    refused(() -> Metrics.mean().streaming("my loss"), "my loss");
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> Metrics.recallAtK(1).compute(new Predictions(zeros(3, 1), labels)))
        .withMessageContaining("recallAtK: the target 1");
  }

  private static void refused(ThrowingCallable call, String... words) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(words);
  }

  private static Predictions rows(Predictions batch, String rows) {
    return Trees.map(x -> x.get(rows), batch);
  }

  private static Tensor columnIf(int flag, Tensor vector) {
    return flag == 0 ? vector : vector.expandDims(1);
  }

  private static Tensor anyBatch(String name, Tensor like) {
    return placeholder(
        name, like.dtype(), Shape.of(-1).concatenateWith(like.shape().slice(1, like.rank())));
  }
}
