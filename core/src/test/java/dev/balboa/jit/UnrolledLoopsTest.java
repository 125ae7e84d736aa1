package dev.balboa.jit;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.Compiled;
import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Triangle;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls on tiny tensors that a compiled loop runs as scalar code. */
@Tag("kernels")
class UnrolledLoopsTest {
  private static Function<Tensor, Tensor> eachRow(UnaryOperator<Tensor> step) {
    return rows -> Scans.eachRow(step, rows);
  }

  private static Tensor unrolled(UnaryOperator<Tensor> step, Tensor rows) {
    Compiled<Tensor, Tensor> compiled = jit(eachRow(step));
    assertThat(compiled.plan(rows)).contains("unrolled");
    return compiled.apply(rows);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 6})
  void aSolutionSatisfiesItsSystem(int side) {
    Tensor matrices = rng(side).standardNormal(FLOAT64, 50, side, side);
    Tensor b = rng(0).standardNormal(FLOAT64, side, 2);
    Tensor wanted = b.broadcastTo(50, side, 2);

    Expect.within(1e-9, wanted, matrices.matmul(unrolled(a -> Linalg.solve(a, b), matrices)));
    Tensor strong = matrices.add(eye(FLOAT64, side).mul(5));
    Expect.within(
        1e-9,
        wanted,
        strong.tril().matmul(unrolled(a -> Linalg.solveTriangular(a, b, Triangle.LOWER), strong)));
    Expect.within(
        1e-9,
        wanted,
        strong.triu().matmul(unrolled(a -> Linalg.solveTriangular(a, b, Triangle.UPPER), strong)));
  }

  @Test
  void choleskyFindsTheFactorFromTheLowerTriangle() {
    Tensor factors = rng(1).standardNormal(FLOAT32, 9, 4, 4).tril().abs().add(eye(FLOAT32, 4));
    Tensor lower = factors.matmul(factors.swapAxes(1, 2)).tril();

    Expect.within(1e-4, factors, unrolled(Linalg::cholesky, lower));
    assertThatThrownBy(() -> unrolled(Linalg::cholesky, lower.at("7, 3, 3").set(-1)))
        .hasMessageContaining("not positive definite");
  }

  @Test
  void aChainOfThousandsOfCallsIsUnrolled() {
    UnaryOperator<Tensor> step =
        x -> Stream.iterate(x, sum -> sum.add(x)).skip(7000).findFirst().orElseThrow();

    Expect.within(0, arange(4).mul(7001), unrolled(step, arange(4)));
  }

  /** Rounding leaves the last pivot of this matrix near 1e-16, and not at 0. */
  @Test
  void aSingularMatrixInALateIterationIsRefused() {
    Tensor singular = arange(1, 10).cast(FLOAT64).reshape(3, 3).div(10);
    Tensor matrices = eye(FLOAT64, 3).broadcastTo(6, 3, 3).at("4").set(singular);

    assertThatThrownBy(() -> unrolled(Linalg::inv, matrices)).hasMessageContaining("is singular");
  }

  @Test
  void aMatrixThatIsBadlyScaledOrNotFiniteIsLeftToTheSolver() {
    double nan = Double.NaN;
    Tensor matrices =
        tensor(
            new double[][][] {
              {{0, 2}, {4, 0}},
              {{1, 1}, {0, 0x1p-70}},
              {{Double.POSITIVE_INFINITY, 0}, {0, 1}},
              {{1, 0}, {0, 1}}
            });
    Tensor inverses =
        tensor(
            new double[][][] {
              {{0, 0.25}, {0.5, 0}},
              {{1, -0x1p70}, {0, 0x1p70}},
              {{nan, nan}, {nan, nan}},
              {{1, 0}, {0, 1}}
            });

    Expect.close(inverses, unrolled(Linalg::inv, matrices), "inverses");
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "INT8",
        "UINT8",
        "INT16",
        "UINT16",
        "UINT32",
        "INT64",
        "FLOAT16",
        "BFLOAT16",
        "FLOAT32"
      })
  void narrowElementsKeepTheirSignsAndRounding(DType type) {
    Tensor rows = rng(2).integers(-128, 128, Shape.of(5, 50)).cast(type);
    UnaryOperator<Tensor> step =
        x -> concat(List.of(x.get("1:"), where(x.lt(x.flip(0)), x, x.flip(0)).get(":3").mul(3)), 0);

    Expect.within(0, eachRow(step).apply(rows), unrolled(step, rows));
  }

  /** The rows hold what makes a kernel take special care: ties, extremes, infinities and NaN. */
  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void opsAlongAxesAgreeWithEagerOnes(DType type) {
    double huge = type.finfo().max();
    double tiny = type.finfo().smallestNormal();
    double infinity = Double.POSITIVE_INFINITY;
    Tensor odd =
        tensor(
            new double[][] {
              {2, 2, 2, 2, 2, 2},
              {huge, huge, huge, huge / 2, huge, huge},
              {tiny, 0, 3 * tiny, 0, tiny, 0},
              {-infinity, -infinity, -infinity, 1, -infinity, 0},
              {1, Double.NaN, 3, Double.NaN, infinity, 2},
              {1e6, 1e6 + 1, 1e6 + 1, 1e6, 1e6, 1e6 + 1}
            });
    Tensor rows =
        concat(List.of(rng(6).standardNormal(FLOAT64, 4, 6), odd), 0).cast(type).reshape(-1, 2, 3);
    List<BiFunction<Tensor, Integer, Tensor>> ops =
        List.of(
            Tensor::mean,
            Tensor::var,
            Tensor::std,
            Tensor::argmax,
            Tensor::argmin,
            Tensor::softmax,
            Tensor::logSoftmax,
            Tensor::cumulativeSum,
            Tensor::cumulativeProd,
            (x, axis) -> x.gt(0).any(axis),
            (x, axis) -> x.gt(0).all(axis),
            (x, axis) -> x.gt(0).sum(axis),
            (x, axis) -> x.gt(0).mean(axis),
            (x, axis) -> x.take(x.argmin(axis).sub(1), axis));

    for (int i = 0; i < 2 * ops.size(); i++) {
      int number = i;
      Function<Tensor, Tensor> loop = eachRow(x -> ops.get(number / 2).apply(x, number % 2));
      Compiled<Tensor, Tensor> compiled = jit(loop);
      assertThat(compiled.plan(rows)).containsAnyOf("unrolled", "as one method");
      Tensor expected = loop.apply(rows);
      Tensor found = compiled.apply(rows);
      IntStream.range(0, 10)
          .forEach(row ->
              Expect.close(
                  expected.get(Index.at(row)),
                  found.get(Index.at(row)),
                  "op " + number + ", row " + row));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 6, 10})
  void aKalmanFilterAndItsGradientAgreeWithEagerOnes(int states) {
    Tensor sensors = rng(3).standardNormal(FLOAT64, 2, states);
    Tensor noise = rng(4).uniform(0.5, 1, Shape.of(12, 1, 1)).cast(FLOAT64).mul(eye(FLOAT64, 2));
    Function<Tensor, Tensor> covariance =
        f ->
            scan(
                    (Tensor last, Tensor r) -> {
                      Tensor p = f.matmul(last).matmul(f.transpose()).add(eye(FLOAT64, states));
                      Tensor seen = sensors.matmul(p);
                      Tensor gain = Linalg.solve(seen.matmul(sensors.transpose()).add(r), seen);
                      return new Scanned<>(p.sub(gain.transpose().matmul(seen)), true);
                    },
                    eye(FLOAT64, states),
                    noise)
                .state();
    Function<Tensor, Tensor> gradient = at -> grad(f -> covariance.apply(f).sum(), at);
    Tensor dynamics = rng(5).standardNormal(FLOAT64, states, states).div(states);

    assertThat(jit(covariance).plan(dynamics)).contains("unrolled");
    Expect.close(covariance.apply(dynamics), jit(covariance).apply(dynamics), "value");
    Expect.close(gradient.apply(dynamics), jit(gradient).apply(dynamics), "gradient");
  }
}
