package dev.balboa.tensorflow.run;

import dev.balboa.tensorflow.builtins.Kernel;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Vertex;

/**
 * One node. It reads its data inputs and then its control inputs. It writes its control edge, and
 * then its outputs as far as any is read.
 */
final class NodeStep extends ProgramStep {
  final Vertex node;
  final Kernel kernel;
  final int inputCount;

  NodeStep(Vertex node, Kernel kernel, int[] reads, int[] writes) {
    super(reads, writes);
    this.node = node;
    this.kernel = kernel;
    this.inputCount = node.inputs().size();
  }

  /** Returns the output that decides a Switch. All of one {@code cond} have the same. */
  Edge predicate() {
    return node.inputs().get(1).source();
  }
}
