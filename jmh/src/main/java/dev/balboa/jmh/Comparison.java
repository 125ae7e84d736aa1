package dev.balboa.jmh;

import dev.balboa.jmh.Contender.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Checks the contenders' outputs against Balboa's plain ones, and then times each. */
record Comparison(
    List<Contender> contenders,
    List<Workload> workloads,
    Scale scale,
    BenchTiming timing,
    String python) {
  /** Starts a column's line with a workload and its microseconds. Libraries print lines too. */
  static final String TIME = "time ";

  /** Lets the contenders take turns for some rounds, and keeps each one's best. */
  Times run(int rounds) throws IOException, InterruptedException {
    Exchange exchange = new Exchange(Files.createTempDirectory("balboa-bench"));
    try {
      if (contenders.stream().anyMatch(contender -> contender.kind() == Kind.PYTHON)) {
        for (Workload workload : workloads) {
          exchange.writeInputs(workload, workload.inputs(scale));
        }
      }
      check(exchange);
      Times times = new Times();
      for (int round = 0; round < rounds; round++) {
        for (Contender contender : contenders) {
          start("times", contender, exchange, line -> note(times, contender, line));
        }
      }
      return times;
    } finally {
      exchange.delete();
    }
  }

  private void check(Exchange exchange) throws IOException, InterruptedException {
    List<Contender> others = contenders.stream().filter(c -> c != Contender.PLAIN).toList();
    if (others.isEmpty()) {
      return;
    }
    // Not in this JVM, which would still be compiling kernels while the first column is timed.
    start("outputs", Contender.PLAIN, exchange, System.err::println);
    for (Workload workload : workloads) {
      exchange.keepOutputsAsExpected(workload);
    }
    for (Contender contender : others) {
      check(contender, exchange);
    }
  }

  private void check(Contender contender, Exchange exchange)
      throws IOException, InterruptedException {
    System.err.println("Checking the outputs of " + contender.label());
    start("outputs", contender, exchange, System.err::println);
    for (Workload workload : workloadsOf(contender)) {
      List<Values> inputs = workload.trains() ? workload.inputs(scale) : List.of();
      Agreement.require(
          contender, workload, inputs, exchange.expected(workload), exchange.takeOutputs(workload));
    }
  }

  private static void note(Times times, Contender contender, String line) {
    if (!line.startsWith(TIME)) {
      System.err.println(line);
      return;
    }
    String[] words = line.split(" ", -1);
    Workload workload = Workload.valueOf(words[1]);
    double microseconds = Double.parseDouble(words[2]);
    times.add(contender, workload, microseconds);
    System.err.printf(
        "%-10s %-16s %9s us%n", contender.label(), workload.label(), Table.figure(microseconds));
  }

  private void start(String task, Contender contender, Exchange exchange, Consumer<String> lines)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    if (contender.kind() == Kind.PYTHON) {
      command.addAll(Programs.python(python, "column.py"));
      command.add("--batches=" + BenchTiming.BATCHES);
    } else {
      command.addAll(Programs.java(JvmColumn.class));
      command.addAll(List.of(scale.name(), String.valueOf(timing.forks())));
    }
    command.addAll(List.of(task, contender.name(), exchange.folder().toString()));
    command.add(String.valueOf(timing.warmupSeconds()));
    command.add(String.valueOf(timing.measuredSeconds()));
    workloadsOf(contender).forEach(workload -> command.add(workload.name()));
    Programs.run(contender.label(), command, lines);
  }

  private List<Workload> workloadsOf(Contender contender) {
    return workloads.stream().filter(contender::runs).toList();
  }
}
