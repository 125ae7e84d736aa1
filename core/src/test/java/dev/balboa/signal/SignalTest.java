package dev.balboa.signal;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.withDefaultFloat;
import static dev.balboa.DType.COMPLEX64;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Expect.near;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.Tensor;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Values are SciPy's. */
class SignalTest {
  @Test
  void windowsAreSciPys() {
    checkWindow(Window.boxcar(), 1, 1, 1);
    checkWindow(Window.hann(), 0, 0.34549150281252633, 0.9045084971874737);
    checkWindow(Window.hamming(), 0.08, 0.3978521825875243, 0.9121478174124759);
    checkWindow(Window.blackman(), 0, 0.2007701432625305, 0.8492298567374694);
    checkWindow(Window.bartlett(), 0, 0.4, 0.8);
    checkWindow(Window.tukey(0.8), 0, 0.5, 1);
    checkWindow(Window.kaiser(8), 0.002338830512733327, 0.22677684133642736, 0.8598020817729666);
  }

  private static void checkWindow(Window window, double... half) {
    Tensor whole = concat(List.of(tensor(half), tensor(half).flip(0)), 0);
    within(1e-14, whole, withDefaultFloat(FLOAT64, () -> window.symmetric(6)));
    within(1e-7, whole.get(":5"), window.periodic(5));
  }

  @Test
  void butterworthFiltersHaveSciPysImpulseResponses() {
    near(
        response(4, Band.lowPass(10, 100)),
        1e-12,
        0.004824343357716228,
        0.03072871776808578,
        0.09059468195488288,
        0.1679448218447372,
        0.22464127134402812,
        0.23345718786760047);
    near(
        response(3, Band.highPass(30, 100)),
        1e-12,
        0.09853116092392711,
        -0.3524696618132832,
        0.45749408776512135,
        -0.21949518190076384,
        -0.04642049917121989,
        0.09362036542633431);
    near(
        response(3, Band.bandPass(10, 20, 100)),
        1e-12,
        0.01809893300751445,
        0.053244665874945904,
        0.01723503652692806,
        -0.11579767589649002,
        -0.1763661513564472,
        -0.03575460964622834);
    near(
        response(2, Band.bandStop(5, 40, 100)),
        1e-12,
        0.13110643991662593,
        -0.12413467454827451,
        0.36079399889956,
        -0.11931264431191746,
        0.29996688756926393,
        0.056148390230320214);
  }

  private static Tensor response(int order, Band band) {
    return Signal.sosfilt(Signal.butter(order, band), eye(FLOAT64, 6).get(0));
  }

  /** At its cutoff, a Butterworth filter halves the power. */
  @Test
  void aLongFloat32SignalKeepsItsDigitsInANarrowFilter() {
    Tensor tone = arange(200_000).mul(2 * Math.PI / 2000).sin().cast(FLOAT32);
    near(
        Signal.sosfilt(Signal.butter(10, Band.lowPass(1, 2000)), tone)
            .get("100000:")
            .square()
            .mean(),
        1e-5,
        0.25);
  }

  @Test
  void istftUndoesStft() {
    Tensor x = rng(0).standardNormal(FLOAT64, 2, 100);
    Segments segments = Segments.of(16).sampleRate(8);
    Stft stft = Signal.stft(x, segments);
    within(1e-13, x, Signal.istft(stft.values(), segments).get(":, :100"));
    near(stft.times().get(":3"), 0, 0, 1, 2);
    near(stft.frequencies().get("1::7"), 0, 0.5, 4);
  }

  @Test
  void whatCannotWorkIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> Band.lowPass(50, 100));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Signal.istft(ones(COMPLEX64, 5, 3), Segments.of(8).overlap(0)));
    assertThatIllegalArgumentException().isThrownBy(() -> Signal.welch(ones(5), Segments.of(8)));
  }
}
