package dev.balboa.internal.transform.collection;

import dev.balboa.internal.transform.trace.NodeNames;

/**
 * An export or import scope. It works on the names of nodes and tensors, and keeps a control
 * input's {@code ^} or a colocation's {@code loc:@} in front.
 */
public final class ScopePrefix {
  /** Holds every name, and changes none. */
  public static final ScopePrefix NONE = new ScopePrefix("");

  private static final String UNBOUND = "$unbound_inputs_";

  /** Empty, or ending in a slash, so that {@code s} does not hold {@code s2/z}. */
  private final String prefix;

  private ScopePrefix(String prefix) {
    this.prefix = prefix;
  }

  /** Returns the scope of a name, which may end in a slash. The empty name gives {@link #NONE}. */
  public static ScopePrefix of(String op, String scope) {
    if (scope.isEmpty()) {
      return NONE;
    }
    NodeNames.check(op, scope);
    return new ScopePrefix(scope.endsWith("/") ? scope : scope + "/");
  }

  /** Returns whether a name lies in this scope. */
  public boolean holds(String name) {
    return name.startsWith(prefix, markLength(name));
  }

  /** Takes this scope off a name. One that lies outside stays as it is. */
  public String strip(String name) {
    int mark = markLength(name);
    return holds(name) ? name.substring(0, mark) + name.substring(mark + prefix.length()) : name;
  }

  /** Puts a name into this scope. The empty name, which stands for none, stays empty. */
  public String prepend(String name) {
    return name.isEmpty() ? name : insert(prefix, name);
  }

  /** Returns a node's input as exported: stripped, or else marked as one that import must map. */
  public String input(String name) {
    return holds(name) ? strip(name) : insert(UNBOUND, name);
  }

  private static String insert(String text, String name) {
    int mark = markLength(name);
    return name.substring(0, mark) + text + name.substring(mark);
  }

  private static int markLength(String name) {
    return name.startsWith("^") ? 1 : name.startsWith("loc:@") ? "loc:@".length() : 0;
  }

  @Override
  public String toString() {
    return prefix;
  }
}
