package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.internal.transform.context.Region;
import dev.balboa.internal.transform.context.WhileRegion;
import dev.balboa.internal.transform.control.LoopLabel;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.internal.transform.trace.Place;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes {@code If} and {@code While} nodes, and the functions that they call. */
final class FunctionalLowering implements ControlLowering {
  private final Map<String, FunctionData> functions = new LinkedHashMap<>();

  List<FunctionData> functions() {
    return List.copyOf(functions.values());
  }

  @Override
  public List<Port> cond(
      Site site, Port predicate, List<Port> operands, Stage whenTrue, Stage whenFalse) {
    List<Port> results = new ArrayList<>();
    Stage noted =
        (inside, inputs) -> {
          results.addAll(whenTrue.write(inside, inputs));
          return results;
        };
    Map<String, Object> attributes = new TreeMap<>();
    attributes.put("then_branch", function(site, "then", operands, noted));
    attributes.put("else_branch", function(site, "else", operands, whenFalse));
    attributes.put("Tcond", DType.BOOL);
    attributes.put("Tin", types(operands));
    attributes.put("Tout", types(results));
    List<Port> inputs = Stream.concat(Stream.of(predicate), operands.stream()).toList();
    return write(site, "cond", "If", inputs, attributes, results);
  }

  @Override
  public List<Port> loop(
      Site site,
      LoopLabel label,
      List<Port> state,
      List<Port> invariants,
      Stage predicate,
      Stage step) {
    List<Port> all = Stream.concat(state.stream(), invariants.stream()).toList();
    Stage passing =
        (inside, inputs) ->
            Stream.concat(step.write(inside, inputs).stream(), inputs.stream().skip(state.size()))
                .toList();
    Map<String, Object> attributes = new TreeMap<>();
    attributes.put("cond", function(site, label.name() + "_cond", all, predicate));
    attributes.put("body", function(site, label.name() + "_body", all, passing));
    attributes.put("T", types(all));
    attributes.put("parallel_iterations", WhileRegion.PARALLEL_ITERATIONS);
    return write(site, label.name(), "While", all, attributes, all).subList(0, state.size());
  }

  @Override
  public @Nullable Region xlaContext(String name, @Nullable Region outer) {
    return null;
  }

  private static List<Port> write(
      Site site,
      String wanted,
      String op,
      List<Port> inputs,
      Map<String, Object> attributes,
      List<Port> results) {
    String name = site.name(wanted);
    // Without these, TensorFlow would take a loop's results to have its inputs' shapes.
    attributes.put("output_shapes", results.stream().map(Port::shape).toList());
    site.write(name, op, inputs, attributes);
    return IntStream.range(0, results.size()).mapToObj(i -> results.get(i).at(name, i)).toList();
  }

  private FunctionData function(Site outer, String stem, List<Port> operands, Stage stage) {
    NodeNames names = new NodeNames();
    List<Port> arguments = operands.stream().map(x -> x.at(names.unique("argument"), 0)).toList();
    Place place = new Place("", outer.place().xla());
    Site site = new Site(new ArrayList<>(), names, place, null, null, this);
    List<Port> results =
        stage.write(site, arguments).stream()
            .map(x -> site.pass("Identity", "Identity", x))
            .toList();
    FunctionData function = FunctionData.of(stem, arguments, results, site.nodes());
    functions.putIfAbsent(function.name(), function);
    return function;
  }

  private static List<Object> types(List<Port> ports) {
    return ports.stream().map(Port::type).toList();
  }
}
