package dev.balboa.nn;

import dev.balboa.InvalidShapeException;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.Arrays;

/**
 * Random weights, of the default float type, whose variance suits their layer. The sizes are those
 * of a matrix {@code [in, out]} or a filter {@code [spatial..., in, out]}: the fan-in and fan-out
 * are the last two sizes, each times the spatial ones. The normal forms are not truncated.
 *
 * {@snippet :
 * Tensor filter = Initializers.heNormal(rng(0), 3, 3, 16, 32);
 * }
 */
public final class Initializers {
  private record Fans(double in, double out) {
    static Fans of(String op, long[] sizes) {
      if (sizes.length < 2 || Arrays.stream(sizes).anyMatch(size -> size < 0)) {
        throw new InvalidShapeException(
            "%s: the sizes must be [spatial..., in, out], with none negative, not %s."
                .formatted(op, Arrays.toString(sizes)));
      }
      int spatial = sizes.length - 2;
      double cells = Arrays.stream(sizes, 0, spatial).asDoubleStream().reduce(1, (a, b) -> a * b);
      // Empty weights still need a finite variance.
      return new Fans(Math.max(1, cells * sizes[spatial]), Math.max(1, cells * sizes[spatial + 1]));
    }

    double mean() {
      return (in + out) / 2;
    }
  }

  private Initializers() {}

  /** Draws uniform weights with the variance {@code 2 / (fanIn + fanOut)}, also called Xavier's. */
  public static Tensor glorotUniform(Rng random, long... sizes) {
    return uniform(random, 1 / Fans.of("glorotUniform", sizes).mean(), sizes);
  }

  /** Draws normal weights with the variance {@code 2 / (fanIn + fanOut)}. */
  public static Tensor glorotNormal(Rng random, long... sizes) {
    return normal(random, 1 / Fans.of("glorotNormal", sizes).mean(), sizes);
  }

  /** Draws uniform weights with the variance {@code 2 / fanIn}, also called Kaiming's. */
  public static Tensor heUniform(Rng random, long... sizes) {
    return uniform(random, 2 / Fans.of("heUniform", sizes).in(), sizes);
  }

  /** Draws normal weights with the variance {@code 2 / fanIn}. */
  public static Tensor heNormal(Rng random, long... sizes) {
    return normal(random, 2 / Fans.of("heNormal", sizes).in(), sizes);
  }

  /** Draws uniform weights with the variance {@code 1 / fanIn}. */
  public static Tensor lecunUniform(Rng random, long... sizes) {
    return uniform(random, 1 / Fans.of("lecunUniform", sizes).in(), sizes);
  }

  /** Draws normal weights with the variance {@code 1 / fanIn}. */
  public static Tensor lecunNormal(Rng random, long... sizes) {
    return normal(random, 1 / Fans.of("lecunNormal", sizes).in(), sizes);
  }

  private static Tensor uniform(Rng random, double variance, long[] sizes) {
    double bound = Math.sqrt(3 * variance);
    return random.uniform(-bound, bound, Shape.of(sizes));
  }

  private static Tensor normal(Rng random, double variance, long[] sizes) {
    return random.standardNormal(sizes).mul(Math.sqrt(variance));
  }
}
