package dev.balboa.internal.ops.fft;

import dev.balboa.Balboa;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.fft.FftKernel;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A transform along the last axis. A complex operand or result is two tensors of one shape. The
 * last input is the length, as an int64 scalar, and the others have the size that it calls for.
 *
 * @param name the user's op
 * @param kind which transform
 */
public record FftOp(String name, FftKind kind) implements Placing {
  /** A prime length is padded up to fourfold, which must still be an int. */
  private static final long LONGEST = 1 << 28;

  Tensor[] call(Size length, Tensor... parts) {
    Tensor[] inputs = Arrays.copyOf(parts, parts.length + 1);
    inputs[parts.length] = length.tensor();
    return Dispatch.callAll(this, inputs);
  }

  static void checkLength(String op, long length, Tensor x) {
    if (length < 1 || length > LONGEST) {
      throw new InvalidShapeException(
          "%s: the length must be from 1 to %s, not %s, in a transform of %s."
              .formatted(op, LONGEST, length, Spec.of(x)));
    }
  }

  /** Returns how many values half a spectrum has. */
  static Size bins(Size length) {
    return Size.of(length.tensor().floorDivide(2).add(1));
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Tensor x = inputs[0];

    long length = Sizes.entries(inputs[inputs.length - 1])[0];
    long size = -1;
    if (length != Sizes.UNKNOWN) {
      checkLength(name, length, x);
      size = kind == FftKind.RFFT ? length / 2 + 1 : length;
    }
    Spec part = new Spec(x.dtype(), x.shape().slice(0, x.rank() - 1).append(size));
    return kind == FftKind.IRFFT ? new Spec[] {part} : new Spec[] {part, part};
  }

  @Override
  public void runInto(Dense[] results, Dense[] inputs) {
    int length = (int) inputs[inputs.length - 1].bitsAt(0);
    FftKernel.run(kind, length, Arrays.copyOf(inputs, inputs.length - 1), results);
  }

  /** A transform is linear, and its adjoint is the opposite one, scaled. */
  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    Size length = Size.of(inputs[inputs.length - 1]);
    Tensor n = length.tensor().cast(inputs[0].dtype());
    Tensor[] g = new Tensor[results.length];
    Arrays.setAll(
        g, i -> Objects.requireNonNullElseGet(upstream[i], () -> Creation.zerosView(results[i])));
    Tensor[] gradients =
        switch (kind) {
          case FFT -> times(n, new FftOp(name, FftKind.IFFT).call(length, g));
          case IFFT -> times(Balboa.div(1, n), new FftOp(name, FftKind.FFT).call(length, g));
          case RFFT ->
              new FftOp(name, FftKind.IRFFT).call(length, times(n.div(copies(length, n)), g));
          case IRFFT ->
              times(copies(length, n).div(n), new FftOp(name, FftKind.RFFT).call(length, g));
        };
    return Arrays.copyOf(gradients, inputs.length);
  }

  /** Returns how often each value of half a spectrum occurs in the whole, in another's type. */
  private static Tensor copies(Size length, Tensor like) {
    Tensor doubled = Balboa.arange(bins(length).tensor()).mul(2);
    return Balboa.where(doubled.eq(0).logicalOr(doubled.eq(length.tensor())), 1, 2)
        .cast(like.dtype());
  }

  private static Tensor[] times(Tensor factor, Tensor[] parts) {
    return Arrays.stream(parts).map(part -> part.mul(factor)).toArray(Tensor[]::new);
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    int parts = inputs.length - 1;
    Size length = Size.of(Stacks.sharedSizes(name, inputs[parts]));
    return Stacks.rows(call(length, Stacks.all(count, Arrays.copyOf(inputs, parts))));
  }
}
