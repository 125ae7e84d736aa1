package dev.balboa.onnx.export;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT16;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT64;
import static dev.balboa.DType.UINT8;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.transform.export.RecordedCalls;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.Node;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.wire.OnnxTypes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Writes the nodes of one graph. */
final class NodeWriter {
  private final Names names;
  private final List<OnnxNode> nodes = new ArrayList<>();
  private final Map<String, Wire> transposes = new HashMap<>();

  /** The user's ops that are being written, the outermost first. */
  private final Deque<String> calls = new ArrayDeque<>();

  NodeWriter(Names names) {
    this.names = names;
  }

  /** Returns a writer for a branch, or for the body of a loop. */
  NodeWriter inner() {
    return new NodeWriter(names);
  }

  Wire parameter(DType type, Shape shape) {
    return Wire.of(names.fresh("parameter"), type, shape);
  }

  IllegalArgumentException refuse(String reason) {
    return new IllegalArgumentException(
        "export: %s cannot be written as ONNX: %s."
            .formatted(calls.isEmpty() ? "the graph" : calls.getFirst(), reason));
  }

  List<Wire> node(String op, Map<String, Object> attributes, List<Wire> inputs, List<DType> types) {
    List<Wire> outputs =
        types.stream()
            .map(type ->
                new Wire(names.fresh(op), type, Shape.unknown(), null, op, inputs, attributes))
            .toList();
    add(op, attributes, inputs, outputs.stream().map(Wire::name).toList());
    return outputs;
  }

  private void add(
      String op, Map<String, Object> attributes, List<Wire> inputs, List<String> outputs) {
    nodes.add(
        new OnnxNode(
            outputs.getFirst(),
            op,
            ModelWriter.OPSET,
            inputs.stream().map(Wire::name).toList(),
            outputs,
            attributes));
  }

  Wire typed(DType type, String op, Map<String, Object> attributes, Wire... inputs) {
    return node(op, attributes, List.of(inputs), List.of(type)).getFirst();
  }

  /** Writes a node whose result has the type of its first input. */
  Wire op(String op, Map<String, Object> attributes, Wire... inputs) {
    return typed(inputs[0].dtype(), op, attributes, inputs);
  }

  Wire op(String op, Wire... inputs) {
    return op(op, Map.of(), inputs);
  }

  Wire test(String op, Wire... inputs) {
    return typed(BOOL, op, Map.of(), inputs);
  }

  Wire constant(Tensor value) {
    if (!(value instanceof Dense) || value.dtype().isComplex()) {
      throw refuse(
          "it has a complex constant, or captured a tensor of an enclosing grad, vmap or trace");
    }
    return names.constant(value);
  }

  Wire integers(long... values) {
    return constant(Sizes.vector(values));
  }

  Wire like(Wire x, double value) {
    return constant(tensor(value).cast(x.dtype()));
  }

  Wire shapeOf(Wire x) {
    return x.shape().isFullyDefined()
        ? integers(x.shape().toArray())
        : typed(INT64, "Shape", Map.of(), x)
            .withShape(x.rank() < 0 ? Shape.unknown(1) : Shape.vector(x.rank()));
  }

  Wire cast(Wire x, DType type) {
    if (x.dtype() == type) {
      return x;
    }
    Tensor value = x.constant();
    boolean folds = value != null && (value.rank() == 0 || type.byteSize() <= x.dtype().byteSize());
    return value != null && folds
        ? constant(value.cast(type))
        : typed(type, "Cast", Map.of("to", (long) OnnxTypes.number(type)), x).withShape(x.shape());
  }

  /** Casts to a type that holds all values, and that runtimes have kernels for. */
  Wire widen(Wire x) {
    return cast(
        x,
        switch (x.dtype()) {
          case FLOAT16, BFLOAT16 -> FLOAT32;
          case BOOL, INT8, INT16, UINT8, UINT16 -> INT32;
          case UINT32 -> INT64;
          default -> x.dtype();
        });
  }

  /** As {@link #widen}, for an op whose bits are the same with or without a sign. */
  Wire widenSigned(Wire x) {
    return x.dtype() == UINT64 ? cast(x, INT64) : widen(x);
  }

  Wire where(Wire condition, Wire a, Wire b) {
    Wire first = widenSigned(a);
    return cast(
        typed(first.dtype(), "Where", Map.of(), condition, first, widenSigned(b)), a.dtype());
  }

  Wire reshape(Wire x, Wire sizes) {
    return op(
        "Reshape",
        sizes.isAlways(each -> each.ne(0)) ? Map.of() : Map.of("allowzero", 1L),
        x,
        sizes);
  }

  /** Joins transposes that follow each other, and folds that of a constant. */
  Wire transpose(Wire x, long... order) {
    long[] earlier = x.order();
    if (Arrays.equals(order, LongStream.range(0, order.length).toArray())) {
      return x;
    }
    if (earlier.length > 0) {
      return transpose(
              x.inputs().getFirst(),
              LongStream.of(order).map(axis -> earlier[(int) axis]).toArray())
          .withShape(permuted(x.shape(), order));
    }
    Tensor value = x.constant();
    return transposes.computeIfAbsent(
        Arrays.toString(order) + x.name(),
        _ ->
            value != null
                ? constant(
                    value.permuteDims(LongStream.of(order).mapToInt(axis -> (int) axis).toArray()))
                : op("Transpose", Map.of("perm", order), x).withShape(permuted(x.shape(), order)));
  }

  static Shape permuted(Shape shape, long[] order) {
    return Shape.of(
        LongStream.of(order).map(axis -> shape.rank() < 0 ? -1 : shape.size((int) axis)).toArray());
  }

  /** Writes a form that is given in tensor calls. */
  Wire calls(Function<Tensor[], Tensor> form, Wire... inputs) {
    return allCalls(x -> List.of(form.apply(x)), inputs).getFirst();
  }

  List<Wire> allCalls(Function<Tensor[], List<Tensor>> form, Wire... inputs) {
    RecordedCalls<Wire> recorded = RecordedCalls.of(inputs, form, this::constant);
    return body(recorded.body(), recorded.arguments());
  }

  /** Writes a body's nodes, and returns its results. */
  List<Wire> body(Body body, List<Wire> arguments) {
    List<List<Wire>> values = new ArrayList<>();
    Function<Node.Value, Wire> wire = value -> values.get(value.node()).get(value.index());
    for (Node node : body.nodes()) {
      values.add(
          switch (node) {
            case Node.Input input ->
                List.of(arguments.get(values.size()).withShape(input.spec().shape()));
            case Node.Capture capture -> List.of(constant(capture.tensor()));
            default -> call((Node.Call) node, node.inputs().stream().map(wire).toList());
          });
    }
    return body.results().stream().map(wire).toList();
  }

  /** Writes a call. Its form may leave a result in another type. */
  List<Wire> call(Node.Call call, List<Wire> inputs) {
    calls.addLast(call.op().name());
    List<Wire> results =
        FormTable.write(call.op(), this, inputs.toArray(Wire[]::new), call.results());
    calls.removeLast();
    return IntStream.range(0, results.size())
        .mapToObj(i ->
            cast(results.get(i), call.results().get(i).dtype())
                .withShape(call.results().get(i).shape()))
        .toList();
  }

  /** Ends a graph inside a node, each of whose outputs needs a node of its own. */
  Block finishInner(List<Wire> inputs, List<Wire> results) {
    return finish(
        inputs, results, results.stream().map(_ -> names.fresh("result")).toList(), Map.of());
  }

  /** Ends the graph, without the nodes and the constants that no output needs. */
  Block finish(
      List<Wire> inputs,
      List<Wire> results,
      List<String> outputNames,
      Map<String, Object> constants) {
    List<TensorInfo> outputs = new ArrayList<>();
    for (Wire result : results) {
      String name = outputNames.get(outputs.size());
      add("Identity", Map.of(), List.of(result), List.of(name));
      outputs.add(Wire.of(name, result.dtype(), result.shape()).info());
    }
    Set<String> needed = new HashSet<>(outputNames);
    List<OnnxNode> live = new ArrayList<>();
    for (OnnxNode node : nodes.reversed()) {
      if (node.outputs().stream().anyMatch(needed::contains)) {
        needed.addAll(node.reads());
        live.add(node);
      }
    }
    Map<String, Object> used = new LinkedHashMap<>(constants);
    used.keySet().retainAll(needed);
    return Block.of(
        inputs.stream().map(Wire::info).toList(), used, Set.of(), live.reversed(), outputs);
  }
}
