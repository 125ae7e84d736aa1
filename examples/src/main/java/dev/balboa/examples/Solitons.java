package dev.balboa.examples;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.stack;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.plot.Plots.imshow;

import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.plot.ImageOrigin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Solves the Korteweg-de Vries equation {@code u_t + 6 u u_x + u_xxx = 0} on a ring, by Fourier
 * modes. The start {@code 6 sech^2 x} splits into two solitons, and is known in closed form.
 */
@Command(
    name = "solitons",
    description = "Solve the Korteweg-de Vries equation by a spectral method.")
final class Solitons implements Callable<Integer> {
  private static final double LENGTH = 40;
  private static final int POINTS = 512;
  private static final int FRAMES = 50;
  private static final double STEP = 5e-5;

  @Spec CommandSpec command;
  @Mixin PlotOutput output = new PlotOutput();

  @Option(
      names = "--time",
      paramLabel = "T",
      description = "When to stop (default: ${DEFAULT-VALUE}).")
  double time = 0.5;

  /**
   * A Runge-Kutta step of the nonlinear term. The stiff linear one is solved exactly, by an
   * integrating factor.
   */
  private static Tensor step(Tensor modes, Tensor ik, double dt) {
    Tensor half = ik.pow(3).mul(-dt / 2).exp();
    Tensor whole = half.square();
    Function<Tensor, Tensor> change = v -> Fft.rfft(Fft.irfft(v).square()).mul(ik.mul(-3 * dt));
    Tensor a = change.apply(modes);
    Tensor b = change.apply(modes.add(a.div(2)).mul(half));
    Tensor c = change.apply(modes.mul(half).add(b.div(2)));
    Tensor d = change.apply(modes.mul(whole).add(c.mul(half)));
    return modes.add(a.div(6)).mul(whole).add(b.add(c).mul(half).div(3)).add(d.div(6));
  }

  private static Tensor exact(Tensor x, double t) {
    Tensor above = x.mul(2).sub(8 * t).cosh().mul(4).add(x.mul(4).sub(64 * t).cosh()).add(3);
    Tensor below = x.sub(28 * t).cosh().mul(3).add(x.mul(3).sub(36 * t).cosh());
    return above.mul(12).div(below.square());
  }

  @Override
  public Integer call() throws IOException {
    Require.that(
        command,
        time > 0 && time <= 0.8,
        "--time must be above 0 and at most 0.8, not " + time + ".");
    Tensor x = arange(POINTS).mul(LENGTH / POINTS).sub(LENGTH / 2);
    Tensor ik = Fft.rfftFreq(FLOAT64, POINTS, LENGTH / POINTS).mul(complex(0.0, 2 * Math.PI));
    long steps = (long) Math.ceil(time / FRAMES / STEP);
    Function<Tensor, Tensor> advance =
        jit(modes -> step(modes, ik, time / FRAMES / (double) steps));

    List<Tensor> frames = new ArrayList<>();
    Tensor modes = Fft.rfft(exact(x, 0));
    while (frames.size() < FRAMES) {
      for (long i = 0; i < steps; i++) {
        modes = scope(modes, advance);
      }
      frames.add(Fft.irfft(modes));
    }

    Tensor u = frames.getLast();
    command
        .commandLine()
        .getOut()
        .printf(
            Locale.ROOT,
            "after %d steps: highest %.4f, largest error %.3e%n",
            FRAMES * steps,
            u.max().item(),
            u.sub(exact(x, time)).abs().max().item());
    output.show(
        imshow(stack(frames, 0))
            .extent(-LENGTH / 2, LENGTH / 2, 0, time)
            .origin(ImageOrigin.LOWER)
            .xLabel("x")
            .yLabel("time"));
    return 0;
  }
}
