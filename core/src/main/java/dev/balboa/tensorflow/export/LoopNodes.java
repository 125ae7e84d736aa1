package dev.balboa.tensorflow.export;

import static dev.balboa.DType.INT32;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.control.Lists;
import dev.balboa.internal.transform.control.LoopForm;
import dev.balboa.internal.transform.control.LoopOp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * A {@link LoopOp} as one of TensorFlow's, in either form. The state there is the number of
 * iterations so far, the loop's own state, and a list for each output. The invariants are the
 * limit, the sequences and the constants.
 */
final class LoopNodes {
  /** TensorFlow's limit for a loop that has none. */
  private static final long UNBOUNDED = -1;

  /**
   * A loop that may end early stacks its whole reserved list, with zeros for the rows not reached.
   * With more elements than this, the list grows instead.
   */
  private static final double MOST_RESERVED_ELEMENTS = 1 << 24;

  private final LoopOp loop;
  private final int carries;
  private final int outputs;
  private final BitSet isReserved = new BitSet();
  private boolean isBounded;

  LoopNodes(LoopOp loop) {
    this.loop = loop;
    this.carries = loop.carries();
    this.outputs = loop.form().outputs().size();
  }

  Port[] write(GraphWriter graph, List<Port> inputs, Spec[] specs) {
    isBounded = inputs.getFirst().number().orElse(0) != Long.MAX_VALUE;
    Port limit = isBounded ? graph.sizes().indices(inputs.getFirst()) : graph.int32(UNBOUNDED);
    List<Port> state = new ArrayList<>(List.of(graph.like(limit, 0)));
    for (int i = 1; i <= carries; i++) {
      state.add(inputs.get(i).withShape(specs[i].shape()));
    }
    Port[] rowSizes = new Port[outputs];
    for (int i = 0; i < outputs; i++) {
      Spec stack = specs[1 + carries + i];
      rowSizes[i] = rowSizes(graph, i, inputs, stack.shape());
      isReserved.set(i, canReserve(limit, stack.shape()));
      state.add(newList(graph, i, stack.dtype(), rowSizes[i], limit));
    }
    List<Port> invariants = new ArrayList<>(List.of(limit));
    invariants.addAll(Lists.from(inputs, 1 + carries));
    invariants.replaceAll(invariant -> invariant.withOrigin(Origin.UNKNOWN));
    Site site = graph.site();
    Port[] results =
        site.control()
            .loop(site, loop.form().label(), state, invariants, this::predicate, this::step)
            .toArray(Port[]::new);
    if (!loop.form().isConditional()) {
      results[0] = graph.sizes().atLeastZero(limit);
    }
    for (int i = 0; i < outputs; i++) {
      int at = 1 + carries + i;
      results[at] = trimmed(graph, i, stack(graph, results[at], rowSizes[i]), results[0]);
    }
    return results;
  }

  private List<Port> predicate(Site site, List<Port> all) {
    if (!isBounded) {
      return List.of(all.get(1));
    }
    GraphWriter graph = new GraphWriter(site, "predicate");
    Port within = graph.test("Less", all.getFirst(), limit(all));
    return List.of(
        loop.form().isConditional() ? graph.logical("LogicalAnd", within, all.get(1)) : within);
  }

  private List<Port> step(Site site, List<Port> all) {
    GraphWriter graph = new GraphWriter(site, "step");
    Port counter = all.getFirst();
    Port done = graph.op("AddV2", counter, 1);
    Port position = isBackward() ? graph.op("Sub", limit(all), done) : counter;
    List<Port> arguments = new ArrayList<>(all.subList(1, 1 + carries));
    for (Port invariant : all.subList(2 + carries + outputs, all.size())) {
      boolean isSequence = arguments.size() < carries + loop.sequences();
      arguments.add(isSequence ? graph.gather(invariant, position, 0) : invariant);
    }
    List<Port> next = new ArrayList<>(List.of(done));
    next.addAll(site.body(loop.step(), arguments));
    for (int i = 0; i < outputs; i++) {
      int at = 1 + carries + i;
      Port row = next.get(at);
      GraphWriter.Builder write =
          isReserved.get(i)
              ? graph.node("TensorListSetItem", all.get(at), graph.cast(counter, INT32), row)
              : graph.node("TensorListPushBack", all.get(at), row);
      next.set(
          at,
          all.get(at).at(write.attr("element_dtype", row.dtype()).output(row.dtype()).node(), 0));
    }
    return next;
  }

  private Port limit(List<Port> all) {
    return all.get(1 + carries + outputs);
  }

  private boolean isBackward() {
    return loop.form().kind() == LoopForm.Kind.BACKWARD;
  }

  /** XLA and TFLite need a list's length before the loop. */
  private boolean canReserve(Port limit, Shape stack) {
    if (!loop.form().isConditional()) {
      return true;
    }
    double row =
        Arrays.stream(stack.toArray())
            .skip(1)
            .mapToDouble(size -> Math.max(size, 1))
            .reduce(1, (a, b) -> a * b);
    long length = limit.number().orElse(UNBOUNDED);
    return length >= 0 && length * row <= MOST_RESERVED_ELEMENTS;
  }

  private Port newList(GraphWriter graph, int output, DType type, Port rowSizes, Port limit) {
    GraphWriter.Builder node =
        isReserved.get(output)
            ? graph.node("TensorListReserve", rowSizes, graph.cast(limit, INT32))
            : graph.node("EmptyTensorList", rowSizes, graph.int32(UNBOUNDED));
    Port list = node.attr("element_dtype", type).attr("shape_type", INT32).output(type);
    return new Port(list.name(), type, Shape.scalar(), true, Origin.UNKNOWN);
  }

  /**
   * Returns the sizes that the rows of a stack have, with -1 for those that only a row can tell.
   */
  private Port rowSizes(GraphWriter graph, int output, List<Port> inputs, Shape stack) {
    int like = loop.form().outputs().get(output).like();
    int skipped = like < carries ? 0 : 1;
    List<Port> sizes = new ArrayList<>();
    for (int axis = 0; axis < stack.rank() - 1; axis++) {
      long size = stack.size(axis + 1);
      sizes.add(
          size >= 0 || like < 0
              ? graph.int32(size)
              : graph.sizes().sizeOf(inputs.get(1 + like), skipped + axis));
    }
    return graph.sizes().vector(sizes);
  }

  /** The rows are in the order of the iterations, since tf2onnx takes no other. */
  private Port stack(GraphWriter graph, Port list, Port rowSizes) {
    Port stack =
        graph
            .node("TensorListStack", list, rowSizes)
            .attr("element_dtype", list.dtype())
            .output(list.dtype());
    return isBackward() ? graph.reverse(stack, 0) : stack;
  }

  /** Drops the reserved rows that a loop did not reach. */
  private Port trimmed(GraphWriter graph, int output, Port stack, Port trips) {
    if (!loop.form().isConditional() || !isReserved.get(output)) {
      return stack;
    }
    // XLA takes a length that only the run knows in this op, but not in a plain Slice.
    return graph
        .typed("StridedSlice", stack, graph.int32s(0), graph.pack(0, trips), graph.int32s(1))
        .attr("Index", INT32)
        .output(stack.dtype());
  }
}
