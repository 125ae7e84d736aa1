package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.random.Distribution;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.random.RandomDraw;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.IntStream;

/**
 * TensorFlow's gamma draws, by Marsaglia and Tsang's method. Each has a stretch of the generator's
 * counters to itself.
 */
final class GammaDraws {
  private static final long STRETCH = 256;

  /** Enough for 13 tries, of which each fails less than one time in 20. */
  private static final int UNIFORMS = 32;

  private final double[] uniforms;
  private int next;
  private final Deque<Double> normals = new ArrayDeque<>();
  private final Deque<Double> spares = new ArrayDeque<>();

  private GammaDraws(double[] uniforms) {
    this.uniforms = uniforms;
  }

  /**
   * The sizes end with those of the shape parameters. Draws are numbered parameter by parameter.
   */
  static Tensor of(Tensor state, Tensor sizes, Tensor shapes) {
    Shape shape = Shape.of(Inputs.longs(sizes));
    double[] alphas =
        RuntimeCheck.that("a gamma draw", shapes.gt(0), "a shape parameter must be above 0", shapes)
            .broadcastTo(shape)
            .toDoubleArray();
    if (alphas.length == 0) {
      return zeros(shapes.dtype(), shape);
    }
    Tensor numbers =
        arange(alphas.length).reshape(shapes.shape().numElements(), -1).transpose().reshape(-1, 1);
    Tensor states =
        state.pad(new long[][] {{0, 3 - state.size(0)}}).add(numbers.mul(tensor(0L, 0L, STRETCH)));
    double[][] uniforms =
        vmap((Tensor each) ->
                new RandomDraw(Distribution.UNIFORM, FLOAT64).call(each, Sizes.vector(UNIFORMS)))
            .apply(states)
            .toArray(double[][].class);
    return tensor(
            IntStream.range(0, alphas.length)
                .mapToDouble(i -> new GammaDraws(uniforms[i]).draw(alphas[i]))
                .toArray())
        .reshape(shape)
        .cast(shapes.dtype());
  }

  private double draw(double alpha) {
    if (alpha == 1) {
      return -Math.log1p(-uniforms[1]);
    }
    double d = alpha + (alpha < 1 ? 2.0 / 3 : -1.0 / 3);
    while (next + 6 <= uniforms.length) {
      double x = normal();
      double v = Math.pow(1 + x / (3 * Math.sqrt(d)), 3);
      if (v > 0 && Math.log(uniform()) < x * x / 2 + d * (1 - v + Math.log(v))) {
        return d * v * (alpha < 1 ? Math.pow(uniform(), 1 / alpha) : 1);
      }
    }
    return d;
  }

  /** Numbers come in pairs, and the second is used first. */
  private double uniform() {
    if (spares.isEmpty()) {
      spares.push(uniforms[next++]);
      spares.push(uniforms[next++]);
    }
    return spares.pop();
  }

  private double normal() {
    if (normals.isEmpty()) {
      double radius = Math.sqrt(-2 * Math.log(Math.max(1e-7, uniforms[next++])));
      double angle = 2 * Math.PI * uniforms[next++];
      normals.push(radius * Math.sin(angle));
      normals.push(radius * Math.cos(angle));
    }
    return normals.pop();
  }
}
