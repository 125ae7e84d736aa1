package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The nodes that some results need, in topological order. Running them makes ordinary tensor calls,
 * so an enclosing transform sees through a graph.
 */
final class NodeSchedule {
  private static final Tensor[] NONE = {};

  private final List<Node> nodes;
  private final List<Integer> fed;
  private final List<Value> fetches;
  private final int[] order;

  /** For each node, the position of its last reader, after which its results can be reclaimed. */
  private final int[] lastReader;

  private final List<VariableCell> assigned = new ArrayList<>();

  /**
   * Finds what some fetches and targets need.
   *
   * @param fed the nodes that are given their one result
   */
  NodeSchedule(List<Node> nodes, List<Integer> fed, List<Value> fetches, List<Integer> targets) {
    this.nodes = nodes;
    this.fed = fed;
    this.fetches = fetches;
    this.lastReader = new int[nodes.size()];
    BitSet needed = new BitSet();
    targets.forEach(needed::set);
    for (Value fetch : fetches) {
      needed.set(fetch.node());
      lastReader[fetch.node()] = nodes.size();
    }
    BitSet given = new BitSet();
    fed.forEach(given::set);
    for (int at = needed.length() - 1; at >= 0; at = needed.previousSetBit(at - 1)) {
      if (given.get(at)) {
        needed.clear(at);
      } else {
        require(at, needed);
      }
    }
    this.order = needed.stream().toArray();
  }

  private void require(int position, BitSet needed) {
    Node node = nodes.get(position);
    node.after().forEach(needed::set);
    for (Value input : node.inputs()) {
      needed.set(input.node());
      lastReader[input.node()] = Math.max(lastReader[input.node()], position);
    }
    if (node instanceof Node.Assign assign) {
      assigned.add(assign.cell());
    }
  }

  /** Returns the positions of the nodes that run. */
  int[] order() {
    return order.clone();
  }

  /** Returns the fetched values. To other threads, its assignments happen in one step. */
  List<Tensor> run(String op, List<Tensor> feeds) {
    return run(op, feeds, Map.of());
  }

  /** As above, but the one result of each of some nodes goes through a function. */
  List<Tensor> run(String op, List<Tensor> feeds, Map<Integer, UnaryOperator<Tensor>> changes) {
    return assigned.isEmpty()
        ? results(op, feeds, changes)
        : VariableCell.locking(assigned, () -> results(op, feeds, changes));
  }

  private List<Tensor> results(
      String op, List<Tensor> feeds, Map<Integer, UnaryOperator<Tensor>> changes) {
    Tensor[][] results = new Tensor[nodes.size()][];
    for (int i = 0; i < fed.size(); i++) {
      results[fed.get(i)] = new Tensor[] {feeds.get(i)};
    }
    // Assignments are put off until the end, so that a run that fails makes none. Under a trace
    // they are made in order instead.
    Map<VariableCell, Tensor> waiting = new LinkedHashMap<>();
    for (int position : order) {
      Node node = nodes.get(position);
      Tensor[] inputs = read(node.inputs(), results);
      if (node instanceof Node.Assign assign && !Recorder.isOpen()) {
        waiting.put(assign.cell(), inputs[0]);
      } else {
        results[position] = evaluate(op, node, inputs);
      }
      if (!changes.isEmpty() && changes.containsKey(position)) {
        results[position] = new Tensor[] {changes.get(position).apply(results[position][0])};
      }
      for (Value input : node.inputs()) {
        if (lastReader[input.node()] == position) {
          results[input.node()] = NONE;
        }
      }
    }
    waiting.forEach(VariableCell::assign);
    return List.of(read(fetches, results));
  }

  private static Tensor[] read(List<Value> values, Tensor[][] results) {
    Tensor[] tensors = new Tensor[values.size()];
    for (int i = 0; i < tensors.length; i++) {
      tensors[i] = results[values.get(i).node()][values.get(i).index()];
    }
    return tensors;
  }

  private static Tensor[] evaluate(String op, Node node, Tensor[] inputs) {
    return switch (node) {
      case Node.Input input ->
          throw new IllegalArgumentException(
              "%s: \"%s:0\" must be fed a %s.".formatted(op, input.name(), input.spec()));
      case Node.Capture capture -> new Tensor[] {Dispatch.usable(op, capture.tensor())};
      case Node.Call call ->
          call.place().equals(Place.NONE)
              ? Dispatch.callAll(call.op(), inputs)
              : Tracing.within(call.place(), () -> Dispatch.callAll(call.op(), inputs));
      case Node.Read read -> new Tensor[] {read.cell().value()};
      case Node.Assign assign -> {
        assign.cell().assign(inputs[0]);
        yield inputs;
      }
      case Node.Output output when !output.isResult() ->
          new Tensor[] {NamedValue.give(output.name(), inputs[0])};
      case Node.Output _, Node.Target _ -> inputs;
    };
  }
}
