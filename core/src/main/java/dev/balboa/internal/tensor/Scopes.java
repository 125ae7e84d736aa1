package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.List;
import java.util.function.Consumer;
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
        Tree.of("scope", result).forEachTensor("scope", tensor -> leave(tensor, scope));
      }
      return result;
    }
  }

  /** Takes a tensor out of every scope. */
  public static void keep(Tensor tensor) {
    forEachStored(Dispatch.usable("keep", tensor), values -> values.claim("keep").storage().keep());
  }

  /** Makes a usable tensor last at least as long as one of this thread's scopes. */
  public static void outlive(Tensor tensor, @Nullable Scope scope) {
    forEachStored(tensor, values -> values.storage().outlive(scope));
  }

  /** Adds a tensor's storage to a list, if it has any. */
  public static void addStorage(@Nullable Tensor tensor, List<Storage> list) {
    if (tensor != null) {
      forEachStored(tensor, values -> list.add(values.storage()));
    }
  }

  static void leave(Tensor tensor, Scope ending) {
    forEachStored(tensor, values -> values.storage().leave(ending));
  }

  private static void forEachStored(Tensor tensor, Consumer<Dense> action) {
    if (tensor instanceof ComplexTensor) {
      forEachStored(tensor.real(), action);
      forEachStored(tensor.imag(), action);
      return;
    }
    Dense values = tensor instanceof Tracer tracer ? tracer.stored() : (Dense) tensor;
    if (values != null) {
      action.accept(values);
    }
  }
}
