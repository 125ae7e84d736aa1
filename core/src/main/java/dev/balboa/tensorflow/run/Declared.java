package dev.balboa.tensorflow.run;

import dev.balboa.GraphValue;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.tensorflow.builtins.StringPool;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.Attributes;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Outputs;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Wiring;
import dev.balboa.tensorflow.wire.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * What a graph declares about an output. For a variable, it is about the value.
 *
 * @param type its type, or DT_INVALID if that is unknown
 * @param shape what is known of its shape
 */
public record Declared(DataType type, Shape shape) {
  /** Up to this version, a placeholder's empty shape meant that nothing was known. */
  private static final int LAST_WITHOUT_SCALARS = 21;

  /** Returns whether a node has a value only when it is fed. */
  public static boolean isInput(Vertex node) {
    return node.op().equals("Placeholder") || node.op().equals("PlaceholderV2");
  }

  static Declared of(Edge output, Wiring graph, int producer) {
    NodeView node = output.node().view();
    if (node.op().startsWith("Placeholder") || VariableStore.declares(node.op())) {
      Shape shape = node.shape("shape", Shape.unknown());
      boolean isLegacy =
          node.op().equals("Variable")
              || (node.op().equals("Placeholder") && producer <= LAST_WITHOUT_SCALARS);
      return new Declared(
          node.has("dtype") ? node.dataType("dtype") : DataType.DT_INVALID,
          isLegacy && shape.rank() == 0 ? Shape.unknown() : shape);
    }
    Outputs outputs = graph.outputsOf(output.node());
    boolean isKnown = outputs != null && output.port() < outputs.count();
    return new Declared(
        outputs != null && isKnown ? outputs.type(output.port()) : DataType.DT_INVALID,
        Shape.unknown());
  }

  /** Returns a feed, or throws if it does not fit. */
  Tensor check(String op, String name, @Nullable GraphValue feed, StringPool pool) {
    if (feed instanceof ByteStrings strings) {
      if (!isText() || !shape.isCompatibleWith(feed.shape())) {
        String problem =
            "%s: \"%s\" takes %s%s, not string %s."
                .formatted(
                    op,
                    name,
                    Attributes.text(type),
                    shape.rank() < 0 ? "" : " " + shape,
                    feed.shape());
        throw isText() ? new InvalidShapeException(problem) : new IllegalArgumentException(problem);
      }
      return pool.encode(strings);
    }
    return check(op, name, (Tensor) feed);
  }

  boolean isText() {
    return type == DataType.DT_STRING || type == DataType.DT_STRING_REF;
  }

  private Tensor check(String op, String name, @Nullable Tensor feed) {
    if (feed == null) {
      throw new IllegalArgumentException("%s: the feed for \"%s\" is null.".formatted(op, name));
    }
    Dispatch.usable(op, feed);
    boolean fits = shape.isCompatibleWith(feed.shape());
    if (fits && (type == DataType.DT_INVALID || DataTypes.fromMessage(type) == feed.dtype())) {
      return feed instanceof Tracer ? EnsureShape.to(op, '"' + name + '"', feed, shape) : feed;
    }
    String problem =
        "%s: \"%s\" takes %s%s, not %s."
            .formatted(
                op,
                name,
                Attributes.text(type),
                shape.rank() < 0 ? "" : " " + shape,
                Spec.of(feed));
    throw fits
        ? new IllegalArgumentException(
            problem + (isText() ? " Feed it Strings, with evaluate." : " Cast it first."))
        : new InvalidShapeException(problem);
  }
}
