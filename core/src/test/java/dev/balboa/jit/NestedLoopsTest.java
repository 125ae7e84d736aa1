package dev.balboa.jit;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.jit.Scans.eachRow;
import static dev.balboa.jit.Scans.states;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.Compiled;
import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.nn.PoolOptions;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Branches, loops and larger calls within a compiled loop over small arrays. */
@Tag("kernels")
class NestedLoopsTest {

  private static Tensor framed(Function<Tensor, Tensor> program, Tensor rows) {
    Compiled<Tensor, Tensor> compiled = jit(program);
    assertThat(compiled.plan(rows)).contains("scan in a frame");
    return compiled.apply(rows);
  }

  @Test
  void aCheapBranchBecomesPartOfOneMethod() {
    BinaryOperator<Tensor> bounce = (x, step) -> cond(x.gt(2), () -> x.sub(4), () -> x.add(step));
    var compiled = jit((Tensor steps) -> states(bounce, tensor(0L), steps));
    Tensor steps = tensor(new long[] {1, 2, 3, 4, 5, 6});

    assertThat(compiled.plan(steps)).contains("as one method");
    Expect.within(0, tensor(new long[] {1, 3, -1, 3, -1, 5}), compiled.apply(steps));
  }

  /** These are the lengths in sequence A006577 of the OEIS. */
  @Test
  void aLoopWithABranchRunsWithinALoop() {
    record Walk(Tensor n, Tensor steps) {}
    UnaryOperator<Tensor> collatz =
        n -> cond(n.remainder(2).eq(0), () -> n.floorDivide(2), () -> n.mul(3).add(1));
    UnaryOperator<Tensor> length =
        start ->
            whileLoop(
                    (Walk walk) -> walk.n().gt(1),
                    walk -> new Walk(collatz.apply(walk.n()), walk.steps().add(1)),
                    new Walk(start, tensor(0L)))
                .steps();

    Expect.within(
        0,
        tensor(new long[] {0, 1, 7, 2, 5, 8, 16, 3, 19, 6}),
        framed(starts -> eachRow(length, starts), arange(1, 11).cast(INT64)));
  }

  @Test
  void aBranchThatIsNotTakenCannotFail() {
    record Given(Tensor rows, Tensor matrix) {}
    var compiled =
        jit((Given given) ->
            eachRow(
                x -> cond(x.sum().gt(10), () -> Linalg.inv(given.matrix()).matmul(x), x::neg),
                given.rows()));
    Tensor rows = eye(FLOAT64, 4);
    Tensor singular = zeros(FLOAT64, 4, 4);

    Expect.within(0, rows.neg(), compiled.apply(new Given(rows, singular)));
    Expect.within(0, rows.mul(10), compiled.apply(new Given(rows.mul(20), rows.mul(2))));
    assertThatThrownBy(() -> compiled.apply(new Given(rows.mul(20), singular)))
        .hasMessageContaining("is singular");
  }

  @Test
  void aDivisionThatABranchGuardsIsNotSpeculated() {
    UnaryOperator<Tensor> step = n -> cond(n.eq(0), () -> n, () -> tensor(12L).floorDivide(n));

    Expect.within(
        0,
        tensor(new long[] {4, 0, 3, 0}),
        jit((Tensor n) -> eachRow(step, n)).apply(tensor(new long[] {3, 0, 4, 0})));
  }

  /** The inner loop's matrix is the same in each of its iterations, but not in each outer one. */
  @ParameterizedTest
  @ValueSource(ints = {3, 12, 40})
  void anInnerLoopSeesWhatTheOuterOneChanges(int size) {
    Tensor noise = rng(size).standardNormal(FLOAT64, size, size).div(4.0 * size);
    Tensor sides = rng(1).standardNormal(FLOAT64, 6, size);
    UnaryOperator<Tensor> matrix = b -> noise.add(eye(FLOAT64, size).mul(b.square().add(2)));
    UnaryOperator<Tensor> refine =
        b ->
            whileLoop(
                (Tensor x) -> matrix.apply(b).matmul(x).sub(b).abs().max().gt(1e-12),
                x -> x.add(Linalg.solve(matrix.apply(b).tril(), b.sub(matrix.apply(b).matmul(x)))),
                b);

    Tensor solutions = framed(rows -> eachRow(refine, rows), sides);

    for (int i = 0; i < sides.size(0); i++) {
      Tensor b = sides.get(Index.at(i));
      Expect.within(1e-11, b, matrix.apply(b).matmul(solutions.get(Index.at(i))));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 50})
  void anInnerScanGivesItsOutputsAndGradients(int width) {
    Tensor blocks = rng(2).standardNormal(FLOAT64, 5, 4, width);
    Function<Tensor, Tensor> sums =
        x -> eachRow(block -> states(Tensor::add, zeros(FLOAT64, width), block), x);
    Tensor weights = arange(4, 0, -1).cast(FLOAT64).reshape(4, 1);

    Expect.within(1e-14, blocks.cumulativeSum(1), framed(sums, blocks));
    Expect.within(
        0,
        weights.broadcastTo(blocks.shape()),
        framed(x -> grad((Tensor y) -> sums.apply(y).sum(), x), blocks));
  }

  @ParameterizedTest
  @EnumSource(names = {"INT8", "INT64", "FLOAT16", "FLOAT32", "FLOAT64"})
  void blocksAreMovedAsEagerCallsMoveThem(DType type) {
    Tensor rows = rng(3).integers(0, 9, Shape.of(5, 20, 15)).cast(type);
    List<BinaryOperator<Tensor>> steps =
        List.of(
            (s, x) -> concat(List.of(s.get(":, 2:"), s.get(":, :0"), x.get("::-1, :2")), 1),
            (s, x) ->
                s.get("1:-1, 2:").maximum(x.get("2:, 2:")).pad(new long[][] {{1, 1}, {0, 2}}, 7),
            (s, x) -> s.at("1::2, ::-1").set(x.get("::2").minimum(s.get("::2"))),
            (s, x) -> s.at(Index.at(x.get("0").argmax(0))).set(x.take(s.get("1").argmin(0), 0)),
            (s, x) -> s.flip(0).sort().minimum(x.argsort().cast(type)).maximum(x),
            (s, x) -> cond(x.get("0, 0").gt(4), () -> s.flip(0), () -> s.roll(3, 1).maximum(x)));

    for (BinaryOperator<Tensor> step : steps) {
      Function<Tensor, Tensor> program = x -> states(step, x.get("0"), x);
      Expect.within(0, program.apply(rows), framed(program, rows));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void windowsSeeEachIterationsImageAndFilter(DType type) {
    Tensor rows = rng(4).integers(-2, 3, Shape.of(6, 3, 3, 12, 12)).cast(type);
    Tensor fixed = rows.get("1");
    List<BinaryOperator<Tensor>> steps =
        List.of(
            (s, x) -> Nn.conv2d(s, fixed, Padding.SAME).remainder(5).add(x),
            (s, x) -> Nn.conv2d(s, x, Padding.SAME).clip(-3, 3),
            (s, x) -> Nn.conv2d(x, s, Padding.SAME).flip(1).sign(),
            (s, x) -> Nn.maxPool2d(s.sub(x), PoolOptions.of(2).strides(1).padding(Padding.SAME)));

    for (BinaryOperator<Tensor> step : steps) {
      Function<Tensor, Tensor> program = x -> states(step, x.get("0"), x);
      Expect.within(0, program.apply(rows), framed(program, rows));
    }
  }

  /** An impulse of some height has that height at every frequency. */
  @Test
  void eachIterationTransformsItsOwnRow() {
    Tensor heights = arange(1, 6).cast(FLOAT64);
    Tensor rows = heights.expandDims(1).mul(arange(512).eq(0));

    Expect.close(
        heights.mul(257), framed(x -> eachRow(row -> Fft.rfft(row).abs().sum(), x), rows), "sums");
  }

  @Test
  void aBadIndexInALateIterationIsRefused() {
    Tensor table = zeros(FLOAT64, 3, 300);

    assertThatThrownBy(
            () -> framed(x -> eachRow(i -> table.take(i, 0), x), tensor(new long[] {0, -1, 2, 3})))
        .hasMessageContaining("index 3 is out of range");
  }

  @Test
  void statisticsOfLongRowsStayRightWhereSumsOverflow() {
    Tensor signs = arange(400).remainder(2).mul(2).add(1).cast(FLOAT64);
    Tensor scales = tensor(new double[] {1, 1e307, 1e-300, 5});
    Tensor rows = scales.expandDims(1).mul(signs);

    Expect.close(scales.mul(2), framed(x -> eachRow(Tensor::mean, x), rows), "means");
    Expect.close(scales, framed(x -> eachRow(Tensor::std, x), rows), "deviations");
  }
}
