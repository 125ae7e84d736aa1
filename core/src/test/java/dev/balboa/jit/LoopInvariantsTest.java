package dev.balboa.jit;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A compiled loop over large arrays computes once what is the same in every iteration. */
class LoopInvariantsTest {
  private static final int LENGTH = 20_000;
  private static final Tensor COUNT = arange(LENGTH).cast(FLOAT32);

  @Test
  void anInvariantIsNotOverwrittenByItsReaders() {
    var loop =
        jit((Tensor x) ->
            scan(
                (Tensor sum, Tensor row) -> {
                  Tensor sorted = x.sort(0);
                  return new Scanned<>(sum.add(sorted.mul(row)), sorted);
                },
                zeros(LENGTH),
                tensor(new float[] {1, 2, 3, 4})));
    var result = loop.apply(COUNT.flip(0));
    Expect.within(0, COUNT.mul(10), result.state());
    Expect.within(0, COUNT.broadcastTo(result.output().shape()), result.output());
    assertThat(loop.plan(COUNT)).containsSubsequence("scan", "sort", "return", "plan(", "fused");
  }

  @Test
  void aLoopThatNeverRunsComputesNone() {
    var loop =
        jit((List<Tensor> x) ->
            whileLoop(
                (Tensor sum) -> sum.max().lt(0),
                sum -> sum.add(COUNT.take(x.get(1), 0)),
                x.get(0)));
    Expect.within(0, COUNT, loop.apply(List.of(COUNT, tensor(new long[] {LENGTH}))));
    Expect.within(
        0,
        COUNT.sub(LENGTH).add(7),
        loop.apply(List.of(COUNT.sub(LENGTH), tensor(new long[] {7}))));
  }
}
