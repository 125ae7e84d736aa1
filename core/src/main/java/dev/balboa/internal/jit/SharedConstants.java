package dev.balboa.internal.jit;

import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The large constants that plans hold, so that equal ones share their memory.
 *
 * <p>A function is traced once for each shape of its argument, and each trace computes what it
 * derives from a weight anew, as in {@code weights.mul(scale)}. Only the bytes can tell that two
 * such results are the same.
 */
public final class SharedConstants {
  private static final int SAMPLES = 64;
  private static final int FIRST_PURGE = 256;

  // Guarded by the class.
  private static final Map<Long, List<WeakReference<Dense>>> BY_FINGERPRINT = new HashMap<>();
  private static int purgeAt = FIRST_PURGE;

  private SharedConstants() {}

  /** Returns an equal tensor that a plan already holds, or else one that later plans may get. */
  public static Dense share(Dense constant) {
    if (constant.storage().size() <= Storage.LARGEST_ON_HEAP) {
      return constant;
    }
    long fingerprint = fingerprint(constant);
    Dense shared = constant;
    for (Dense held : candidates(fingerprint)) {
      if (held.dtype() == constant.dtype() && held.storage().hasSameBytes(shared.storage())) {
        if (isSameView(held, constant)) {
          return held; // With it comes what kernels have derived from it, such as a packed filter.
        }
        shared = held.view(constant.shape(), constant.offset(), constant.strides());
      }
    }
    add(fingerprint, shared);
    return shared;
  }

  private static boolean isSameView(Dense a, Dense b) {
    return a.offset() == b.offset()
        && a.shape().equals(b.shape())
        && Arrays.equals(a.strides(), b.strides());
  }

  private static long fingerprint(Dense tensor) {
    Storage storage = tensor.storage();
    long step = storage.size() / Long.BYTES / SAMPLES * Long.BYTES;
    long hash = storage.size();
    for (int i = 0; i < SAMPLES; i++) {
      hash = 31 * hash + storage.bits(i * step, Long.BYTES);
    }
    return hash;
  }

  private static synchronized List<Dense> candidates(long fingerprint) {
    List<WeakReference<Dense>> held = BY_FINGERPRINT.getOrDefault(fingerprint, List.of());
    return held.stream().map(WeakReference::get).filter(Objects::nonNull).toList();
  }

  private static synchronized void add(long fingerprint, Dense constant) {
    if (BY_FINGERPRINT.size() >= purgeAt) {
      BY_FINGERPRINT.values().removeIf(held -> held.stream().allMatch(one -> one.refersTo(null)));
      purgeAt = Math.max(FIRST_PURGE, 2 * BY_FINGERPRINT.size());
    }
    List<WeakReference<Dense>> held =
        BY_FINGERPRINT.computeIfAbsent(fingerprint, _ -> new ArrayList<>());
    held.removeIf(one -> one.refersTo(null));
    held.add(new WeakReference<>(constant));
  }
}
