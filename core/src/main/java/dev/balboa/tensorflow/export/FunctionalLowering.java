package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.internal.transform.context.Region;
import dev.balboa.internal.transform.context.WhileRegion;
import dev.balboa.internal.transform.control.LoopLabel;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.internal.transform.trace.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes {@code If} and {@code While} nodes, and the functions that they call. */
final class FunctionalLowering implements ControlLowering {
  private final List<FunctionData> functions = new ArrayList<>();
  private int started;

  List<FunctionData> functions() {
    return List.copyOf(functions);
  }

  @Override
  public List<Port> cond(
      Site site, Port predicate, List<Port> operands, Stage whenTrue, Stage whenFalse) {
    String name = site.name("cond");
    List<Port> results = new ArrayList<>();
    Stage noted =
        (inside, inputs) -> {
          results.addAll(whenTrue.write(inside, inputs));
          return results;
        };
    Map<String, Object> attributes = new TreeMap<>();
    attributes.put("then_branch", function(site, name, "then", operands, noted));
    attributes.put("else_branch", function(site, name, "else", operands, whenFalse));
    attributes.put("Tcond", DType.BOOL);
    attributes.put("Tin", types(operands));
    attributes.put("Tout", types(results));
    List<Port> inputs = Stream.concat(Stream.of(predicate), operands.stream()).toList();
    return write(site, name, "If", inputs, attributes, results);
  }

  @Override
  public List<Port> loop(
      Site site,
      LoopLabel label,
      List<Port> state,
      List<Port> invariants,
      Stage predicate,
      Stage step) {
    String name = site.name(label.name());
    int count = state.size();
    List<Port> all =
        limitSecond(Stream.concat(state.stream(), invariants.stream()).toList(), count);
    Stage test = (inside, inputs) -> predicate.write(inside, limitAfterState(inputs, count));
    Stage passing =
        (inside, inputs) -> {
          List<Port> next = limitAfterState(inputs, count);
          Collections.copy(next, step.write(inside, List.copyOf(next)));
          return limitSecond(next, count);
        };
    Map<String, Object> attributes = new TreeMap<>();
    attributes.put("cond", function(site, name, "cond", all, test));
    attributes.put("body", function(site, name, "body", all, passing));
    attributes.put("T", types(all));
    attributes.put("parallel_iterations", WhileRegion.PARALLEL_ITERATIONS);
    List<Port> results = write(site, name, "While", all, attributes, all);
    return limitAfterState(results, count).subList(0, count);
  }

  /** Python's loops start with the counter and the limit, and tf2onnx counts on that order. */
  private static List<Port> limitSecond(List<Port> ports, int stateCount) {
    List<Port> moved = new ArrayList<>(ports);
    moved.add(1, moved.remove(stateCount));
    return moved;
  }

  private static List<Port> limitAfterState(List<Port> ports, int stateCount) {
    List<Port> moved = new ArrayList<>(ports);
    moved.add(stateCount, moved.remove(1));
    return moved;
  }

  @Override
  public @Nullable Region xlaContext(String name, @Nullable Region outer) {
    return null;
  }

  private static List<Port> write(
      Site site,
      String name,
      String op,
      List<Port> inputs,
      Map<String, Object> attributes,
      List<Port> results) {
    // Without these, TensorFlow would take a loop's results to have its inputs' shapes.
    attributes.put("output_shapes", results.stream().map(Port::shape).toList());
    site.write(name, op, inputs, attributes);
    return IntStream.range(0, results.size()).mapToObj(i -> results.get(i).at(name, i)).toList();
  }

  /**
   * Its names are unique in the whole graph, since tf2onnx makes it a subgraph that shares them.
   */
  private FunctionData function(
      Site outer, String caller, String role, List<Port> operands, Stage stage) {
    NodeNames names = new NodeNames();
    String argument = "argument" + started++;
    List<Port> arguments = operands.stream().map(x -> x.at(names.unique(argument), 0)).toList();
    Place place = new Place(caller + "/" + role + "/", outer.place().xla());
    Site site = new Site(new NodeList(), names, place, null, null, this);
    List<Port> results =
        stage.write(site, arguments).stream()
            .map(x -> site.pass("Identity", "Identity", x))
            .toList();
    FunctionData function = FunctionData.of(role, arguments, results, site.nodes().finish());
    functions.add(function);
    return function;
  }

  private static List<Object> types(List<Port> ports) {
    return ports.stream().map(Port::type).toList();
  }
}
