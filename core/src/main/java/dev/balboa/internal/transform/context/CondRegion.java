package dev.balboa.internal.transform.context;

import dev.balboa.graph.CondContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One branch of a {@code cond}. */
public final class CondRegion extends Region implements CondContext {
  private final boolean branch;
  private final @Nullable String predicate;

  /** Makes a context with no values. The predicate has a name only in the dataflow form. */
  public CondRegion(
      String name, @Nullable Region outer, boolean branch, @Nullable String predicate) {
    super(name, outer);
    this.branch = branch;
    this.predicate = predicate;
  }

  @Override
  public boolean branch() {
    return branch;
  }

  @Override
  public Optional<String> predicate() {
    return Optional.ofNullable(predicate);
  }
}
