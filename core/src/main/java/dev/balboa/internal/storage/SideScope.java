package dev.balboa.internal.storage;

import org.jspecify.annotations.Nullable;

/**
 * A scope that is never the current one. It owns only what is moved into it, such as the
 * intermediates of a forward pass.
 */
public final class SideScope implements AutoCloseable {
  private final @Nullable Scope home = Scope.current();
  private final Scope scope = Scope.aside();

  /** Opens one inside this thread's current scope. */
  public SideScope() {}

  /** Takes some storage from a scope, and returns whether that owned it. */
  public boolean take(Storage storage, Scope from) {
    boolean isOwned = storage.belongsTo(from);
    storage.move(from, scope);
    return isOwned;
  }

  /** Returns whether it would release some storage. */
  public boolean owns(Storage storage) {
    return storage.belongsTo(scope);
  }

  /** Hands some storage, if it owns it, to the scope around it. */
  public void letGo(Storage storage) {
    if (owns(storage)) {
      storage.outlive(home);
    }
  }

  /** Hands some storage, if it owns it, to a scope that ends sooner. */
  public void handTo(Storage storage, Scope target) {
    storage.move(scope, target);
  }

  @Override
  public void close() {
    scope.release();
  }
}
