package dev.balboa.tensorflow.loaders;

import dev.balboa.tensorflow.nodes.NodeView;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The loader of each op. A family's loader is a switch on the op, behind a lambda, so that a model
 * pays for loading only the classes and lambdas of its own ops.
 */
public final class Registry {
  private static final Map<String, Loader> LOADERS = new ConcurrentHashMap<>();

  static {
    MathFamilies.register();
    NetworkFamilies.register();
  }

  private Registry() {}

  /** Registers a family of built-in ops, whose names are separated by spaces or line breaks. */
  static void family(String ops, Loader loader) {
    for (String op : ops.strip().replace('\n', ' ').split(" ", -1)) {
      if (LOADERS.put(op, loader) != null) {
        throw new AssertionError(op + " is in two families");
      }
    }
  }

  /** Returns the error for a family's switch that lacks one of the family's ops. */
  static AssertionError notInFamily(NodeView node) {
    return new AssertionError(node.op() + " is listed for a family that lacks it");
  }

  /** Adds or replaces a loader. */
  public static void register(String op, Loader loader) {
    LOADERS.put(op, loader);
  }

  /** Returns an op's loader, if it has one. */
  public static Optional<Loader> find(String op) {
    return Optional.ofNullable(LOADERS.get(op));
  }

  /** Returns the ops that have a loader. */
  public static Set<String> ops() {
    return Collections.unmodifiableSet(LOADERS.keySet());
  }
}
