package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.pow;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.internal.loading.Inputs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fourier transforms, windows and mel filters. The last axis of a signal holds its real part, or
 * both parts.
 */
final class SignalOps {
  private SignalOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "HannWindow" -> single(call -> window(call, 0.5, 0.5, 0));
      case "HammingWindow" -> single(call -> window(call, 25.0 / 46, 21.0 / 46, 0));
      case "BlackmanWindow" -> single(call -> window(call, 0.42, 0.5, 0.08));
      case "DFT" -> single(SignalOps::transform);
      case "STFT" -> single(SignalOps::shortTime);
      case "MelWeightMatrix" -> single(SignalOps::melWeights);
      default -> null;
    };
  }

  private static Tensor window(Call call, double mean, double first, double second) {
    long size = Inputs.number(call.x());
    Tensor angles =
        arange(FLOAT64, 0, size, 1)
            .mul(2 * Math.PI / (call.integer("periodic", 1) != 0 ? size : size - 1));
    return angles
        .cos()
        .mul(-first)
        .add(angles.mul(2).cos().mul(second))
        .add(mean)
        .cast(call.type("output_datatype", FLOAT32));
  }

  private static Tensor signal(Call call) {
    List<Tensor> parts = Shapes.wide(Inputs.ranked(call.x(), 2)).unstack(-1);
    return parts.size() == 1 ? parts.getFirst() : complex(parts.get(0), parts.get(1));
  }

  private static Tensor parts(Call call, Tensor values) {
    return (values.dtype().isComplex()
            ? stack(List.of(values.real(), values.imag()), -1)
            : values.expandDims(-1))
        .cast(call.x().dtype());
  }

  private static Tensor transform(Call call) {
    int axis =
        call.has(2)
            ? Inputs.axis("DFT", call.input(2), call.x())
            : call.axisOr(call.isSince(20) ? -2 : 1);
    Tensor lines = signal(call).moveAxis(axis, -1);
    boolean isHalf = call.flag("onesided");
    boolean isInverse = call.flag("inverse");
    Tensor result;
    if (call.has(1)) {
      long length = Inputs.number(call.input(1));
      result =
          isHalf
              ? (isInverse ? Fft.irfft(lines, length) : Fft.rfft(lines, length))
              : isInverse ? Fft.ifft(lines, length) : Fft.fft(lines, length);
    } else {
      result =
          isHalf
              ? (isInverse ? Fft.irfft(lines) : Fft.rfft(lines))
              : isInverse ? Fft.ifft(lines) : Fft.fft(lines);
    }
    return parts(call, result.moveAxis(-1, axis));
  }

  private static Tensor shortTime(Call call) {
    long length = call.has(3) ? Inputs.number(call.input(3)) : call.input(2).size(0);
    Tensor frames =
        Shapes.slice(
            signal(call).slidingWindowView(length, 1),
            1,
            Index.all().step(Inputs.number(call.input(1))));
    Tensor windowed = call.has(2) ? frames.mul(call.input(2)) : frames;
    return parts(call, call.integer("onesided", 1) != 0 ? Fft.rfft(windowed) : Fft.fft(windowed));
  }

  /** Each triangle has its corners on whole bins. */
  private static Tensor melWeights(Call call) {
    long bands = Inputs.number(call.x());
    long length = Inputs.number(call.input(1));
    double low = mel(call.input(3).item());
    double step = (mel(call.input(4).item()) - low) / (bands + 2);
    Tensor hertz =
        pow(10.0, arange(FLOAT64, 0, bands + 2, 1).mul(step).add(low).div(2595)).sub(1).mul(700);
    Tensor corners = hertz.mul(length + 1).div(call.input(2).item()).floor();
    Tensor left = corners.get(":-2");
    Tensor peak = corners.get("1:-1");
    Tensor right = corners.get("2:");
    Tensor bins = arange(FLOAT64, 0, length / 2 + 1, 1).expandDims(1);
    Tensor slopes =
        where(
            bins.lt(peak),
            bins.sub(left).div(peak.sub(left).maximum(1)),
            right.sub(bins).div(right.sub(peak).maximum(1)));
    return where(bins.eq(peak), 1, slopes.maximum(0)).cast(call.type("output_datatype", FLOAT32));
  }

  private static double mel(double hertz) {
    return 2595 * Math.log10(1 + hertz / 700);
  }
}
