package dev.balboa.tensorflow.export;

import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT16;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT8;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.transform.export.RecordedCalls;
import dev.balboa.internal.transform.trace.NodeNames;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Writes the TensorFlow nodes of one op. Axes and sizes are int32, which every consumer takes. */
final class GraphWriter {
  /** TensorFlow's SelectV2 stops at this rank, even if nothing is broadcast. */
  private static final int MOST_SELECT_AXES = 8;

  /** A larger constant is not widened in the file, so that 16-bit weights stay small. */
  private static final int LARGEST_WIDENED_CONSTANT = 1024;

  private final Site site;
  private final String current;
  private final int highestRank;

  /** Takes the name of the op whose nodes follow. */
  GraphWriter(Site site, String op) {
    this(site, op, 0);
  }

  /** Also takes the highest rank among the op's inputs and results. */
  GraphWriter(Site site, String op, int highestRank) {
    this.site = site;
    this.current = op;
    this.highestRank = highestRank;
  }

  /** A node whose attributes are being set. */
  final class Builder {
    private final String op;
    private final List<Port> inputs;
    private final Map<String, Object> attributes = new TreeMap<>();

    private Builder(String op, Port[] inputs) {
      this.op = op;
      this.inputs = List.of(inputs);
    }

    /** Sets an attribute; see {@link NodeData} for the types. */
    Builder attr(String name, Object value) {
      attributes.put(name, value);
      return this;
    }

    /** Writes the node, and returns its first output. */
    Port output(DType type) {
      return outputs(type)[0];
    }

    /** Writes the node, and returns its first outputs. */
    Port[] outputs(DType... types) {
      String name = site.name(NodeNames.legal(current) + "/" + op);
      Origin origin =
          new Origin(
              op, inputs, Map.copyOf(attributes), Trait.of(op, inputs, attributes, types[0]));
      String xla = site.place().xla();
      // A list passes through its loop, which is not compiled, and XLA fails on half of a list.
      if (xla != null && !op.contains("TensorList")) {
        attr("_XlaCompile", true).attr("_XlaScope", xla);
      }
      site.write(name, op, inputs, attributes);
      site.nodes().mayDrop(name);
      Port[] ports = new Port[types.length];
      Arrays.setAll(
          ports,
          i -> site.own(new Port(name, types[i], Shape.unknown()).at(name, i).withOrigin(origin)));
      return ports;
    }
  }

  /** Returns where the nodes go. */
  Site site() {
    return site;
  }

  /** Returns the writer of sizes and indices. */
  SizeNodes sizes() {
    return new SizeNodes(this);
  }

  /** Returns the writer of the arithmetic that TensorFlow's optimiser would regroup. */
  Arithmetic arithmetic() {
    return new Arithmetic(this);
  }

  /** Returns the refusals of what TensorFlow could not run. */
  KernelLimits require() {
    return new KernelLimits(this);
  }

  /** Returns the exception for an op that has no faithful TensorFlow form. */
  IllegalArgumentException refuse(String reason) {
    return new IllegalArgumentException("cannot export " + current + ": " + reason + ".");
  }

  /** Writes a value under the op's own name. */
  Port named(Port value) {
    return site.pass(current, "Identity", value);
  }

  /** Writes the nodes of some tensor calls on the ports. Calls on constants are folded. */
  Port inTensorCalls(Port[] inputs, Function<Tensor[], Tensor> calls) {
    Site inside = site.withScope(site.name(NodeNames.legal(current)));
    RecordedCalls<Port> recorded =
        RecordedCalls.of(
            inputs, x -> List.of(calls.apply(x)), new GraphWriter(inside, "constant")::constant);
    return inside.body(recorded.body(), recorded.arguments()).getFirst();
  }

  /** Writes the calls that a composite is made of. */
  Port expanded(Composite.Simple op, Port[] inputs) {
    return inTensorCalls(inputs, op::expand);
  }

  /** Starts a node with no attributes. */
  Builder node(String op, Port... inputs) {
    return new Builder(op, inputs);
  }

  /** Starts a node whose {@code T} is its first input's type. */
  Builder typed(String op, Port... inputs) {
    return node(op, inputs).attr("T", inputs[0].dtype());
  }

  /** Writes a node whose {@code T} and result have its first input's type. */
  Port op(String op, Port... inputs) {
    return typed(op, inputs).output(inputs[0].dtype());
  }

  /** Writes an element-wise op of a value and a scalar of its type. */
  Port op(String op, Port x, double scalar) {
    return op(op, x, like(x, scalar));
  }

  /** Writes a comparison or another test, whose {@code T} is its first input's type. */
  Port test(String op, Port... inputs) {
    return typed(op, inputs).output(BOOL);
  }

  /** Writes an op on booleans. */
  Port logical(String op, Port... inputs) {
    return node(op, inputs).output(BOOL);
  }

  /** Writes a choice that broadcasts. */
  Port select(Port condition, Port whenTrue, Port whenFalse) {
    require().rankAtMost(MOST_SELECT_AXES, highestRank);
    DType type = whenTrue.dtype();
    return node("SelectV2", condition, whenTrue, whenFalse).attr("T", type).output(type);
  }

  Port constant(Tensor value) {
    return node("Const")
        .attr("dtype", value.dtype())
        .attr("value", value.keep())
        .output(value.dtype())
        .withShape(value.shape());
  }

  /** Writes a scalar of another port's type. */
  Port like(Port other, double value) {
    return constant(Scalars.of(current, other.dtype(), value));
  }

  /** Writes an int64 scalar. */
  Port int64(long value) {
    return constant(Scalars.ofBits(INT64, value));
  }

  /** Writes an int32 scalar. */
  Port int32(long value) {
    require().fitsInt32(value);
    return constant(Scalars.ofBits(INT32, value));
  }

  /** Writes an int32 vector. */
  Port int32s(long... values) {
    Arrays.stream(values).forEach(require()::fitsInt32);
    return constant(Sizes.vector(values).cast(INT32));
  }

  /** Writes a cast, unless the type is right already, or the input is a constant. */
  Port cast(Port input, DType type) {
    if (input.dtype() == type) {
      return input;
    } else if (input.isFrom("Cast") && isExact(input.input(0).dtype(), input.dtype())) {
      Port cast = cast(input.input(0), type).withShape(input.shape());
      return input.has(Trait.NOT_NEGATIVE) && type == INT32 ? cast.with(Trait.NOT_NEGATIVE) : cast;
    }
    Tensor value = input.constant();
    if (value != null
        && (type.byteSize() <= input.dtype().byteSize()
            || value.shape().numElements() <= LARGEST_WIDENED_CONSTANT)) {
      return constant(value.cast(type));
    }
    return node("Cast", input)
        .attr("SrcT", input.dtype())
        .attr("DstT", type)
        .output(type)
        .withShape(input.shape());
  }

  /** NumPy calls int64 to float64 a safe cast too, and yet it rounds. */
  private static boolean isExact(DType from, DType to) {
    return from.canCast(to) && from.isFloating() == to.isFloating();
  }

  /**
   * Casts to a type for which TensorFlow has every kernel. That is also the type in which Balboa
   * computes, so casting the result back gives the same rounding and wrapping.
   */
  Port widen(Port input) {
    return cast(
        input,
        switch (input.dtype()) {
          case FLOAT16, BFLOAT16 -> FLOAT32;
          case BOOL, INT8, INT16, UINT8, UINT16 -> INT32;
          case UINT32 -> INT64;
          default -> input.dtype();
        });
  }

  /** Widens, and reads uint64 as int64: for ops that move elements, add them or multiply them. */
  Port widenSigned(Port input) {
    return input.dtype() == DType.UINT64 ? cast(input, INT64) : widen(input);
  }

  /** Writes a gather at positions that are not negative. */
  Port gather(Port values, Port positions, int axis) {
    return node("GatherV2", values, positions, int32(axis))
        .attr("Tparams", values.dtype())
        .attr("Tindices", positions.dtype())
        .attr("Taxis", INT32)
        .output(values.dtype());
  }

  /** Writes a reshape to int32 sizes. */
  Port reshape(Port input, Port sizes) {
    Tensor value = input.constant();
    Tensor known = sizes.constant();
    return value != null && known != null
        ? constant(value.reshape(known))
        : typed("Reshape", input, sizes).attr("Tshape", INT32).output(input.dtype());
  }

  /** Writes a tensor of some int32 sizes that holds a scalar everywhere. */
  Port fill(Port sizes, Port scalar) {
    return node("Fill", sizes, scalar)
        .attr("T", scalar.dtype())
        .attr("index_type", INT32)
        .output(scalar.dtype());
  }

  /** Writes the insertion of an axis of size 1. */
  Port expandDims(Port input, int axis) {
    Tensor value = input.constant();
    return value != null
        ? constant(value.expandDims(axis))
        : typed("ExpandDims", input, int32(axis)).attr("Tdim", INT32).output(input.dtype());
  }

  /** Writes the removal of an axis of size 1. */
  Port squeeze(Port input, int axis) {
    return typed("Squeeze", input).attr("squeeze_dims", new long[] {axis}).output(input.dtype());
  }

  /** Writes the vector 0, 1, ... of some length, in that length's type. */
  Port range(Port length) {
    return node("Range", like(length, 0), length, like(length, 1))
        .attr("Tidx", length.dtype())
        .output(length.dtype());
  }

  /** Writes a block, given int32 vectors of its starts and sizes. */
  Port slice(Port input, Port starts, Port sizes) {
    return typed("Slice", input, starts, sizes).attr("Index", INT32).output(input.dtype());
  }

  /** Writes zeros around a value, given an int32 matrix of the widths before and after. */
  Port pad(Port input, Port widths) {
    return widths.isZero()
        ? input
        : typed("Pad", input, widths).attr("Tpaddings", INT32).output(input.dtype());
  }

  /** Writes values of one shape stacked along a new axis. */
  Port pack(int axis, Port... parts) {
    List<Tensor> values =
        Arrays.stream(parts).map(Port::constant).filter(Objects::nonNull).toList();
    if (values.size() == parts.length) {
      return constant(Balboa.stack(values, axis));
    }
    return typed("Pack", parts).attr("N", parts.length).attr("axis", axis).output(parts[0].dtype());
  }

  /** Writes two or more values joined along an axis. */
  Port concat(int axis, Port... parts) {
    Port[] inputs = Arrays.copyOf(parts, parts.length + 1);
    inputs[parts.length] = int32(axis);
    return typed("ConcatV2", inputs)
        .attr("N", parts.length)
        .attr("Tidx", INT32)
        .output(parts[0].dtype());
  }

  /** Writes equal parts along an axis. */
  Port[] split(Port input, int parts, int axis) {
    return node("Split", int32(axis), input)
        .attr("T", input.dtype())
        .attr("num_split", parts)
        .outputs(Collections.nCopies(parts, input.dtype()).toArray(DType[]::new));
  }

  /** Writes the reversal of an axis. */
  Port reverse(Port input, int axis) {
    Port wide = widenSigned(input);
    return typed("ReverseV2", wide, int32s(axis)).attr("Tidx", INT32).output(wide.dtype());
  }

  /** Writes the exchange of two axes of a value that has some rank. */
  Port swapAxes(Port input, int rank, int first, int second) {
    long[] order = LongStream.range(0, rank).toArray();
    order[first] = second;
    order[second] = first;
    return transpose(input, order);
  }

  /** Writes a permutation of the axes. */
  Port transpose(Port input, long... order) {
    return Arrays.equals(order, LongStream.range(0, order.length).toArray())
        ? input
        : typed("Transpose", input, int32s(order)).attr("Tperm", INT32).output(input.dtype());
  }

  /** Writes a reduction over some axes. */
  Port reduce(String op, Port input, boolean keepDims, long... axes) {
    return reduce(op, input, keepDims, int32s(axes));
  }

  /** Writes a reduction over the axes in an int32 vector. */
  Port reduce(String op, Port input, boolean keepDims, Port axes) {
    Builder node = input.dtype() == BOOL ? node(op, input, axes) : typed(op, input, axes);
    return node.attr("Tidx", INT32).attr("keep_dims", keepDims).output(input.dtype());
  }
}
