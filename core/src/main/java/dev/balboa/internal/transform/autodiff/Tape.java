package dev.balboa.internal.transform.autodiff;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Shortcut;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.Transform;
import dev.balboa.internal.transform.trace.Recorder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tape of reverse-mode autodiff. It records the calls that depend on some tensors, and replays
 * their gradient rules in reverse order.
 *
 * <p>It notes the values underneath its own tensors. Those may belong to an outer transform, which
 * then sees both passes: that is how gradients nest and are traced.
 */
final class Tape extends Transform {
  static final int CONSTANT = -1;

  /** One call. Each followed tensor has a slot for its gradient; a call's results are adjacent. */
  @SuppressWarnings("ArrayRecordComponent")
  record Step(Op op, Tensor[] inputs, int[] inputSlots, Tensor[] results, int firstSlot) {}

  /** A float tensor that depends on what is being differentiated. */
  @SuppressWarnings("serial") // Only its proxy is ever written.
  static final class Followed extends Tracer {
    private final Tape tape;
    private final Tensor value;
    private final int slot;

    private Followed(Tape tape, Tensor value, int slot) {
      this.tape = tape;
      this.value = value;
      this.slot = slot;
    }

    @Override
    public DType dtype() {
      return value.dtype();
    }

    @Override
    public Shape shape() {
      return value.shape();
    }

    @Override
    public Transform transform() {
      return tape;
    }

    /**
     * This tensor stays usable after the tape has closed, since a custom gradient rule may have
     * captured it and may run later.
     */
    @Override
    public void checkUsable(String op) {
      if (tape.isRetained) {
        Dispatch.usable(op, value);
      } else {
        super.checkUsable(op);
      }
    }

    @Override
    public @Nullable Dense underlying() {
      return value instanceof Tracer outer ? outer.underlying() : (Dense) value;
    }

    @Override
    protected void beforeReading() {
      if (tape.expose(this) instanceof Followed outer) {
        outer.beforeReading();
      }
    }

    @Override
    public @Nullable Dense stored() {
      return value instanceof Tracer outer ? outer.stored() : (Dense) value;
    }
  }

  private final @Nullable Scope home;
  private final List<Step> steps = new ArrayList<>();
  private @Nullable Intermediates intermediates;
  private int slots;
  private boolean isRetained;

  /**
   * Once the function has returned, a tensor of this tape acts as its plain value, and calls on it
   * are not recorded.
   */
  private boolean isNoting = true;

  /** Starts a tape whose tensors last as long as some scope, or, for null, any. */
  Tape(String op, @Nullable Scope home) {
    super(op);
    this.home = home;
  }

  /** Starts a tape for one backward pass, which runs in a scope and releases the intermediates. */
  static Tape forOnePass(String op) {
    Tape tape = new Tape(op, Scope.current());
    tape.intermediates = new Intermediates();
    return tape;
  }

  /** Lets {@link #backward} be called many times, and after the tape has been closed. */
  void retain() {
    isRetained = true;
    isNoting = false;
  }

  /** Returns a tensor with the same values, whose uses are noted. */
  Followed follow(Tensor value) {
    return new Followed(this, value, slots++);
  }

  /** Returns a tensor as the code outside this tape sees it. */
  Tensor unwrap(Tensor tensor) {
    return tensor instanceof Followed followed && followed.tape == this ? followed.value : tensor;
  }

  /** As {@link #unwrap}, for a tensor that may be used once the tape has closed. */
  Tensor expose(Tensor tensor) {
    Tensor value = unwrap(tensor);
    if (intermediates != null) {
      intermediates.escape(value);
    }
    return value;
  }

  private Tensor[] exposed(Tensor[] values) {
    for (Tensor value : values) {
      expose(value);
    }
    return values;
  }

  /** A shortcut's gradient does some of the work again, which a graph should not. */
  @Override
  protected boolean keeps(Composite op, Tensor[] inputs) {
    return op instanceof Shortcut shortcut
        && shortcut.hasGradient()
        && shortcut.suits(inputs)
        && !Recorder.isTracingGraph();
  }

  @Override
  protected Tensor[] call(Op op, Tensor[] inputs) {
    Tensor[] values = new Tensor[inputs.length];
    int[] inputSlots = new int[inputs.length];
    for (int i = 0; i < inputs.length; i++) {
      values[i] = unwrap(inputs[i]);
      inputSlots[i] = slotOf(inputs[i]);
    }
    if (!isNoting) {
      return exposed(Dispatch.callAll(op, values));
    }
    Op called = op.forGradient();
    Tensor[] results =
        intermediates != null
                && Dispatch.areDense(values)
                && Transform.floor() == null
                && !(op instanceof CustomGradient)
            ? intermediates.call(called, values, slots)
            : Dispatch.callAll(called, exposed(values));
    if (op instanceof StopGradient || !hasFloats(results)) {
      return exposed(results);
    }
    steps.add(new Step(called, held(values), inputSlots, held(results), slots));
    Tensor[] followed = new Tensor[results.length];
    for (int i = 0; i < results.length; i++) {
      Tensor result = follow(results[i]);
      followed[i] = result.dtype().isFloating() ? result : expose(results[i]);
    }
    return called.equals(op) ? followed : Arrays.copyOf(followed, op.inferAll(values).length);
  }

  /**
   * Returns the gradient for each source, or null where none flows. Unless the tape is retained, it
   * lets go of each step as it passes.
   */
  List<@Nullable Tensor> backward(
      List<Tensor> outputs,
      List<? extends @Nullable Tensor> seeds,
      List<? extends Tensor> sources,
      Consumer<GradientSums> afterEachStep) {
    isNoting = false;
    GradientSums sums = new GradientSums();
    for (int i = 0; i < outputs.size(); i++) {
      Tensor seed = seeds.get(i);
      if (seed != null && slotOf(outputs.get(i)) != CONSTANT) {
        sums.of(slotOf(outputs.get(i)), outputs.get(i)).add(seed, false);
      }
    }
    BackwardPass pass = new BackwardPass(this, steps, sums);
    for (int i = steps.size() - 1; i >= 0; i--) {
      Step step = isRetained ? steps.get(i) : steps.removeLast();
      pass.propagate(step);
      if (intermediates != null) {
        intermediates.releaseFrom(step.firstSlot());
      }
      afterEachStep.accept(sums);
    }
    List<@Nullable Tensor> result = new ArrayList<>();
    sources.forEach(
        source -> result.add(slotOf(source) == CONSTANT ? null : sums.take(slotOf(source))));
    return result;
  }

  @Override
  public void close() {
    super.close();
    if (!isRetained) {
      steps.clear();
    }
    if (intermediates != null) {
      intermediates.close();
    }
  }

  private int slotOf(Tensor tensor) {
    return tensor instanceof Followed followed && followed.tape == this ? followed.slot : CONSTANT;
  }

  /** A scope inside the function must not release what the backward pass will read. */
  private Tensor[] held(Tensor[] tensors) {
    for (Tensor tensor : tensors) {
      if (intermediates == null || !intermediates.owns(tensor)) {
        Scopes.outlive(tensor, home);
      }
    }
    return tensors;
  }

  private static boolean hasFloats(Tensor[] tensors) {
    for (Tensor tensor : tensors) {
      if (tensor.dtype().isFloating()) {
        return true;
      }
    }
    return false;
  }
}
