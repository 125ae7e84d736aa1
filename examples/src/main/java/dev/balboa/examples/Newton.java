package dev.balboa.examples;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.LoopOptions;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * Finds where a planet is on its orbit, by solving Kepler's equation {@code E - e sin E = M} for
 * {@code E}. The same code runs at once, and is traced into a loop that TensorFlow runs.
 */
@Command(
    name = "newton",
    description = "Solve Kepler's equation in a whileLoop and export it as newton.pb.")
final class Newton implements Callable<Integer> {
  private static final double TOLERANCE = 1e-12;
  private static final int MOST_ITERATIONS = 50;
  private static final int POINTS = 8;

  @Spec CommandSpec command;

  @Option(
      names = "--eccentricity",
      paramLabel = "E",
      description = "The orbit's, from 0 to below 1 (default: ${DEFAULT-VALUE}).")
  double eccentricity = 0.6;

  @Option(
      names = "--form",
      paramLabel = "FORM",
      description =
          "How the loop is written: ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
  ControlFlow form = ControlFlow.FUNCTIONAL;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to write newton.pb, and its picture newton.dot (default: here).")
  Path out = Path.of("");

  record Estimate(Tensor root, Tensor iterations) {}

  /** Finds a root of an element-wise function from each element of a first guess. */
  static Estimate solve(UnaryOperator<Tensor> function, Tensor guess) {
    return whileLoop(
        s -> function.apply(s.root()).abs().gt(TOLERANCE).any(),
        s -> {
          Tensor slope = grad(x -> function.apply(x).sum(), s.root());
          return new Estimate(
              s.root().sub(function.apply(s.root()).div(slope)), s.iterations().add(1));
        },
        new Estimate(guess, tensor(0L)),
        LoopOptions.defaults().maxIterations(MOST_ITERATIONS).name("newton"));
  }

  /** From the middle of each revolution, Newton's method converges for every eccentricity. */
  Estimate kepler(Tensor mean) {
    Tensor middle = mean.div(Math.TAU).floor().add(0.5).mul(Math.TAU);
    return solve(angle -> angle.sub(angle.sin().mul(eccentricity)).sub(mean), middle);
  }

  @Override
  public Integer call() throws IOException {
    if (!(eccentricity >= 0 && eccentricity < 1)) {
      throw new ParameterException(
          command.commandLine(),
          "--eccentricity must be from 0 to below 1, not " + eccentricity + ".");
    }
    Files.createDirectories(out.toAbsolutePath());
    PrintWriter console = command.commandLine().getOut();

    Tensor mean = arange(POINTS).mul(Math.TAU / POINTS);
    print(console, mean, kepler(mean));

    Traced<Tensor, Estimate> solver = trace(this::kepler, placeholder("mean", FLOAT64, -1));
    Path file = out.resolve("newton.pb");
    GraphFiles.write(solver.graph(), file, form);
    Files.writeString(out.resolve("newton.dot"), solver.graph().toDot());
    console.printf("%n%s%n%n", solver.graph());
    console.printf(
        "wrote %s: feed %s, fetch %s%n", file, solver.inputNames(), solver.outputNames());
    return 0;
  }

  private static void print(PrintWriter console, Tensor mean, Estimate estimate) {
    double[] means = mean.toDoubleArray();
    double[] roots = estimate.root().toDoubleArray();
    for (int i = 0; i < means.length; i++) {
      console.printf(Locale.ROOT, "M = %.9f  E = %.9f%n", means[i], roots[i]);
    }
    console.printf(Locale.ROOT, "after %.0f iterations%n", estimate.iterations().item());
  }
}
