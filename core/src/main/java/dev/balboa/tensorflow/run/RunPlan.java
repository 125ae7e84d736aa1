package dev.balboa.tensorflow.run;

import dev.balboa.GraphValue;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.RepeatedRuns;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.tensorflow.builtins.EdgeValues;
import dev.balboa.tensorflow.builtins.Run;
import dev.balboa.tensorflow.builtins.Run.Mode;
import dev.balboa.tensorflow.builtins.StringPool;
import dev.balboa.tensorflow.builtins.VariableStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A program for some feeds and fetches. Compiling it unrolls the loops whose length the shapes
 * decide.
 */
final class RunPlan {

  /** Past this many nodes in a run, unrolling would cost more than it can save. */
  private static final long MOST_COMPILED_STEPS = 20_000;

  private final NodeProgram program;
  private final List<String> feedNames;
  private final List<Declared> feedTypes;
  private final List<String> fetches;
  private final List<Declared> fetchTypes;
  private final VariableStore variables;
  private final RepeatedRuns runs = new RepeatedRuns(this::traced, this::isShort);
  private volatile long lastSteps;

  RunPlan(
      NodeProgram program,
      List<String> feedNames,
      List<Declared> feedTypes,
      List<String> fetches,
      List<Declared> fetchTypes,
      VariableStore variables) {
    this.program = program;
    this.feedNames = feedNames;
    this.feedTypes = feedTypes;
    this.fetches = fetches;
    this.fetchTypes = fetchTypes;
    this.variables = variables;
  }

  List<GraphValue> run(String op, Map<String, ? extends GraphValue> feeds) {
    StringPool pool = new StringPool(variables.strings());
    List<Tensor> results = run(op, feeds, pool);
    return IntStream.range(0, results.size())
        .<GraphValue>mapToObj(
            i -> fetchTypes.get(i).isText() ? pool.decode(results.get(i)) : results.get(i))
        .toList();
  }

  private List<Tensor> run(String op, Map<String, ? extends GraphValue> feeds, StringPool pool) {
    List<Tensor> inputs = new ArrayList<>();
    for (int i = 0; i < feedNames.size(); i++) {
      String name = feedNames.get(i);
      inputs.add(feedTypes.get(i).check(op, name, feeds.get(name), pool));
    }
    return RepeatedRuns.isPlain(inputs)
        ? runs.run(inputs, variables.generation(), () -> interpret(inputs, Mode.EAGER, pool))
        : interpret(inputs, Mode.TRANSFORMED, pool);
  }

  private boolean isShort() {
    return lastSteps <= MOST_COMPILED_STEPS;
  }

  private List<Tensor> traced(List<Tensor> inputs) {
    StringPool pool = new StringPool(variables.strings());
    List<Tensor> results = interpret(inputs, Mode.COMPILING, pool);
    if (pool.hasOwnStrings()) {
      throw new IllegalStateException("later runs would not know its strings");
    }
    return results;
  }

  private List<Tensor> interpret(List<Tensor> inputs, Mode mode, StringPool pool) {
    Run run = new Run(mode, pool);
    List<Tensor> results =
        Scopes.run(() -> run.checked(tensors(program.run(inputs.toArray(), run), run)));
    lastSteps = run.steps();
    return results;
  }

  private List<Tensor> tensors(@Nullable Object[] values, Run run) {
    List<Tensor> tensors = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value == null) {
        throw new IllegalArgumentException(
            "run: \"%s\" has no value, since it lies in a branch that was not taken."
                .formatted(fetches.get(i)));
      }
      try {
        tensors.add(EdgeValues.tensor(value, run));
      } catch (IllegalArgumentException noTensor) {
        throw new IllegalArgumentException(
            "run: fetching \"%s\": %s".formatted(fetches.get(i), noTensor.getMessage()), noTensor);
      }
    }
    return List.copyOf(tensors);
  }
}
