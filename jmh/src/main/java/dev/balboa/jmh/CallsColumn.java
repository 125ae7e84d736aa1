package dev.balboa.jmh;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.io.Npy;
import dev.balboa.io.Npz;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The process that times calls in one of Balboa's modes. {@code calls.py} is its like for Python.
 */
final class CallsColumn {
  private static final int BATCHES = 5;

  /** Keeps the compiler from dropping a call. */
  private static volatile Object result = "";

  private CallsColumn() {}

  /**
   * Takes {@code PLAIN|SCOPED FOLDER WARMUP MEASURED PATTERN}, and prints each row's number and
   * microseconds.
   */
  static void main(String[] args) throws IOException {
    Path folder = Path.of(args[1]);
    List<Call> calls = Calls.matching(args[4]);
    for (int row = 0; row < calls.size(); row++) {
      Call call = calls.get(row);
      List<Tensor> operands = List.copyOf(Npz.read(folder.resolve(row + ".npz")).values());
      Runnable once = () -> result = call.run(operands);
      once.run();
      Npy.write(folder.resolve(row + "." + args[0] + ".npy"), Trees.leaves(result).getFirst());
      Runnable timed = args[0].equals("SCOPED") ? () -> Balboa.scope(once) : once;
      IO.println(
          row
              + " "
              + microseconds(timed, Double.parseDouble(args[2]), Double.parseDouble(args[3])));
    }
  }

  /** Returns the median time of a call over some batches. */
  static double microseconds(Runnable call, double warmupSeconds, double measuredSeconds) {
    long count = 0;
    long start = System.nanoTime();
    for (; count < 3 || System.nanoTime() - start < warmupSeconds * 1e9; count++) {
      call.run();
    }
    long batch =
        Math.max(1, (long) (count * measuredSeconds * 1e9 / BATCHES / (System.nanoTime() - start)));
    double[] samples = new double[BATCHES];
    for (int sample = 0; sample < BATCHES; sample++) {
      start = System.nanoTime();
      for (long i = 0; i < batch; i++) {
        call.run();
      }
      samples[sample] = (System.nanoTime() - start) / 1e3 / batch;
    }
    return Times.median(samples);
  }
}
