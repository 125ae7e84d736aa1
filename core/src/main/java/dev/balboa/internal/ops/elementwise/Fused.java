package dev.balboa.internal.ops.elementwise;

import static java.util.Objects.requireNonNull;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.Transform;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Elementwise;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function of element-wise calls, which runs as one pass over memory when its inputs have values.
 * A trace or a {@code vmap} sees the calls themselves, and the bits are the same either way.
 *
 * {@snippet :
 * static final Fused CLIP = new Fused("clip", x -> x[0].maximum(x[1]).minimum(x[2]));
 * }
 *
 * <p>The function must depend on nothing but its inputs' types and values, and not on their shapes.
 */
public final class Fused {
  private static final int BITS_PER_TYPE = 5;

  private final String name;
  private final Function<Tensor[], @Nullable Tensor> function;
  private final Map<Long, Optional<Whole>> byTypes = new ConcurrentHashMap<>(2);

  /** Takes a function of at most 12 tensors. Its formulas are made on first use, so keep it. */
  public Fused(String name, Function<Tensor[], @Nullable Tensor> function) {
    this.name = name;
    this.function = function;
  }

  /**
   * Calls the function. Under an eager {@code grad} it is still one pass, and so is its gradient.
   */
  public Tensor apply(Tensor... inputs) {
    Whole whole = haveValues(inputs) && Transform.floor() == null ? whole(inputs) : null;
    return whole == null ? requireNonNull(function.apply(inputs)) : whole.call(inputs);
  }

  /** Calls the function, in one pass only if no transform follows an input. */
  public @Nullable Tensor applyPlainly(Tensor... inputs) {
    Whole whole = Dispatch.areDense(inputs) ? whole(inputs) : null;
    return whole == null ? function.apply(inputs) : whole.call(inputs);
  }

  /** Reduces the function's values. If no transform follows an input, they are never stored. */
  public Tensor reduce(Reduce reduce, Tensor... inputs) {
    Whole whole = Dispatch.areDense(inputs) ? whole(inputs) : null;
    return whole == null || whole.traced.kernel().hasRareCases()
        ? reduce.call(apply(inputs))
        : whole.reduce(reduce, inputs);
  }

  private boolean haveValues(Tensor[] inputs) {
    for (Tensor input : inputs) {
      if (Dispatch.usable(name, input) instanceof Tracer tracer && tracer.underlying() == null) {
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("EnumOrdinal") // The table lives only as long as the JVM.
  private @Nullable Whole whole(Tensor[] inputs) {
    long key = 1;
    for (Tensor input : inputs) {
      key = key << BITS_PER_TYPE | input.dtype().ordinal();
    }
    Optional<Whole> known = byTypes.get(key);
    if (known == null) {
      List<DType> types = Arrays.stream(inputs).map(Tensor::dtype).toList();
      known = FormulaTracer.trace(name, function, types).map(Whole::new);
      byTypes.put(key, known);
    }
    return known.orElse(null);
  }

  /** The function as one op, for inputs of some types. No trace ever records it. */
  private final class Whole extends Pointwise {
    private final FormulaTracer.Traced traced;
    private final Map<List<Object>, AxisKernel> reductions = new ConcurrentHashMap<>(2);

    Whole(FormulaTracer.Traced traced) {
      super(name);
      this.traced = traced;
    }

    @Override
    protected DType resultType(DType input) {
      return traced.type();
    }

    @Override
    public Elementwise kernel(DType input) {
      return traced.kernel();
    }

    @Override
    protected Dense[] operands(Dense[] inputs) {
      Dense[] used = new Dense[traced.used().size()];
      Arrays.setAll(used, i -> inputs[traced.used().get(i)]);
      return used;
    }

    @Override
    protected Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
      UnaryOperator<Tensor> ofOne =
          x -> {
            Tensor[] all = inputs.clone();
            all[input] = x;
            return requireNonNull(function.apply(all));
          };
      Tensor spread = inputs[input].broadcastTo(result.shape());
      return Balboa.vjp(ofOne, spread).pullback().apply(upstream);
    }

    Tensor reduce(Reduce reduce, Tensor[] inputs) {
      Spec positions = infer(inputs);
      DType total = Types.working(reduce.type());
      AxisKernel kernel =
          reductions.computeIfAbsent(
              List.of(reduce.reducer(), total),
              _ -> reduce.reducer().kernels().kernel(traced.kernel().formula(), total));
      Dense[] used = operands(Arrays.copyOf(inputs, inputs.length, Dense[].class));
      return reduce.run(kernel, positions, used);
    }
  }
}
