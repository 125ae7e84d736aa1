package dev.balboa.jmh;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/**
 * The process that runs one JVM contender for a {@link Comparison}, so that no two libraries share
 * threads, native code or a JIT profile. {@code column.py} is its like for Python.
 */
final class JvmColumn {
  private JvmColumn() {}

  /** Takes {@code SCALE FORKS outputs|times CONTENDER FOLDER WARMUP MEASURED WORKLOAD...}. */
  static void main(String[] args) throws IOException, RunnerException {
    Scale scale = Scale.valueOf(args[0]);
    Contender contender = Contender.valueOf(args[3]);
    BenchTiming timing =
        new BenchTiming(
            Integer.parseInt(args[1]), Double.parseDouble(args[5]), Double.parseDouble(args[6]));
    for (String name : List.of(args).subList(7, args.length)) {
      Workload workload = Workload.valueOf(name);
      if (args[2].equals("outputs")) {
        writeOutputs(contender, workload, scale, new Exchange(Path.of(args[4])));
      } else {
        var options =
            timing
                .options(Workloads.class, "run")
                .param("workload", name)
                .param("contender", contender.name())
                .param("scale", scale.name());
        IO.println(Comparison.TIME + name + " " + BenchTiming.score(options, 50));
      }
    }
  }

  private static void writeOutputs(
      Contender contender, Workload workload, Scale scale, Exchange exchange) throws IOException {
    try (Library.Call call = contender.library().prepare(workload, workload.inputs(scale))) {
      // A second call shows whether the first changed an input or left a gradient behind.
      call.run();
      exchange.writeOutputs(workload, call.outputs());
    }
  }
}
