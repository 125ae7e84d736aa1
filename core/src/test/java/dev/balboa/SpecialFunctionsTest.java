package dev.balboa;

import static dev.balboa.Balboa.betaInc;
import static dev.balboa.Balboa.gammaInc;
import static dev.balboa.Balboa.gammaIncC;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeta;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

  /** Each row has the operands, those to differentiate by in turn, and mpmath's value. */
  @ParameterizedTest
  @CsvSource({
    "gammaInc, 2.0 1.0, 0, -0.2761960457028348",
    "gammaInc, 3.0 200.0, 0, -1.224632839575223e-82",
    "gammaInc, 1e-12 0.5, 0, -0.5597735947767476",
    "gammaInc, 1e-12 3.0, 0, -0.01304838109424653",
    "gammaInc, 500.0 100.0, 0, -6.135653495678038e-178",
    "gammaInc, 10000.0 10100.0, 0, -0.002415688003176367",
    "gammaInc, 4.0 6.0, 0 0, -0.04626003233571828",
    "gammaInc, 1.0 2.0, 0 1, 0.1719249155037984",
    "gammaInc, 2.5 1.0, 0 0 0, -0.09567394390885552",
    "betaInc, 2.0 3.0 0.3, 0, -0.2460937277467235",
    "betaInc, 2.0 3.0 0.9, 1, 0.007619564844077965",
    "betaInc, 1e-09 2.0 0.1, 0, -1.402585091836801",
    "betaInc, 200.0 300.0 0.05, 0, -9.31907304646649e-123",
    "betaInc, 2000.0 3000.0 0.41, 1, 0.001648422520826804",
    "betaInc, 1000000.0 0.5 0.999997, 0, -4.865203345549363e-8",
    "betaInc, 1.5 1.0 0.4, 0 1, -0.1275531302741107",
    "betaInc, 1.0 2.0 0.7, 0 0 2, 0.03431531029050037",
    "zeta, 2.0 1.0, 0, -0.9375482543158438",
    "zeta, 1.001 0.5, 0, -999998.6455713412",
    "zeta, 40.0 30.0, 0, -3.866301856941886e-59",
    "zeta, 3.0 0.2, 0 0, 324.0332128431339",
    "zeta, 3.0 2.0, 0 1, 0.1244105639772379",
    "gammaInc, 1e10 1.00001e10, 0, -2.419703212359468e-6",
    "betaInc, 1e9 3e9 0.250005, 0, -8.368074196419679e-6"
  })
  void everyOperandHasDerivatives(String name, String operands, String by, double expected) {
    Function<Tensor, Tensor> function =
        p ->
            switch (name) {
              case "gammaInc" -> gammaInc(p.get(0), p.get(1));
              case "betaInc" -> betaInc(p.get(0), p.get(1), p.get(2));
              default -> zeta(p.get(0), p.get(1));
            };
    for (String operand : by.split(" ", -1)) {
      function = grad(function).andThen(all -> all.get(Integer.parseInt(operand)));
    }
    Tensor at =
        tensor(Arrays.stream(operands.split(" ", -1)).mapToDouble(Double::parseDouble).toArray());
    assertEquals(expected, function.apply(at).item(), 1e-9 * Math.abs(expected));
    assertEquals(expected, jit(function).apply(at).item(), 1e-9 * Math.abs(expected));
  }

  /** Values are mpmath's. */
  @Test
  void theUpperGammaOfASmallParameterKeepsItsDigits() {
    assertClose(5.597735947761611e-16, gammaIncC(tensor(1e-15), tensor(0.5)));
    assertClose(0.04503799455616476, gammaIncC(tensor(0.2), tensor(1.1)));
    assertClose(0.2761960457028348, grad((Tensor a) -> gammaIncC(a, tensor(1.0)), tensor(2.0)));
  }

  private static void assertClose(double expected, Tensor actual) {
    assertEquals(expected, actual.item(), 1e-10 * expected);
  }
}
