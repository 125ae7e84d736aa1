package dev.balboa.stress.scaling;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.io.Csv;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * One job on one shape of input.
 *
 * @param name the job, and then the shape
 * @param usual the usual size
 * @param setup makes the input
 */
record ScalingWorkload(String name, int usual, Setup setup) {
  /** Makes the input of some size, which is not measured, and returns the work on it. */
  @FunctionalInterface
  interface Setup {
    ScalingCost.Work at(int size) throws IOException;
  }

  /** Returns them all, given a folder for their files. */
  static List<ScalingWorkload> all(Path folder) {
    List<ScalingWorkload> all = new ArrayList<>();
    Model.ALL.forEach(model -> all.addAll(of(model, folder)));
    all.add(new ScalingWorkload("csv: rows", 20_000, rows -> csv(folder, rows, 10)));
    all.add(new ScalingWorkload("csv: columns", 1000, columns -> csv(folder, 100, columns)));
    return all;
  }

  private static List<ScalingWorkload> of(Model model, Path folder) {
    List<ScalingWorkload> jobs = new ArrayList<>();
    String shape = ": " + model.name();
    jobs.add(new ScalingWorkload("grad" + shape, model.usual(), size -> gradient(model, size)));
    jobs.add(new ScalingWorkload("trace" + shape, model.usual(), size -> tracing(model, size)));
    jobs.add(
        new ScalingWorkload(
            "trace grad" + shape, model.usual(), size -> tracingGradient(model, size)));
    for (ControlFlow form : ControlFlow.values()) {
      String suffix = " " + form.name().toLowerCase(Locale.ROOT) + shape;
      jobs.add(
          new ScalingWorkload("export" + suffix, model.usual(), size -> export(model, size, form)));
      jobs.add(
          new ScalingWorkload(
              "import" + suffix, model.usual(), size -> load(model, size, form, folder)));
    }
    jobs.add(
        new ScalingWorkload(
            "trace import" + shape, model.usual(), size -> tracingLoaded(model, size, folder)));
    return jobs;
  }

  private static ScalingCost.Work gradient(Model model, int size) {
    Function<List<Tensor>, Tensor> loss = lossOf(model, size);
    List<Tensor> inputs = inputsOf(model, size);
    return () -> grad(loss, inputs);
  }

  private static ScalingCost.Work tracing(Model model, int size) {
    UnaryOperator<List<Tensor>> function = model.ofSize().apply(size);
    return () -> trace(function, model.inputCount(size));
  }

  private static ScalingCost.Work tracingGradient(Model model, int size) {
    Function<List<Tensor>, Tensor> loss = lossOf(model, size);
    return () -> trace(grad(loss), model.inputCount(size));
  }

  private static ScalingCost.Work export(Model model, int size, ControlFlow form) {
    Graph graph = trace(model.ofSize().apply(size), model.inputCount(size));
    return () -> GraphFiles.toBytes(graph, form);
  }

  /** Reads a SavedModel with its checkpoint, and runs it once, since that is when it is planned. */
  private static ScalingCost.Work load(Model model, int size, ControlFlow form, Path folder)
      throws IOException {
    Path saved = save(model, size, form, folder);
    List<Tensor> inputs = inputsOf(model, size);
    return () -> serve(GraphFiles.read(saved), inputs);
  }

  /** A loaded graph is traced when it is compiled. The dataflow form is the harder to trace. */
  private static ScalingCost.Work tracingLoaded(Model model, int size, Path folder)
      throws IOException {
    Graph graph = GraphFiles.read(save(model, size, ControlFlow.DATAFLOW, folder));
    return () -> trace(inputs -> serve(graph, inputs), model.inputCount(size));
  }

  private static Path save(Model model, int size, ControlFlow form, Path folder)
      throws IOException {
    Path saved = Files.createTempDirectory(folder, "model");
    GraphFiles.writeSavedModel(
        trace(model.ofSize().apply(size), model.inputCount(size)), saved, form);
    return saved;
  }

  private static List<Tensor> serve(Graph graph, List<Tensor> inputs) {
    Map<String, Tensor> feeds = new HashMap<>();
    inputs.forEach(input -> feeds.put("x" + feeds.size(), input));
    return List.copyOf(graph.signature("serving_default").apply(feeds).values());
  }

  private static List<Tensor> inputsOf(Model model, int size) {
    return IntStream.range(0, model.inputCount(size)).mapToObj(_ -> ones(Model.WIDTH)).toList();
  }

  private static ScalingCost.Work csv(Path folder, int rows, int columns) throws IOException {
    Path file = Files.createTempFile(folder, "table", ".csv");
    Tensor table =
        Balboa.rng(0).standardNormal(DType.FLOAT64, rows, columns).mul(1e4).round().div(100);
    Csv.write(file, table, IntStream.range(0, columns).mapToObj(i -> "gene_" + i).toList());
    return () -> Csv.read(file);
  }

  private static Function<List<Tensor>, Tensor> lossOf(Model model, int size) {
    return model.ofSize().apply(size).andThen(results -> Balboa.concat(results, 0).sum());
  }

  private static Graph trace(Function<List<Tensor>, List<Tensor>> function, int inputCount) {
    List<Tensor> inputs =
        IntStream.range(0, inputCount)
            .mapToObj(i -> placeholder("x" + i, DType.FLOAT32, -1))
            .toList();
    return Balboa.trace(function, inputs).graph();
  }
}
