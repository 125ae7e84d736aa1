package dev.balboa.graph;

import dev.balboa.internal.transform.context.WhileRegion;
import dev.balboa.tensorflow.wire.ContextProtos;
import java.util.List;
import java.util.Optional;

/**
 * A {@code whileLoop} or a {@code scan}. Its name is that of its frame, and its guards are constant
 * {@code Enter} nodes.
 */
public sealed interface WhileContext extends Context permits WhileRegion {
  /** Returns how many iterations TensorFlow may run at once. */
  int parallelIterations();

  /** Returns the name of the {@code LoopCond} tensor. There is none while tracing. */
  Optional<String> loopCondition();

  /** Returns the names of the state's {@code Enter} tensors. There are none while tracing. */
  List<String> loopEnters();

  /** Returns the names of the state's {@code Exit} tensors. There are none while tracing. */
  List<String> loopExits();

  /**
   * Returns a serialized WhileContextDef, with the branches and loops inside this one nested in it.
   *
   * @param exportScope a name scope, or {@code ""} for none. Tensors beyond it are left out, and it
   *     is stripped from the names of the rest.
   * @throws IllegalArgumentException if this context lies outside that scope
   * @throws IllegalStateException if this context is a trace's, not one of {@link Graph#contexts}
   */
  default byte[] toProto(String exportScope) {
    return ContextProtos.toBytes((WhileRegion) this, exportScope);
  }

  /**
   * Returns the loop that a serialized WhileContextDef describes, with its {@link #innerContexts}.
   *
   * @param importScope a name scope to put before every name, or {@code ""} for none
   * @throws IllegalArgumentException if the bytes are no valid WhileContextDef
   */
  static WhileContext fromProto(byte[] def, String importScope) {
    return ContextProtos.loop(def, importScope);
  }
}
