package dev.balboa.graph;

import dev.balboa.internal.transform.context.XlaRegion;

/**
 * Calls that TensorFlow is asked to compile together: their nodes carry {@code _XlaCompile} and
 * {@code _XlaScope}. It has no guards and no pivot, and changes nothing when Balboa runs the graph.
 *
 * {@snippet :
 * trace(x -> XlaContext.create("layer").add(() -> x.matmul(w).relu()), placeholder("x", FLOAT32, -1, 2));
 * }
 */
public sealed interface XlaContext extends Context permits XlaRegion {
  /**
   * Makes a context inside the current one. Its name gets a number if it is taken.
   *
   * @throws IllegalStateException if this thread is not tracing
   */
  static XlaContext create(String name) {
    return XlaRegion.create(name);
  }
}
