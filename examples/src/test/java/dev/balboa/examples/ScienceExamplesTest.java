package dev.balboa.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class ScienceExamplesTest {
  @Test
  void theTruePeakLiesWithinItsErrorBars() {
    Run run = Run.of("peak-fit");
    assertCovers(run.numbersAfter("height"), 400, 15);
    assertCovers(run.numbersAfter("centre"), 4.2, 0.03);
    assertCovers(run.numbersAfter("width"), 0.6, 0.03);
  }

  @Test
  void theTrueRatesLieWithinTheirs() {
    Run run = Run.of("epidemic");
    assertCovers(run.numbersAfter("infection"), 0.6, 0.01);
    assertCovers(run.numbersAfter("recovery"), 0.2, 0.01);
  }

  @Test
  void solitonsFollowTheExactSolution() {
    assertThat(Run.of("solitons", "--time", "0.1").numbersAfter("after")[2]).isLessThan(1e-5);
  }

  private static void assertCovers(double[] valueAndError, double truth, double largestError) {
    assertThat(valueAndError[1]).isLessThan(largestError);
    assertThat(valueAndError[0]).isCloseTo(truth, within(3 * valueAndError[1]));
  }
}
