package dev.balboa.examples;

import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.plot.Plots.errorbar;
import static dev.balboa.plot.Plots.plot;

import dev.balboa.Tensor;
import dev.balboa.optimize.CurveFit;
import dev.balboa.optimize.Optimize;
import dev.balboa.optimize.Sigma;
import dev.balboa.stats.Stats;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Fits a peak on a flat background to counts, whose errors are Poisson's. The true peak is known.
 */
@Command(name = "peak-fit", description = "Fit a peak to counts with error bars.")
final class PeakFit implements Callable<Integer> {
  private static final Peak TRUTH = Peak.of(400, 4.2, 0.6, 100);
  private static final Peak GUESS = Peak.of(300, 5, 1, 50);

  @Spec CommandSpec command;
  @Mixin PlotOutput output = new PlotOutput();

  @Option(names = "--seed", paramLabel = "N", description = "The seed of the made-up counts.")
  long seed;

  /** The unknowns may be any tree, and their errors come back in the same form. */
  record Peak(Tensor height, Tensor centre, Tensor width, Tensor background) {
    static Peak of(double height, double centre, double width, double background) {
      return new Peak(tensor(height), tensor(centre), tensor(width), tensor(background));
    }

    Tensor at(Tensor x) {
      return x.sub(centre).div(width).square().mul(-0.5).exp().mul(height).add(background);
    }
  }

  @Override
  public Integer call() throws IOException {
    Tensor x = linspace(FLOAT64, 0, 10, 41);
    Tensor counts = rng(seed).poisson(TRUTH.at(x));
    Tensor errors = counts.sqrt();

    CurveFit<Peak> fit =
        Optimize.curveFit((at, peak) -> peak.at(at), x, counts, GUESS, Sigma.absolute(errors));

    report(fit, "height", Peak::height);
    report(fit, "centre", Peak::centre);
    report(fit, "width", Peak::width);
    report(fit, "background", Peak::background);
    Tensor chiSquared = fit.params().at(x).sub(counts).div(errors).square().sum();
    long freedom = x.size(0) - fit.covariance().size(0);
    // The chi-squared distribution is a gamma distribution.
    double chance = Stats.gamma(freedom / 2.0).scale(2).sf(chiSquared).item();
    command
        .commandLine()
        .getOut()
        .printf(
            Locale.ROOT,
            "chi-squared %.1f for %d degrees of freedom, p = %.2f%n",
            chiSquared.item(),
            freedom,
            chance);
    Tensor fine = linspace(FLOAT64, 0, 10, 400);
    output.show(
        errorbar(x, counts, errors).and(plot(fine, fit.params().at(fine))).legend("counts", "fit"));
    return 0;
  }

  private void report(CurveFit<Peak> fit, String name, Function<Peak, Tensor> part) {
    command
        .commandLine()
        .getOut()
        .printf(
            Locale.ROOT,
            "%-10s %8.3f +/- %.3f%n",
            name,
            part.apply(fit.params()).item(),
            part.apply(fit.errors()).item());
  }
}
