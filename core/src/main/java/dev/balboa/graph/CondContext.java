package dev.balboa.graph;

import dev.balboa.internal.transform.context.CondRegion;
import dev.balboa.tensorflow.wire.ContextProtos;
import java.util.Optional;

/** One branch of a {@code cond}. Its guards are {@code Switch} nodes. */
public sealed interface CondContext extends Context permits CondRegion {
  /** Returns the value of the predicate for which this branch runs. */
  boolean branch();

  /** Returns the name of the predicate in the dataflow form. There is none while tracing. */
  Optional<String> predicate();

  /**
   * Returns a serialized CondContextDef, with the branches and loops inside this one nested in it.
   *
   * @param exportScope a name scope, or {@code ""} for none. Tensors beyond it are left out, and it
   *     is stripped from the names of the rest.
   * @throws IllegalArgumentException if this context lies outside that scope
   * @throws IllegalStateException if this context is a trace's, not one of {@link Graph#contexts}
   */
  default byte[] toProto(String exportScope) {
    return ContextProtos.toBytes((CondRegion) this, exportScope);
  }

  /**
   * Returns the branch that a serialized CondContextDef describes, with its {@link #innerContexts}.
   *
   * @param importScope a name scope to put before every name, or {@code ""} for none
   * @throws IllegalArgumentException if the bytes are no valid CondContextDef
   */
  static CondContext fromProto(byte[] def, String importScope) {
    return ContextProtos.branch(def, importScope);
  }
}
