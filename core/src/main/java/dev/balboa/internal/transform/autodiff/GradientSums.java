package dev.balboa.internal.transform.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.storage.ScopeChain;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Scopes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The gradient sums that one backward pass is accumulating, indexed by their tensors' slots on the
 * tape.
 */
final class GradientSums {
  /** About a level 2 cache, so that recycled blocks are still in it. */
  private static final long RECYCLED_BYTES = 512 << 10;

  /** Recycling visits every unfinished sum, so it happens less often when there are many. */
  private static final long BYTES_PER_SUM = 4096;

  private final Map<Integer, GradientSum> sums = new LinkedHashMap<>();

  GradientSum of(int slot, Tensor value) {
    return sums.computeIfAbsent(slot, _ -> new GradientSum(value.dtype(), value.shape()));
  }

  boolean has(int slot) {
    return sums.containsKey(slot);
  }

  /** See {@link GradientSum#canCarryOn}. */
  boolean canCarryOn(int slot) {
    GradientSum sum = sums.get(slot);
    return sum != null && sum.canCarryOn();
  }

  /** See {@link GradientSum#isExclusive}. */
  boolean isExclusive(int slot) {
    GradientSum sum = sums.get(slot);
    return sum != null && sum.isExclusive();
  }

  /** Ends a sum, and returns its total, or null if nothing was added. */
  @Nullable Tensor take(int slot) {
    GradientSum sum = sums.remove(slot);
    return sum == null ? null : sum.total();
  }

  /** Releases the backward pass's temporaries, once they take enough memory to be worth it. */
  void recycle(ScopeChain scope) {
    if (scope.newBytes() >= RECYCLED_BYTES + BYTES_PER_SUM * sums.size()) {
      List<Storage> needed = new ArrayList<>();
      sums.values().forEach(sum -> sum.forEachTensor(t -> Scopes.addStorage(t, needed)));
      scope.passOn(needed);
    }
  }
}
