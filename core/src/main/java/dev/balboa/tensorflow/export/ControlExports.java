package dev.balboa.tensorflow.export;

import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.transform.autodiff.CapturedGradient;
import dev.balboa.internal.transform.autodiff.CustomGradient;
import dev.balboa.internal.transform.autodiff.StopGradient;
import dev.balboa.internal.transform.control.CondOp;
import dev.balboa.internal.transform.control.DummyOutput;
import dev.balboa.internal.transform.control.Lists;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.internal.transform.trace.NamedValue;
import java.util.Arrays;
import java.util.List;

/** The TensorFlow forms of branches and loops, and the ops that only mark or check a value. */
final class ControlExports {
  private ControlExports() {}

  static void addTo(ExportTable table) {
    table.addAll(
        CondOp.class,
        (op, graph, inputs, results) ->
            graph.cond(
                inputs[0], op.whenTrue(), op.whenFalse(), Lists.from(List.of(inputs), 1), results));
    table.addAll(
        LoopOp.class, (op, graph, inputs, results) -> graph.loop(op, List.of(inputs), results));
    table.add(DummyOutput.class, (_, _, inputs, _) -> inputs[0]);
    table.add(CapturedGradient.class, (_, _, inputs, _) -> inputs[0]);
    table.addAll(
        CustomGradient.class,
        (op, _, inputs, _) -> Arrays.copyOfRange(inputs, op.arity(), inputs.length));
    table.add(StopGradient.class, (_, graph, inputs, _) -> graph.op("StopGradient", inputs[0]));
    table.add(NamedValue.class, (_, graph, inputs, _) -> graph.named(inputs[0]));
    table.add(
        RuntimeCheck.class,
        (op, graph, inputs, _) -> graph.check().that(inputs[1], op.complaint(), inputs[0]));
    table.add(
        EnsureShape.class,
        (op, graph, inputs, result) ->
            graph.typed("EnsureShape", inputs[0]).attr("shape", op.shape()).output(result.dtype()));
  }
}
