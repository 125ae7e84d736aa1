package dev.balboa.tensorflow.loaders;

import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;

/** Turns the nodes of an op into tensor calls. Users know it as {@code OpLoader}. */
@FunctionalInterface
public interface NodeLoader {
  /** Reads a node's attributes, and returns what the node computes. */
  Operation load(NodeView node);
}
