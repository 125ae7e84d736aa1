package dev.balboa.nn;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.testing.Expect;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Optimisers on trees. The op table holds their numbers against PyTorch's. */
class OptimizerTest {
  record Params(Tensor w, Tensor b) {}

  private final Tensor x = rng(0).standardNormal(32, 2);
  private final Tensor y = Nn.linear(x, tensor(2f, -1f).reshape(2, 1), ones(1));
  private final Params start = new Params(zeros(2, 1), zeros(1));

  @Test
  void trainingInScopesFindsTheWeights() {
    Schedule rate = Schedules.linearWarmup(10, Schedules.cosine(0.2, 0, 190));
    for (Optimizer optimizer : List.of(Sgd.of(rate).nesterov(0.5), Adam.of(rate))) {
      OptimizerState<Params> state = optimizer.init(start);
      for (int i = 0; i < 200; i++) {
        state = scope(state, s -> step(optimizer, s));
      }
      assertEquals(200, state.step().item());
      assertArrayEquals(new double[] {2, -1}, state.params().w().toDoubleArray(), 1e-3);
      assertEquals(1, state.params().b().item(), 1e-3);
    }
  }

  @Test
  void oneTraceOfAStepServesEveryStep() {
    Optimizer optimizer = AdamW.of(Schedules.step(0.1, 0.5, 2));
    OptimizerState<Params> eager = optimizer.init(start);
    assertThat(Trees.paths(eager))
        .containsExactly(
            "params/w",
            "params/b",
            "step",
            "moments/mean/w",
            "moments/mean/b",
            "moments/meanSquare/w",
            "moments/meanSquare/b");
    var paths = Trees.paths(eager).iterator();
    var traced =
        trace(
            s -> step(optimizer, s),
            Trees.map(leaf -> placeholder(paths.next(), leaf.dtype(), leaf.shape()), eager));
    OptimizerState<Params> replayed = eager;
    for (int i = 0; i < 5; i++) {
      eager = step(optimizer, eager);
      replayed = traced.apply(replayed);
    }
    assertTrue(
        Trees.leaves(Trees.map(Tensor::eq, eager, replayed)).stream()
            .allMatch(same -> same.all().item() == 1));
  }

  @Test
  void theScheduleSeesTheNumberOfEarlierUpdates() {
    Optimizer sgd = Sgd.of(step -> step.mul(10).add(1));
    Tensor slope = tensor(1f);
    assertEquals(-12, sgd.update(sgd.update(sgd.init(tensor(0f)), slope), slope).params().item());
  }

  @Test
  void halvesMoveByStepsThatTheirTypeWouldRoundAway() {
    for (DType type : List.of(FLOAT16, DType.BFLOAT16)) {
      for (Optimizer optimizer : List.of(Sgd.of(0x1p-13), Adam.of(0x1p-13))) {
        OptimizerState<Tensor> state = optimizer.init(ones(type, 1));
        for (int step = 0; step < 128; step++) {
          state = optimizer.update(state, ones(type, 1));
        }
        Expect.exactly(state.params(), type, Shape.of(1), 1 - 0x1p-6);
      }
    }
  }

  @Test
  void aHalfThatTheUserReplacesCountsOverItsCopy() {
    Optimizer sgd = Sgd.of(0.25);
    OptimizerState<Tensor> state = sgd.init(ones(FLOAT16, 2));
    Tensor pruned = state.params().at("0").set(0);
    state =
        sgd.update(new OptimizerState<>(pruned, state.step(), state.moments()), ones(FLOAT16, 2));
    Expect.exactly(state.params(), FLOAT16, Shape.of(2), -0.25, 0.75);
  }

  @Test
  void halvesKeepTheirMomentsInFloat32() {
    Optimizer adam = Adam.of(0.25);
    // In float16 both this gradient's square and epsilon would be 0.
    OptimizerState<Tensor> state =
        adam.update(adam.init(ones(FLOAT16, 1)), tensor(1e-4f).cast(FLOAT16).reshape(1));
    Expect.exactly(state.params(), FLOAT16, Shape.of(1), 0.75);
    assertThat(state.moments().values()).hasSize(3).allMatch(moment -> moment.dtype() == FLOAT32);
  }

  @Test
  void gradientsWhoseSquaresOverflowAreClipped() {
    Params clipped = Gradients.clipByGlobalNorm(new Params(tensor(3e30f), tensor(4e30f)), 1);
    assertEquals(0.6, clipped.w().item(), 1e-6);
    assertEquals(1, Gradients.globalNorm(clipped).item(), 1e-6);
  }

  @Test
  void mismatchesAreRefusedByPath() {
    Optimizer adam = Adam.of(0.1);
    OptimizerState<Params> state = adam.init(start);
    refused("at \"w\"", () -> adam.update(state, new Params(ones(2), ones(1))));
    refused("at \"b\"", () -> adam.init(new Params(x, tensor(1))));
    refused("differ", () -> adam.update(adam.init(List.of(x)), List.of(x, x)));
    refused("[velocity]", () -> Sgd.of(0.1).momentum(0.9).update(state, start));
    refused("second beta", () -> Adam.of(0.1).betas(0.9, 1));
    refused("learning rate", () -> Sgd.of(-1));
  }

  private OptimizerState<Params> step(Optimizer optimizer, OptimizerState<Params> state) {
    Params slopes =
        grad(p -> Losses.meanSquaredError(Nn.linear(x, p.w(), p.b()), y), state.params());
    return optimizer.update(state, Gradients.clipByGlobalNorm(slopes, 1));
  }

  private static void refused(String words, Runnable call) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(words);
  }
}
