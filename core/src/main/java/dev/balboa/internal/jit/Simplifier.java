package dev.balboa.internal.jit;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.ShapeOf;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.ops.reduction.SumTo;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.autodiff.CustomGradient;
import dev.balboa.internal.transform.autodiff.StopGradient;
import dev.balboa.internal.transform.control.CondOp;
import dev.balboa.internal.transform.control.LoopFission;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.NamedValue;
import dev.balboa.internal.transform.trace.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The first compiler pass, from a body's nodes to tasks. It infers the shapes that the trace did
 * not know, folds constants, and eliminates common subexpressions and calls that change nothing.
 */
final class Simplifier {
  /** A branch that is never taken should not pay for, or run out of memory on, a large constant. */
  private static final long LARGEST_FOLDED = 1 << 24;

  private static final int LARGEST_COMPARED = 128;

  private record Call(Op op, List<Value> inputs) {}

  private record Contents(Spec spec, List<Long> bits) {}

  private final List<Task> tasks = new ArrayList<>();

  private final Map<Call, List<Value>> calls = new HashMap<>();
  private final Map<Contents, Value> constants = new HashMap<>();

  /** Adds the tasks of a body, and returns its results. */
  List<Value> inline(Body body, List<Value> inputs) {
    List<List<Value>> byNode = new ArrayList<>();
    for (Node node : body.nodes()) {
      byNode.add(
          switch (node) {
            case Node.Input _ -> List.of(inputs.get(byNode.size()));
            case Node.Capture(Tensor tensor) -> List.of(constant((Dense) tensor));
            default -> call((Node.Call) node, valuesOf(node.inputs(), byNode));
          });
    }
    return valuesOf(body.results(), byNode);
  }

  List<Task> tasks() {
    return tasks;
  }

  private static List<Value> valuesOf(List<Node.Value> places, List<List<Value>> byNode) {
    List<Value> values = new ArrayList<>(places.size());
    for (Node.Value place : places) {
      values.add(byNode.get(place.node()).get(place.index()));
    }
    return values;
  }

  /** Small constants with equal contents become one value, so that calls on them compare equal. */
  private Value constant(Dense tensor) {
    long count = tensor.shape().numElements();
    if (count > LARGEST_COMPARED) {
      return new Value(tensor);
    }
    List<Long> bits = LongStream.of(tensor.toBits()).boxed().toList();
    return constants.computeIfAbsent(new Contents(Spec.of(tensor), bits), _ -> new Value(tensor));
  }

  private List<Value> call(Node.Call node, List<Value> inputs) {
    Call call = new Call(node.op(), inputs);
    List<Value> results = calls.get(call);
    if (results == null) { // Simplifying a loop may add to the map.
      results = simplified(node.op(), inputs, node.results());
      calls.put(call, results);
    }
    return results;
  }

  private List<Value> simplified(Op op, List<Value> inputs, List<Spec> recorded) {
    List<Spec> specs;
    try {
      specs = List.of(op.inferAll(Value.operands(inputs)));
    } catch (IllegalArgumentException | IndexOutOfBoundsException refusal) {
      // A call that fails while it is folded may lie in a branch that is never taken, so its error
      // is put off until it runs.
      return add(new CallStep(op, inputs, recorded, false), inputs, recorded);
    }
    if (op instanceof CondOp cond) {
      return add(CondStep.task(cond, inputs, specs));
    } else if (op instanceof LoopOp loop) {
      LoopFission fission = LoopFission.of(loop, Value.operands(inputs));
      return fission == null
          ? add(LoopStep.task(loop, inputs, specs))
          : Program.of(fission::apply, inputs).inlineInto(this, inputs);
    } else if (op instanceof CustomGradient custom) {
      return inputs.subList(custom.arity(), inputs.size());
    } else if (op instanceof StopGradient || op instanceof NamedValue) {
      return inputs;
    }
    boolean isSettled = haveKnownShapes(inputs, specs);
    List<Value> known = isSettled ? knownResults(op, inputs, specs) : null;
    return known != null ? known : add(new CallStep(op, inputs, specs, isSettled), inputs, specs);
  }

  private static boolean haveKnownShapes(List<Value> inputs, List<Spec> results) {
    boolean known = true;
    for (Value input : inputs) {
      known &= input.hasKnownShape();
    }
    for (Spec result : results) {
      known &= result.shape().isFullyDefined();
    }
    return known;
  }

  private @Nullable List<Value> knownResults(Op op, List<Value> inputs, List<Spec> specs) {
    Value first = inputs.getFirst();
    if (op instanceof ShapeOf) {
      return List.of(constant((Dense) Sizes.vector(first.shape().toArray()).keep()));
    }
    if (onlyReshapes(op, inputs) && first.spec().equals(specs.getFirst())) {
      return List.of(first);
    }
    boolean folds =
        Value.areConstant(inputs)
            && specs.stream().allMatch(spec -> spec.shape().numElements() <= LARGEST_FOLDED);
    return folds ? fold(op, inputs) : null;
  }

  private static boolean onlyReshapes(Op op, List<Value> inputs) {
    return switch (op) {
      case Reshape _, Broadcast _, SumTo _ -> inputs.getLast().isConstant();
      case Subscript view -> view.indices().stream().allMatch(Index.all()::equals);
      default -> op instanceof EnsureShape;
    };
  }

  private @Nullable List<Value> fold(Op op, List<Value> inputs) {
    try {
      return Arrays.stream(Dispatch.callAll(op, Value.operands(inputs)))
          .map(result -> constant(SharedConstants.share((Dense) result.keep())))
          .toList();
    } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException refusal) {
      return null; // As with a shape, it fails only if it is reached.
    }
  }

  private List<Value> add(Step step, List<Value> inputs, List<Spec> specs) {
    List<Value> results = new ArrayList<>(specs.size());
    for (Spec spec : specs) {
      results.add(new Value(spec));
    }
    return add(new Task(step, inputs, results));
  }

  private List<Value> add(Task task) {
    tasks.add(task);
    return task.results();
  }
}
