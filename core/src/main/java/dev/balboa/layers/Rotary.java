package dev.balboa.layers;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.tensor;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Rotary positions. Element {@code i} of a head is turned together with element {@code i + depth /
 * 2}, as in Llama's published weights.
 *
 * @param frequencies each pair's radians for one position
 */
public record Rotary(List<Double> frequencies) {
  /** Copies the list. */
  public Rotary {
    frequencies = List.copyOf(frequencies);
  }

  /**
   * Returns the usual frequencies for heads of an even depth, which fall from 1 towards {@code 1 /
   * base}. The base is often 10,000.
   */
  public static Rotary of(int depth, double base) {
    if (depth < 2 || depth % 2 != 0 || !(base > 0)) {
      throw new IllegalArgumentException(
          "Rotary: needs an even depth and a base above 0, not %s and %s.".formatted(depth, base));
    }
    return new Rotary(
        IntStream.range(0, depth / 2).mapToObj(i -> Math.pow(base, -2.0 * i / depth)).toList());
  }

  /** Turns {@code [..., length, depth]} by its positions, which are {@code [length]}. */
  public Tensor apply(Tensor x, Tensor positions) {
    DType type = Types.working(Types.floating(x.dtype()));
    Tensor angles =
        positions
            .cast(type)
            .expandDims(-1)
            .mul(tensor(frequencies.stream().mapToDouble(f -> f).toArray()).cast(type));
    List<Tensor> halves = x.split(2, -1);
    Tensor cos = angles.cos();
    Tensor sin = angles.sin();
    return concat(
            List.of(
                halves.get(0).mul(cos).sub(halves.get(1).mul(sin)),
                halves.get(1).mul(cos).add(halves.get(0).mul(sin))),
            -1)
        .cast(Types.floating(x.dtype()));
  }
}
