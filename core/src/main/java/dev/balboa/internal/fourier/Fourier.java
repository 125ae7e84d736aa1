package dev.balboa.internal.fourier;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.batching.Stacks;
import dev.balboa.internal.export.ComplexType;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.ops.Creation;
import dev.balboa.internal.relocated.jtransforms.fft.DoubleFFT_1D;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A transform along the last axis. A complex operand or result is two tensors of one shape. The
 * last input is the length, as an int64 scalar, and the others have the size that it calls for.
 *
 * <p>Float32 is transformed in float64, which in scalar code is about as quick.
 *
 * @param name the user's op
 * @param kind which transform
 */
record Fourier(String name, Kind kind) implements Op {
  /** The library pads a prime length fourfold, and must index twice that with an int. */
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
    if (kind != Kind.RFFT) {
      Transforms.checkParts(name, x, inputs[1]);
    }
    long length = Sizes.entries(inputs[inputs.length - 1])[0];
    long size = -1;
    if (length != Sizes.UNKNOWN) {
      checkLength(name, length, x);
      size = kind == Kind.RFFT ? length / 2 + 1 : length;
    }
    Spec part = new Spec(x.dtype(), x.shape().slice(0, x.rank() - 1).append(size));
    return kind == Kind.IRFFT ? new Spec[] {part} : new Spec[] {part, part};
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] specs) {
    Dense[] results = new Dense[specs.length];
    Arrays.setAll(results, i -> Dense.allocate(specs[i]));
    int n = (int) inputs[inputs.length - 1].bitsAt(0);
    long lines = results[0].shape().numElements() / results[0].size(-1);
    if (lines == 0) {
      return results;
    }
    DoubleFFT_1D plan = Plans.of(n);
    long inBytes = inputs[0].size(-1) * Double.BYTES;
    long outBytes = results[0].size(-1) * Double.BYTES;
    try (Workspace work = new Workspace()) {
      long[] in = new long[inputs.length - 1];
      long[] out = new long[results.length];
      Arrays.setAll(in, i -> work.contiguous(inputs[i], FLOAT64));
      Arrays.setAll(out, i -> work.output(results[i], FLOAT64));
      Workers.split(
          lines,
          50 + n * Math.log(n),
          (start, end) -> {
            double[] buffer = new double[kind.bufferLength(n)];
            for (long line = start; line < end; line++) {
              kind.run(plan, buffer, moved(in, line * inBytes), moved(out, line * outBytes));
            }
          });
    }
    return results;
  }

  private static long[] moved(long[] addresses, long bytes) {
    long[] moved = new long[addresses.length];
    Arrays.setAll(moved, i -> addresses[i] + bytes);
    return moved;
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
          case FFT -> times(n, new Fourier(name, Kind.IFFT).call(length, g));
          case IFFT -> times(Balboa.div(1, n), new Fourier(name, Kind.FFT).call(length, g));
          case RFFT ->
              new Fourier(name, Kind.IRFFT).call(length, times(n.div(copies(length, n)), g));
          case IRFFT ->
              times(copies(length, n).div(n), new Fourier(name, Kind.RFFT).call(length, g));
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

  /** A port has no complex type, so those between the nodes carry that of their parts. */
  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    int parts = inputs.length - 1;
    Size length = Size.of(Stacks.sharedSizes(name, inputs[parts]));
    return Stacks.rows(call(length, Stacks.all(count, Arrays.copyOf(inputs, parts))));
  }

  @Override
  public Port[] exportAll(GraphWriter graph, Port[] inputs, Spec[] results) {
    DType type = results[0].dtype();
    ComplexType complex = type == FLOAT64 ? ComplexType.COMPLEX128 : ComplexType.COMPLEX64;
    Port x =
        kind == Kind.RFFT
            ? inputs[0]
            : graph.typed("Complex", inputs[0], inputs[1]).attr("Tout", complex).output(type);
    GraphWriter.Builder node;
    if (kind == Kind.FFT || kind == Kind.IFFT) {
      node = graph.node(kind.name(), x);
    } else {
      Port length = graph.cast(inputs[inputs.length - 1], DType.INT32);
      node =
          graph.node(kind.name(), x, graph.reshape(length, graph.integers(1))).attr("Treal", type);
    }
    Port y = node.attr("Tcomplex", complex).output(type);
    if (kind == Kind.IRFFT) {
      return new Port[] {y};
    }
    return Stream.of("Real", "Imag")
        .map(part -> graph.node(part, y).attr("T", complex).attr("Tout", type).output(type))
        .toArray(Port[]::new);
  }
}
