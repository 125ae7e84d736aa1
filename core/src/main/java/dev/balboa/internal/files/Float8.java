package dev.balboa.internal.files;

import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.BFLOAT16;

import dev.balboa.Tensor;
import java.util.stream.IntStream;

/**
 * The 8-bit floats that files hold. No tensor has such a type, and bfloat16 holds each of their
 * values exactly.
 */
public enum Float8 {
  /** Has one NaN of each sign, and no infinity. */
  E4M3(3, 7),
  /** The upper half of a float16. */
  E5M2(2, 15),
  /** Has NaN in place of -0, and no infinity. */
  E4M3FNUZ(3, 8),
  /** The same, with a wider exponent. */
  E5M2FNUZ(2, 16),
  /** Powers of two, with no sign. */
  E8M0(0, 127);

  private final int fractionBits;
  private final int bias;

  Float8(int fractionBits, int bias) {
    this.fractionBits = fractionBits;
    this.bias = bias;
  }

  /** Returns the values of some uint8 codes, as bfloat16. */
  public Tensor widen(Tensor codes) {
    return scope(() ->
        tensor(IntStream.range(0, 256).mapToDouble(this::value).toArray())
            .cast(BFLOAT16)
            .take(codes));
  }

  private double value(int code) {
    return switch (this) {
      case E4M3 -> (code & 0x7f) == 0x7f ? Double.NaN : finite(code);
      case E5M2 -> Float.float16ToFloat((short) (code << 8));
      case E4M3FNUZ, E5M2FNUZ -> code == 0x80 ? Double.NaN : finite(code);
      case E8M0 -> code == 0xff ? Double.NaN : Math.scalb(1.0, code - bias);
    };
  }

  private double finite(int code) {
    int exponent = (code & 0x7f) >> fractionBits;
    int significand = (code & ((1 << fractionBits) - 1)) | (exponent == 0 ? 0 : 1 << fractionBits);
    return Math.scalb((double) significand, Math.max(exponent, 1) - bias - fractionBits)
        * (code < 0x80 ? 1 : -1);
  }
}
