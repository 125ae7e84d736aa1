package dev.balboa.internal.jit;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ProgramTest {
  @Test
  void compilingAgainRunsNoCodeOfTheUsersAndAssignsNothing() {
    AtomicInteger traces = new AtomicInteger();
    Variable total = variable("total", zeros(3));
    Function<Tensor, Tensor> function =
        x -> {
          traces.incrementAndGet();
          total.assignAdd(whileLoop(y -> y.sum().lt(20), y -> y.mul(2), x));
          return total.value();
        };
    Recording recording = Recording.of(function, Tree.of("jit", ones(3)));
    recording.program().compileAgain();
    assertThat(traces).hasValue(1);
    assertThat(total.value().toFloatArray()).containsExactly(0, 0, 0);
    Tensor result = recording.call(List.of(ones(3)));
    assertThat(result.toFloatArray()).containsExactly(8, 8, 8);
  }
}
