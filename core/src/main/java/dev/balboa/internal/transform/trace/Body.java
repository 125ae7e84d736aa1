package dev.balboa.internal.transform.trace;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A branch or a loop's step: a pure function from tensors to tensors. What it captured, and the
 * variables that it uses, are among its inputs and results.
 */
public final class Body {
  private final List<Node> nodes;
  private final List<Node.Input> inputs;
  private final List<Value> results;
  private final NodeSchedule schedule;

  /** Takes nodes that are inputs, which come first, small constants and calls. */
  Body(List<Node> nodes, List<Value> results) {
    this.nodes = List.copyOf(nodes);
    this.inputs =
        nodes.stream().takeWhile(Node.Input.class::isInstance).map(Node.Input.class::cast).toList();
    this.results = List.copyOf(results);
    List<Integer> fed = IntStream.range(0, inputs.size()).boxed().toList();
    this.schedule = new NodeSchedule(this.nodes, fed, this.results, List.of());
  }

  /** Returns the nodes, of which the inputs come first. */
  public List<Node> nodes() {
    return nodes;
  }

  /** Returns the inputs. */
  public List<Node.Input> inputs() {
    return inputs;
  }

  /** Returns where each result comes from. */
  public List<Value> results() {
    return results;
  }

  /** Returns what is known of a result. */
  public Spec resultSpec(int index) {
    return specOf(results.get(index));
  }

  /** Returns what is known of a value. */
  public Spec specOf(Value value) {
    return switch (nodes.get(value.node())) {
      case Node.Input input -> input.spec();
      case Node.Capture capture -> Spec.of(capture.tensor());
      case Node other -> ((Node.Call) other).results().get(value.index());
    };
  }

  /** Returns the positions of the inputs that some node or result reads. */
  public BitSet inputsRead() {
    BitSet read = new BitSet();
    results.forEach(value -> read.set(value.node()));
    nodes.forEach(node -> node.inputs().forEach(value -> read.set(value.node())));
    return read.get(0, inputs.size());
  }

  /** Returns this body with other results. */
  public Body returning(List<Value> values) {
    return new Body(nodes, values);
  }

  /** Returns this body with some of its values as further results. */
  public Body alsoReturning(List<Value> values) {
    return returning(Stream.concat(results.stream(), values.stream()).toList());
  }

  /**
   * Returns the operands on which to {@link #apply} this body. While another body is being recorded
   * they are made symbolic, as they were when this one was traced, so that its calls are recorded
   * instead of being run or refused.
   */
  public List<Tensor> arguments(List<Tensor> operands) {
    return mappedArguments(operands.stream().map(Mapped::shared).toList()).stream()
        .map(Mapped::value)
        .toList();
  }

  /** As {@link #arguments}, for the operands of a {@code vmap}. */
  public List<Mapped> mappedArguments(List<Mapped> operands) {
    if (!(Recorder.current() instanceof BodyRecorder recorder)) {
      return operands;
    }
    List<Mapped> arguments = new ArrayList<>();
    for (Mapped operand : operands) {
      Node.Input input = inputs.get(arguments.size());
      Tensor value = operand.value();
      if (operand.hasRows()) {
        Shape stack = Shape.of(value.shape().size(0)).concatenateWith(input.spec().shape());
        value = recorder.asInput(value, new Spec(value.dtype(), stack), null);
      } else {
        value = recorder.asInput(value, input.spec(), input.knownEntries());
      }
      arguments.add(new Mapped(value, operand.hasRows()));
    }
    return arguments;
  }

  /** Makes the body's calls on some tensors. */
  public List<Tensor> apply(String op, List<Tensor> arguments) {
    return schedule.run(op, arguments);
  }

  /**
   * As {@link #apply(String, List)}, but the one result of each of some nodes goes through a
   * function.
   */
  public List<Tensor> apply(
      String op, List<Tensor> arguments, Map<Integer, UnaryOperator<Tensor>> changes) {
    return schedule.run(op, arguments, changes);
  }
}
