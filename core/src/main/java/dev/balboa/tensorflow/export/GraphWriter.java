package dev.balboa.tensorflow.export;

import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.NodeNames;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Collects the TensorFlow nodes that ops write for themselves. */
public final class GraphWriter {
  /** TensorFlow's SelectV2 stops at this rank, even if nothing is broadcast. */
  private static final int MOST_SELECT_AXES = 8;

  /** It adds float32 in one chain, whose error grows with the number of terms. */
  private static final long LONGEST_FLOAT32_SUM = 1 << 12;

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
  public final class Builder {
    private final String op;
    private final List<Port> inputs;
    private final Map<String, Object> attributes = new TreeMap<>();

    private Builder(String op, Port[] inputs) {
      this.op = op;
      this.inputs = List.of(inputs);
    }

    /** Sets an attribute; see {@link NodeData} for the types. */
    public Builder attr(String name, Object value) {
      attributes.put(name, value);
      return this;
    }

    /** Writes the node, and returns its first output. */
    public Port output(DType type) {
      return outputs(type)[0];
    }

    /** Writes the node, and returns its first outputs. */
    public Port[] outputs(DType... types) {
      String name = site.name(NodeNames.legal(current) + "/" + op);
      String xla = site.place().xla();
      // XLA cannot compile a list that grows, and fails the run if it is asked to.
      if (xla != null && !op.contains("TensorList")) {
        attr("_XlaCompile", true).attr("_XlaScope", xla);
      }
      site.write(name, op, inputs, attributes);
      Port[] ports = new Port[types.length];
      Arrays.setAll(ports, i -> site.own(new Port(name, types[i], Shape.unknown()).at(name, i)));
      return ports;
    }
  }

  /** Writes a value under the op's own name. */
  public Port named(Port value) {
    return site.pass(current, "Identity", value);
  }

  /** Writes a choice between two bodies that take the same operands. */
  public Port[] cond(
      Port predicate, Body whenTrue, Body whenFalse, List<Port> operands, Spec[] results) {
    return site.control()
        .cond(site, predicate, operands, branch(whenTrue, results), branch(whenFalse, results))
        .toArray(Port[]::new);
  }

  private static ControlLowering.Stage branch(Body body, Spec[] specs) {
    return (inside, operands) -> {
      List<Port> results = inside.body(body, operands);
      return IntStream.range(0, specs.length)
          .mapToObj(i -> results.get(i).withShape(specs[i].shape()))
          .toList();
    };
  }

  /** Writes a loop. */
  public Port[] loop(LoopOp loop, List<Port> inputs, Spec[] results) {
    return new LoopNodes(loop).write(site, inputs, results);
  }

  /** Starts a node with no attributes. */
  public Builder node(String op, Port... inputs) {
    return new Builder(op, inputs);
  }

  /** Starts a node whose {@code T} is its first input's type. */
  public Builder typed(String op, Port... inputs) {
    return node(op, inputs).attr("T", inputs[0].dtype());
  }

  /** Writes a node whose {@code T} and result have its first input's type. */
  public Port op(String op, Port... inputs) {
    return typed(op, inputs).output(inputs[0].dtype());
  }

  /** Writes a comparison or another test, whose {@code T} is its first input's type. */
  public Port test(String op, Port... inputs) {
    return typed(op, inputs).output(BOOL);
  }

  /** Writes an op on booleans. */
  public Port logical(String op, Port... inputs) {
    return node(op, inputs).output(BOOL);
  }

  /** Writes a choice that broadcasts. */
  public Port select(Port condition, Port whenTrue, Port whenFalse) {
    require().rankAtMost(MOST_SELECT_AXES, highestRank);
    DType type = whenTrue.dtype();
    return node("SelectV2", condition, whenTrue, whenFalse).attr("T", type).output(type);
  }

  /** Writes a constant. */
  public Port constant(Tensor value) {
    Port port =
        node("Const").attr("dtype", value.dtype()).attr("value", value).output(value.dtype());
    return new Port(port.name(), value.dtype(), value.shape());
  }

  /** Writes a scalar of another port's type. */
  public Port like(Port other, double value) {
    return constant(Scalars.of(current, other.dtype(), value).keep());
  }

  /** Writes an int64 scalar. */
  public Port integer(long value) {
    return constant(Scalars.ofBits(INT64, value).keep());
  }

  /** Writes an int32 scalar, for the ops that take no other. */
  public Port int32(int value) {
    return constant(Scalars.ofBits(INT32, value).keep());
  }

  /** Writes an int64 vector. */
  public Port integers(long... values) {
    return constant(Sizes.vector(values).keep());
  }

  /** Writes a cast, unless the type is right already. */
  public Port cast(Port input, DType type) {
    if (input.dtype() == type) {
      return input;
    }
    Port port = node("Cast", input).attr("SrcT", input.dtype()).attr("DstT", type).output(type);
    return new Port(port.name(), type, input.shape());
  }

  /**
   * Casts to a type for which TensorFlow has every kernel. That is also the type in which Balboa
   * computes, so casting the result back gives the same rounding and wrapping.
   */
  public Port widen(Port input) {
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
  public Port widenSigned(Port input) {
    return input.dtype() == DType.UINT64 ? cast(input, INT64) : widen(input);
  }

  /** Widens for a sum of so many terms, or of an unknown number for -1. */
  public Port widenForSum(Port input, long terms) {
    boolean isLong = terms < 0 || terms > LONGEST_FLOAT32_SUM;
    return isLong && input.dtype().isFloating() ? cast(input, DType.FLOAT64) : widen(input);
  }

  /** Writes the int64 vector of a value's sizes. */
  public Port shapeOf(Port input) {
    return typed("Shape", input).attr("out_type", INT64).output(INT64);
  }

  /** Writes the int64 size of an op's input along an axis. */
  public Port sizeOf(Port input, int axis) {
    long size = input.shape().size(axis);
    return size >= 0 ? integer(size) : gather(shapeOf(input), integer(axis), 0);
  }

  /** Writes a gather at positions that are not negative. */
  public Port gather(Port values, Port positions, int axis) {
    return node("GatherV2", values, positions, integer(axis))
        .attr("Tparams", values.dtype())
        .attr("Tindices", positions.dtype())
        .attr("Taxis", INT64)
        .output(values.dtype());
  }

  /** Writes a reshape to int64 sizes. */
  public Port reshape(Port input, Port sizes) {
    return typed("Reshape", input, sizes).attr("Tshape", INT64).output(input.dtype());
  }

  /** Writes a tensor of some int64 sizes that holds a scalar everywhere. */
  public Port fill(Port sizes, Port scalar) {
    return node("Fill", sizes, scalar)
        .attr("T", scalar.dtype())
        .attr("index_type", INT64)
        .output(scalar.dtype());
  }

  /** Writes the insertion of an axis of size 1. */
  public Port expandDims(Port input, int axis) {
    return typed("ExpandDims", input, int32(axis)).attr("Tdim", INT32).output(input.dtype());
  }

  /** Writes the int64 vector 0, 1, ... of some length. */
  public Port range(Port length) {
    return node("Range", integer(0), length, integer(1)).attr("Tidx", INT64).output(INT64);
  }

  /** Writes the bits of a float32 or float64 as an integer. */
  public Port bitsOf(Port input) {
    DType type = input.dtype() == FLOAT32 ? INT32 : INT64;
    return typed("Bitcast", input).attr("type", type).output(type);
  }

  /** Writes the float32 or float64 that has some bits. */
  public Port fromBits(Port bits) {
    DType type = bits.dtype() == INT32 ? FLOAT32 : DType.FLOAT64;
    return typed("Bitcast", bits).attr("type", type).output(type);
  }

  /** Returns the writer of checks that a run makes. */
  public RunChecks check() {
    return new RunChecks(this, current);
  }

  /** Writes whether a value has no elements. */
  public Port isEmpty(Port input) {
    return test("Equal", reduce("Prod", shapeOf(input), integers(0), false), integer(0));
  }

  /** Writes a block, given int64 vectors of its starts and sizes. */
  public Port slice(Port input, Port starts, Port sizes) {
    return typed("Slice", input, starts, sizes).attr("Index", INT64).output(input.dtype());
  }

  /** Writes values of one shape stacked along a new axis. */
  public Port pack(int axis, Port... parts) {
    return typed("Pack", parts).attr("N", parts.length).attr("axis", axis).output(parts[0].dtype());
  }

  /** Writes two or more values joined along an axis. */
  public Port concat(int axis, Port... parts) {
    Port[] inputs = Arrays.copyOf(parts, parts.length + 1);
    inputs[parts.length] = int32(axis);
    return typed("ConcatV2", inputs)
        .attr("N", parts.length)
        .attr("Tidx", INT32)
        .output(parts[0].dtype());
  }

  /** Writes the exchange of two axes of a value that has some rank. */
  public Port swapAxes(Port input, int rank, int first, int second) {
    long[] order = LongStream.range(0, rank).toArray();
    order[first] = second;
    order[second] = first;
    return first == second ? input : transpose(input, order);
  }

  /** Writes a permutation of the axes. */
  public Port transpose(Port input, long... order) {
    return typed("Transpose", input, integers(order)).attr("Tperm", INT64).output(input.dtype());
  }

  /** Writes a reduction over int64 axes. */
  public Port reduce(String op, Port input, Port axes, boolean keepDims) {
    Builder node = input.dtype() == BOOL ? node(op, input, axes) : typed(op, input, axes);
    return node.attr("Tidx", INT64).attr("keep_dims", keepDims).output(input.dtype());
  }

  /** Returns the refusals of what TensorFlow could not run. */
  public KernelLimits require() {
    return new KernelLimits(this);
  }

  /** Returns the exception for an op that has no faithful TensorFlow form. */
  public IllegalArgumentException refuse(String reason) {
    return new IllegalArgumentException("cannot export " + current + ": " + reason + ".");
  }
}
