package dev.balboa.fft;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds each of the library's algorithms, which the length picks, against the definition. */
class FftTest {
  static IntStream lengths() {
    return IntStream.concat(
        IntStream.rangeClosed(1, 40), IntStream.of(77, 128, 199, 211, 243, 398, 422, 512, 633));
  }

  @ParameterizedTest
  @MethodSource("lengths")
  void transformsFollowTheDefinition(int n) {
    Tensor angles = arange(n).expandDims(1).mul(arange(n)).remainder(n).mul(-2 * Math.PI / n);
    Tensor real = rng(n).standardNormal(FLOAT64, 9, n);
    Tensor imag = rng(-n).standardNormal(FLOAT64, 9, n);
    Tensor ofReal = complex(real.matmul(angles.cos()), real.matmul(angles.sin()));
    Tensor whole =
        complex(
            ofReal.real().sub(imag.matmul(angles.sin())),
            ofReal.imag().add(imag.matmul(angles.cos())));
    Tensor half = ofReal.get(":, :" + (n / 2 + 1));
    assertClose(whole, Fft.fft(complex(real, imag)));
    assertClose(complex(real, imag), Fft.ifft(whole));
    assertClose(half, Fft.rfft(real));
    Expect.close(real, Fft.irfft(half, n), "irfft");
  }

  /** By the definition, this would take 10^10 steps. */
  @Test
  void aLongPrimeLengthKeepsItsDigits() {
    int n = 100_003;
    Tensor angles = arange(n).mul(7).remainder(n).mul(-2 * Math.PI / n);
    assertClose(complex(angles.cos(), angles.sin()), Fft.fft(arange(n).eq(7).cast(FLOAT64)));
  }

  /** A few impulses have a spectrum in closed form. The lengths take every kind of plan. */
  @Tag("kernels")
  @ParameterizedTest
  @CsvSource({
    "1024, 1",
    "1024, 37",
    "1000, 70",
    "2310, 3",
    "1009, 20",
    "30030, 1",
    "65536, 2",
    "131074, 1",
    "59049, 1"
  })
  void longAndManyLinesKeepTheirDigitsInEitherType(int n, int lines) {
    Tensor places = rng(n).integers(0, n, Shape.of(lines, 3, 1));
    Tensor angles = arange(n).mul(places).remainder(n).mul(-2 * Math.PI / n);
    for (DType type : List.of(FLOAT32, FLOAT64)) {
      Tensor signal = arange(n).eq(places).sum(1).cast(type);
      Tensor whole = complex(angles.cos().sum(1).cast(type), angles.sin().sum(1).cast(type));
      Tensor half = whole.get(":, :" + (n / 2 + 1));
      assertClose(whole, Fft.fft(signal));
      assertClose(half, Fft.rfft(signal));
      assertClose(half.transpose(), Fft.rfft(signal.transpose().copy(), FftOptions.along(0)));
      Expect.close(signal, Fft.ifft(whole).real(), "ifft");
      Expect.close(signal, Fft.irfft(half, n), "irfft");
    }
  }

  @Test
  void frequenciesAreNumPys() {
    Expect.exactly(Fft.fftFreq(4), FLOAT32, Shape.of(4), 0, 0.25, -0.5, -0.25);
    Expect.exactly(Fft.fftFreq(FLOAT64, 5, 0.1), FLOAT64, Shape.of(5), 0, 2, 4, -4, -2);
    Expect.exactly(Fft.rfftFreq(4), FLOAT32, Shape.of(3), 0, 0.25, 0.5);
    Expect.exactly(Fft.rfftFreq(5, 0.1), FLOAT32, Shape.of(3), 0, 2, 4);
  }

  @Test
  void silenceHasAGradient() {
    assertArrayEquals(
        new double[4], grad(x -> Fft.rfft(x).abs().sum(), zeros(4)).toDoubleArray(), 0);
  }

  @Test
  void badLengthsAndShapesAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Fft.fft(ones(0)))
        .withMessageContaining("fft: the length");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Fft.rfft(ones(4), 1L << 40))
        .withMessageContaining("rfft: the length");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Fft.irfft(ones(1)))
        .withMessageContaining("irfft: the length");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Fft.fftFreq(4, 0))
        .withMessageContaining("spacing");
  }

  private static void assertClose(Tensor expected, Tensor actual) {
    Expect.close(expected.real(), actual.real(), "real part");
    Expect.close(expected.imag(), actual.imag(), "imaginary part");
  }
}
