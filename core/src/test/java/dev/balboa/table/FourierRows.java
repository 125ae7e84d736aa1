package dev.balboa.table;

import static dev.balboa.Balboa.stack;
import static dev.balboa.fft.FftOptions.along;
import static dev.balboa.table.Row.FLOAT;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;

import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.fft.Spectrum;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Fourier transforms. A complex result is checked as its two parts, stacked. */
final class FourierRows {
  private static final String[] SIGNALS = {"[1]", "[2]", "[5]", "[2,6]", "[0,4]"};
  private static final String[] SPECTRA = {"[2] [2]", "[2,5] [2,5]", "[0,3] [0,3]"};
  private static final String[] IMAGES = {"[3,4]", "[2,2,3]"};
  private static final String[] COMPLEX_IMAGES = {"[3,4] [3,4]", "[2,2,3] [2,2,3]"};

  private FourierRows() {}

  static List<Row> rows() {
    return List.of(
        ofReal("fft", Fft::fft, "fft(a)").shapes(SIGNALS),
        ofReal("fft of length 4", x -> Fft.fft(x, along(0).length(4)), "fft(a, 4, 0)")
            .shapes("[3,2]", "[5]", "[0]"),
        ofReal("rfft", Fft::rfft, "rfft(a)").shapes(SIGNALS),
        ofReal("rfft of length 3", x -> Fft.rfft(x, 3), "rfft(a, 3)").shapes("[2]", "[2,4]"),
        ofReal("fft2", Fft::fft2, "fft2(a)").shapes(IMAGES),
        ofReal("rfft2", Fft::rfft2, "rfft2(a)").shapes(IMAGES),
        ofReal("rfft2 of a size", x -> Fft.rfft2(x, 2, 5), "rfft2(a, (2, 5))").shapes("[3,4]"),
        ofComplex("fft of complex", Fft::fft, "fft(a + 1j * b)").shapes(SPECTRA),
        ofComplex("ifft", Fft::ifft, "ifft(a + 1j * b)").shapes(SPECTRA),
        ofComplex("ifft2", Fft::ifft2, "ifft2(a + 1j * b)").shapes(COMPLEX_IMAGES),
        toReal("irfft", Fft::irfft, "np.fft.irfft(a + 1j * b)").shapes(SPECTRA),
        toReal("irfft of length 5", x -> Fft.irfft(x, 5), "np.fft.irfft(a + 1j * b, 5)")
            .shapes(SPECTRA),
        toReal("irfft2", Fft::irfft2, "np.fft.irfft2(a + 1j * b)").shapes(COMPLEX_IMAGES),
        toReal("irfft2 of a size", x -> Fft.irfft2(x, 4, 5), "np.fft.irfft2(a + 1j * b, (4, 5))")
            .shapes("[3,4] [3,4]"),
        toReal("spectrum magnitude", Spectrum::magnitude, "abs(a + 1j * b)").shapes("[7] [7]"),
        toReal("spectrum phase", Spectrum::phase, "np.arctan2(b, a)").shapes("[7] [7]"),
        unary("fftShift", Fft::fftShift)
            .shapes("[]", "[0]", "[5,4]")
            .numpy("np.fft.fftshift(a) if a.ndim else a"),
        unary("ifftShift", x -> Fft.ifftShift(x, 0))
            .shapes("[5,3]")
            .floats()
            .numpy("np.fft.ifftshift(a, 0)"));
  }

  /** Where NaN and infinities spread to depends on the algorithm. */
  private static Row ofReal(String name, Function<Tensor, Spectrum> call, String numpy) {
    Row row =
        unary(name, x -> stacked(call.apply(x))).gives(FLOAT).finiteOnly().numpy(stacked(numpy));
    return name.equals("fft") ? row : row.floats();
  }

  private static Row ofComplex(String name, UnaryOperator<Spectrum> call, String numpy) {
    return toReal(name, x -> stacked(call.apply(x)), stacked(numpy));
  }

  private static Row toReal(String name, Function<Spectrum, Tensor> call, String numpy) {
    return binary(name, (real, imag) -> call.apply(new Spectrum(real, imag)))
        .floats()
        .finiteOnly()
        .numpy(numpy);
  }

  private static Tensor stacked(Spectrum x) {
    return stack(List.of(x.real(), x.imag()), 0);
  }

  private static String stacked(String numpy) {
    return "(lambda z: np.stack([z.real, z.imag]))(np.fft." + numpy + ")";
  }
}
