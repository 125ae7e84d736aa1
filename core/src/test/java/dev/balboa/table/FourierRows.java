package dev.balboa.table;

import static dev.balboa.fft.FftOptions.along;
import static dev.balboa.table.ComplexRows.ofComplex;
import static dev.balboa.table.ComplexRows.ofReal;
import static dev.balboa.table.Row.unary;

import dev.balboa.fft.Fft;
import dev.balboa.fft.FftNorm;
import dev.balboa.fft.FftOptions;
import java.util.List;
import java.util.stream.Stream;

/** Fourier and cosine transforms. Where NaN and infinities spread to depends on the algorithm. */
final class FourierRows {
  private static final String[] SIGNALS = {"[1]", "[2]", "[5]", "[2,6]", "[0,4]"};
  private static final String[] SPECTRA = {"[2] [2]", "[2,5] [2,5]", "[0,3] [0,3]"};
  private static final String[] IMAGES = {"[3,4]", "[2,2,3]"};
  private static final String[] COMPLEX_IMAGES = {"[3,4] [3,4]", "[2,2,3] [2,2,3]"};

  private FourierRows() {}

  static List<Row> rows() {
    return Stream.of(lines(), volumes(), others()).flatMap(List::stream).toList();
  }

  private static List<Row> lines() {
    return List.of(
        ofReal("fft", Fft::fft, "np.fft.fft(a)").shapes(SIGNALS),
        ofReal("fft of length 4", x -> Fft.fft(x, along(0).length(4)), "np.fft.fft(a, 4, 0)")
            .shapes("[3,2]", "[5]", "[0]"),
        ofReal("rfft", Fft::rfft, "np.fft.rfft(a)").shapes(SIGNALS),
        ofReal("rfft of length 3", x -> Fft.rfft(x, 3), "np.fft.rfft(a, 3)").shapes("[2]", "[2,4]"),
        ofReal("ihfft", Fft::ihfft, "np.fft.ihfft(a)").shapes("[2,5]"),
        ofComplex("fft of complex", Fft::fft, "np.fft.fft(z)").shapes(SPECTRA),
        ofComplex("ifft", Fft::ifft, "np.fft.ifft(z)").shapes(SPECTRA),
        ofComplex("irfft", Fft::irfft, "np.fft.irfft(z)").shapes(SPECTRA),
        ofComplex("irfft of length 5", z -> Fft.irfft(z, 5), "np.fft.irfft(z, 5)").shapes(SPECTRA),
        ofComplex("hfft", Fft::hfft, "np.fft.hfft(z)").shapes("[2,4] [2,4]"),
        ofComplex(
                "fft scalings",
                z ->
                    Fft.fft(z, along(0).norm(FftNorm.ORTHO))
                        .add(Fft.ifft(z, along(1).norm(FftNorm.FORWARD))),
                "np.fft.fft(z, axis=0, norm='ortho') + np.fft.ifft(z, axis=1, norm='forward')")
            .shapes("[3,4] [3,4]"));
  }

  private static List<Row> volumes() {
    return List.of(
        ofReal("fft2", Fft::fft2, "np.fft.fft2(a)").shapes(IMAGES),
        ofReal("rfft2", Fft::rfft2, "np.fft.rfft2(a)").shapes(IMAGES),
        ofReal("rfft2 of a size", x -> Fft.rfft2(x, 2, 5), "np.fft.rfft2(a, (2, 5))")
            .shapes("[3,4]"),
        ofReal(
                "rfftn",
                x -> Fft.rfftn(x, along(2, 0).length(4, 3)),
                "np.fft.rfftn(a, (4, 3), (2, 0))")
            .shapes("[2,2,3]"),
        ofComplex("ifft2", Fft::ifft2, "np.fft.ifft2(z)").shapes(COMPLEX_IMAGES),
        ofComplex(
                "fftn and ifftn",
                z -> Fft.fftn(z).add(Fft.ifftn(z)),
                "np.fft.fftn(z) + np.fft.ifftn(z)")
            .shapes("[2,2,3] [2,2,3]"),
        ofComplex("irfft2", Fft::irfft2, "np.fft.irfft2(z)").shapes(COMPLEX_IMAGES),
        ofComplex("irfft2 of a size", z -> Fft.irfft2(z, 4, 5), "np.fft.irfft2(z, (4, 5))")
            .shapes("[3,4] [3,4]"),
        ofComplex("irfftn", Fft::irfftn, "np.fft.irfftn(z)").shapes("[2,2,3] [2,2,3]"));
  }

  private static List<Row> others() {
    FftOptions orthogonal = along(0).norm(FftNorm.ORTHO);
    return List.of(
        ofReal("dct", Fft::dct, "scipy.fft.dct(a)").shapes("[1]", "[5]", "[2,6]").knownSizes(),
        ofReal("idct", Fft::idct, "scipy.fft.idct(a)").shapes("[1]", "[5]", "[2,6]").knownSizes(),
        ofReal(
                "orthogonal dct and idct",
                x -> Fft.dct(x, orthogonal).sub(Fft.idct(x, orthogonal)),
                "scipy.fft.dct(a, axis=0, norm='ortho') - scipy.fft.idct(a, axis=0, norm='ortho')")
            .shapes("[4,2]")
            .knownSizes(),
        unary("fftShift", Fft::fftShift)
            .shapes("[]", "[0]", "[5,4]")
            .numpy("np.fft.fftshift(a) if a.ndim else a"),
        unary("ifftShift", x -> Fft.ifftShift(x, 0))
            .shapes("[5,3]")
            .floats()
            .numpy("np.fft.ifftshift(a, 0)"));
  }
}
