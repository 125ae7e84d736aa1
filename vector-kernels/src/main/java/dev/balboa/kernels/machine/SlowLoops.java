package dev.balboa.kernels.machine;

import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.WeakHashMap;

/**
 * The loops that are in use and still run as scalar code, since C2 has not compiled their vector
 * forms.
 */
public final class SlowLoops {
  /**
   * Whether other code stands in for vector loops until they are compiled. Tests turn this off, to
   * be sure that they run those.
   */
  public static final boolean ARE_AVOIDED = !"off".equals(System.getProperty("balboa.warmup"));

  private static final Map<Object, String> NAMES = new WeakHashMap<>();

  private SlowLoops() {}

  /** Notes a loop that is waiting. */
  public static synchronized void add(Object loop, String name) {
    NAMES.put(loop, name);
  }

  /** Notes that a loop has been compiled. */
  public static synchronized void remove(Object loop) {
    NAMES.remove(loop);
  }

  /** Returns their names in order, each once. */
  public static synchronized List<String> names() {
    return List.copyOf(new TreeSet<>(NAMES.values()));
  }
}
