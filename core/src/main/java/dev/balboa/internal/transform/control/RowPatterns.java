package dev.balboa.internal.transform.control;

import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.BodyRecorder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Finds which results of a body are batched under {@code vmap}, given which inputs are, by tracing
 * it. The answers are cached, or each level of nesting would double the work.
 */
final class RowPatterns {
  private static final Map<Body, Map<List<Boolean>, List<Boolean>>> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());

  private RowPatterns() {}

  /** Takes the code that maps the body over such inputs, whose nodes are dropped. */
  static List<Boolean> ofResults(Body body, List<Boolean> inputs, Supplier<List<Mapped>> trial) {
    Map<List<Boolean>, List<Boolean>> known =
        KNOWN.computeIfAbsent(body, _ -> new ConcurrentHashMap<>());
    List<Boolean> results = known.get(inputs);
    if (results == null) {
      results = of(BodyRecorder.trial(trial));
      known.put(inputs, results);
    }
    return results;
  }

  /** Returns whether each tensor has rows. */
  static List<Boolean> of(List<Mapped> tensors) {
    return tensors.stream().map(Mapped::hasRows).toList();
  }
}
