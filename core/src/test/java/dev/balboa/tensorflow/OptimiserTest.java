package dev.balboa.tensorflow;

import static dev.balboa.Balboa.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.nn.Nn;
import dev.balboa.testing.Exported;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each of these gives another answer if Grappler, TensorFlow's optimiser, may rewrite it. */
@Tag("full")
class OptimiserTest {
  /** The expected value follows from float32 arithmetic, step by step. */
  record Rewrite(String name, Tensor input, UnaryOperator<Tensor> call, double expected) {
    @Override
    public String toString() {
      return name;
    }
  }

  static List<Rewrite> rewrites() {
    Tensor one = tensor(1f).reshape(1);
    Tensor tiny = one.mul(0x1p-30);
    return List.of(
        new Rewrite("constant terms", one, p -> sub(1, p).add(0x1p-30), 0x1p-30),
        new Rewrite("through a negation", one, p -> p.sub(1).neg().add(0x1p-30), 0x1p-30),
        new Rewrite("through a factor of 1", one, p -> p.sub(1).mul(1).add(0x1p-30), 0x1p-30),
        new Rewrite("through a reshape", one, p -> p.sub(1).reshape(-1).add(0x1p-30), 0x1p-30),
        new Rewrite(
            "a bias",
            one.reshape(1, 1),
            x -> Nn.linear(x, ones(1, 1), one.neg()).add(tiny),
            0x1p-30),
        new Rewrite(
            "constant factors", one.mul(0x1p-100), x -> x.mul(0x1p100).mul(0x1p100), 0x1p100),
        new Rewrite("a constant divisor", one.mul(41), x -> x.div(41).floor(), 1),
        new Rewrite("a root as divisor", one.mul(41), x -> x.div(x.square().sqrt()).floor(), 1),
        new Rewrite(
            "a common factor",
            one.mul(0x1p-10),
            x -> x.mul(0x1p127).add(x.mul(0x1.8p127)),
            0x1.4p118),
        new Rewrite("log1p", tiny, x -> x.add(1).log(), 0),
        new Rewrite("expm1", tiny, x -> x.exp().sub(1), 0),
        new Rewrite(
            "logSoftmax",
            tensor(0f, -200f),
            x -> x.softmax(0).log().get("1:"),
            Double.NEGATIVE_INFINITY),
        new Rewrite(
            "two reciprocals", one.mul(41), x -> x.reciprocal().reciprocal(), 1 / (1 / 41f)),
        new Rewrite("ties of an argmax", tensor(-2f, -1f), x -> x.relu().argmax(0), 0));
  }

  @ParameterizedTest
  @MethodSource("rewrites")
  void anExportGivesTheEagerAnswer(Rewrite rewrite) {
    assertThat(rewrite.call().apply(rewrite.input()).item()).isEqualTo(rewrite.expected());
    for (boolean unknownSizes : List.of(false, true)) {
      List<Tensor> results =
          Exported.run(
              x -> List.of(rewrite.call().apply(x.getFirst())),
              List.of(rewrite.input()),
              unknownSizes);
      assertThat(results.getFirst().item()).isEqualTo(rewrite.expected());
    }
  }
}
