package dev.balboa.control;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static org.junit.jupiter.api.Assertions.*;

import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.ValueAndGrad;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.tensorflow.GraphFiles;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Long loops and long chains. {@code -Dtrips=1000000 -Dchain=100000} runs them at full size. */
class ScaleTest {
  private static final long TRIPS = Long.getLong("trips", 20_000);
  private static final int CHAIN = Integer.getInteger("chain", 5_000);
  private static final Tensor SCALAR = placeholder("x", FLOAT64);

  record State(Tensor count, Tensor x) {}

  private static Tensor compound(Tensor rate, UnaryOperator<Tensor> watch) {
    return whileLoop(
            s -> s.count().lt(TRIPS),
            s -> new State(s.count().add(1), watch.apply(s.x().mul(rate.div(TRIPS).add(1)))),
            new State(tensor(0L), tensor(1.0)))
        .x();
  }

  @Test
  void aLongLoopIsASmallGraphWithTheRightGradient() {
    Traced<Tensor, Tensor> f = trace(x -> compound(x, y -> y), SCALAR);
    assertTrue(GraphFiles.toBytes(f.graph()).length < 5_000);
    ValueAndGrad<Tensor> result = valueAndGrad(f, tensor(1.0));
    assertEquals(Math.pow(1 + 1.0 / TRIPS, (double) TRIPS), result.value().item(), 1e-9);
    assertEquals(Math.pow(1 + 1.0 / TRIPS, TRIPS - 1.0), result.grad().item(), 1e-9);
  }

  /** Its input, of which it holds a weak reference to an early value, to see that reclaimed. */
  private static final class Watch implements SimpleOp {
    private WeakReference<Dense> early = new WeakReference<>(null);
    private long calls;
    private boolean wasReclaimed;

    @Override
    public String name() {
      return "watch";
    }

    @Override
    public Spec infer(Tensor[] inputs) {
      return Spec.of(inputs[0]);
    }

    @Override
    public Dense run(Dense[] inputs, Spec result) {
      if (++calls == 10) {
        early = new WeakReference<>(inputs[0]);
      } else if (calls == TRIPS) {
        System.gc();
        wasReclaimed = early.refersTo(null);
      }
      return inputs[0];
    }

    @Override
    public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
      return upstream;
    }

    @Override
    public Mapped batch(Size count, Mapped[] inputs) {
      return Mapped.rows(call(inputs[0].value()));
    }
  }

  @Test
  void aLoopHoldsNoTensorOfAnEarlierIterationEvenUnderGrad() {
    for (boolean differentiated : new boolean[] {false, true}) {
      Watch watch = new Watch();
      Function<Tensor, Tensor> f = trace(x -> compound(x, watch::call), SCALAR);
      assertEquals(Math.E, (differentiated ? grad(f) : f).apply(tensor(1.0)).item(), 1e-3);
      assertTrue(watch.wasReclaimed);
    }
  }

  private static Tensor chain(Tensor x) {
    Tensor y = x;
    for (int i = 0; i < CHAIN; i++) {
      y = y.add(x);
    }
    return y;
  }

  /** The stack is so small that one frame for each node would overflow it. */
  @Test
  void aLongChainNeedsNoDeepStack() throws Exception {
    FutureTask<Boolean> task = new FutureTask<>(ScaleTest::checkChains, true);
    new Thread(null, task, "small stack", 256 << 10).start();
    assertTrue(task.get());
  }

  private static void checkChains() {
    UnaryOperator<Tensor> inBranch = x -> cond(x.gt(0), () -> chain(x), () -> x);
    for (UnaryOperator<Tensor> f : List.of(ScaleTest::chain, inBranch)) {
      Traced<Tensor, Tensor> traced = trace(f, SCALAR);
      assertEquals(2.0 * (CHAIN + 1), traced.apply(tensor(2.0)).item());
      Traced<Tensor, ValueAndGrad<Tensor>> both = trace(valueAndGrad(traced), SCALAR);
      assertEquals(CHAIN + 1, both.apply(tensor(2.0)).grad().item());
      for (ControlFlow form : ControlFlow.values()) {
        assertTrue(GraphFiles.toBytes(both.graph(), form).length > 20 * CHAIN);
      }
    }
  }
}
