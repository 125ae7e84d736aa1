package dev.balboa.tensorflow.run;

import dev.balboa.Balboa;
import dev.balboa.Compiled;
import dev.balboa.DType;
import dev.balboa.GraphValue;
import dev.balboa.Tensor;
import dev.balboa.internal.storage.LruCache;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.transform.state.VariableHolders;
import dev.balboa.tensorflow.builtins.EdgeValues;
import dev.balboa.tensorflow.builtins.Run;
import dev.balboa.tensorflow.builtins.Run.Mode;
import dev.balboa.tensorflow.builtins.StringPool;
import dev.balboa.tensorflow.builtins.VariableStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A program for some feeds and fetches. It is interpreted at first. Once the same shapes have come
 * a few times it is traced by {@code jit}, which unrolls the loops whose length those shapes
 * decide. If a node then needs the values of a feed, it stays interpreted for those shapes.
 */
final class RunPlan {
  private static final int RUNS_BEFORE_COMPILING = 2;

  /** Past this many nodes in a run, unrolling would cost more than it can save. */
  private static final long MOST_COMPILED_STEPS = 20_000;

  private static final int MOST_VARIANTS = 16;

  /** How the program runs for some shapes. */
  private static final class Variant {
    private final AtomicInteger runs = new AtomicInteger();
    private volatile @Nullable Function<List<Tensor>, List<Tensor>> compiled;
  }

  private final NodeProgram program;
  private final List<String> feedNames;
  private final List<Declared> feedTypes;
  private final List<String> fetches;
  private final List<Declared> fetchTypes;
  private final VariableStore variables;
  private final LruCache<List<Object>, Variant> variants = new LruCache<>(MOST_VARIANTS);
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
    boolean isPlain = VariableHolders.isOutermost();
    for (int i = 0; i < feedNames.size(); i++) {
      String name = feedNames.get(i);
      inputs.add(feedTypes.get(i).check(op, name, feeds.get(name), pool));
      isPlain &= inputs.getLast() instanceof Dense;
    }
    if (!isPlain) {
      return interpret(inputs, Mode.TRANSFORMED, pool);
    }
    Function<List<Tensor>, List<Tensor>> compiled = compiledFor(inputs);
    if (compiled != null) {
      try {
        return compiled.apply(inputs);
      } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException _) {
        // It has left the variables as they were, and the interpreter's error will name the node.
        return interpret(inputs, Mode.EAGER, pool);
      }
    }
    return interpret(inputs, Mode.EAGER, pool);
  }

  private @Nullable Function<List<Tensor>, List<Tensor>> compiledFor(List<Tensor> inputs) {
    List<Object> key = new ArrayList<>(List.of(variables.generation()));
    for (Tensor input : inputs) {
      key.add(input.dtype());
      key.add(isFlag(input) ? (Object) input.item() : input.shape());
    }
    Variant variant = variants.get(key);
    if (variant == null) {
      variant = variants.add(key, new Variant());
    }
    if (variant.runs.get() <= RUNS_BEFORE_COMPILING
        && variant.runs.getAndIncrement() == RUNS_BEFORE_COMPILING
        && lastSteps <= MOST_COMPILED_STEPS) {
      variant.compiled = compile(inputs);
    }
    return variant.compiled;
  }

  /**
   * A bool scalar, such as {@code is_training}, usually picks a branch, so each value is traced.
   */
  private static boolean isFlag(Tensor input) {
    return input.dtype() == DType.BOOL && input.rank() == 0;
  }

  private @Nullable Function<List<Tensor>, List<Tensor>> compile(List<Tensor> sample) {
    boolean[] flags = new boolean[sample.size()];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = isFlag(sample.get(i)) && sample.get(i).item() != 0;
    }
    Compiled<List<Tensor>, List<Tensor>> compiled =
        Balboa.jit(traced -> {
          List<Tensor> inputs = new ArrayList<>(traced);
          for (int i = 0; i < flags.length; i++) {
            inputs.set(i, isFlag(inputs.get(i)) ? Balboa.tensor(flags[i]) : inputs.get(i));
          }
          StringPool pool = new StringPool(variables.strings());
          List<Tensor> results = interpret(inputs, Mode.COMPILING, pool);
          if (pool.hasOwnStrings()) {
            throw new IllegalStateException("later runs would not know its strings");
          }
          return results;
        });
    try {
      compiled.plan(sample);
      return compiled;
    } catch (RuntimeException _) {
      // Some node needs values. If instead the graph is at fault, the interpreter will say so.
      return null;
    }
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
