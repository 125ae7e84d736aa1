package dev.balboa.tensorflow.export;

import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.context.Region;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.Node;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.internal.transform.trace.Place;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where nodes are written.
 *
 * @param nodes those of the graph or the function
 * @param names the names taken among them
 * @param place the name scope and XLA context
 * @param guards those of the innermost branch or loop of the dataflow form
 * @param region the innermost context of the dataflow form
 * @param control how branches and loops are written
 */
record Site(
    NodeList nodes,
    NodeNames names,
    Place place,
    @Nullable Guards guards,
    @Nullable Region region,
    ControlLowering control) {
  /** Returns a site in a place inside this one's. */
  Site at(Place inner) {
    Place next = place.around(inner);
    String xla = place.xla() == null ? next.xla() : null;
    return new Site(
        nodes,
        names,
        next,
        guards,
        xla == null ? region : control.xlaContext(xla, region),
        control);
  }

  /** Returns this site with another name scope. */
  Site withScope(String scope) {
    return new Site(nodes, names, new Place(scope + "/", place.xla()), guards, region, control);
  }

  /** Returns the site of a branch or loop of the dataflow form. */
  Site inside(Guards inner) {
    Place next = new Place(inner.region().name() + "/", place.xla());
    return new Site(nodes, names, next, inner, inner.region(), control);
  }

  /** Returns a free name in this scope. */
  String name(String wanted) {
    return names.unique(place.scope() + wanted);
  }

  /** Writes a node, with the guards and the pivot that its context requires. */
  void write(String name, String op, List<Port> inputs, Map<String, Object> attributes) {
    List<Port> guarded = guards == null ? inputs : guards.addInputs(inputs);
    nodes.add(new NodeData(name, op, guarded.stream().map(Port::name).toList(), attributes));
  }

  /** Writes a node that passes on its first input's type, and returns its first output. */
  Port pass(String wanted, String op, Port... inputs) {
    String name = name(wanted);
    write(name, op, List.of(inputs), Map.of("T", inputs[0].type()));
    return own(inputs[0].at(name, 0));
  }

  /** Notes an output as one that was made here. */
  Port own(Port output) {
    if (guards != null) {
      nodes.addValue(guards.region(), output.tensor());
    }
    if (region != null) {
      nodes.addValue(region, output.tensor());
    }
    return output;
  }

  /** Returns the port that was written for a key in this scope and context, or writes it. */
  Port once(Object key, Supplier<Port> writer) {
    return nodes.once(Arrays.asList(place, region, key), writer);
  }

  /** Writes the nodes of a call. */
  Port[] call(Node.Call call, Port[] inputs) {
    int rank =
        Stream.concat(Stream.of(inputs).map(Port::shape), call.results().stream().map(Spec::shape))
            .mapToInt(Shape::rank)
            .max()
            .orElse(0);
    GraphWriter writer = new GraphWriter(at(call.place()), call.op().name(), rank);
    Spec[] specs = call.results().toArray(Spec[]::new);
    Port[] results =
        GuardDigits.areAllThatNeedFloat64(call.op(), inputs)
            ? GuardDigits.writeWithout(call.op(), writer, inputs, specs)
            : ExportTable.write(call.op(), writer, inputs, specs);
    // A form may leave its result in another type.
    Arrays.setAll(
        results, i -> writer.cast(results[i], specs[i].dtype()).withShape(specs[i].shape()));
    return results;
  }

  /** Writes a constant. */
  Port constant(Node.Capture capture) {
    GraphWriter writer = new GraphWriter(this, "constant");
    if (!(capture.tensor() instanceof Dense)) {
      throw writer.refuse(
          "the function captured a tensor of an enclosing grad, vmap or trace. Pass it as an input");
    }
    return writer.constant(capture.tensor());
  }

  /** Writes the nodes of a body, and returns its results. */
  List<Port> body(Body body, List<Port> arguments) {
    Port[][] ports = new Port[body.nodes().size()][];
    Function<Node.Value, Port> port = value -> ports[value.node()][value.index()];
    for (int i = 0; i < ports.length; i++) {
      ports[i] =
          switch (body.nodes().get(i)) {
            case Node.Input input -> new Port[] {arguments.get(i).withShape(input.spec().shape())};
            case Node.Capture capture -> new Port[] {constant(capture)};
            case Node other ->
                call((Node.Call) other, other.inputs().stream().map(port).toArray(Port[]::new));
          };
    }
    return body.results().stream().map(port).toList();
  }
}
