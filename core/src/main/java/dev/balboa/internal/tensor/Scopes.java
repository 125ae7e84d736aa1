package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Moves tensors between scopes. */
public final class Scopes {
  private Scopes() {}

  /** Runs code in a new scope, and passes the tensors of its result to the enclosing one. */
  public static <T extends @Nullable Object> T run(Supplier<T> body) {
    try (Scope scope = Scope.open()) {
      T result = body.get();
      if (result instanceof Tensor tensor) {
        leave(tensor, scope);
      } else {
        Tree.of("scope", result).leaves().forEach(tensor -> leave(tensor, scope));
      }
      return result;
    }
  }

  /** Takes a tensor out of every scope. */
  public static void keep(Tensor tensor) {
    Dense values = stored(Dispatch.usable("keep", tensor));
    if (values != null) {
      values.claim("keep").storage().keep();
    }
  }

  /** Makes a usable tensor last at least as long as one of this thread's scopes. */
  public static void outlive(Tensor tensor, @Nullable Scope scope) {
    Dense values = stored(tensor);
    if (values != null) {
      values.storage().outlive(scope);
    }
  }

  /** Adds a tensor's storage to a list, if it has any. */
  public static void addStorage(@Nullable Tensor tensor, List<Storage> list) {
    Dense values = tensor == null ? null : stored(tensor);
    if (values != null) {
      list.add(values.storage());
    }
  }

  static void leave(Tensor tensor, Scope ending) {
    Dense values = stored(tensor);
    if (values != null) {
      values.storage().leave(ending);
    }
  }

  private static @Nullable Dense stored(Tensor tensor) {
    return tensor instanceof Tracer tracer ? tracer.stored() : (Dense) tensor;
  }
}
