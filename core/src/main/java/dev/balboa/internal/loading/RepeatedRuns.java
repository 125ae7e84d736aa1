package dev.balboa.internal.loading;

import dev.balboa.Balboa;
import dev.balboa.Compiled;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.storage.LruCache;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.transform.state.VariableHolders;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs a loaded program. It is interpreted at first. Once the same shapes have come a few times it
 * is traced by {@code jit}. If a node then needs the values of a feed, it stays interpreted for
 * those shapes.
 */
public final class RepeatedRuns {
  private static final int RUNS_BEFORE_COMPILING = 2;
  private static final int MOST_VARIANTS = 16;

  /** How the program runs for some shapes. */
  private static final class Variant {
    private final AtomicInteger runs = new AtomicInteger();
    private volatile @Nullable Function<List<Tensor>, List<Tensor>> compiled;
  }

  private final LruCache<List<Object>, Variant> variants = new LruCache<>(MOST_VARIANTS);
  private final UnaryOperator<List<Tensor>> traceable;
  private final BooleanSupplier isWorthCompiling;

  /** Takes the program as {@code jit} should trace it, and a test that is made just before that. */
  public RepeatedRuns(UnaryOperator<List<Tensor>> traceable, BooleanSupplier isWorthCompiling) {
    this.traceable = traceable;
    this.isWorthCompiling = isWorthCompiling;
  }

  /** Returns whether no transform follows a run, which only then may be compiled. */
  public static boolean isPlain(List<Tensor> inputs) {
    return VariableHolders.isOutermost() && inputs.stream().allMatch(Dense.class::isInstance);
  }

  /**
   * Makes a {@linkplain #isPlain plain} run.
   *
   * @param generation changes whenever what was compiled no longer holds
   */
  public List<Tensor> run(
      List<Tensor> inputs, long generation, Supplier<List<Tensor>> interpreter) {
    Function<List<Tensor>, List<Tensor>> compiled = compiledFor(inputs, generation);
    try {
      return compiled == null ? interpreter.get() : compiled.apply(inputs);
    } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException problem) {
      if (compiled == null) {
        throw problem;
      }
      // It has left the variables as they were, and the interpreter's error will name the node.
      return interpreter.get();
    }
  }

  private @Nullable Function<List<Tensor>, List<Tensor>> compiledFor(
      List<Tensor> inputs, long generation) {
    List<Object> key = new ArrayList<>(List.of(generation));
    for (Tensor input : inputs) {
      key.add(input.dtype());
      key.add(isFlag(input) ? (Object) input.item() : input.shape());
    }
    Variant variant = variants.computeIfAbsent(key, _ -> new Variant());
    if (variant.runs.get() <= RUNS_BEFORE_COMPILING
        && variant.runs.getAndIncrement() == RUNS_BEFORE_COMPILING
        && isWorthCompiling.getAsBoolean()) {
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
          return traceable.apply(inputs);
        });
    try {
      compiled.plan(sample);
      return compiled;
    } catch (RuntimeException _) {
      // Some node needs values. If instead the graph is at fault, the interpreter will say so.
      return null;
    }
  }
}
