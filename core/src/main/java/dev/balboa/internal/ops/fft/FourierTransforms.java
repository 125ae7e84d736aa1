package dev.balboa.internal.ops.fft;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.OptionalLong;

/** Checks and promotes a user's signals, fits them to a length, and transforms them along axes. */
public final class FourierTransforms {
  private FourierTransforms() {}

  /**
   * One transform along one axis.
   *
   * @param kind which transform
   * @param axis the axis, which may count from the end
   * @param length the length of the signal, if it is not the usual one
   * @param power the result is multiplied by the length to this power
   */
  public record Pass(FftKind kind, int axis, OptionalLong length, double power) {}

  /**
   * Applies transforms in turn. Only the first may be of a real signal, and only the last to one.
   */
  public static Tensor apply(String op, Tensor x, List<Pass> passes) {
    Dispatch.usable(op, x);
    Axes.markOrAll(op, x, passes.stream().mapToInt(Pass::axis).toArray());
    DType type = Types.floating(x.dtype());
    Tensor values = x.cast(Types.working(type));
    for (Pass pass : passes) {
      values = along(op, values, pass);
    }
    return values;
  }

  /** Moves the zero frequency of some axes, or of all, to the middle or back. */
  public static Tensor shift(String op, Tensor x, int[] axes, boolean toMiddle) {
    Tensor shifted = x;
    for (long marked : Axes.marked(Axes.markOrAll(op, Dispatch.usable(op, x), axes))) {
      int axis = (int) marked;
      Size size = Size.of(x, axis);
      Size cut = Size.of(size.tensor().add(toMiddle ? 1 : 0).floorDivide(2));
      Tensor front = DynamicSlice.along(shifted, axis, Size.of(0), cut);
      Tensor back = DynamicSlice.along(shifted, axis, cut, size.minus(cut));
      shifted = Balboa.concat(List.of(back, front), axis);
    }
    return shifted;
  }

  private static Tensor along(String op, Tensor x, Pass pass) {
    FftKind kind = pass.kind();
    if (kind == FftKind.RFFT && x instanceof ComplexTensor) {
      throw ComplexTensor.refusal(op, x);
    }
    int axis = Axes.resolve(op, x, pass.axis());
    Size length = length(pass, Size.of(x, axis));
    if (length.isKnown()) {
      FftOp.checkLength(op, length.value(), x);
    }
    Tensor lines = x.swapAxes(axis, -1);
    if (pass.length().isPresent()) {
      lines = resized(lines, kind == FftKind.IRFFT ? FftOp.bins(length) : length);
    }
    FftOp transform = new FftOp(op, kind);
    Tensor[] parts =
        kind == FftKind.RFFT
            ? transform.call(length, lines)
            : transform.call(length, lines.real(), lines.imag());
    Tensor result = parts.length == 1 ? parts[0] : new ComplexTensor(parts[0], parts[1]);
    if (pass.power() != 0) {
      result = result.mul(length.tensor().cast(parts[0].dtype()).pow(pass.power()));
    }
    return result.swapAxes(axis, -1);
  }

  private static Size length(Pass pass, Size given) {
    if (pass.length().isPresent()) {
      return Size.of(pass.length().getAsLong());
    }
    return pass.kind() == FftKind.IRFFT ? given.minus(Size.of(1)).times(Size.of(2)) : given;
  }

  /** Cuts the last axis to a known size, or appends zeros to it. */
  public static Tensor resized(Tensor x, Size size) {
    int axis = x.rank() - 1;
    long own = x.shape().size(axis);
    long[][] widths = new long[x.rank()][2];
    widths[axis][1] = Math.max(0, size.value() - Math.max(own, 0));
    return DynamicSlice.along(widths[axis][1] > 0 ? x.pad(widths) : x, axis, Size.of(0), size);
  }
}
