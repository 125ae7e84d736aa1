package dev.balboa.graph;

import dev.balboa.GraphValue;
import dev.balboa.Strings;
import dev.balboa.Tensor;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A way to call a graph, with names of its own for the inputs and outputs.
 *
 * {@snippet :
 * GraphSignature serve = GraphFiles.read(folder).signature("serving_default");
 * Tensor scores = serve.apply(Map.of("images", images)).get("scores");
 * }
 *
 * @param graph the graph that it runs
 * @param inputs the tensors that it feeds, sorted by their names here
 * @param outputs the tensors that it fetches, likewise
 */
public record GraphSignature(
    Graph graph, Map<String, TensorInfo> inputs, Map<String, TensorInfo> outputs)
    implements Function<Map<String, Tensor>, Map<String, Tensor>> {
  /** Copies the maps. */
  public GraphSignature {
    inputs = Collections.unmodifiableMap(new TreeMap<>(inputs));
    outputs = Collections.unmodifiableMap(new TreeMap<>(outputs));
  }

  /**
   * Returns every output.
   *
   * @throws IllegalArgumentException if a name is not among the inputs, or as {@link Graph#run}
   */
  @Override
  public Map<String, Tensor> apply(Map<String, Tensor> arguments) {
    Iterator<Tensor> values = graph.run(feeds("apply", arguments), fetches()).iterator();
    Map<String, Tensor> results = new LinkedHashMap<>();
    outputs.keySet().forEach(name -> results.put(name, values.next()));
    return Collections.unmodifiableMap(results);
  }

  /** As {@link #apply}, but an input or an output may also be {@link Strings}. */
  public Fetched evaluate(Map<String, ? extends GraphValue> arguments) {
    List<String> fetches = fetches();
    Map<String, GraphValue> values = graph.evaluate(feeds("evaluate", arguments), fetches).values();
    return Fetched.of(
        outputs.keySet(),
        fetches.stream().map(name -> Objects.requireNonNull(values.get(name))).toList());
  }

  private List<String> fetches() {
    return outputs.values().stream().map(TensorInfo::name).toList();
  }

  private <T> Map<String, T> feeds(String op, Map<String, T> arguments) {
    Map<String, T> feeds = new HashMap<>();
    arguments.forEach((name, value) -> {
      TensorInfo input = inputs.get(name);
      if (input == null) {
        throw new IllegalArgumentException(
            "%s: the signature has no input \"%s\". It takes %s."
                .formatted(op, name, inputs.keySet()));
      }
      T other = feeds.put(input.name(), value);
      if (other != null && !other.equals(value)) {
        throw new IllegalArgumentException("%s: \"%s\" is fed twice.".formatted(op, input.name()));
      }
    });
    return feeds;
  }

  @Override
  public String toString() {
    return inputs + " -> " + outputs;
  }
}
