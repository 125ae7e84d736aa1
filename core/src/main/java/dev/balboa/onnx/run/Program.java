package dev.balboa.onnx.run;

import static dev.balboa.DType.INT64;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.ops.Call;
import dev.balboa.onnx.ops.ChannelsLast;
import dev.balboa.onnx.ops.Operator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Nodes in order, over named values. It makes only ordinary tensor calls, so every transform sees
 * through it.
 */
final class Program {
  /**
   * A node that is ready to run.
   *
   * @param operands the values that its operator takes
   * @param folds whether it is run just once if those are constants
   */
  record Step(OnnxNode node, List<String> operands, Operator operator, boolean folds) {}

  private final List<String> feeds;
  private final Set<String> fed;
  private final List<String> fetches;
  private final Map<String, Tensor> given;
  private final List<Step> constantSteps = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();

  /** The position of the last step that reads each value, or the end for a fetch. */
  private final Map<String, Integer> lastUses = new HashMap<>();

  private volatile @Nullable Map<String, Tensor> folded;

  Program(List<String> feeds, Map<String, Tensor> constants, List<Step> all, List<String> fetches) {
    this.feeds = feeds;
    this.fed = Set.copyOf(feeds);
    this.fetches = List.copyOf(fetches);
    this.given = constants;
    Set<String> known = new HashSet<>(constants.keySet());
    known.add("");
    for (Step step : all) {
      if (step.folds() && known.containsAll(step.operands())) {
        constantSteps.add(step);
        step.node().outputs().stream().filter(name -> !fed.contains(name)).forEach(known::add);
      } else {
        step.operands().forEach(name -> lastUses.put(name, steps.size()));
        steps.add(step);
      }
    }
    fetches.forEach(name -> lastUses.put(name, steps.size()));
  }

  List<Tensor> run(List<Tensor> inputs) {
    if (inputs.size() != feeds.size()) {
      throw new IllegalArgumentException(
          "its graph takes %s values, not %s.".formatted(feeds.size(), inputs.size()));
    }
    Map<String, Tensor> values = new HashMap<>(constants());
    for (int i = 0; i < feeds.size(); i++) {
      values.put(feeds.get(i), inputs.get(i));
    }
    ChannelsLast layouts = new ChannelsLast();
    for (int i = 0; i < steps.size(); i++) {
      run(steps.get(i), values, layouts);
      for (String name : steps.get(i).operands()) {
        if (lastUses.getOrDefault(name, -1) == i) {
          layouts.forget(values.remove(name));
        }
      }
    }
    return fetches.stream().map(name -> Objects.requireNonNull(values.get(name))).toList();
  }

  /**
   * Folds once, so that the programs which are compiled for different shapes share what is derived
   * from weights.
   */
  private Map<String, Tensor> constants() {
    Map<String, Tensor> constants = folded;
    if (constants == null) {
      constants =
          Scopes.run(() -> {
            Map<String, Tensor> values = new HashMap<>(given);
            constantSteps.forEach(step -> run(step, values, new ChannelsLast()));
            values.keySet().retainAll(lastUses.keySet());
            values.values().forEach(Scopes::keep);
            return values;
          });
      folded = constants.values().stream().allMatch(Dense.class::isInstance) ? constants : null;
    }
    return constants;
  }

  private void run(Step step, Map<String, Tensor> values, ChannelsLast layouts) {
    OnnxNode node = step.node();
    List<@Nullable Tensor> operands = new ArrayList<>();
    step.operands().forEach(name -> operands.add(values.get(name)));
    try {
      List<Tensor> results = layouts.run(step.operator(), new Call(node, operands, layouts));
      for (int i = 0; i < node.outputs().size(); i++) {
        String name = node.outputs().get(i);
        if (!name.isEmpty() && i >= results.size()) {
          throw new IllegalArgumentException("it has no output %s.".formatted(i));
        } else if (!name.isEmpty() && !fed.contains(name)) {
          values.put(name, settled(results.get(i)));
        }
      }
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | NoSuchElementException problem) {
      throw naming(node, problem);
    }
  }

  private static RuntimeException naming(OnnxNode node, RuntimeException problem) {
    String message =
        "run: the %s node \"%s\": %s"
            .formatted(node.op(), Words.oneLine(node.name(), 300), problem.getMessage());
    RuntimeException named =
        switch (problem) {
          case InvalidShapeException _ -> new InvalidShapeException(message);
          case IndexOutOfBoundsException _ -> new IndexOutOfBoundsException(message);
          case ArithmeticException _ -> new ArithmeticException(message);
          default -> new IllegalArgumentException(message);
        };
    named.initCause(problem);
    return named;
  }

  /** Sizes that a trace knows become plain numbers, which later nodes can read. */
  private static Tensor settled(Tensor value) {
    Dense known =
        value.dtype() == INT64 && value instanceof Tracer tracer ? tracer.knownEntries() : null;
    return known != null && known.longs().noneMatch(entry -> entry == Sizes.UNKNOWN)
        ? known.reshape(value.shape())
        : value;
  }
}
