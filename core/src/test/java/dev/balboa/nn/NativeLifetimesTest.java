package dev.balboa.nn;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.nn.Padding.VALID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** What oneDNN reads, and the packed copy of a filter, while memory is released and overwritten. */
class NativeLifetimesTest {
  /** A filter of ones on an image of ones gives this. */
  private static final int TERMS = 3 * 3 * 16;

  /** A filter's packed copy is made at its second use, and read from its third. */
  private static final int USES = 3;

  private static Tensor filter() {
    return ones(3, 3, 16, 16).copy();
  }

  private static Tensor convolve(Tensor filter) {
    return Nn.conv2d(ones(1, 4, 4, 16), filter, VALID);
  }

  private static void assertAll(double expected, Tensor actual) {
    assertEquals(expected, actual.min().item());
    assertEquals(expected, actual.max().item());
  }

  private static void assertServes(double weight, Tensor filter) {
    for (int use = 0; use < USES; use++) {
      assertAll(weight * TERMS, convolve(filter));
    }
  }

  @Test
  void aPackedCopyDoesNotServeTheNextFilterAtTheSameAddress() {
    for (int round = 1; round <= 3; round++) {
      int weight = round;
      Tensor[] leaked = new Tensor[1];
      scope(() -> {
        leaked[0] = filter().mul(weight);
        assertServes(weight, leaked[0]);
      });
      assertThatIllegalStateException().isThrownBy(() -> convolve(leaked[0]));
    }
  }

  @Test
  void aPackedCopyDoesNotSurviveAnUpdateInPlace() {
    Variable weights = variable("weights", filter());
    Function<Tensor, Tensor> step =
        jit((Tensor amount) -> {
          Tensor before = weights.value();
          Tensor sum = zeros(1);
          for (int use = 1; use <= USES; use++) {
            sum = sum.add(Nn.conv2d(ones(use, 3, 3, 16), before, VALID).mean());
          }
          weights.assignAdd(amount);
          return sum.div(USES).add(convolve(weights.value()));
        });
    for (int weight = 1; weight <= 5; weight++) {
      assertAll((2 * weight + 1) * TERMS, step.apply(ones(1)));
    }
    assertServes(6, weights.value());
  }

  @Test
  void aPackedCopyDoesNotSurviveALoopThatOverwritesItsState() {
    Function<Tensor, List<Tensor>> loop =
        jit((Tensor first) ->
            whileLoop(
                s -> s.get(0).max().lt(6),
                s -> List.of(s.get(0).add(1), s.get(1).add(convolve(s.get(0)))),
                List.of(first.mul(1), zeros(1, 2, 2, 16))));
    assertAll(15 * TERMS, loop.apply(filter()).get(1));
  }

  @Test
  void aScopeThatEndsDuringACallInAnotherThreadLeavesItsOperandsWhole() throws Exception {
    Tensor filter = filter();
    assertRightUntilRefused(TERMS * 2, x -> Nn.conv2d(x, filter, VALID));
    assertRightUntilRefused(16 * 4, x -> x.matmul(x.swapAxes(-1, -2)));
    assertRightUntilRefused(2, x -> Nn.maxPool2d(x, 2));
    assertRightUntilRefused(1, x -> Norms.layerNorm(x, ones(16), ones(16)));
  }

  /**
   * Runs an op on a tensor of twos over and over, while its scope ends and its memory is reused.
   */
  private static void assertRightUntilRefused(double expected, UnaryOperator<Tensor> op)
      throws Exception {
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Semaphore started = new Semaphore(0);
      Future<?>[] reader = new Future<?>[1];
      scope(() -> {
        Tensor twos = ones(2, 32, 32, 16).copy().mul(2);
        reader[0] = threads.submit(() -> repeat(expected, op, twos, started));
        started.acquireUninterruptibly();
      });
      scope(() -> assertAll(7, ones(2, 32, 32, 16).copy().mul(7)));
      assertThat(reader[0].get()).asString().contains("released when its scope ended");
    }
  }

  private static String repeat(double expected, UnaryOperator<Tensor> op, Tensor x, Semaphore ran) {
    try {
      while (true) {
        assertAll(expected, op.apply(x));
        ran.release();
      }
    } catch (IllegalStateException refusal) {
      return refusal.toString();
    } finally {
      ran.release();
    }
  }
}
