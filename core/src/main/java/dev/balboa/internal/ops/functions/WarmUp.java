package dev.balboa.internal.ops.functions;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.internal.storage.Reserve;
import dev.balboa.internal.storage.Scope;
import dev.balboa.kernels.machine.BackgroundThread;
import dev.balboa.kernels.machine.SlowLoops;
import dev.balboa.kernels.machine.Workers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes common calls again and again in the background, until the JVM has compiled their loops. */
public final class WarmUp {
  /** Large enough for vector loops, and with rows that leave a tail for the scalar ones. */
  private static final int SIDE = 250;

  /** The last rounds take the paths of arrays that are too large for the caches. */
  private static final int LARGE_SIDE = 1001;

  private static final int LARGE_ROUNDS = 2;

  /**
   * The first rounds load classes, and a loop is compiled only once it has been in use for a while.
   */
  private static final long LEAST_NANOS = 2_000_000_000L;

  private static final long MOST_NANOS = 30_000_000_000L;

  /** Each call is repeated for so long in its turn. */
  private static final long TURN_NANOS = 4_000_000;

  private static final long QUIET_NANOS = 200_000_000;

  private static final List<UnaryOperator<Tensor>> CALLS =
      List.of(
          x -> x.add(x),
          Tensor::exp,
          x -> x.sum(),
          x -> x.flatten().sort(),
          x -> x.matmul(x),
          x -> x.softmax(-1),
          x -> x.flatten().softmax(-1),
          x -> x.add(1),
          x -> x.mul(x),
          x -> x.mul(3),
          x -> x.sub(x),
          x -> x.div(3),
          x -> x.mean(0),
          x -> x.transpose().copy());

  private static @Nullable CompletableFuture<Void> done;

  private WarmUp() {}

  /** See {@link Balboa#warmUp}. */
  public static synchronized CompletableFuture<Void> start() {
    if (done == null) {
      done =
          CompletableFuture.runAsync(
              WarmUp::run, work -> new BackgroundThread("balboa-common-calls", work).start());
    }
    return done.copy();
  }

  private static void run() {
    String _ = Balboa.rng(0).standardNormal(3, 3).add(1).toString();
    List<Tensor> small = operands(SIDE);
    long worked = 0;
    while (worked < LEAST_NANOS) {
      worked += round(small);
    }
    worked += untilCompiled(small, worked);
    Reserve.fill();
    List<Tensor> large = operands(LARGE_SIDE);
    for (int i = 0; i < LARGE_ROUNDS; i++) {
      worked += round(large);
    }
    long _ = untilCompiled(large, worked);
  }

  private static List<Tensor> operands(int side) {
    Rng random = Balboa.rng(0);
    return List.of(
        random.standardNormal(DType.FLOAT32, side, side),
        random.standardNormal(DType.FLOAT64, side, side));
  }

  /** Goes on, with pauses for the compilers, until no loop waits for them. Returns the time. */
  private static long untilCompiled(List<Tensor> operands, long worked) {
    long more = 0;
    while (worked + more < MOST_NANOS && !SlowLoops.names().isEmpty()) {
      LockSupport.parkNanos(QUIET_NANOS);
      more += QUIET_NANOS + round(operands);
    }
    return more;
  }

  /** Gives each call its turn, and returns the time that they took. */
  private static long round(List<Tensor> operands) {
    long worked = 0;
    for (UnaryOperator<Tensor> call : CALLS) {
      for (Tensor x : operands) {
        giveWay();
        worked += takeTurn(call, x);
      }
    }
    return worked;
  }

  private static long takeTurn(UnaryOperator<Tensor> call, Tensor x) {
    long start = System.nanoTime();
    do {
      try (Scope _ = Scope.open()) {
        Tensor _ = call.apply(x);
      }
    } while (System.nanoTime() - start < TURN_NANOS);
    return System.nanoTime() - start;
  }

  private static void giveWay() {
    while (Workers.wereBusyWithin(QUIET_NANOS)) {
      LockSupport.parkNanos(QUIET_NANOS);
    }
  }
}
