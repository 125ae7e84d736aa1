package dev.balboa.jit;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Compiled;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.nn.Padding;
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
import org.junit.jupiter.params.provider.MethodSource;

/** Random programs on tensors that are large enough to be fused by blocks of rows. */
@Tag("kernels")
@Tag("full")
class RowBlocksTest {
  /** Each keeps the shape, and values near 1. */
  private static final List<BinaryOperator<Tensor>> STEPS =
      List.of(
          (x, y) -> x.add(y).mul(0.5),
          (x, y) -> x.mul(y).tanh(),
          (x, y) -> x.sub(y.mean(keepDims(-1))),
          (x, y) -> x.sub(y.max(-1).expandDims(-1)).mul(0.3),
          (x, y) -> x.div(y.std(keepDims(-1)).add(1)),
          (x, y) -> x.add(y.sum(0).div(x.size(0))),
          (x, y) -> x.mul(y.square().sum().div(x.shape().numElements()).tanh()),
          (x, y) -> x.softmax(-1).add(y),
          (x, y) ->
              Norms.layerNorm(
                  x, y.reshape(-1, y.size(-1)).get("0"), y.reshape(-1, y.size(-1)).get("-1")),
          (x, y) ->
              x.matmul(rng(0).standardNormal(FLOAT64, x.size(-1), x.size(-1)).div(x.size(-1)))
                  .add(y)
                  .sin(),
          (x, y) -> x.mul(y.argmax(keepDims(-1)).remainder(2)),
          (x, y) ->
              Nn.conv1d(
                      signals(x),
                      rng(1).standardNormal(FLOAT64, 3, x.size(-1), x.size(-1)).div(x.size(-1)),
                      Padding.SAME)
                  .reshape(x.shape())
                  .add(y)
                  .sin(),
          (x, y) -> x.flip(0).add(y.flip(-1)).mul(0.5),
          (x, y) -> x.reshape(x.size(0), -1).cos().reshape(x.shape()).mul(y));

  private static Tensor signals(Tensor x) {
    return x.reshape(x.size(0), -1, x.size(-1));
  }

  private static List<Tensor> program(long seed, List<Tensor> inputs) {
    Random random = new Random(seed);
    List<Tensor> values = new ArrayList<>(inputs);
    for (int i = 0; i < 7; i++) {
      values.add(
          STEPS
              .get(random.nextInt(STEPS.size()))
              .apply(
                  values.get(values.size() - 1 - random.nextInt(2)),
                  values.get(random.nextInt(values.size()))));
    }
    return List.of(values.get(5), values.getLast());
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void valuesAndGradientsAgreeWithEagerOnes(int number) {
    long seed = new SplittableRandom(number).nextLong();
    long[] sizes = new long[][] {{2049, 48}, {13, 301, 24}, {30_001, 3}}[number % 3];
    List<Tensor> inputs =
        List.of(
            rng(seed).standardNormal(FLOAT64, sizes),
            rng(~seed).standardNormal(FLOAT64, sizes).flip(0));
    Function<List<Tensor>, List<Tensor>> values = x -> program(seed, x);
    Function<List<Tensor>, List<Tensor>> gradients =
        at -> grad(x -> values.apply(x).getLast().sin().sum(), at);
    for (var function : List.of(values, gradients)) {
      List<Tensor> expected = function.apply(inputs);
      List<Tensor> found = jit(function).apply(inputs);
      for (int i = 0; i < 2; i++) {
        assertThat(found.get(i).allClose(expected.get(i), 1e-8, 1e-8))
            .as(() -> jit(function).plan(inputs))
            .isTrue();
      }
    }
  }

  @Test
  void aReductionAndItsConsumersShareABlock() {
    Compiled<Tensor, Tensor> normalise = jit((Tensor x) -> x.exp().div(x.exp().sum(keepDims(1))));
    Tensor x = rng(1).standardNormal(3000, 100);
    assertThat(normalise.plan(x).lines().filter(line -> line.contains(" = ")))
        .singleElement()
        .asString()
        .contains("blocks[");
    Expect.close(x.softmax(1), normalise.apply(x), "softmax");
  }

  @Test
  void severalVariablesAreUpdatedInOneBlock() {
    Variable speed = variable(zeros(400_000));
    Variable total = variable(zeros(400_000));
    Variable place = variable(zeros(400_000));
    Compiled<Tensor, Tensor> step =
        jit((Tensor force) -> {
          speed.assignAdd(force);
          place.assignAdd(speed.value().sub(force));
          total.assignAdd(speed.value().add(place.value()));
          return tensor(0);
        });
    Tensor force = arange(400_000).cast(FLOAT32);
    for (int i = 0; i < 4; i++) {
      var _ = step.apply(force);
    }
    assertThat(step.plan(force)).contains("blocks[");
    assertThat(total.value().arrayEqual(force.mul(20))).isTrue();
  }
}
