package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.control.LoopForm;
import dev.balboa.internal.transform.control.LoopOp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A {@link LoopOp} as one of TensorFlow's, in either form. The state there is the number of
 * iterations so far, the loop's own state, and a list for each output. The invariants are the
 * limit, the sequences and the constants.
 */
final class LoopNodes {
  private final LoopOp loop;
  private final int carries;
  private final int outputs;

  LoopNodes(LoopOp loop) {
    this.loop = loop;
    this.carries = loop.carries();
    this.outputs = loop.form().outputs().size();
  }

  Port[] write(Site site, List<Port> inputs, Spec[] specs) {
    GraphWriter graph = new GraphWriter(site, loop.name());
    List<Port> state = new ArrayList<>(List.of(graph.integer(0)));
    for (int i = 1; i <= carries; i++) {
      state.add(inputs.get(i).withShape(specs[i].shape()));
    }
    for (int i = 0; i < outputs; i++) {
      state.add(emptyList(graph, specs[1 + carries + i].dtype()));
    }
    List<Port> invariants = new ArrayList<>(inputs);
    invariants.subList(1, 1 + carries).clear();
    Port[] results =
        site.control()
            .loop(site, loop.form().label(), state, invariants, this::predicate, this::step)
            .toArray(Port[]::new);
    for (int i = 0; i < outputs; i++) {
      int at = 1 + carries + i;
      results[at] = stack(graph, results[at], rowSizes(graph, i, inputs, specs[at].shape()));
    }
    return results;
  }

  private List<Port> predicate(Site site, List<Port> all) {
    GraphWriter graph = new GraphWriter(site, "predicate");
    Port within = graph.test("Less", all.getFirst(), limit(all));
    return List.of(
        loop.form().isConditional() ? graph.logical("LogicalAnd", within, all.get(1)) : within);
  }

  private List<Port> step(Site site, List<Port> all) {
    GraphWriter graph = new GraphWriter(site, "step");
    Port done = graph.op("AddV2", all.getFirst(), graph.integer(1));
    Port position = isBackward() ? graph.op("Sub", limit(all), done) : all.getFirst();
    List<Port> arguments = new ArrayList<>(all.subList(1, 1 + carries));
    for (Port invariant : all.subList(2 + carries + outputs, all.size())) {
      boolean isSequence = arguments.size() < carries + loop.sequences();
      arguments.add(isSequence ? graph.gather(invariant, position, 0) : invariant);
    }
    List<Port> next = new ArrayList<>(List.of(done));
    next.addAll(site.body(loop.step(), arguments));
    for (int at = 1 + carries; at < next.size(); at++) {
      Port row = next.get(at);
      Port list =
          graph
              .node("TensorListPushBack", all.get(at), row)
              .attr("element_dtype", row.dtype())
              .output(row.dtype());
      next.set(at, all.get(at).at(list.node(), 0));
    }
    return next;
  }

  private Port limit(List<Port> all) {
    return all.get(1 + carries + outputs);
  }

  private boolean isBackward() {
    return loop.form().kind() == LoopForm.Kind.BACKWARD;
  }

  private static Port emptyList(GraphWriter graph, DType type) {
    Port unknown = graph.int32(-1);
    Port list =
        graph
            .node("EmptyTensorList", unknown, unknown)
            .attr("element_dtype", type)
            .attr("shape_type", DType.INT32)
            .output(type);
    return new Port(list.name(), type, Shape.scalar(), true);
  }

  /** Returns the sizes that the rows of a stack have, which an empty list cannot tell. */
  private Port rowSizes(GraphWriter graph, int output, List<Port> inputs, Shape stack) {
    long[] sizes = Arrays.copyOfRange(stack.toArray(), 1, stack.rank());
    int like = loop.form().outputs().get(output).like();
    if (like < 0 || Shape.of(sizes).isFullyDefined()) {
      return graph.integers(sizes);
    }
    int skipped = like < carries ? 0 : 1;
    Port axes = graph.integers(LongStream.range(skipped, skipped + sizes.length).toArray());
    return graph.gather(graph.shapeOf(inputs.get(1 + like)), axes, 0);
  }

  private Port stack(GraphWriter graph, Port list, Port rowSizes) {
    Port stack =
        graph
            .node("TensorListStack", list, graph.cast(rowSizes, DType.INT32))
            .attr("element_dtype", list.dtype())
            .output(list.dtype());
    if (!isBackward()) {
      return stack;
    }
    Port wide = graph.widenSigned(stack);
    return graph
        .typed("ReverseV2", wide, graph.integers(0))
        .attr("Tidx", DType.INT64)
        .output(wide.dtype());
  }
}
