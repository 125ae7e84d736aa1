package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT32;

import java.util.Arrays;

/** Writes nodes that fail a run where an eager call would throw, and TensorFlow would go on. */
public final class RunChecks {
  private final GraphWriter graph;
  private final String op;

  RunChecks(GraphWriter graph, String op) {
    this.graph = graph;
    this.op = op;
  }

  /**
   * Writes a value that fails with a message unless a bool scalar holds. Unlike an Assert, which
   * deployment tools strip, CheckNumerics needs no string tensor.
   */
  public Port that(Port condition, String complaint, Port value) {
    Port flag = graph.cast(condition, FLOAT32);
    Port check =
        graph
            .typed("CheckNumerics", graph.op("Log", flag))
            .attr("message", op + ": " + complaint)
            .output(FLOAT32);
    return graph.op("Identity", value, check.asControl()).withShape(value.shape());
  }

  /** Writes a value that fails with a message unless every one of some truth values holds. */
  public Port all(Port conditions, String complaint, Port value) {
    Port flat = graph.reshape(conditions, graph.integers(-1));
    return that(graph.reduce("All", flat, graph.integers(0), false), complaint, value);
  }

  /** Writes a value that fails if some of its axes are empty. Known sizes are taken as checked. */
  public Port notEmpty(Port value, long[] axes, String complaint) {
    if (Arrays.stream(axes).allMatch(axis -> value.shape().size((int) axis) >= 0)) {
      return value;
    }
    Port sizes = graph.gather(graph.shapeOf(value), graph.integers(axes), 0);
    return all(graph.test("Greater", sizes, graph.integer(0)), complaint, value);
  }

  /**
   * Writes a value that fails unless its last size is a multiple of another's size along an axis.
   * Known sizes are taken as checked.
   */
  public Port channels(Port value, int multiple, Port other, int axis) {
    int last = value.rank() - 1;
    if (value.shape().size(last) >= 0 && other.shape().size(axis) >= 0) {
      return value;
    }
    Port expected = graph.op("Mul", graph.sizeOf(other, axis), graph.integer(multiple));
    return that(
        graph.test("Equal", graph.sizeOf(value, last), expected),
        "the last axis of the input does not fit the weights",
        value);
  }
}
