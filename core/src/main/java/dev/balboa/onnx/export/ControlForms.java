package dev.balboa.onnx.export;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.INT64;

import dev.balboa.Shape;
import dev.balboa.internal.ops.array.Converged;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.functions.OverflowFallback;
import dev.balboa.internal.ops.linalg.RequireFinite;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.autodiff.CapturedGradient;
import dev.balboa.internal.transform.autodiff.CustomGradient;
import dev.balboa.internal.transform.autodiff.StopGradient;
import dev.balboa.internal.transform.control.CondOp;
import dev.balboa.internal.transform.control.DummyOutput;
import dev.balboa.internal.transform.control.LoopForm;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.NamedValue;
import dev.balboa.onnx.nodes.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The ONNX forms of branches and loops, and of the ops that only mark or check a value. */
final class ControlForms {
  private ControlForms() {}

  static void addTo(FormTable table) {
    table.addAll(CondOp.class, ControlForms::cond);
    table.addAll(LoopOp.class, (op, graph, in, results) -> loop(op, graph, List.of(in), results));
    table.addAll(
        CustomGradient.class, (op, _, in, _) -> List.of(in).subList(op.arity(), in.length));
    for (Class<? extends Op> mark :
        List.of(
            OverflowFallback.class,
            DummyOutput.class,
            CapturedGradient.class,
            StopGradient.class,
            NamedValue.class,
            RuntimeCheck.class,
            EnsureShape.class,
            RequireFinite.class)) {
      table.add(mark, (_, _, in, _) -> in[0]);
    }
    // An export throws nothing, but must not pass off a last iterate as an answer either.
    table.add(
        Converged.class,
        (_, graph, in, _) -> graph.calls(x -> where(x[1].all(), x[0], Double.NaN), in));
  }

  private static List<Wire> cond(CondOp op, NodeWriter graph, Wire[] in, List<Spec> results) {
    List<Wire> operands = List.of(in).subList(1, in.length);
    Function<Body, Block> branch =
        body -> {
          NodeWriter inner = graph.inner();
          return inner.finishInner(List.of(), inner.body(body, operands));
        };
    Map<String, Object> branches =
        Map.of(
            "then_branch",
            branch.apply(op.whenTrue()),
            "else_branch",
            branch.apply(op.whenFalse()));
    return results.isEmpty()
        ? List.of()
        : graph.node("If", branches, List.of(in[0]), results.stream().map(Spec::dtype).toList());
  }

  /** The node's state is the number of trips so far, and then the loop's own. */
  private static List<Wire> loop(LoopOp op, NodeWriter graph, List<Wire> in, List<Spec> specs) {
    Wire limit = in.getFirst();
    List<Wire> inputs =
        new ArrayList<>(
            List.of(
                limit,
                op.form().isConditional() ? in.get(1) : graph.constant(tensor(true)),
                graph.like(limit, 0)));
    inputs.addAll(in.subList(1, 1 + op.carries()));
    List<Wire> results =
        new ArrayList<>(
            graph.node(
                "Loop",
                Map.of("body", step(op, graph.inner(), in, specs)),
                inputs,
                specs.stream().map(Spec::dtype).toList()));
    for (int i = 1 + op.carries();
        i < results.size() && op.form().kind() == LoopForm.Kind.BACKWARD;
        i++) {
      results.set(
          i, graph.calls(x -> x[0].flip(0), results.get(i).withShape(specs.get(i).shape())));
    }
    return results;
  }

  private static Block step(LoopOp op, NodeWriter graph, List<Wire> in, List<Spec> specs) {
    Wire trip = graph.parameter(INT64, Shape.scalar());
    List<Wire> parameters = new ArrayList<>(List.of(trip, graph.parameter(BOOL, Shape.scalar())));
    specs
        .subList(0, 1 + op.carries())
        .forEach(spec -> parameters.add(graph.parameter(spec.dtype(), spec.shape())));
    Wire done = graph.op("Add", trip, graph.like(trip, 1)).withShape(Shape.scalar());
    Wire position =
        op.form().kind() == LoopForm.Kind.BACKWARD ? graph.op("Sub", in.getFirst(), done) : trip;
    List<Wire> arguments = new ArrayList<>(parameters.subList(3, parameters.size()));
    for (Wire invariant : in.subList(1 + op.carries(), in.size())) {
      arguments.add(
          arguments.size() < op.carries() + op.sequences()
              ? graph.op("Gather", invariant, position)
              : invariant);
    }
    List<Wire> next = new ArrayList<>(graph.body(op.step(), arguments));
    next.addAll(0, List.of(op.form().isConditional() ? next.getFirst() : parameters.get(1), done));
    return graph.finishInner(parameters, next);
  }
}
