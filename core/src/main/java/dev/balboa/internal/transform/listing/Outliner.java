package dev.balboa.internal.transform.listing;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.internal.transform.control.CondOp;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.internal.transform.listing.Outline.Operand;
import dev.balboa.internal.transform.listing.Outline.Result;
import dev.balboa.internal.transform.listing.Outline.Role;
import dev.balboa.internal.transform.listing.Outline.Step;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.GraphNames;
import dev.balboa.internal.transform.trace.Node;
import dev.balboa.internal.transform.trace.Node.Value;
import dev.balboa.internal.transform.trace.Place;
import dev.balboa.internal.transform.trace.RecordedGraph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** Walks a recorded graph to make its {@link Outline}. It recurses only into bodies. */
final class Outliner {
  private final GraphNames names;
  private final int mostSteps;
  private int nextId;
  private int nextNumber = 1;

  private Outliner(GraphNames names, int mostSteps) {
    this.names = names;
    this.mostSteps = mostSteps;
  }

  /** Outlines the nodes that a run may need, up to some number of them in all bodies together. */
  static Outline outline(RecordedGraph graph, int mostSteps) {
    Outliner outliner = new Outliner(graph.names(), mostSteps);
    return outliner.new Walk(graph.nodes(), graph.liveNodes(), List.of()).finish("");
  }

  private Result numbered(Spec spec) {
    return new Result("%" + nextNumber++, spec);
  }

  private String nameOf(VariableCell cell) {
    return Words.name(Objects.requireNonNull(names.cells().get(cell)));
  }

  private String nameOf(int position) {
    return Words.name(Objects.requireNonNull(names.of(position)));
  }

  /** The walk over the graph itself, or over one body. */
  private final class Walk {
    private final List<Node> nodes;
    private final int[] order;
    private final List<Value> results;
    private final Set<Value> used;
    private final Map<Value, Operand> operands = new HashMap<>();
    private final Map<Integer, Integer> ids = new HashMap<>();
    private final List<Step> steps = new ArrayList<>();
    private int omitted;

    Walk(List<Node> nodes, int[] order, List<Value> results) {
      this.nodes = nodes;
      this.order = order;
      this.results = results;
      this.used = new HashSet<>(results);
      IntStream.of(order).forEach(position -> used.addAll(nodes.get(position).inputs()));
    }

    /** Gives a body's inputs the names that the call's operands have outside. */
    Walk(Body body, List<Operand> arguments) {
      this(
          body.nodes(),
          IntStream.range(arguments.size(), body.nodes().size()).toArray(),
          body.results());
      for (int i = 0; i < arguments.size(); i++) {
        operands.put(new Value(i, 0), arguments.get(i));
      }
    }

    Outline finish(String title) {
      for (int position : order) {
        if (nodes.get(position) instanceof Node.Capture(Dense constant)
            && CallText.isShort(constant)) {
          operands.put(new Value(position, 0), new Operand(CallText.of(constant), null));
        } else if (hasRoom()) {
          add(position, step(nextId++, position));
        }
      }
      return new Outline(title, steps, omitted, omitted == 0 ? read(results) : List.of());
    }

    /** Counts one more node as omitted, if there is no room for it. */
    private boolean hasRoom() {
      omitted += nextId < mostSteps ? 0 : 1;
      return omitted == 0;
    }

    private void add(int position, Step step) {
      steps.add(step);
      ids.put(position, step.id());
      for (int i = 0; i < step.results().size(); i++) {
        operands.put(new Value(position, i), new Operand(step.results().get(i).name(), step.id()));
      }
    }

    private List<Operand> read(List<Value> values) {
      return values.stream().map(value -> Objects.requireNonNull(operands.get(value))).toList();
    }

    private Step step(int id, int position) {
      return switch (nodes.get(position)) {
        case Node.Call call -> call(id, position, call);
        case Node.Capture capture ->
            plain(
                id,
                capture,
                numbered(Spec.of(capture.tensor())),
                capture.tensor() instanceof Dense ? "constant" : "captured");
        case Node.Input input ->
            plain(id, input, new Result(nameOf(position), input.spec()), "input");
        case Node.Output output ->
            plain(
                id,
                output,
                new Result(nameOf(position), output.spec()),
                Words.list(read(output.inputs())));
        case Node.Read read ->
            plain(id, read, numbered(read.cell().spec()), "read(" + nameOf(read.cell()) + ")");
        case Node.Assign assign ->
            plain(
                id,
                assign,
                Result.UNUSED,
                "assign(%s, %s)"
                    .formatted(nameOf(assign.cell()), Words.list(read(assign.inputs()))));
        case Node.Target target -> plain(id, target, new Result(nameOf(position), null), "target");
      };
    }

    private Step plain(int id, Node node, Result result, String text) {
      Role role = node instanceof Node.Capture ? Role.CONSTANT : Role.TERMINAL;
      List<Integer> after =
          node.after().stream().map(at -> Objects.requireNonNull(ids.get(at))).toList();
      return new Step(
          id, role, List.of(result), text, read(node.inputs()), after, Place.NONE, List.of());
    }

    private Step call(int id, int position, Node.Call call) {
      List<Result> made = new ArrayList<>();
      for (Spec spec : call.results()) {
        made.add(used.contains(new Value(position, made.size())) ? numbered(spec) : Result.UNUSED);
      }
      List<Operand> all = read(call.inputs());
      List<Outline> bodies =
          switch (call.op()) {
            case CondOp cond ->
                List.of(
                    forBody(cond.whenTrue(), all).finish("then"),
                    forBody(cond.whenFalse(), all).finish("else"));
            case LoopOp loop -> List.of(loop(loop, all));
            default -> List.of();
          };
      List<Operand> own = bodies.isEmpty() ? all : all.subList(0, 1);
      return new Step(
          id, Role.CALL, made, CallText.of(call.op(), own), own, List.of(), call.place(), bodies);
    }

    /** The first operand is a cond's predicate or a loop's limit, and the body takes the others. */
    private Walk forBody(Body body, List<Operand> all) {
      return new Walk(body, all.subList(1, all.size()));
    }

    private Outline loop(LoopOp loop, List<Operand> all) {
      Walk body = forBody(loop.step(), all);
      for (int i = 0; i < loop.carries() + loop.sequences(); i++) {
        if (body.hasRoom()) {
          body.add(i, parameter(loop, i, all.get(1 + i)));
        }
      }
      return body.finish(Words.name(loop.form().label().name()));
    }

    private Step parameter(LoopOp loop, int index, Operand source) {
      Role role = index < loop.carries() ? Role.STATE : Role.ROW;
      String kind = index == 0 && loop.form().isConditional() ? "condition" : "state";
      String text = (role == Role.ROW ? "row of " : kind + ", at first ") + source;
      Result result = numbered(loop.step().inputs().get(index).spec());
      return new Step(
          nextId++, role, List.of(result), text, List.of(source), List.of(), Place.NONE, List.of());
    }
  }
}
