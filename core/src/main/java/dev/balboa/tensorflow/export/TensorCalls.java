package dev.balboa.tensorflow.export;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.context.CondRegion;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.BodyRecorder;
import dev.balboa.internal.transform.trace.Node;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;

/** Writes a form that is given in ordinary tensor calls, by recording those and exporting each. */
final class TensorCalls {
  private TensorCalls() {}

  static Port write(Site site, Port[] inputs, Function<Tensor[], Tensor> calls) {
    List<Port> arguments = new ArrayList<>();
    IdentityHashMap<Object, Port> constants = new IdentityHashMap<>();
    List<Object> sources;
    Body body;
    try (BodyRecorder recorder =
        BodyRecorder.open("export", _ -> new CondRegion("export", null, true, null))) {
      Tensor[] operands = new Tensor[inputs.length];
      for (int i = 0; i < inputs.length; i++) {
        Tensor value = inputs[i].constant();
        if (value != null) {
          constants.put(value, inputs[i]);
          operands[i] = value;
        } else {
          arguments.add(inputs[i]);
          operands[i] = recorder.parameter(new Spec(inputs[i].dtype(), inputs[i].shape()));
        }
      }
      List<Node.Value> result = recorder.valuesOf(List.of(calls.apply(operands)));
      sources = recorder.sourcesOf(result);
      body = recorder.build(result, sources);
    }
    GraphWriter graph = new GraphWriter(site, "constant");
    for (Object source : sources) {
      arguments.add(constants.computeIfAbsent(source, _ -> graph.constant((Tensor) source)));
    }
    return site.body(body, arguments).getFirst();
  }
}
