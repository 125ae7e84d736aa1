package dev.balboa.fft;

import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.fft.FourierTransforms;
import java.util.OptionalLong;

/**
 * The axis and length of a transform. Options are immutable: each method returns a changed copy.
 *
 * {@snippet :
 * Fft.rfft(x, FftOptions.along(0).length(512));
 * }
 */
public final class FftOptions {
  private final int axis;
  private final OptionalLong length;

  private FftOptions(int axis, OptionalLong length) {
    this.axis = axis;
    this.length = length;
  }

  /** Returns the options for the whole of an axis, which may count from the end. */
  public static FftOptions along(int axis) {
    return new FftOptions(axis, OptionalLong.empty());
  }

  /** Sets the length of the signal, which is cut or padded with zeros to fit. */
  public FftOptions length(long points) {
    return new FftOptions(axis, OptionalLong.of(points));
  }

  FourierTransforms.Pass pass(FftKind kind) {
    return new FourierTransforms.Pass(kind, axis, length);
  }

  @Override
  public String toString() {
    return "FftOptions[axis=%s, length=%s]"
        .formatted(axis, length.isPresent() ? length.getAsLong() : "all");
  }
}
