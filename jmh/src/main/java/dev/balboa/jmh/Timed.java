package dev.balboa.jmh;

import static dev.balboa.Balboa.scope;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The settings that every benchmark shares. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
public abstract class Timed {
  /** Makes a result in a scope, as a loop that cares for speed would. */
  static void consume(Blackhole sink, Supplier<Tensor> call) {
    scope(() -> sink.consume(call.get()));
  }

  /** Throws unless both sides of a benchmark compute the same. */
  static void requireSame(Tensor ours, float[] plain) {
    if (!ours.flatten().allClose(Balboa.tensor(plain), 1e-3, 1e-3)) {
      throw new IllegalStateException("the plain loop and Balboa disagree");
    }
  }
}
