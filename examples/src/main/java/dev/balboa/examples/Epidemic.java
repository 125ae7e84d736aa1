package dev.balboa.examples;

import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.plot.Plots.plot;
import static dev.balboa.plot.Plots.scatter;

import dev.balboa.Tensor;
import dev.balboa.integrate.Integrate;
import dev.balboa.optimize.CurveFit;
import dev.balboa.optimize.Optimize;
import dev.balboa.optimize.Sigma;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Finds the two rates of an epidemic from daily counts of the ill, by fitting through an ODE
 * solver.
 */
@Command(name = "epidemic", description = "Fit the parameters of an ODE, the SIR model, to data.")
final class Epidemic implements Callable<Integer> {
  private static final double PEOPLE = 10_000;
  private static final double FIRST_CASES = 20;
  private static final Rates TRUTH = new Rates(tensor(0.6), tensor(0.2));
  private static final Rates GUESS = new Rates(tensor(0.4), tensor(0.1));

  @Spec CommandSpec command;
  @Mixin PlotOutput output = new PlotOutput();

  @Option(names = "--seed", paramLabel = "N", description = "The seed of the made-up counts.")
  long seed;

  /** How many people one case infects in a day, and the share of cases that recover in a day. */
  record Rates(Tensor infection, Tensor recovery) {}

  record State(Tensor susceptible, Tensor ill) {
    State change(Rates rates) {
      Tensor infected = susceptible.mul(ill).mul(rates.infection()).div(PEOPLE);
      return new State(infected.neg(), infected.sub(ill.mul(rates.recovery())));
    }
  }

  private static Tensor ill(Tensor days, Rates rates) {
    State first = new State(tensor(PEOPLE - FIRST_CASES), tensor(FIRST_CASES));
    return Integrate.solveIvp((_, now) -> now.change(rates), days, first).ill();
  }

  @Override
  public Integer call() throws IOException {
    Tensor days = linspace(FLOAT64, 0, 30, 31);
    Tensor counts = rng(seed).poisson(ill(days, TRUTH));

    CurveFit<Rates> fit =
        Optimize.curveFit(Epidemic::ill, days, counts, GUESS, Sigma.absolute(counts.sqrt()));

    PrintWriter console = command.commandLine().getOut();
    Rates best = fit.params();
    console.printf(
        Locale.ROOT,
        "infection %.4f +/- %.4f%n",
        best.infection().item(),
        fit.errors().infection().item());
    console.printf(
        Locale.ROOT,
        "recovery  %.4f +/- %.4f%n",
        best.recovery().item(),
        fit.errors().recovery().item());
    output.show(
        scatter(days, counts)
            .and(plot(days, ill(days, best)))
            .legend("counts", "fit")
            .xLabel("day")
            .yLabel("ill"));
    return 0;
  }
}
