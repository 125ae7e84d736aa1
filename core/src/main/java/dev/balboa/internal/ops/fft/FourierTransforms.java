package dev.balboa.internal.ops.fft;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.Arrays;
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
   */
  public record Pass(FftKind kind, int axis, OptionalLong length) {}

  /** Applies transforms in turn to a real tensor, or to real and imaginary parts. */
  public static List<Tensor> apply(String op, List<Tensor> parts, Pass... passes) {
    DType promoted = DType.BOOL;
    for (Tensor part : parts) {
      promoted = Types.promote(promoted, Dispatch.usable(op, part).dtype());
    }
    checkParts(op, parts.getFirst(), parts.getLast());
    for (Pass pass : passes) {
      Axes.resolve(op, parts.getFirst(), pass.axis());
    }
    DType type = Types.floating(promoted);
    List<Tensor> values = parts.stream().map(part -> part.cast(Types.working(type))).toList();
    for (Pass pass : passes) {
      values = along(op, values, pass);
    }
    return values.stream().map(part -> part.cast(type)).toList();
  }

  /** Throws unless real and imaginary parts can have the same shape. */
  public static void checkParts(String op, Tensor real, Tensor imaginary) {
    if (!real.shape().isCompatibleWith(imaginary.shape())) {
      throw new InvalidShapeException(
          "%s: the real part %s and the imaginary part %s must have the same shape."
              .formatted(op, Spec.of(real), Spec.of(imaginary)));
    }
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

  private static List<Tensor> along(String op, List<Tensor> parts, Pass pass) {
    Tensor first = parts.getFirst();
    FftKind kind = pass.kind();
    int axis = Axes.resolve(op, first, pass.axis());
    Size length = length(pass, Size.of(first, axis));
    if (length.isKnown()) {
      FftOp.checkLength(op, length.value(), first);
    }
    List<Tensor> lines = new ArrayList<>();
    for (Tensor part : parts) {
      Tensor line = part.swapAxes(axis, -1);
      boolean fits = pass.length().isEmpty();
      lines.add(fits ? line : resized(line, kind == FftKind.IRFFT ? FftOp.bins(length) : length));
    }
    if (kind != FftKind.RFFT && lines.size() == 1) {
      lines.add(Creation.zerosView(lines.getFirst()));
    }
    Tensor[] results = new FftOp(op, kind).call(length, lines.toArray(Tensor[]::new));
    return Arrays.stream(results).map(result -> result.swapAxes(axis, -1)).toList();
  }

  private static Size length(Pass pass, Size given) {
    if (pass.length().isPresent()) {
      return Size.of(pass.length().getAsLong());
    }
    return pass.kind() == FftKind.IRFFT ? given.minus(Size.of(1)).times(Size.of(2)) : given;
  }

  /** Cuts the last axis to a known size, or appends zeros to it. */
  private static Tensor resized(Tensor x, Size size) {
    int axis = x.rank() - 1;
    long own = x.shape().size(axis);
    long[][] widths = new long[x.rank()][2];
    widths[axis][1] = Math.max(0, size.value() - Math.max(own, 0));
    return DynamicSlice.along(widths[axis][1] > 0 ? x.pad(widths) : x, axis, Size.of(0), size);
  }
}
