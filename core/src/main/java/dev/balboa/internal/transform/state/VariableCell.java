package dev.balboa.internal.transform.state;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.transform.autodiff.StopGradient;
import dev.balboa.internal.transform.trace.NodeNames;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The implementation of {@link Variable}. Its reads and writes go through this thread's {@link
 * VariableHolder}, if there is one.
 */
public final class VariableCell implements Variable {
  /** What a variable is for. */
  public enum Role {
    /** A variable that the user made. An export initialises it to its value at that time. */
    PLAIN,
    /** The state of a generator, of which each row of a {@code vmap} gets its own. */
    GENERATOR,
    /** A running total, such as a metric's. An export starts it at zero. */
    TOTAL
  }

  private static final AtomicLong MADE = new AtomicLong();

  private final long serial = MADE.incrementAndGet();
  private final ReentrantLock lock = new ReentrantLock();
  private final String name;
  private final Role role;
  private final Spec spec;

  private enum State {
    SHARED,
    /**
     * A compiled plan made the value, and no other code refers to its storage, so the plan may
     * overwrite it.
     */
    UNSHARED,
    /** A plan failed after it had begun to write into the value. */
    LOST
  }

  private record Held(Dense tensor, State state) {}

  /**
   * Null for a variable that was made inside a trace or a vmap, whose holder then keeps its value.
   */
  private volatile @Nullable Held held;

  private VariableCell(String name, Role role, Spec spec) {
    this.name = name;
    this.role = role;
    this.spec = spec;
  }

  /** Makes a variable. */
  public static VariableCell of(String name, Role role, Tensor initial) {
    NodeNames.check("variable", name);
    if (initial instanceof ComplexTensor) {
      throw new IllegalArgumentException(
          "variable: cannot hold %s. Keep real() and imag() in a variable each."
              .formatted(Spec.of(initial)));
    }
    VariableCell cell = new VariableCell(name, role, Spec.of(Dispatch.usable("variable", initial)));
    VariableHolders.current().declare(cell, plain(initial));
    return cell;
  }

  /** Runs code while no other thread can update some variables. */
  public static <T> T locking(Collection<VariableCell> cells, Supplier<T> body) {
    // One order for all threads, so that no two wait for each other.
    List<VariableCell> ordered =
        cells.stream().sorted(Comparator.comparingLong(c -> c.serial)).toList();
    ordered.forEach(cell -> cell.lock.lock());
    try {
      return body.get();
    } finally {
      ordered.forEach(cell -> cell.lock.unlock());
    }
  }

  @Override
  public String name() {
    return name;
  }

  /** Returns what it is for. */
  public Role role() {
    return role;
  }

  /** Returns the type and shape of its values. */
  public Spec spec() {
    return spec;
  }

  @Override
  public DType dtype() {
    return spec.dtype();
  }

  @Override
  public Shape shape() {
    return spec.shape();
  }

  @Override
  public Tensor value() {
    return VariableHolders.current().read(this);
  }

  /** Returns what a graph's initialiser sets it to. */
  public Tensor initialValue() {
    return role == Role.TOTAL ? Balboa.zeros(dtype(), shape()) : stored();
  }

  @Override
  public void assign(Tensor next) {
    lock.lock();
    try {
      write("assign", next);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void assignAdd(Tensor amount) {
    getAndUpdate("assignAdd", now -> now.add(amount));
  }

  @Override
  public void assignSub(Tensor amount) {
    getAndUpdate("assignSub", now -> now.sub(amount));
  }

  @Override
  public void update(UnaryOperator<Tensor> function) {
    getAndUpdate("update", function);
  }

  /** Updates the value in one step, and returns the one before. */
  public Tensor getAndUpdate(String op, UnaryOperator<Tensor> function) {
    lock.lock();
    try {
      Tensor before = value();
      write(op, function.apply(before));
      return before;
    } finally {
      lock.unlock();
    }
  }

  private void write(String op, Tensor next) {
    boolean sameType = Dispatch.usable(op, next).dtype() == dtype();
    if (!sameType || !next.shape().isCompatibleWith(shape())) {
      String problem = "%s: a variable of %s cannot hold %s.".formatted(op, spec, Spec.of(next));
      throw sameType
          ? new InvalidShapeException(problem)
          : new IllegalArgumentException(problem + " Cast it first.");
    }
    String subject = "the variable \"" + name + "\"";
    VariableHolders.current().write(this, EnsureShape.to(op, subject, plain(next), shape()));
  }

  /** Returns the value that it has outside every trace and {@code vmap}. */
  public Dense stored() {
    Held value = outermost();
    return value.state() == State.SHARED ? value.tensor() : share();
  }

  private Held outermost() {
    Held value = held;
    if (value == null) {
      throw new IllegalStateException(
          "the variable \"%s\" was made inside a trace, jit or vmap, and cannot be used outside. To keep it between calls, make it before."
              .formatted(name));
    }
    return value;
  }

  /** Waits for a plan that may be writing into the value, and keeps later ones from doing so. */
  private Dense share() {
    lock.lock();
    try {
      Held value = outermost();
      if (value.state() == State.LOST) {
        throw new IllegalStateException(
            "the variable \"%s\" lost its value when a compiled function ran out of memory while updating it in place. Assign it, or restore a checkpoint."
                .formatted(name));
      }
      held = new Held(value.tensor(), State.SHARED);
      return value.tensor();
    } finally {
      lock.unlock();
    }
  }

  /** Returns the value if a plan, which holds the lock, may write into it. */
  public @Nullable Dense unshared() {
    Held value = held;
    return value != null && value.state() == State.UNSHARED ? value.tensor() : null;
  }

  /** Makes reads throw until the next assignment. Needs the lock. */
  public void lose() {
    held = new Held(outermost().tensor(), State.LOST);
  }

  void replace(Tensor value) {
    var _ = outermost();
    store(value);
  }

  void store(Tensor value) {
    store(Dispatch.values("assign", value), false);
  }

  /** Sets the value, and says whether nothing else refers to its storage. Needs the lock. */
  public void store(Dense value, boolean isUnshared) {
    value.storage().keep();
    held = new Held(value, isUnshared ? State.UNSHARED : State.SHARED);
  }

  /** Returns a tensor as the code outside every tape sees it. */
  public static Tensor plain(Tensor value) {
    return value instanceof Tracer && value.dtype().isFloating()
        ? new StopGradient().call(value)
        : value;
  }

  @Override
  public String toString() {
    Held value = held;
    return "Variable " + (value == null || value.state() == State.LOST ? spec : stored());
  }
}
