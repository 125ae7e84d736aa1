package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import java.util.List;

/**
 * Integers that stand for evenly spaced floats, as TensorFlow's quantised ops pass them on.
 *
 * @param codes the integers
 * @param min what their type's least value stands for
 * @param max what its largest does
 */
record Quantised(Tensor codes, Tensor min, Tensor max) {
  /** Rounds a tie away from 0, as C does. */
  static Tensor rounded(Tensor x) {
    return where(x.sub(x.trunc()).abs().eq(0.5), x.add(x.sign().mul(0.5)), x.round());
  }

  static double lowest(DType type) {
    return type.isUnsigned() ? 0 : -Math.scalb(1.0, type.byteSize() * Byte.SIZE - 1);
  }

  /** Returns the number of steps from a type's least value to its largest. */
  static double steps(DType type) {
    return Math.scalb(1.0, type.byteSize() * Byte.SIZE) - 1;
  }

  static Tensor saturated(Tensor codes, DType type) {
    return codes.cast(FLOAT64).clip(lowest(type), lowest(type) + steps(type)).cast(type);
  }

  static Quantised of(Tensor x, Tensor min, Tensor max, DType type) {
    return new Quantised(
        saturated(
            codeOf(x, min, max, type, type.byteSize() < Integer.BYTES ? FLOAT32 : FLOAT64), type),
        min,
        max);
  }

  /** The range is shifted so that 0 has a code of its own. */
  private static Tensor codeOf(Tensor x, Tensor min, Tensor max, DType type, DType precision) {
    Tensor scale = div(steps(type), max.sub(min).cast(FLOAT64)).cast(precision);
    return where(min.eq(max), 0, rounded(x.mul(scale)).sub(rounded(min.mul(scale))))
        .add(lowest(type));
  }

  /** Returns the code of 0, which may lie outside the type. */
  Tensor zero() {
    return codeOf(tensor(0f), min, max, codes.dtype(), FLOAT64);
  }

  Tensor step() {
    return max.sub(min).cast(FLOAT64).div(steps(codes.dtype()));
  }

  /**
   * In a symmetric range, 0 lies half way between two codes, and the rounding of a float32 quotient
   * decides.
   */
  Tensor values() {
    Tensor first = rounded(min.div(step().cast(FLOAT32)));
    return where(
            min.eq(max), min, codes.cast(FLOAT64).sub(lowest(codes.dtype())).add(first).mul(step()))
        .cast(FLOAT32);
  }

  Quantised with(Tensor others) {
    return new Quantised(others.cast(codes.dtype()), min, max);
  }

  List<Tensor> parts() {
    return List.of(codes, min.cast(FLOAT32), max.cast(FLOAT32));
  }
}
