package dev.balboa.tensorflow.builtins;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.state.VariableHolders;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A variable of a loaded graph. Unlike a {@link VariableCell} it starts without a value, and may
 * change its shape, for which it takes a new cell.
 */
public final class VariableSlot {
  private final VariableStore store;
  private final String name;
  private final boolean isResource;
  private final Spec declared;
  private volatile @Nullable VariableCell cell;
  private volatile @Nullable String whyEmpty;

  VariableSlot(VariableStore store, NodeView node) {
    this.store = store;
    this.name = node.name();
    this.isResource = node.op().equals("VarHandleOp");
    Shape shape = node.shape("shape");
    // The first form of the op could not tell a scalar from an unknown shape.
    boolean isUnknown = node.op().equals("Variable") && shape.rank() == 0;
    this.declared = new Spec(node.type("dtype"), isUnknown ? Shape.unknown() : shape);
  }

  /** Returns the name of the first node that stood for it. */
  public String name() {
    return name;
  }

  /** Returns whether its nodes give a handle, and not a reference. */
  public boolean isResource() {
    return isResource;
  }

  /** Returns the type and what is known of the shape. */
  public Spec declared() {
    return declared;
  }

  /** Returns its cell, or null if it has no value. */
  public @Nullable VariableCell cellOrNull() {
    return cell;
  }

  VariableCell cell() {
    VariableCell now = cell;
    if (now == null) {
      throw new IllegalStateException(describeEmptiness());
    }
    return now;
  }

  /** Says why it has no value, and what to do about that. */
  public String describeEmptiness() {
    return "the variable \"%s\" %s"
        .formatted(name, Objects.requireNonNullElseGet(whyEmpty, store::whyEmpty));
  }

  /** Sets its value, which may have a new shape. */
  public synchronized void assign(Tensor value) {
    if (value.dtype() != declared.dtype()) {
      throw new IllegalArgumentException(
          "the variable \"%s\" holds %s, not %s.".formatted(name, declared.dtype(), value.dtype()));
    }
    VariableCell now = cell;
    if (now == null || !now.shape().isCompatibleWith(value.shape())) {
      checkUntraced();
      cell = VariableCell.of(NodeNames.legal(name), VariableCell.Role.PLAIN, value);
      store.noteChange();
    } else {
      now.assign(value);
    }
  }

  /** Takes its value away, and notes what to tell a reader. */
  public void clear(String reason) {
    checkUntraced();
    whyEmpty = reason;
    cell = null;
    store.noteChange();
  }

  private void checkUntraced() {
    if (!VariableHolders.isOutermost()) {
      throw new IllegalStateException(
          "the variable \"%s\" can get its first value, or a new shape, only outside jit, trace and vmap."
              .formatted(name));
    }
  }
}
