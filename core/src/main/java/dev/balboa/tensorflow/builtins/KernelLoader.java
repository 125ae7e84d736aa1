package dev.balboa.tensorflow.builtins;

import dev.balboa.tensorflow.nodes.NodeView;

/** Makes the kernels for the nodes of a built-in op. */
@FunctionalInterface
interface KernelLoader {
  Kernel load(NodeView node, Surroundings graph);
}
