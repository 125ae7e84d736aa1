package dev.balboa.tensorflow.export;

import dev.balboa.graph.Context;
import dev.balboa.internal.transform.context.CondRegion;
import dev.balboa.internal.transform.context.Region;
import dev.balboa.internal.transform.context.WhileRegion;
import dev.balboa.internal.transform.context.XlaRegion;
import dev.balboa.internal.transform.control.LoopLabel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes branches as {@code Switch} and {@code Merge} nodes, and loops as frames. */
final class DataflowLowering implements ControlLowering {
  private final List<Context> contexts = new ArrayList<>();
  private final Map<LoopLabel, WhileRegion> loops = new HashMap<>();
  private final Map<String, XlaRegion> xlaScopes = new HashMap<>();

  List<Context> contexts() {
    return List.copyOf(contexts);
  }

  @Override
  public List<Port> cond(
      Site site, Port predicate, List<Port> operands, Stage whenTrue, Stage whenFalse) {
    String name = site.name("cond");
    Site outside = site.withScope(name);
    Port decision = outside.pass("predicate", "Identity", predicate);
    List<Port> first = branch(outside, decision, true, operands, whenTrue);
    List<Port> second = branch(outside, decision, false, operands, whenFalse);
    List<Port> results = new ArrayList<>();
    for (int i = 0; i < first.size(); i++) {
      String merge = outside.name("Merge");
      writeMerge(site, merge, second.get(i), first.get(i));
      results.add(site.own(first.get(i).at(merge, 0)));
    }
    return results;
  }

  private List<Port> branch(
      Site outside, Port decision, boolean taken, List<Port> operands, Stage stage) {
    String name = outside.name(taken ? "then" : "else");
    CondRegion region = new CondRegion(name, outside.region(), taken, decision.tensor());
    contexts.add(region);
    UnaryOperator<Port> guard =
        value -> {
          String node = outside.names().unique(name + "/Switch");
          outside.write(node, "Switch", List.of(value, decision), Map.of("T", value.type()));
          return value.at(node, taken ? 1 : 0);
        };
    Site inside = outside.inside(new Guards(region, outside.guards(), guard));
    region.setPivot(inside.pass("pivot", "Identity", decision).node());
    // TensorFlow's optimiser rewrites x + x with a constant that waits for output 0 of x's node.
    // That is dead if x is output 1 of a Switch, so an Identity stands between.
    return passed(inside, stage.write(inside, taken ? passed(inside, operands) : operands));
  }

  @Override
  public List<Port> loop(
      Site site,
      LoopLabel label,
      List<Port> state,
      List<Port> invariants,
      Stage predicate,
      Stage step) {
    String frame = site.name(label.name());
    WhileRegion region =
        new WhileRegion(frame, site.region(), label.backPropagate(), loops.get(label.forward()));
    contexts.add(region);
    loops.put(label, region);
    Site inside = site.inside(new Guards(region, site.guards(), x -> enter(site, frame, x, true)));

    List<Port> enters = state.stream().map(x -> inside.own(enter(site, frame, x, false))).toList();
    List<Port> returns = state.stream().map(x -> x.at(inside.name("NextIteration"), 0)).toList();
    List<Port> merges = new ArrayList<>();
    for (int i = 0; i < state.size(); i++) {
      merges.add(inside.own(state.get(i).at(inside.name("Merge"), 0)));
      writeMerge(site, merges.get(i).node(), enters.get(i), inside.own(returns.get(i)));
    }

    region.setPivot(merges.getFirst().node());
    Port goesOn = predicate.write(inside, joined(merges, invariants)).getFirst();
    Port condition = inside.own(goesOn.at(inside.name("LoopCond"), 0));
    inside.write(condition.node(), "LoopCond", List.of(goesOn), Map.of());
    List<Port> switches =
        merges.stream().map(x -> inside.pass("Switch", "Switch", x, condition)).toList();
    List<Port> exits =
        switches.stream().map(x -> site.own(inside.pass("Exit", "Exit", x))).toList();
    List<Port> now =
        passed(inside, switches.stream().map(x -> inside.own(x.at(x.node(), 1))).toList());

    region.setPivot(now.getFirst().node());
    List<Port> next = step.write(inside, joined(now, invariants));
    for (int i = 0; i < state.size(); i++) {
      inside.write(
          returns.get(i).node(),
          "NextIteration",
          List.of(next.get(i)),
          Map.of("T", next.get(i).type()));
    }
    site.nodes().keep(invariants.getFirst().node());
    region.setFrame(
        new WhileRegion.Frame(
            condition.tensor(),
            merges.getFirst().tensor(),
            now.getFirst().tensor(),
            enters.stream().map(Port::tensor).toList(),
            exits.stream().map(Port::tensor).toList(),
            invariants.getFirst().tensor(),
            WhileRegion.PARALLEL_ITERATIONS));
    return exits;
  }

  @Override
  public Region xlaContext(String name, @Nullable Region outer) {
    String path = outer == null || name.startsWith(outer.name()) ? name : outer.name() + "/" + name;
    return xlaScopes.computeIfAbsent(
        path,
        _ -> {
          XlaRegion region = new XlaRegion(path, outer);
          contexts.add(region);
          return region;
        });
  }

  private static Port enter(Site outside, String frame, Port value, boolean isConstant) {
    String name = outside.names().unique(frame + "/Enter");
    Map<String, Object> attributes = new TreeMap<>();
    attributes.put("T", value.type());
    attributes.put("frame_name", frame);
    attributes.put("is_constant", isConstant);
    attributes.put("parallel_iterations", WhileRegion.PARALLEL_ITERATIONS);
    outside.write(name, "Enter", List.of(value), attributes);
    return value.at(name, 0);
  }

  /** A Merge is where two contexts meet, so its inputs pass no guard. */
  private static void writeMerge(Site site, String name, Port one, Port other) {
    Map<String, Object> attributes = new TreeMap<>(Map.of("T", one.type(), "N", 2));
    site.nodes().add(new NodeData(name, "Merge", List.of(one.name(), other.name()), attributes));
  }

  private static List<Port> passed(Site site, List<Port> values) {
    return values.stream().map(value -> site.pass("Identity", "Identity", value)).toList();
  }

  private static List<Port> joined(List<Port> state, List<Port> invariants) {
    return Stream.concat(state.stream(), invariants.stream()).toList();
  }
}
