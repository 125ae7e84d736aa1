package dev.balboa.internal.transform.trace;

import org.jspecify.annotations.Nullable;

/**
 * Where in a program a call was made, within its own graph or body.
 *
 * @param scope the name scopes around it, each followed by a slash
 * @param xla the name of the XLA context around it, if any
 */
public record Place(String scope, @Nullable String xla) {
  /** Outside every name scope and XLA context. */
  public static final Place NONE = new Place("", null);

  /**
   * Returns a place that lies inside this one. The outermost XLA context is the one that counts.
   */
  public Place around(Place inner) {
    return new Place(scope + inner.scope, xla != null ? xla : inner.xla);
  }
}
