package dev.balboa.internal.storage;

import java.util.List;

/**
 * Runs each step of a computation in its own scope, and moves the tensors that are still live into
 * the next one.
 */
public final class ScopeChain implements AutoCloseable {
  private Scope scope = Scope.open();
  private long handedOver;

  /** Opens the first scope. The same thread must close the chain. */
  public ScopeChain() {}

  /** Returns the native bytes that have been allocated in the present scope. */
  public long newBytes() {
    return scope.adoptedBytes() - handedOver;
  }

  /** Ends the present scope, which must be the innermost, and opens the next. */
  public void passOn(List<Storage> needed) {
    Scope ending = scope;
    scope = ending.sibling();
    needed.forEach(storage -> storage.move(ending, scope));
    handedOver = scope.adoptedBytes();
    ending.release();
  }

  /** Lets some storage outlast the relay. */
  public void leave(Storage storage) {
    storage.leave(scope);
  }

  @Override
  public void close() {
    scope.close();
  }
}
