package dev.balboa.tensorflow.export;

import dev.balboa.Balboa;
import dev.balboa.internal.ops.array.Converged;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.functions.OverflowFallback;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.autodiff.CapturedGradient;
import dev.balboa.internal.transform.autodiff.CustomGradient;
import dev.balboa.internal.transform.autodiff.StopGradient;
import dev.balboa.internal.transform.control.CondOp;
import dev.balboa.internal.transform.control.DummyOutput;
import dev.balboa.internal.transform.control.Lists;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.NamedValue;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The TensorFlow forms of branches and loops, and the ops that only mark or check a value. */
final class ControlExports {
  private ControlExports() {}

  static void addTo(ExportTable table) {
    table.addAll(CondOp.class, ControlExports::cond);
    table.addAll(
        LoopOp.class,
        (op, graph, inputs, results) -> new LoopNodes(op).write(graph, List.of(inputs), results));
    table.add(OverflowFallback.class, (_, _, inputs, _) -> inputs[0]);
    table.add(DummyOutput.class, (_, _, inputs, _) -> inputs[0]);
    table.add(CapturedGradient.class, (_, _, inputs, _) -> inputs[0]);
    table.addAll(
        CustomGradient.class,
        (op, _, inputs, _) -> Arrays.copyOfRange(inputs, op.arity(), inputs.length));
    table.add(StopGradient.class, (_, graph, inputs, _) -> graph.op("StopGradient", inputs[0]));
    table.add(NamedValue.class, (_, graph, inputs, _) -> graph.named(inputs[0]));
    table.add(RuntimeCheck.class, (_, _, inputs, _) -> inputs[0]);
    // An export throws nothing, but must not pass off a last iterate as an answer either.
    table.add(
        Converged.class,
        (_, graph, inputs, _) ->
            graph.inTensorCalls(inputs, x -> Balboa.where(x[1].all(), x[0], Double.NaN)));
    table.add(
        EnsureShape.class,
        (op, graph, inputs, result) ->
            graph.typed("EnsureShape", inputs[0]).attr("shape", op.shape()).output(result.dtype()));
  }

  private static Port[] cond(CondOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Site site = graph.site();
    List<Port> operands = Lists.from(List.of(inputs), 1);
    return site.control()
        .cond(
            site,
            inputs[0],
            operands,
            branch(op.whenTrue(), results),
            branch(op.whenFalse(), results))
        .toArray(Port[]::new);
  }

  private static ControlLowering.Stage branch(Body body, Spec[] specs) {
    return (inside, operands) -> {
      List<Port> results =
          inside.body(body, operands.stream().map(x -> x.withOrigin(Origin.UNKNOWN)).toList());
      return IntStream.range(0, specs.length)
          .mapToObj(i -> results.get(i).withShape(specs[i].shape()))
          .toList();
    };
  }
}
