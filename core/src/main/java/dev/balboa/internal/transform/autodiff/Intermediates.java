package dev.balboa.internal.transform.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.storage.SideScope;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The memory of the tensors that an eager {@code grad} computes on its way forward. The backward
 * pass releases each once it has passed the call that made it.
 *
 * <p>Such a tensor is unusable after {@code grad} in any case. Wherever its plain values get out,
 * as through {@code stopGradient}, they {@linkplain #escape escape} for good.
 */
final class Intermediates implements AutoCloseable {
  private record Made(Storage storage, int firstSlot) {}

  private final SideScope owner = new SideScope();
  private final List<Made> made = new ArrayList<>();

  /** Calls an op on values, and takes over the large results that it has made. */
  Tensor[] call(Op op, Tensor[] inputs, int firstSlot) {
    try (Scope scope = Scope.open()) {
      Tensor[] results = Dispatch.callAll(op, inputs);
      for (Tensor result : results) {
        Storage storage = ((Dense) result).storage();
        if (storage.heap() == null && owner.take(storage, scope)) {
          made.add(new Made(storage, firstSlot));
        } else {
          storage.leave(scope);
        }
      }
      return results;
    }
  }

  boolean owns(Tensor tensor) {
    return tensor instanceof Dense values && owner.owns(values.storage());
  }

  /** Leaves a tensor to the scope in which {@code grad} was called. */
  void escape(Tensor tensor) {
    if (tensor instanceof Dense values) {
      owner.letGo(values.storage());
    }
  }

  /**
   * Hands what the calls from a slot on have made to the current scope, which is the backward
   * pass's.
   */
  void releaseFrom(int slot) {
    while (!made.isEmpty() && made.getLast().firstSlot() >= slot) {
      owner.handTo(made.removeLast().storage(), Objects.requireNonNull(Scope.current()));
    }
  }

  @Override
  public void close() {
    owner.close();
  }
}
