package dev.balboa.tensorflow.export;

import dev.balboa.DType;

/**
 * Makes an export give NaN for a matrix that is not finite, as the kernels do. TensorFlow's own ops
 * variously fail, or give 0 or some other number, so they get the identity in its place.
 */
final class FiniteGuard {
  private final GraphWriter graph;
  private final Port matrices;
  private final Port finite;

  FiniteGuard(GraphWriter graph, Port matrices) {
    this.graph = graph;
    this.matrices = matrices;
    this.finite =
        graph.reduce("All", graph.test("IsFinite", matrices), graph.integers(-2, -1), false);
  }

  /** Returns the guard for an op that reads only the lower triangle. */
  static FiniteGuard ofLower(GraphWriter graph, Port matrices) {
    return new FiniteGuard(
        graph,
        graph
            .typed("MatrixBandPart", matrices, graph.integer(-1), graph.integer(0))
            .attr("Tindex", DType.INT64)
            .output(matrices.dtype()));
  }

  /** Writes what TensorFlow's op may be given. */
  Port input() {
    Port ones = graph.op("OnesLike", graph.op("MatrixDiagPart", matrices));
    Port identity = graph.op("MatrixSetDiag", graph.op("ZerosLike", matrices), ones);
    return graph.select(mask(2), matrices, identity);
  }

  /** Writes a result that has so many axes for each matrix. */
  Port result(Port result, int axes) {
    return graph.select(mask(axes), result, graph.like(result, Double.NaN));
  }

  private Port mask(int axes) {
    Port mask = finite;
    for (int i = 0; i < axes; i++) {
      mask = graph.expandDims(mask, -1);
    }
    return mask;
  }
}
