package dev.balboa.testing;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Traced;
import dev.balboa.tensorflow.ControlFlow;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.tensorflow.EagerSession;
import org.tensorflow.Graph;
import org.tensorflow.Operand;
import org.tensorflow.OperationBuilder;
import org.tensorflow.Result;
import org.tensorflow.Session;
import org.tensorflow.Tensor;
import org.tensorflow.ndarray.buffer.DataBuffers;
import org.tensorflow.op.Ops;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.types.TBool;
import org.tensorflow.types.TFloat64;
import org.tensorflow.types.TInt64;
import org.tensorflow.types.family.TType;

/** TensorFlow itself: its ops called one by one, as an oracle, and its session for our graphs. */
public final class Tf implements AutoCloseable {
  private final EagerSession session = EagerSession.create();
  private final Ops ops = Ops.create(session);

  /**
   * An attribute, given among an op's inputs.
   *
   * @param name its name
   * @param value a String, Boolean, Integer, Float, long[] or DataType
   */
  public record Attr(String name, Object value) {}

  /** Opens an eager session. */
  public Tf() {}

  /** Returns an attribute. */
  public static Attr attr(String name, Object value) {
    return new Attr(name, value);
  }

  /**
   * Runs an op, and returns its first output. An argument is an operand, a list of them, an {@link
   * Attr}, or an int, int[], int[][] or double for a constant.
   */
  public Operand<?> op(String type, Object... arguments) {
    OperationBuilder builder = session.opBuilder(type, type, ops.scope());
    for (Object argument : arguments) {
      switch (argument) {
        case Attr(String name, Object value) -> set(builder, name, value);
        case List<?> list ->
            builder.addInputList(
                list.stream()
                    .map(this::operand)
                    .map(Operand::asOutput)
                    .toArray(org.tensorflow.Output<?>[]::new));
        default -> builder.addInput(operand(argument).asOutput());
      }
    }
    return builder.build().output(0);
  }

  /** Returns a scalar of another operand's type. */
  public Operand<?> like(Operand<?> other, double value) {
    return cast(ops.constant(value), other.asOutput().dataType());
  }

  /** Casts an operand. */
  public Operand<?> cast(Operand<?> input, DataType type) {
    return op("Cast", input, attr("DstT", type));
  }

  /** Returns a constant. */
  public Operand<?> constant(Values values) {
    try (TType tensor = tensor(values)) {
      return ops.constantOf(tensor);
    }
  }

  /** Returns an operand's values. */
  public Values read(Operand<?> operand) {
    DataType type = operand.asOutput().dataType();
    return values(
        switch (type) {
          case DT_INT32 -> cast(operand, DataType.DT_INT64).asTensor();
          case DT_FLOAT -> cast(operand, DataType.DT_DOUBLE).asTensor();
          default -> operand.asTensor();
        });
  }

  /** Runs a trace's export on float64, int64 or bool inputs, with outputs of those types. */
  public static List<Values> run(Traced<?, ?> traced, List<Values> inputs) {
    GraphDef def = TfSession.graphDef(traced, ControlFlow.FUNCTIONAL);
    return run(def, traced.inputNames(), inputs, traced.outputNames());
  }

  /** Runs a graph, feeding and fetching by name, and checks that it loads back to the same. */
  public static List<Values> run(
      GraphDef def, List<String> feeds, List<Values> inputs, List<String> fetches) {
    List<Values> theirs = inSession(def, feeds, inputs, fetches);
    return new LoadedBack(def).check(feeds, inputs, fetches, theirs);
  }

  /** Returns what an export gives in TensorFlow, and when loaded back, for the caller to check. */
  public static Map<String, List<Values>> runBoth(Traced<?, ?> traced, List<Values> inputs) {
    return runBoth(TfSession.graphDef(traced, ControlFlow.FUNCTIONAL), traced, inputs);
  }

  /** The same for some export of a trace. */
  public static Map<String, List<Values>> runBoth(
      GraphDef def, Traced<?, ?> traced, List<Values> inputs) {
    return Map.of(
        "exported ",
        inSession(def, traced.inputNames(), inputs, traced.outputNames()),
        "loaded back ",
        new LoadedBack(def).run(traced.inputNames(), inputs, traced.outputNames()));
  }

  /** Runs a graph in TensorFlow alone, with its optimiser on. */
  public static List<Values> inSession(
      GraphDef def, List<String> feeds, List<Values> inputs, List<String> fetches) {
    List<TType> fed = inputs.stream().map(Tf::tensor).toList();
    try (Graph graph = new Graph()) {
      graph.importGraphDef(def);
      try (Session session = new Session(graph)) {
        Session.Runner runner = session.runner();
        for (int i = 0; i < fed.size(); i++) {
          runner.feed(feeds.get(i), fed.get(i));
        }
        fetches.forEach(runner::fetch);
        try (Result result = runner.run()) {
          List<Values> outputs = new ArrayList<>();
          for (int i = 0; i < fetches.size(); i++) {
            outputs.add(values(result.get(i)));
          }
          return outputs;
        }
      }
    } finally {
      fed.forEach(TType::close);
    }
  }

  @Override
  public void close() {
    session.close();
  }

  private Operand<?> operand(Object argument) {
    return switch (argument) {
      case Integer number -> ops.constant(number);
      case Double number -> ops.constant(number);
      case int[] vector -> ops.constant(vector);
      case int[][] matrix -> ops.constant(matrix);
      default -> (Operand<?>) argument;
    };
  }

  private static void set(OperationBuilder builder, String name, Object value) {
    switch (value) {
      case String text -> builder.setAttr(name, text);
      case Boolean flag -> builder.setAttr(name, flag);
      case Integer number -> builder.setAttr(name, number.longValue());
      case Float number -> builder.setAttr(name, number.floatValue());
      case long[] list -> builder.setAttr(name, list);
      default -> builder.setAttr(name, (DataType) value);
    }
  }

  static TType tensor(Values values) {
    ByteBuffer bytes =
        ByteBuffer.allocate(values.data().length * values.type().byteSize())
            .order(ByteOrder.nativeOrder());
    for (double value : values.data()) {
      switch (values.type()) {
        case BOOL -> bytes.put((byte) value);
        case INT64 -> bytes.putLong((long) value);
        default -> bytes.putDouble(value);
      }
    }
    Class<? extends TType> type =
        values.type() == DType.BOOL
            ? TBool.class
            : values.type() == DType.INT64 ? TInt64.class : TFloat64.class;
    var shape = org.tensorflow.ndarray.Shape.of(values.shape().toArray());
    return values.data().length == 0
        ? Tensor.of(type, shape)
        : Tensor.of(type, shape, DataBuffers.of(bytes.array(), true, false));
  }

  static Values values(Tensor tensor) {
    DType type =
        switch (tensor.dataType()) {
          case DT_BOOL -> DType.BOOL;
          case DT_INT64 -> DType.INT64;
          case DT_DOUBLE -> DType.FLOAT64;
          default -> throw new IllegalArgumentException("cannot read " + tensor.dataType());
        };
    Shape shape = Shape.of(tensor.shape().asArray());
    byte[] raw = new byte[(int) shape.numElements() * type.byteSize()];
    if (raw.length > 0) {
      tensor.asRawTensor().data().read(raw);
    }
    ByteBuffer bytes = ByteBuffer.wrap(raw).order(ByteOrder.nativeOrder());
    double[] data = new double[(int) shape.numElements()];
    for (int i = 0; i < data.length; i++) {
      data[i] =
          type == DType.BOOL
              ? bytes.get()
              : type == DType.INT64 ? (double) bytes.getLong() : bytes.getDouble();
    }
    return new Values(type, shape, data);
  }
}
