package dev.balboa.stress.onednn;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.info;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Compares random calls in float32, which oneDNN runs, with float64, which it never does. */
public final class Trials {
  /** Starts the line that comes before each trial, so that a crash can be traced to it. */
  static final String ANNOUNCEMENT = "seed ";

  private Trials() {}

  /** Takes the first seed, and the seconds to run for. */
  public static void main(String[] args) {
    if (!info().usesOneDnn()) {
      throw new IllegalStateException(info().oneDnn());
    }
    long first = Long.parseLong(args[0]);
    Instant end = Instant.now().plusSeconds(Long.parseLong(args[1]));
    long seed = first;
    for (; Instant.now().isBefore(end); seed++) {
      RandomCall call = RandomCall.draw(new SplittableRandom(seed));
      System.out.println(ANNOUNCEMENT + seed + ": " + call.name() + " of " + call.operands());
      Rng values = rng(seed);
      scope(() -> check(call, values));
    }
    System.out.printf("%s: %s calls and their gradients agree%n", info().oneDnn(), seed - first);
  }

  private static void check(RandomCall call, Rng values) {
    List<Tensor> operands = call.operands().stream().map(shape -> whole(values, shape)).toList();
    Tensor upstream = whole(values, call.op().apply(operands).shape());
    List<Tensor> narrow = passes(call, operands, upstream);
    List<Tensor> wide =
        passes(call, Trees.map(x -> x.cast(FLOAT64), operands), upstream.cast(FLOAT64));
    for (int i = 0; i < wide.size(); i++) {
      // Sums of whole numbers are exact, but means and norms are not.
      if (!narrow.get(i).cast(FLOAT64).allClose(wide.get(i), 1e-5, 1e-3)) {
        throw new AssertionError(i == 0 ? "the results differ" : "gradient " + i + " differs");
      }
    }
  }

  private static List<Tensor> passes(RandomCall call, List<Tensor> operands, Tensor upstream) {
    List<Tensor> results = new ArrayList<>(List.of(call.op().apply(operands)));
    results.addAll(grad(p -> call.op().apply(p).mul(upstream).sum(), operands));
    return results;
  }

  private static Tensor whole(Rng values, Shape shape) {
    return values.integers(-3, 4, shape).cast(FLOAT32);
  }
}
