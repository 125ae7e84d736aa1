package dev.balboa.fft;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.fft.FourierTransforms.Pass;
import dev.balboa.internal.tensor.Dispatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The axes, lengths and scaling of a transform. Options are immutable: each method returns a
 * changed copy.
 *
 * {@snippet :
 * Fft.rfft(x, FftOptions.along(0).length(512).norm(FftNorm.ORTHO));
 * }
 */
public final class FftOptions {
  private static final FftOptions DEFAULTS = new FftOptions(List.of(), List.of(), FftNorm.BACKWARD);

  private final List<Integer> axes;
  private final List<Long> lengths;
  private final FftNorm norm;

  private FftOptions(List<Integer> axes, List<Long> lengths, FftNorm norm) {
    this.axes = axes;
    this.lengths = lengths;
    this.norm = norm;
  }

  /** Returns the options for the whole of a transform's usual axes. */
  public static FftOptions defaults() {
    return DEFAULTS;
  }

  /** Returns the options for the whole of some axes, which may count from the end. */
  public static FftOptions along(int axis, int... more) {
    return new FftOptions(
        IntStream.concat(IntStream.of(axis), IntStream.of(more)).boxed().toList(),
        List.of(),
        FftNorm.BACKWARD);
  }

  /** Sets the length of the signal along each axis. It is cut or padded with zeros to fit. */
  public FftOptions length(long points, long... more) {
    return new FftOptions(
        axes, LongStream.concat(LongStream.of(points), LongStream.of(more)).boxed().toList(), norm);
  }

  /** Sets the scaling. */
  public FftOptions norm(FftNorm scaling) {
    return new FftOptions(axes, lengths, Objects.requireNonNull(scaling, "norm"));
  }

  FftNorm norm() {
    return norm;
  }

  /** Returns how many axes are named, or 1 for the last alone. */
  int axisCount() {
    return Math.max(1, Math.max(axes.size(), lengths.size()));
  }

  /**
   * Returns a pass for each axis, in the order in which they run. The last axis has the real
   * signal, if there is one.
   *
   * @param count how many axes the transform takes, or 0 for any number
   */
  List<Pass> passes(String op, Tensor x, FftKind kind, int count) {
    int usual =
        count > 0
            ? count
            : lengths.isEmpty() ? Math.max(1, Dispatch.usable(op, x).rank()) : lengths.size();
    List<Integer> chosen = axes.isEmpty() ? IntStream.range(-usual, 0).boxed().toList() : axes;
    if ((count > 0 && chosen.size() != count)
        || (!lengths.isEmpty() && lengths.size() != chosen.size())) {
      throw new IllegalArgumentException(
          "%s: takes %s, with a length for each or for none, not %s."
              .formatted(
                  op, count == 0 ? "some axes" : count == 1 ? "one axis" : count + " axes", this));
    }
    boolean isInverse = kind == FftKind.IFFT || kind == FftKind.IRFFT;
    List<Pass> passes = new ArrayList<>();
    for (int i = 0; i < chosen.size(); i++) {
      passes.add(
          new Pass(
              i == chosen.size() - 1 ? kind : isInverse ? FftKind.IFFT : FftKind.FFT,
              chosen.get(i),
              lengths.isEmpty() ? OptionalLong.empty() : OptionalLong.of(lengths.get(i)),
              isInverse ? norm.forwardPower() : -norm.forwardPower()));
    }
    return kind == FftKind.IRFFT ? passes : passes.reversed();
  }

  @Override
  public String toString() {
    return "FftOptions[axes=%s, lengths=%s, norm=%s]"
        .formatted(axes.isEmpty() ? "usual" : axes, lengths.isEmpty() ? "all" : lengths, norm);
  }
}
