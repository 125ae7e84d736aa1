package dev.balboa.jit;

import static dev.balboa.Balboa.*;
import static dev.balboa.Balboa.rng;
import static dev.balboa.DType.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.Context;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** When a function is traced, what its plan holds, and how it nests. */
class JitTest {
  @SuppressWarnings("ArrayRecordComponent")
  private record Settings(Tensor x, int power, long[] shift) {}

  private final AtomicInteger traces = new AtomicInteger();

  @Test
  void tracesOnceForEachStructureTypeAndShape() {
    var doubled = jit((Tensor x) -> counted(x.mul(2)));
    for (int round = 0; round < 3; round++) {
      Expect.exactly(
          doubled.apply(full(FLOAT32, Shape.of(2), round)),
          FLOAT32,
          Shape.of(2),
          2 * round,
          2 * round);
      Expect.exactly(doubled.apply(ones(1)), FLOAT32, Shape.of(1), 2);
      Expect.exactly(doubled.apply(ones(INT8, 1)), INT8, Shape.of(1), 2);
    }
    assertThat(traces).hasValue(3);
  }

  @Test
  void otherLeavesArePartOfTheKeyByTheirValues() {
    var f = jit((Settings s) -> counted(s.x().pow(s.power()).add(s.shift()[0])));
    long[] shift = {1};
    assertThat(f.apply(new Settings(tensor(3f), 2, shift)).item()).isEqualTo(10);
    assertThat(f.apply(new Settings(tensor(3f), 3, shift)).item()).isEqualTo(28);
    shift[0] = 5;
    assertThat(f.apply(new Settings(tensor(3f), 3, shift)).item()).isEqualTo(32);
    assertThat(f.apply(new Settings(tensor(2f), 2, new long[] {1})).item()).isEqualTo(5);
    assertThat(traces).hasValue(3);
  }

  @Test
  void namesTheLeafThatKeepsForcingTracesAndForgetsOldOnes() {
    List<String> messages = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.balboa");
    logger.setFilter(record -> !messages.add(record.getMessage()));
    var f = jit((Settings s) -> counted(s.x().add(s.power())));
    try {
      IntStream.range(0, 100).forEach(i -> f.apply(new Settings(ones(), i, new long[0])).item());
    } finally {
      logger.setFilter(null);
    }
    assertThat(messages).filteredOn(m -> m.contains("\"power\"")).hasSize(1);
    assertThat(f.apply(new Settings(ones(), 0, new long[0])).item()).isEqualTo(1);
    assertThat(traces).hasValue(101);
  }

  @Test
  void fusesChainsWithTheirBroadcastsAndAClosingReduction() {
    Tensor bias = ones(3);
    assertThat(jit((Tensor x) -> x.add(bias).tanh().mul(2).sum(1)).plan(ones(4, 3)))
        .isEqualTo(
            """
            plan(%0: float32 [4, 3])
              %1: float32 [4] = fused[add, tanh, mul, sum](%0, constant float32 [3])
              return %1\
            """);
  }

  @Test
  void dropsDeadRepeatedAndConstantWork() {
    Function<Tensor, Tensor> f =
        x -> {
          var _ = x.cumulativeSum(0);
          Tensor scale = cond(tensor(true), () -> ones(2, 2).add(1), () -> ones(2, 2));
          return x.matmul(x).reshape(2, 2).add(stopGradient(x.matmul(x))).mul(scale);
        };
    assertThat(jit(f).plan(ones(2, 2))).containsOnlyOnce("matmul").doesNotContain("cum", "reshape");
    Expect.exactly(jit(f).apply(ones(2, 2)), FLOAT32, Shape.of(2, 2), 8, 8, 8, 8);
  }

  @Test
  void doesNotComputeAgainForEachRowWhatTheRowsShare() {
    var f = jit((List<Tensor> x) -> x.get(0).mul(x.get(1).exp()));
    assertThat(f.plan(List.of(ones(5, 3), ones(3)))).doesNotContain("fused");
  }

  @Test
  void loopsAndBranchesAreCompiledForShapesThatTheirTraceDidNotKnow() {
    Function<Tensor, Tensor> f =
        x ->
            whileLoop(
                s -> s.sum().lt(100),
                s -> cond(s.max().gt(4), () -> s.mul(2).add(1), () -> s.add(1)),
                x);
    var compiled = jit(trace(f, placeholder("x", FLOAT32, -1)));
    assertThat(compiled.plan(ones(2))).contains("float32 [2] = fused[mul, add]");
    Expect.exactly(compiled.apply(ones(2)), FLOAT32, Shape.of(2), 95, 95);
    Expect.exactly(compiled.apply(full(FLOAT32, Shape.of(1), 100)), FLOAT32, Shape.of(1), 100);
  }

  @Test
  void aBranchThatIsNotTakenMayBeImpossibleForTheShapes() {
    Function<Tensor, Tensor> f =
        x -> cond(x.sum().gt(0), () -> x.reshape(2, -1).sum(), () -> x.sum());
    var compiled = jit(trace(f, placeholder("x", FLOAT32, -1)));
    assertThat(compiled.apply(ones(3).neg()).item()).isEqualTo(-3);
    assertThatThrownBy(() -> compiled.apply(ones(3))).hasMessageContaining("reshape");
  }

  @Test
  void shapesThatDependOnDataRunUnplanned() {
    var f = jit((Tensor x) -> x.get(Index.at(x.gt(0))).mul(2).add(1));
    Expect.exactly(f.apply(tensor(new float[] {1, -1, 2})), FLOAT32, Shape.of(2), 3, 5);
    Expect.exactly(f.apply(tensor(new float[] {-1, -1, 4})), FLOAT32, Shape.of(1), 9);
  }

  @Test
  void nestsWithGradAndVmapInAnyOrder() {
    Function<Tensor, Tensor> cube = x -> counted(x.mul(x).mul(x));
    Tensor xs = tensor(new float[] {1, 2, 3});
    for (Function<Tensor, Tensor> slopes :
        List.of(
            jit(vmap(grad(cube))),
            vmap(jit(grad(cube))),
            vmap(grad(jit(cube))),
            grad((Tensor x) -> vmap(jit(cube)).apply(x).sum()),
            jit(vmap(jit(grad(jit(cube))))))) {
      Expect.exactly(slopes.apply(xs), FLOAT32, Shape.of(3), 3, 12, 27);
    }
    traces.set(0);
    var curvature = grad(grad(jit(cube)));
    assertThat(curvature.apply(tensor(2f)).item()).isEqualTo(12);
    assertThat(curvature.apply(tensor(5f)).item()).isEqualTo(30);
    assertThat(traces).hasValue(1);
  }

  @Test
  void gradSeesThroughACapturedArgumentEachTime() {
    Tensor[] captured = new Tensor[1];
    var scaled = jit((Tensor x) -> x.mul(captured[0]).mul(captured[0]));
    Function<Tensor, Tensor> loss =
        w -> {
          captured[0] = w;
          return scaled.apply(tensor(3f));
        };
    assertThat(grad(loss, tensor(2f)).item()).isEqualTo(12);
    assertThat(grad(loss, tensor(5f)).item()).isEqualTo(30);
  }

  @Test
  @Tag("full")
  void insideATraceItMarksItsNodesForXla() {
    var inner =
        jit((Tensor x) -> {
          assertThat(Context.current().flatMap(Context::xlaContext)).isPresent();
          return x.tanh();
        });
    var traced = trace((Tensor x) -> inner.apply(x).add(1), placeholder("x", FLOAT64, -1));
    assertThat(new String(GraphFiles.toBytes(traced.graph()), StandardCharsets.ISO_8859_1))
        .contains("_XlaCompile");
    assertThat(Tf.run(traced, List.of(Values.of(zeros(2)))).getFirst().data())
        .containsExactly(1, 1);
  }

  @Test
  void resultsBelongToTheCallersScopeAndThePlanOutlivesIt() {
    List<Tensor> leaked = new ArrayList<>();
    List<Function<Tensor, Tensor>> functions = new ArrayList<>();
    scope(() -> {
      Tensor weights = full(FLOAT32, Shape.of(5000), 3);
      functions.add(jit(x -> x.mul(weights).add(1)));
      leaked.add(functions.getFirst().apply(ones(5000)));
    });
    assertThatThrownBy(() -> leaked.getFirst().sum()).hasMessageContaining("released");
    assertThat(functions.getFirst().apply(ones(5000)).sum().item()).isEqualTo(20_000);
  }

  @Test
  void neverWritesIntoArgumentsOrEarlierResults() {
    var f =
        jit((Tensor x) ->
            List.of(x.at(Index.at(0)).set(7).add(1).cumulativeSum(0).neg(), x, x.flip(0)));
    Tensor x = ones(5000);
    List<Tensor> first = f.apply(x);
    List<Tensor> second = f.apply(first.getFirst());
    assertThat(x.sum().item()).isEqualTo(5000);
    assertThat(first.getFirst().min().item()).isEqualTo(-10_006);
    assertThat(second.getLast().max().item()).isEqualTo(-8);
  }

  @Test
  void threadsShareOnePlan() {
    var f = jit((Tensor x) -> x.add(1).cumulativeSum(0).mul(2).max());
    assertThat(IntStream.range(0, 400).parallel())
        .allMatch(i -> f.apply(full(FLOAT32, Shape.of(3000), i)).item() == 6000.0 * (i + 1));
  }

  @Test
  void aLongChainNeedsNoStack() {
    Function<Tensor, Tensor> chain =
        x -> Stream.iterate(x, y -> y.add(1)).skip(30_000).findFirst().orElseThrow();
    assertThat(jit(chain).apply(zeros(FLOAT64)).item()).isEqualTo(30_000);
  }

  private Tensor counted(Tensor x) {
    traces.incrementAndGet();
    return x;
  }

  @Test
  void foldsABiasAndAnActivationIntoTheProductBeforeThem() {
    Rng rng = rng(3);
    for (long[] sizes :
        new long[][] {{1, 9, 40}, {40, 9, 1}, {5, 1, 7}, {300, 64, 12}, {6, 99, 700}}) {
      Tensor weights = rng.standardNormal(sizes[1], sizes[2]);
      Tensor bias = rng.standardNormal(sizes[2]).flip(0);
      Tensor input = rng.standardNormal(3, sizes[0], sizes[1]).at("0, 0, 0").set(Double.NaN);
      assertFolded(x -> bias.sub(x.matmul(weights)).relu(), input, "matmul then fused[sub, relu]");
    }
    for (DType type : List.of(FLOAT32, DType.FLOAT64)) {
      Tensor filter = rng.standardNormal(type, 3, 3, 8, 12);
      Tensor bias = rng.standardNormal(type, 12);
      assertFolded(
          x -> Nn.conv2d(x, filter, Padding.SAME).add(bias).relu(),
          rng.standardNormal(type, 1, 61, 50, 8).at("0, 0, 0, 0").set(Double.NaN),
          "conv2d then fused[add, relu]");
    }
  }

  private static void assertFolded(Function<Tensor, Tensor> f, Tensor input, String step) {
    assertThat(jit(f).plan(input)).contains(step);
    assertThat(jit(f).apply(input).toDoubleArray()).isEqualTo(f.apply(input).toDoubleArray());
  }
}
