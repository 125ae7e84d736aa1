package dev.balboa.tensorflow;

import dev.balboa.tensorflow.nodes.NodeView;

/** A node as a user's loader gets it. It keeps the packages below from depending on this one. */
final class UserNode extends NodeView implements OpNode {
  UserNode(NodeView node) {
    super(node.def(), node.inputCount());
  }
}
