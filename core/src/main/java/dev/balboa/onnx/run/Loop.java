package dev.balboa.onnx.run;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.LoopOptions;
import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Stops;
import dev.balboa.internal.transform.trace.Recorder;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.ops.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a {@code Loop} node. Its body takes the trip, the condition and the state, and gives
 * the condition, the state and some rows.
 */
final class Loop {
  private final Block block;
  private final UnaryOperator<List<Tensor>> body;
  private final Tensor limit;
  private final boolean isConditional;
  private final Tensor starts;
  private final List<Tensor> first;

  Loop(Block block, UnaryOperator<List<Tensor>> body, Call call) {
    int inputs = call.node().inputs().size();
    this.block = block;
    this.body = body;
    this.limit = inputs > 0 && call.has(0) ? Inputs.single(call.input(0)) : tensor(Long.MAX_VALUE);
    this.isConditional = inputs > 1 && call.has(1);
    this.starts = isConditional ? Inputs.single(call.input(1)) : tensor(true);
    this.first = IntStream.range(2, inputs).mapToObj(call::input).toList();
    if (block.inputs().size() != first.size() + 2 || block.outputs().size() <= first.size()) {
      throw new IllegalArgumentException(
          "its body does not fit a state of %s tensors.".formatted(first.size()));
    }
  }

  List<Tensor> results() {
    List<Tensor> results = Recorder.isOpen() ? null : interpreted();
    if (results != null) {
      return results;
    }
    // A dry run tells which sizes change, and the shapes of the rows.
    List<Tensor> probe = step(tensor(0L), first);
    boolean neverStops = probe.getFirst() instanceof Dense goesOn && goesOn.item() != 0;
    boolean keepsSizes =
        IntStream.range(0, first.size())
            .allMatch(i ->
                first.get(i).shape().isFullyDefined()
                    && first.get(i).shape().equals(probe.get(1 + i).shape()));
    return neverStops && keepsSizes && (!isConditional || passesConditionOn()) && rowCount() > 0
        ? counted()
        : conditional(probe);
  }

  private int rowCount() {
    return block.outputs().size() - 1 - first.size();
  }

  /** Returns whether the body's condition is a constant, or the one that it was given. */
  private boolean passesConditionOn() {
    String name = block.outputs().getFirst().name();
    for (OnnxNode node : block.nodes().reversed()) {
      if (node.op().equals("Identity") && node.outputs().contains(name)) {
        name = node.inputs().getFirst();
      }
    }
    return name.equals(block.inputs().get(1).name()) || block.constants().containsKey(name);
  }

  private List<Tensor> step(Tensor trip, List<Tensor> state) {
    List<Tensor> next =
        new ArrayList<>(
            body.apply(Stream.concat(Stream.of(trip, tensor(true)), state.stream()).toList()));
    next.set(0, isConditional ? Inputs.single(next.getFirst()) : tensor(true));
    return next;
  }

  /**
   * Lets shapes change freely. It gives up, with null, on a condition that differs between the rows
   * of a {@code vmap}.
   */
  private @Nullable List<Tensor> interpreted() {
    List<Tensor> state = first;
    List<List<Tensor>> rows = new ArrayList<>();
    Tensor goesOn = starts;
    for (long trip = 0; goesOn instanceof Dense && limit instanceof Dense; trip++) {
      if (goesOn.item() == 0 || trip >= limit.getLong()) {
        return Stream.concat(
                state.stream(), IntStream.range(0, rowCount()).mapToObj(i -> stacked(rows, i)))
            .toList();
      }
      Stops.beforeIteration();
      Tensor number = tensor(trip);
      List<Tensor> now = state;
      List<Tensor> next = Scopes.run(() -> step(number, now));
      goesOn = next.getFirst();
      state = List.copyOf(next.subList(1, 1 + first.size()));
      if (rowCount() > 0) {
        rows.add(List.copyOf(next.subList(1 + first.size(), next.size())));
      }
    }
    return null;
  }

  private Tensor stacked(List<List<Tensor>> rows, int output) {
    if (!rows.isEmpty()) {
      return stack(rows.stream().map(row -> row.get(output)).toList(), 0);
    }
    TensorInfo row = block.outputs().get(1 + first.size() + output);
    LongStream sizes =
        row.shape().rank() < 0 ? LongStream.empty() : LongStream.of(row.shape().toArray());
    return zeros(
        row.dtype().orElse(FLOAT32),
        LongStream.concat(LongStream.of(0), sizes.map(size -> Math.max(size, 0))).toArray());
  }

  private List<Tensor> counted() {
    Scanned<List<Tensor>, List<Tensor>> all =
        Balboa.scan(
            (List<Tensor> state, Tensor trip) -> {
              List<Tensor> next = step(trip, state);
              return new Scanned<>(
                  List.copyOf(next.subList(1, 1 + first.size())),
                  List.copyOf(next.subList(1 + first.size(), next.size())));
            },
            first,
            arange(where(starts, limit, 0)));
    return Stream.concat(all.state().stream(), all.output().stream()).toList();
  }

  /** The state is the trip, the condition, the loop's own state, and the rows so far. */
  private List<Tensor> conditional(List<Tensor> probe) {
    List<Tensor> start = new ArrayList<>(List.of(tensor(0L), starts));
    start.addAll(first);
    for (Tensor row : probe.subList(1 + first.size(), probe.size())) {
      start.add(row.expandDims(0).get(Index.sliceTo(0)));
    }
    LoopOptions options = LoopOptions.defaults();
    for (int i = 2; i < start.size(); i++) {
      Shape before = start.get(i).shape();
      Shape after = probe.get(i - 1).shape();
      int[] axes =
          i >= 2 + first.size()
              ? new int[] {0}
              : IntStream.range(0, before.rank())
                  .filter(axis -> before.size(axis) < 0 || after.size(axis) != before.size(axis))
                  .toArray();
      options = axes.length == 0 ? options : options.varyingSize(Integer.toString(i), axes);
    }
    List<Tensor> last =
        whileLoop(
            state -> state.get(1).logicalAnd(state.get(0).lt(limit)),
            this::advanced,
            List.copyOf(start),
            options);
    return last.subList(2, last.size());
  }

  private List<Tensor> advanced(List<Tensor> state) {
    List<Tensor> next = step(state.getFirst(), state.subList(2, 2 + first.size()));
    next.addFirst(state.getFirst().add(1));
    for (int i = 2 + first.size(); i < next.size(); i++) {
      next.set(i, concat(List.of(state.get(i), next.get(i).expandDims(0)), 0));
    }
    return List.copyOf(next);
  }
}
