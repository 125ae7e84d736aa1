package dev.balboa.tensorflow;

import static dev.balboa.tensorflow.NodeDraft.Takes.ANY;
import static dev.balboa.tensorflow.NodeDraft.Takes.FLOATS;
import static dev.balboa.tensorflow.NodeDraft.Takes.INDICES;
import static dev.balboa.tensorflow.NodeDraft.Takes.NARROW_FLOATS;
import static dev.balboa.tensorflow.NodeDraft.Takes.NUMBERS;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.transform.trace.NodeNames;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Builds TensorFlow nodes one by one, for a GraphDef whose names and ops must be just so. To export
 * a computation, {@code trace} it instead.
 *
 * {@snippet :
 * GraphNode x = NodeDefs.placeholder("x", FLOAT32, Shape.of(-1, 2));
 * GraphNode w = NodeDefs.constant("w", tensor(new float[][] {{1, 2}, {3, 4}}));
 * GraphNode y = NodeDefs.relu("y", NodeDefs.matmul("product", x, w));
 * NodeDefs.write(List.of(y), Path.of("model.pb"));
 * }
 *
 * <p>Each builder takes the node's name first, and works out type attributes from the inputs. A
 * name that TensorFlow would refuse, or inputs of the wrong kind of type, throw {@link
 * IllegalArgumentException}. Shapes are left for TensorFlow to check. The ops follow TensorFlow's
 * rules, not NumPy's: nothing is promoted.
 */
public final class NodeDefs {
  /** Which operands of a matrix product are transposed first. */
  public enum Transposed {
    /** Neither. */
    NEITHER,
    /** The left one. */
    LEFT,
    /** The right one. */
    RIGHT,
    /** Both. */
    BOTH
  }

  /** What becomes of the axes that a reduction runs over. */
  public enum ReducedAxes {
    /** They go. */
    DROPPED,
    /** They stay, with size 1. */
    KEPT
  }

  private NodeDefs() {}

  /**
   * Returns a binary GraphDef of some nodes and of all that they need.
   *
   * @throws IllegalArgumentException if two nodes have one name, or the graph takes 2 GB or more
   */
  public static byte[] toBytes(List<GraphNode> nodes) {
    return toBytes(nodes, GraphFormat.BINARY);
  }

  /** Returns what {@link #write} would put in a file. A MetaGraphDef gets no signature. */
  public static byte[] toBytes(List<GraphNode> nodes, GraphFormat format) {
    return NodeAssembly.toBytes(nodes, format);
  }

  /**
   * Writes some nodes and all that they need, in the format that the file's extension names. The
   * file is replaced in one step.
   */
  public static void write(List<GraphNode> nodes, Path file) throws IOException {
    byte[] bytes = toBytes(nodes, GraphFormat.of(file));
    AtomicFiles.write(file, channel -> Channels.newOutputStream(channel).write(bytes));
  }

  /** Returns a {@code Placeholder}, whose sizes or rank may be unknown. */
  public static GraphNode placeholder(String name, DType dtype, Shape shape) {
    return new NodeDraft(name, "Placeholder")
        .attr("dtype", Objects.requireNonNull(dtype, "dtype"))
        .attr("shape", Objects.requireNonNull(shape, "shape"))
        .build(dtype, 1);
  }

  /** Returns a {@code Const} with a tensor's type, shape and values. */
  public static GraphNode constant(String name, Tensor value) {
    return new NodeDraft(name, "Const")
        .attr("dtype", value.dtype())
        .attr("value", Dispatch.values("constant", value).keep())
        .build(value.dtype(), 1);
  }

  /** Returns an {@code Identity}. */
  public static GraphNode identity(String name, NodeOutput x) {
    return new NodeDraft(name, "Identity").operands(ANY, x).build();
  }

  /** Returns a {@code Relu}. */
  public static GraphNode relu(String name, NodeOutput x) {
    return new NodeDraft(name, "Relu").operands(NUMBERS, x).build();
  }

  /** Returns a {@code Tanh}. */
  public static GraphNode tanh(String name, NodeOutput x) {
    return new NodeDraft(name, "Tanh").operands(FLOATS, x).build();
  }

  /** Returns a {@code Sigmoid}. */
  public static GraphNode sigmoid(String name, NodeOutput x) {
    return new NodeDraft(name, "Sigmoid").operands(FLOATS, x).build();
  }

  /** Returns a {@code Floor}. */
  public static GraphNode floor(String name, NodeOutput x) {
    return new NodeDraft(name, "Floor").operands(FLOATS, x).build();
  }

  /** Returns an {@code Rsqrt}: 1 over the square root. */
  public static GraphNode rsqrt(String name, NodeOutput x) {
    return new NodeDraft(name, "Rsqrt").operands(FLOATS, x).build();
  }

  /** Returns a {@code Softmax} along the last axis. */
  public static GraphNode softmax(String name, NodeOutput x) {
    return new NodeDraft(name, "Softmax").operands(FLOATS, x).build();
  }

  /** Returns a {@code LogSoftmax} along the last axis. */
  public static GraphNode logSoftmax(String name, NodeOutput x) {
    return new NodeDraft(name, "LogSoftmax").operands(FLOATS, x).build();
  }

  /** Returns an {@code Add}, with broadcasting. */
  public static GraphNode add(String name, NodeOutput x, NodeOutput y) {
    return new NodeDraft(name, "Add").operands(NUMBERS, x, y).build();
  }

  /** Returns a {@code Sub}, with broadcasting. */
  public static GraphNode subtract(String name, NodeOutput x, NodeOutput y) {
    return new NodeDraft(name, "Sub").operands(NUMBERS, x, y).build();
  }

  /** Returns a {@code Mul}, with broadcasting. */
  public static GraphNode multiply(String name, NodeOutput x, NodeOutput y) {
    return new NodeDraft(name, "Mul").operands(NUMBERS, x, y).build();
  }

  /** Returns a {@code RealDiv} of floats, with broadcasting. */
  public static GraphNode realDiv(String name, NodeOutput x, NodeOutput y) {
    return new NodeDraft(name, "RealDiv").operands(FLOATS, x, y).build();
  }

  /** Returns an {@code AddN} of two or more inputs of one shape. */
  public static GraphNode addN(String name, List<? extends NodeOutput> inputs) {
    return new NodeDraft(name, "AddN").operandList(NUMBERS, inputs).build();
  }

  /** Returns a {@code MatMul} of two matrices. */
  public static GraphNode matmul(String name, NodeOutput a, NodeOutput b) {
    return matmul(name, a, b, Transposed.NEITHER);
  }

  /** Returns a {@code MatMul} that may transpose its operands first. */
  public static GraphNode matmul(String name, NodeOutput a, NodeOutput b, Transposed transposed) {
    boolean both = transposed.equals(Transposed.BOTH);
    return new NodeDraft(name, "MatMul")
        .operands(NUMBERS, a, b)
        .attr("transpose_a", both || transposed == Transposed.LEFT)
        .attr("transpose_b", both || transposed == Transposed.RIGHT)
        .build();
  }

  /** Returns a {@code BiasAdd} of a vector along the last axis. */
  public static GraphNode biasAdd(String name, NodeOutput value, NodeOutput bias) {
    return biasAdd(name, value, bias, DataFormat.NHWC);
  }

  /** Returns a {@code BiasAdd} of a vector along a format's channel axis. */
  public static GraphNode biasAdd(
      String name, NodeOutput value, NodeOutput bias, DataFormat format) {
    return new NodeDraft(name, "BiasAdd")
        .operands(NUMBERS, value, bias)
        .attr("data_format", format.name())
        .build();
  }

  /** Returns a {@code Conv2D} with a filter of {@code [height, width, in, out]}. */
  public static GraphNode conv2d(
      String name, NodeOutput images, NodeOutput filter, Sliding sliding) {
    return new NodeDraft(name, "Conv2D")
        .operands(NUMBERS, images, filter)
        .attrs(sliding.attributes())
        .build();
  }

  /** Returns a {@code MaxPool} over windows of some height and width. */
  public static GraphNode maxPool(
      String name, NodeOutput images, int height, int width, Sliding sliding) {
    return new NodeDraft(name, "MaxPool")
        .operands(NUMBERS, images)
        .attrs(sliding.poolAttributes(height, width))
        .build();
  }

  /**
   * Returns an {@code AvgPool} over windows of some height and width. Padding does not count in an
   * average, and the op takes none from {@link Sliding#padded}.
   */
  public static GraphNode avgPool(
      String name, NodeOutput images, int height, int width, Sliding sliding) {
    return new NodeDraft(name, "AvgPool")
        .require(
            !sliding.isExplicit(), "takes only Sliding.same or valid. Put a pad node before it")
        .operands(FLOATS, images)
        .attrs(sliding.poolAttributes(height, width))
        .build();
  }

  /**
   * Returns an {@code LRN} of NHWC images: each element over {@code (bias + alpha * s)^beta}, where
   * {@code s} sums the squares of the channels that lie within a radius of its own.
   */
  public static GraphNode lrn(
      String name, NodeOutput images, int radius, double bias, double alpha, double beta) {
    return new NodeDraft(name, "LRN")
        .require(radius >= 0, "the radius must not be negative, but is " + radius)
        .operands(NARROW_FLOATS, images)
        .attr("depth_radius", radius)
        .attr("bias", (float) bias)
        .attr("alpha", (float) alpha)
        .attr("beta", (float) beta)
        .build();
  }

  /** Returns a {@code Reshape} to a vector of sizes, of which one may be -1. */
  public static GraphNode reshape(String name, NodeOutput x, NodeOutput sizes) {
    return new NodeDraft(name, "Reshape").operands(ANY, x).indices("Tshape", sizes).build();
  }

  /** Returns a {@code Squeeze} of some axes, or with none given of all that have size 1. */
  public static GraphNode squeeze(String name, NodeOutput x, int... axes) {
    return new NodeDraft(name, "Squeeze")
        .operands(ANY, x)
        .attr("squeeze_dims", IntStream.of(axes).asLongStream().toArray())
        .build();
  }

  /** Returns an {@code ExpandDims}. Its axis is a constant named {@code name/axis}. */
  public static GraphNode expandDims(String name, NodeOutput x, int axis) {
    return new NodeDraft(name, "ExpandDims")
        .operands(ANY, x)
        .indices("Tdim", axis("ExpandDims", name, axis))
        .build();
  }

  /** Returns a {@code Transpose} by a vector that gives, for each new axis, the old one. */
  public static GraphNode transpose(String name, NodeOutput x, NodeOutput order) {
    return new NodeDraft(name, "Transpose").operands(ANY, x).indices("Tperm", order).build();
  }

  /** Returns a {@code Pad} with zeros, by a {@code [rank, 2]} matrix of widths before and after. */
  public static GraphNode pad(String name, NodeOutput x, NodeOutput widths) {
    return new NodeDraft(name, "Pad").operands(ANY, x).indices("Tpaddings", widths).build();
  }

  /** Returns a {@code Mean} over an axis or a vector of them, which it drops. */
  public static GraphNode reduceMean(String name, NodeOutput x, NodeOutput axes) {
    return reduceMean(name, x, axes, ReducedAxes.DROPPED);
  }

  /** Returns a {@code Mean} over an axis or a vector of them. */
  public static GraphNode reduceMean(
      String name, NodeOutput x, NodeOutput axes, ReducedAxes reduced) {
    return new NodeDraft(name, "Mean")
        .operands(NUMBERS, x)
        .indices("Tidx", axes)
        .attr("keep_dims", reduced.equals(ReducedAxes.KEPT))
        .build();
  }

  /**
   * Returns a {@code ConcatV2} of two or more inputs. Its axis is a constant named {@code
   * name/axis}.
   */
  public static GraphNode concat(String name, List<? extends NodeOutput> inputs, int axis) {
    return new NodeDraft(name, "ConcatV2")
        .operandList(ANY, inputs)
        .indices("Tidx", axis("ConcatV2", name, axis))
        .build();
  }

  /**
   * Returns a {@code Split} into equal parts, each an {@linkplain GraphNode#output output}. Its
   * axis is a constant named {@code name/axis}.
   */
  public static GraphNode split(String name, NodeOutput x, int parts, int axis) {
    return new NodeDraft(name, "Split")
        .require(parts >= 1, "there must be at least 1 part, not " + parts)
        .input(axis("Split", name, axis))
        .operands(ANY, x)
        .attr("num_split", parts)
        .build(x.dtype(), parts);
  }

  /** Returns a {@code Shape}: the input's sizes as an int32 vector. */
  public static GraphNode shape(String name, NodeOutput x) {
    return shape(name, x, DType.INT32);
  }

  /** Returns a {@code Shape} of int32 or int64. */
  public static GraphNode shape(String name, NodeOutput x, DType dtype) {
    return new NodeDraft(name, "Shape")
        .operands(ANY, x)
        .type("out_type", INDICES, dtype, "the result")
        .build(dtype, 1);
  }

  /** Returns a {@code RandomUniform} of floats in [0, 1), which differ from session to session. */
  public static GraphNode randomUniform(String name, NodeOutput sizes, DType dtype) {
    return uniform(name, sizes, dtype).build(dtype, 1);
  }

  /** Returns a {@code RandomUniform} that draws the same numbers in every session. */
  public static GraphNode randomUniform(String name, NodeOutput sizes, DType dtype, long seed) {
    // To TensorFlow, two seeds of 0 mean no seed.
    return uniform(name, sizes, dtype)
        .attr("seed", seed)
        .attr("seed2", seed == 0 ? Integer.MAX_VALUE : seed)
        .build(dtype, 1);
  }

  private static NodeDraft uniform(String name, NodeOutput sizes, DType dtype) {
    return new NodeDraft(name, "RandomUniform")
        .operands(INDICES, sizes)
        .type("dtype", FLOATS, dtype, "the result");
  }

  private static GraphNode axis(String op, String owner, int axis) {
    NodeNames.check(op, owner);
    return constant(owner + "/axis", Balboa.tensor(axis));
  }
}
