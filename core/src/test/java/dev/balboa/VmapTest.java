package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.testing.Expect.exactly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code vmap} does beyond single ops, which the op table covers. */
class VmapTest {
  private final Tensor matrix = arange(6).reshape(2, 3);

  record Pair(Tensor a, Tensor b) {}

  record Model(Pair layer, Tensor x, String name, Optional<Tensor> mask) {}

  @Test
  void theFunctionRunsOnceAndSeesOneRow() {
    List<String> seen = new ArrayList<>();
    Function<Tensor, Tensor> sum =
        row -> {
          seen.add(row.toString());
          exactly(row.shapeTensor(), INT64, Shape.of(1), 3);
          return row.sum();
        };
    exactly(vmap(sum).apply(matrix), INT64, Shape.of(2), 3, 12);
    assertThat(seen).containsExactly("int64 [3] (a row of a vmap)");
  }

  @Test
  void rowsMayLieAlongAnyAxis() {
    Function<Tensor, Tensor> running = x -> x.cumulativeSum(0);
    exactly(vmap(running, MapAxes.of(1, 0)).apply(matrix), INT64, Shape.of(3, 2), 0, 3, 1, 5, 2, 7);
    exactly(
        vmap(running, MapAxes.of(-1, -1)).apply(matrix), INT64, Shape.of(2, 3), 0, 1, 2, 3, 5, 7);
    exactly(
        vmap(running, MapAxes.of(-2, 1)).apply(matrix), INT64, Shape.of(3, 2), 0, 3, 1, 7, 3, 12);
  }

  @Test
  void theLongestPathDecidesAndOtherLeavesPassThrough() {
    Model input =
        new Model(new Pair(tensor(10L), matrix.transpose()), matrix, "net", Optional.empty());
    MapAxes axes =
        MapAxes.leading()
            .input("layer/b", -1)
            .shared("layer", "mask")
            .output("layer", 1)
            .output("layer/b", 0);
    Function<Model, Model> step =
        m ->
            new Model(
                new Pair(m.x().mul(m.layer().a()), m.layer().b().add(m.x())),
                m.layer().a(),
                m.name(),
                m.mask());
    Model output = vmap(step, axes).apply(input);
    exactly(output.layer().a(), INT64, Shape.of(3, 2), 0, 30, 10, 40, 20, 50);
    exactly(output.layer().b(), INT64, Shape.of(2, 3), 0, 2, 4, 6, 8, 10);
    exactly(output.x(), INT64, Shape.of(2), 10, 10);
    assertThat(output.name()).isEqualTo("net");
  }

  @Test
  void aPathCoversWholeKeysOnlyAndAxesAreImmutable() {
    MapAxes leading = MapAxes.leading();
    Function<Map<String, Tensor>, Tensor> sum = m -> m.get("w").add(m.get("w2"));
    Map<String, Tensor> input = Map.of("w", arange(2), "w2", arange(2));
    exactly(vmap(sum, leading.shared("w")).apply(input), INT64, Shape.of(2, 2), 0, 1, 1, 2);
    exactly(vmap(sum, leading).apply(input), INT64, Shape.of(2), 0, 2);
  }

  @Test
  void anInnerFunctionMayCaptureAnOuterRow() {
    Function<Tensor, Tensor> times = a -> vmap((Tensor b) -> a.mul(b)).apply(arange(3));
    exactly(
        vmap(times).apply(tensor(new long[] {1, 10})), INT64, Shape.of(2, 3), 0, 1, 2, 0, 10, 20);
    Function<Tensor, Tensor> repeated = a -> vmap((Tensor _) -> a).apply(arange(3));
    exactly(vmap(repeated).apply(arange(2)), INT64, Shape.of(2, 3), 0, 0, 0, 1, 1, 1);
  }

  @Test
  void eachExampleGetsItsOwnGradientOfCapturedWeights() {
    Tensor w = ones(3, 2);
    Function<Tensor, Tensor> gradient = x -> grad(p -> x.matmul(p).square().sum(), w);
    // Each column of the gradient is 2 sum(x) x.
    exactly(
        vmap(gradient).apply(matrix.cast(FLOAT32)),
        FLOAT32,
        Shape.of(2, 3, 2),
        0,
        0,
        6,
        6,
        12,
        12,
        72,
        72,
        96,
        96,
        120,
        120);
  }

  @Test
  void aTracedFunctionCanBeMapped() {
    Traced<Tensor, Tensor> centre = trace(x -> x.sub(x.mean()), placeholder("x", FLOAT32, -1));
    exactly(vmap(centre).apply(matrix.cast(FLOAT32)), FLOAT32, Shape.of(2, 3), -1, 0, 1, -1, 0, 1);
  }

  @Test
  void rowsKeepTheirKnownSizesWhenTheirNumberIsUnknown() {
    Traced<Tensor, Tensor> traced =
        trace(
            vmap((Tensor x) -> x.reshape(-1, 2).get("1:").flatten().reshape(x.size(0) - 2)),
            placeholder("x", INT64, -1, 4));
    exactly(traced.apply(arange(8).reshape(2, 4)), INT64, Shape.of(2, 2), 2, 3, 6, 7);
    exactly(traced.apply(zeros(INT64, 0, 4)), INT64, Shape.of(0, 2));
  }

  @Test
  void badAxesAndPathsAreNamed() {
    Pair pair = new Pair(matrix, tensor(1f));
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> vmap(Pair::a).apply(pair))
        .withMessageContainingAll("vmap", "\"b\"", "float32 []", "shared");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> vmap(Pair::a, MapAxes.leading().shared("c")).apply(pair))
        .withMessage("vmap: the input has nothing at \"c\". Its tensors are at \"a\", \"b\".");
    MapAxes axes = MapAxes.leading().shared("b");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> vmap(Pair::a, axes.output("a", 0)).apply(pair))
        .withMessageContaining("the output has nothing at \"a\"");
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> vmap((Pair p) -> p, axes.output("a", 2)).apply(pair))
        .withMessageContainingAll("\"a\"", "int64 [3]", "Use -2 to 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> vmap(Pair::a, axes.shared("a")).apply(pair))
        .withMessageContaining("no tensor with rows");
  }

  @Test
  void unequalNumbersOfRowsNameBothLeaves() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> vmap(Pair::a).apply(new Pair(zeros(2), zeros(1))))
        .withMessageContaining("\"a\" has 2 rows, but that at \"b\" has 1");
  }

  /** One row would broadcast, and the second input is not even used. */
  @ParameterizedTest
  @ValueSource(longs = {2, -1})
  void unknownNumbersOfRowsAreComparedAtEachRun(long first) {
    Traced<Pair, Tensor> traced =
        trace(
            vmap(Pair::a),
            new Pair(placeholder("a", FLOAT64, first), placeholder("b", FLOAT64, -1)));
    Tensor two = ones(FLOAT64, 2);
    Tensor one = ones(FLOAT64, 1);
    exactly(traced.apply(new Pair(two, two)), FLOAT64, Shape.of(2), 1, 1);
    String complaint = "\"a\" and \"b\" must have the same number of rows";
    assertThatIllegalArgumentException()
        .isThrownBy(() -> traced.apply(new Pair(two, one)))
        .withMessageContaining(complaint);
  }

  @Test
  void errorsOfOpsShowOneRow() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> vmap((Tensor x) -> x.add(arange(2))).apply(matrix))
        .withMessageContaining("add: cannot broadcast int64 [3] with int64 [2]");
  }

  /** Rows are joined for a gather or scatter, where a loose index would reach the next row. */
  @Test
  void anIndexStaysInsideItsRow() {
    Pair past = new Pair(matrix, tensor(new long[] {3, 0}));
    Pair late = new Pair(matrix, tensor(new long[] {2, 0}));
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> vmap((Pair p) -> p.a().take(p.b(), 0)).apply(past))
        .withMessage("take: index 3 is out of range for axis 0 of int64 [3].");
    for (long length : new long[] {2, 3}) {
      assertThatIndexOutOfBoundsException()
          .isThrownBy(() -> vmap((Pair p) -> p.a().get(Index.window(p.b(), length))).apply(late));
      assertThatIndexOutOfBoundsException()
          .isThrownBy(
              () -> vmap((Pair p) -> p.a().at(Index.window(p.b(), length)).set(0)).apply(late));
    }
  }

  @Test
  void windowsMayStartElsewhereInEachRowOnSeveralAxes() {
    Tensor image = arange(12).reshape(3, 4);
    Function<Tensor, Tensor> crop =
        at -> image.get(Index.window(at.get("0"), 2), Index.window(at.get("1"), 2));
    exactly(
        vmap(crop).apply(tensor(new long[][] {{0, 2}, {1, -3}})),
        INT64,
        Shape.of(2, 2, 2),
        2,
        3,
        6,
        7,
        5,
        6,
        9,
        10);
  }

  @Test
  void sizesMustBeTheSameInAllRows() {
    Map<String, Function<Tensor, Tensor>> calls =
        Map.of(
            "zeros", sizes -> zeros(FLOAT32, sizes),
            "reshape", sizes -> matrix.reshape(sizes),
            "broadcastTo", sizes -> tensor(1f).broadcastTo(sizes),
            "arange", sizes -> arange(sizes.sum()));
    calls.forEach((op, call) ->
        assertThatIllegalArgumentException()
            .isThrownBy(() -> vmap(call).apply(tensor(new long[][] {{2, 3}, {3, 2}})))
            .withMessageStartingWith(op + ": the result's shape depends on values"));
  }

  @Test
  void aRowCannotBeReadEvenUnderGrad() {
    Function<Tensor, Tensor> reads = x -> x.mul(x.item());
    for (Function<Tensor, Tensor> function : List.of(reads, grad(reads))) {
      assertThatIllegalStateException()
          .isThrownBy(() -> vmap(function).apply(ones(2)))
          .withMessageContainingAll("item", "vmap");
    }
  }

  @Test
  void aRowBelongsToItsCallAndItsThread() {
    List<Tensor> leaked = new ArrayList<>();
    Function<Tensor, Tensor> function =
        x -> {
          leaked.add(x);
          assertThatThrownBy(CompletableFuture.supplyAsync(x::neg)::join)
              .hasCauseInstanceOf(IllegalStateException.class)
              .hasMessageContaining("vmap on another thread");
          return x.neg();
        };
    exactly(vmap(function).apply(arange(2)), INT64, Shape.of(2), 0, -1);
    assertThatIllegalStateException()
        .isThrownBy(leaked.getFirst()::neg)
        .withMessageContaining("vmap that has ended");
  }

  @Test
  void threadsMayShareAMappedFunction() {
    Function<Tensor, Tensor> sums = vmap((Tensor x) -> x.sum());
    IntStream.range(0, 50)
        .parallel()
        .forEach(i -> exactly(sums.apply(matrix.mul(i)), INT64, Shape.of(2), 3 * i, 12 * i));
  }

  /** The sizes are of tensors on the heap and in the native pool. */
  @ParameterizedTest
  @ValueSource(longs = {4, 50_000})
  void scopesProtectTheRowsOfResultsKeptTensorsAndTapes(long size) {
    Function<Tensor, Tensor> cube = x -> scope(() -> x.mul(x).mul(x).sum());
    Function<Tensor, Tensor> function =
        x -> {
          List<Tensor> inner = new ArrayList<>();
          Tensor result =
              scope(() -> {
                inner.add(x.add(1).keep());
                inner.add(x.add(2));
                return x.mul(10);
              });
          assertThatIllegalStateException().isThrownBy(inner.getLast()::neg);
          return result.add(inner.getFirst()).add(grad(cube, x)).max();
        };
    Tensor rows = full(Shape.of(2, size), 2f);
    exactly(scope(() -> vmap(function).apply(rows)), FLOAT32, Shape.of(2), 35, 35);
    exactly(grad(vmap(cube).andThen(Tensor::sum), rows).max(1), FLOAT32, Shape.of(2), 12, 12);
  }

  /**
   * With a known number of rows, their filters become groups, which the op table does not export.
   */
  @Test
  @Tag("full")
  void perExampleGradientsOfAConvolutionExport() {
    Tensor filter = rng(1).standardNormal(FLOAT64, 3, 3, 2, 4);
    Tensor images = rng(2).standardNormal(FLOAT64, 3, 1, 5, 5, 2);
    Function<Tensor, Tensor> gradient =
        x -> grad(f -> Nn.conv2d(x, f, Padding.SAME).tanh().sum(), filter);
    Tensor expected = stack(images.unstack(0).stream().map(gradient).toList(), 0);
    Traced<Tensor, Tensor> traced = trace(vmap(gradient), placeholder("x", FLOAT64, 3, 1, 5, 5, 2));
    Values exported = Tf.run(traced, List.of(Values.of(images))).getFirst();
    Expect.close(Values.of(expected), exported, FLOAT64, "exported");
  }
}
