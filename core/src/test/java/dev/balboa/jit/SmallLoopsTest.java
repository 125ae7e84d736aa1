package dev.balboa.jit;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.Compiled;
import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Nn;
import dev.balboa.testing.Expect;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiled loops over small arrays run as one method or in a frame, and agree with eager ones. */
@Tag("kernels")
class SmallLoopsTest {
  private record Pair(Tensor a, Tensor b) {}

  /** Each keeps the shape [n, n] and values near 1. */
  private static final List<BinaryOperator<Tensor>> STEPS =
      List.of(
          (x, y) -> x.add(y).mul(0.5),
          (x, y) -> x.mul(y).sin(),
          (x, y) -> x.matmul(y).div(x.size(0)),
          (x, y) -> x.matmul(y.get("0")).div(x.size(0)).add(y),
          (x, y) -> x.transpose().sub(y.flip(0)).mul(0.5),
          (x, y) -> where(x.gt(0), y, x.neg()),
          (x, y) -> x.sub(y.max(keepDims(1))).mul(0.5),
          (x, y) -> x.add(y.sum(0)).div(x.size(0) + 1),
          (x, y) -> concat(List.of(x.get("1:"), y.get(":1")), 0),
          (x, y) -> x.at("0").set(y.get("-1")),
          (x, _) -> x.transpose().reshape(-1).reshape(x.shape()),
          (_, y) -> y);

  /** One method takes none of these. */
  private static final List<BinaryOperator<Tensor>> GENERAL =
      List.of(
          (x, y) -> x.softmax(-1).add(y).mul(0.5),
          (x, y) -> Linalg.solve(x.tanh().add(eye(FLOAT64, x.size(0)).mul(x.size(0) + 1)), y),
          (x, y) -> cond(x.sum().gt(0), () -> y.cos(), () -> x),
          (x, y) -> Nn.attention(x, y, x),
          (x, y) -> x.take(y.argmax(0), 0));

  private static Tensor program(long seed, Tensor start, Tensor rows, Tensor captured) {
    Tensor constant = rng(seed).standardNormal(FLOAT64, start.size(0), start.size(0));
    Scanned<Pair, Tensor> end =
        scan(
            (Pair state, Tensor row) -> {
              Random random = new Random(seed);
              List<Tensor> values =
                  new ArrayList<>(List.of(constant, captured.cos(), row, state.a(), state.b()));
              for (int i = 0; i < 4; i++) {
                List<BinaryOperator<Tensor>> steps = random.nextInt(8) == 0 ? GENERAL : STEPS;
                values.add(
                    steps
                        .get(random.nextInt(steps.size()))
                        .apply(
                            values.get(values.size() - 1 - random.nextInt(3)),
                            values.get(random.nextInt(values.size()))));
              }
              // The new state may be the old one, the other way round.
              return new Scanned<>(
                  new Pair(values.getLast(), values.get(3 + random.nextInt(4))), values.get(6));
            },
            new Pair(start, start.neg()),
            rows);
    return end.output().sin().sum(0).add(end.state().a()).mul(end.state().b());
  }

  @ParameterizedTest
  @CsvSource({"300, 70", "20, 1000", "33, 33", "2, 32", "5000, 41"})
  void aFixedMatrixIsMultipliedByVectorsFromEitherSide(int rows, int columns) {
    Tensor matrix = rng(0).integers(-3, 4, Shape.of(rows, columns));
    Tensor vectors = rng(1).integers(-3, 4, Shape.of(4, columns));
    Function<List<Tensor>, Scanned<Tensor, Tensor>> products =
        x ->
            scan(
                (Tensor sum, Tensor row) -> {
                  Tensor v =
                      row.add(sum.mul(0)); // A product of the row alone would leave the loop.
                  Tensor a = x.getFirst();
                  Tensor down = a.matmul(v).add(v.matmul(a.transpose()));
                  return new Scanned<>(
                      sum.add(down.matmul(a)).add(a.transpose().matmul(down.sign())), down.sum());
                },
                x.getLast().get(0),
                x.getLast());
    Scanned<Tensor, Tensor> exact = products.apply(List.of(matrix, vectors));
    for (DType type : List.of(DType.FLOAT32, FLOAT64)) {
      var compiled = jit(products);
      List<Tensor> floats = List.of(matrix.cast(type), vectors.cast(type));
      assertThat(compiled.plan(floats)).contains("in a frame");
      Expect.within(0, exact.state().cast(type), compiled.apply(floats).state());
      Expect.within(0, exact.output().cast(type), compiled.apply(floats).output());
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 24));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomScansAndTheirGradientsAgreeWithEagerOnes(int number) {
    long seed = new SplittableRandom(number).nextLong();
    long n = List.of(1, 2, 2, 3, 9, 17).get(number % 6);
    Rng random = rng(seed);
    Tensor rows = random.standardNormal(FLOAT64, 7, n, n);
    List<Tensor> inputs =
        List.of(
            random.standardNormal(FLOAT64, n, n),
            number % 4 == 0 ? rows.flip(0, 2) : rows,
            random.standardNormal(FLOAT64, n, n).transpose());
    Function<List<Tensor>, Tensor> value = x -> program(seed, x.get(0), x.get(1), x.get(2));
    Function<List<Tensor>, List<Tensor>> gradient = at -> grad(x -> value.apply(x).sum(), at);

    Expect.close(value.apply(inputs), jit(value).apply(inputs), "value");
    List<Tensor> expected = gradient.apply(inputs);
    List<Tensor> found = jit(gradient).apply(inputs);
    IntStream.range(0, 3)
        .forEach(i -> Expect.close(expected.get(i), found.get(i), "gradient " + i));
  }

  @Test
  void aRecursiveFilterIsOneMethod() {
    Compiled<Tensor, Tensor> filter =
        jit((Tensor x) ->
            scan(
                    (Tensor y, Tensor item) -> {
                      Tensor next = y.mul(0.999).add(item);
                      return new Scanned<>(next, next);
                    },
                    zeros(FLOAT64),
                    x)
                .output());
    Tensor signal = rng(1).standardNormal(FLOAT64, 5000);
    double[] expected = signal.toDoubleArray();
    for (int i = 1; i < expected.length; i++) {
      expected[i] += expected[i - 1] * 0.999;
    }

    assertThat(filter.plan(signal)).contains("scan as one method");
    assertThat(filter.apply(signal).toDoubleArray()).isEqualTo(expected);
  }

  /** From 27, Collatz's sequence takes 111 steps. */
  @ParameterizedTest
  @CsvSource({"1, as one method", "100, in a frame"})
  void aConditionEndsTheLoop(int copies, String form) {
    Compiled<Tensor, Tensor> steps =
        jit((Tensor start) ->
            whileLoop(
                    s -> s.a().get("0").gt(1),
                    s ->
                        new Pair(
                            where(
                                s.a().remainder(2).eq(0),
                                s.a().floorDivide(2),
                                s.a().mul(3).add(1)),
                            s.b().add(1)),
                    new Pair(start, tensor(0L)))
                .b());
    Tensor start = tensor(27L).broadcastTo(copies);

    assertThat(steps.plan(start)).contains(form);
    assertThat(steps.apply(start).item()).isEqualTo(111);
    assertThat(steps.apply(start.mul(0)).item()).isZero();
  }

  @Test
  void aBadIndexInALateIterationIsRefused() {
    Function<Tensor, Tensor> total =
        jit((Tensor indices) ->
            scan(
                    (Tensor sum, Tensor i) -> new Scanned<>(sum.add(arange(5).take(i, 0)), true),
                    tensor(0L),
                    indices)
                .state());
    assertThatThrownBy(() -> total.apply(arange(9)))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContaining("index 5");
    assertThat(total.apply(arange(9).remainder(5)).item()).isEqualTo(16);
  }
}
