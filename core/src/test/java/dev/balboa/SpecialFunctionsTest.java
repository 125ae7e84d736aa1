package dev.balboa;

import static dev.balboa.Balboa.betaInc;
import static dev.balboa.Balboa.gammaInc;
import static dev.balboa.Balboa.gammaIncC;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeta;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** The special functions far from the op table's ranges. Expected values are SciPy's. */
class SpecialFunctionsTest {
  @Test
  void tailsAndLargeParametersKeepTheirDigits() {
    assertClose(0.8413447863683402, gammaInc(tensor(1e6), tensor(1.001e6)));
    assertClose(2.7956093736608924e-83, gammaIncC(tensor(3.0), tensor(200.0)));
    assertClose(0.4999957947791299, gammaIncC(tensor(1e9), tensor(1e9)));
    assertClose(0.34940317176600605, betaInc(tensor(1e5), tensor(2e5), tensor(0.333)));
    assertClose(0.3342324090164256, betaInc(tensor(0.01), tensor(0.02), tensor(1e-30)));
    assertClose(10001.963645377935, zeta(tensor(1.0001), tensor(0.5)));
    assertClose(1.4880663064957112e-53, zeta(tensor(300.0), tensor(1.5)));
  }

  /** These values are mpmath's integrals of the densities. */
  @Test
  void hugeParametersHaveAValueNearTheMean() {
    assertClose(0.977244469225145, gammaInc(tensor(1e8), tensor(1.0002e8)));
    assertClose(0.001349886213392038, gammaInc(tensor(1e12), tensor(1e12 - 3e6)));
    assertClose(1 - 0.841344746068543, gammaIncC(tensor(1e16), tensor(1e16 + 1e8)));
    assertClose(0.5000076776477691, betaInc(tensor(1e8), tensor(3e8), tensor(0.25)));
    assertClose(0.8221944768088538, betaInc(tensor(1e12), tensor(3e12), tensor(0.2500002)));
    assertClose(0.03233587737131729, betaInc(tensor(3e12), tensor(1e12), tensor(0.7499996)));
  }

  @Test
  void aHugeExponentLeavesTheFirstTermOfZeta() {
    assertThat(zeta(tensor(1e300), tensor(1.0, 2.0)).toDoubleArray()).containsExactly(1, 0);
    assertThat(zeta(tensor(Double.POSITIVE_INFINITY), tensor(0.5, 1.0, 2.0)).toDoubleArray())
        .containsExactly(Double.POSITIVE_INFINITY, 1, 0);
  }

  @Test
  void aGradientByAParameterIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> grad((Tensor a) -> gammaInc(a, tensor(1f)), tensor(2f)))
        .withMessageContaining("stopGradient");
  }

  private static void assertClose(double expected, Tensor actual) {
    assertEquals(expected, actual.item(), 1e-10 * expected);
  }
}
