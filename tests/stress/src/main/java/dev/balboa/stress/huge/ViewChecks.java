package dev.balboa.stress.huge;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.stress.huge.Check.gives;
import static dev.balboa.stress.huge.Ramp.COLUMNS;
import static dev.balboa.stress.huge.Ramp.COUNT;
import static dev.balboa.stress.huge.Ramp.ROWS;

import dev.balboa.Tensor;
import java.util.List;

/**
 * Checks on a broadcast 0.1 of the {@link Ramp}'s shape, which leaves room for a float32 result.
 */
final class ViewChecks {
  /** More positions than a scatter tracks at once. */
  private static final long CROWDS = 70_000;

  /** More rows for each than it adds in float32. */
  private static final long CROWD = 300;

  private ViewChecks() {}

  static List<Check> all() {
    Tensor one = tensor(1f);
    return List.of(
        gives("view past 2^32", x -> x.broadcastTo(2, ROWS, COLUMNS).sum(), 0.2 * COUNT),
        gives("view exp", Tensor::exp, COUNT, _ -> Math.exp(0.1)),
        gives("view gradient", jit((Tensor x) -> grad(p -> p.mul(x).mean(), one))::apply, 0.1),
        gives("view matmul", x -> x.get(":, :2").matmul(ones(2, COLUMNS)), COUNT, _ -> 0.2),
        gives("view crowded scatter", ViewChecks::scatter, CROWDS, _ -> 0.1 * CROWD),
        new Check("view random", ViewChecks::draw));
  }

  private static Tensor scatter(Tensor x) {
    Tensor positions = arange(CROWDS).repeat(CROWD);
    return zeros(CROWDS).at(positions).add(x.get("0, 0"));
  }

  /** A uniform draw has the variance 1/12, and its far end does not repeat its start. */
  private static void draw(Tensor x) {
    Tensor uniform = rng(1).random(x.shape()).flatten();
    Tensor far = uniform.get((1L << 31) + ":");
    double variance = far.var().item();
    if (Math.abs(variance * 12 - 1) > 0.01 || far.get(":9").arrayEqual(uniform.get(":9"))) {
      throw new AssertionError("The draws past 2^31 are not fresh: " + far);
    }
  }
}
