package dev.balboa.cli;

import dev.balboa.GraphValue;
import dev.balboa.Strings;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphSignature;
import dev.balboa.graph.TensorInfo;
import dev.balboa.io.Npy;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.GraphSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs a model on npy files. */
@Command(
    name = "run",
    description = "Run a model on npy files, and write an npy file for each result.",
    footer = "%nExample: balboa run digits.pb --feed images=batch.npy --fetch logits")
final class RunModel implements Callable<Integer> {
  private static final String DEFAULT_SIGNATURE = "serving_default";

  @Spec CommandSpec command;
  @Mixin ModelOptions model = new ModelOptions();

  @Option(
      names = "--feed",
      paramLabel = "NAME=FILE",
      description = "A tensor, or an input of the signature, with its npy file.")
  Map<String, Path> feeds = new LinkedHashMap<>();

  @Option(
      names = "--fetch",
      paramLabel = "NAME",
      description =
          "A tensor, or an output of the signature (default: all of those, or else the outputs that inspect lists).")
  List<String> fetches = new ArrayList<>();

  @Option(
      names = "--signature",
      paramLabel = "NAME",
      description = "Whose names to use (default: serving_default, if there is one).")
  @Nullable String signature;

  @Option(
      names = "--checkpoint",
      paramLabel = "PREFIX",
      description = "A checkpoint to restore first.")
  @Nullable Path checkpoint;

  @Option(
      names = "--init",
      paramLabel = "NODE",
      description = "A node to run first, such as an initialiser.")
  List<String> targets = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to write NAME.npy (default: here).")
  Path out = Path.of("");

  @Override
  public Integer call() throws IOException {
    Graph graph = model.read();
    if (checkpoint != null) {
      GraphFiles.restore(graph, checkpoint);
    }
    GraphSignature chosen =
        signature != null
            ? graph.signature(signature)
            : graph
                .signatures()
                .getOrDefault(DEFAULT_SIGNATURE, new GraphSignature(graph, Map.of(), Map.of()));
    Map<String, GraphValue> fed = new HashMap<>();
    for (Map.Entry<String, Path> feed : feeds.entrySet()) {
      fed.put(tensorName(feed.getKey(), chosen.inputs()), Npy.readValue(feed.getValue()));
    }
    Map<String, Tensor> numbers = new HashMap<>();
    fed.keySet().stream()
        .filter(name -> fed.get(name) instanceof Tensor)
        .forEach(name -> numbers.put(name, (Tensor) fed.get(name)));
    targets.forEach(target -> graph.runTargets(numbers, List.of(target)));
    List<String> names = fetches.isEmpty() ? defaultFetches(chosen) : fetches;
    List<String> tensors = names.stream().map(name -> tensorName(name, chosen.outputs())).toList();
    write(names, tensors.stream().map(graph.evaluate(fed, tensors).values()::get).toList());
    return 0;
  }

  private static String tensorName(String name, Map<String, TensorInfo> signature) {
    TensorInfo tensor = signature.get(name);
    return tensor == null ? name : tensor.name();
  }

  private static List<String> defaultFetches(GraphSignature signature) {
    List<String> names =
        signature.outputs().isEmpty()
            ? GraphSummary.of(signature.graph()).outputs().stream().map(TensorInfo::name).toList()
            : List.copyOf(signature.outputs().keySet());
    if (names.isEmpty()) {
      throw new IllegalArgumentException("the model has no obvious output. Name one with --fetch.");
    }
    return names;
  }

  private void write(List<String> names, List<GraphValue> results) throws IOException {
    Files.createDirectories(out.toAbsolutePath());
    Set<String> taken = new HashSet<>();
    for (int i = 0; i < names.size(); i++) {
      // A name may hold slashes, and must not lead out of the folder or onto another result.
      String stem = names.get(i).replaceFirst(":0$", "").replaceAll("[^\\w-]", "_");
      while (!taken.add(stem.toLowerCase(Locale.ROOT))) {
        stem += "_" + i;
      }
      Path file = out.resolve(stem + ".npy");
      GraphValue result = results.get(i);
      switch (result) {
        case Tensor numbers -> Npy.write(file, numbers);
        case Strings strings -> Npy.write(file, strings);
      }
      command
          .commandLine()
          .getOut()
          .printf(
              "wrote %s: %s, %s %s%n",
              file,
              Inspect.printable(names.get(i)),
              result instanceof Tensor numbers ? numbers.dtype() : "string",
              result.shape());
    }
  }
}
