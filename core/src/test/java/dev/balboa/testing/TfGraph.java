package dev.balboa.testing;

import com.google.protobuf.ByteString;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.RawBytes;
import dev.balboa.tensorflow.wire.DataTypes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tensorflow.Graph;
import org.tensorflow.Result;
import org.tensorflow.Session;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.OptimizerOptions;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;
import org.tensorflow.types.TString;

/**
 * A graph in a TensorFlow session that rewrites nothing. Results come back serialized, since
 * TensorFlow Java has no class for several of the types.
 */
public final class TfGraph implements AutoCloseable {
  private final Graph graph = new Graph();
  private final Session session;
  private int fetched;

  /** Imports a graph. */
  public TfGraph(GraphDef def) {
    graph.importGraphDef(def);
    session = new Session(graph, withoutRewrites());
  }

  static ConfigProto withoutRewrites() {
    ConfigProto.Builder config = ConfigProto.newBuilder();
    config.getGraphOptionsBuilder().getRewriteOptionsBuilder().setDisableMetaOptimizer(true);
    config
        .getGraphOptionsBuilder()
        .getOptimizerOptionsBuilder()
        .setOptLevel(OptimizerOptions.Level.L0);
    return config.build();
  }

  /** Returns the names of a node's outputs. */
  public List<String> outputsOf(String node) {
    return IntStream.range(0, graph.operation(node).numOutputs())
        .mapToObj(i -> node + ":" + i)
        .toList();
  }

  /** Runs a node for its effect. */
  public void target(String name) {
    session.runner().addTarget(name).run().close();
  }

  /** Returns some tensors. */
  public List<Tensor> fetch(List<String> names) {
    Session.Runner runner = session.runner();
    for (String name : names) {
      runner.fetch(
          graph
              .opBuilder("SerializeTensor", "fetch" + fetched++, graph.baseScope())
              .addInput(graph.output(name))
              .build()
              .output(0));
    }
    try (Result result = runner.run()) {
      List<Tensor> values = new ArrayList<>();
      for (int i = 0; i < names.size(); i++) {
        values.add(tensor(TensorProto.parseFrom(((TString) result.get(i)).asBytes().getObject())));
      }
      return values;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns TensorFlow's type for one of ours. */
  public static DataType type(DType type) {
    return DataType.valueOf(DataTypes.toMessage(type).name());
  }

  /** Returns a shape's message. */
  public static TensorShapeProto shape(Shape shape) {
    try {
      return TensorShapeProto.parseFrom(shape.toProto());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a tensor's message. */
  public static TensorProto message(Tensor tensor) {
    byte[] bytes = new byte[(int) tensor.shape().numElements() * tensor.dtype().byteSize()];
    RawBytes.copyTo(tensor, MemorySegment.ofArray(bytes), ByteOrder.LITTLE_ENDIAN);
    return TensorProto.newBuilder()
        .setDtype(type(tensor.dtype()))
        .setTensorShape(shape(tensor.shape()))
        .setTensorContent(ByteString.copyFrom(bytes))
        .build();
  }

  private static Tensor tensor(TensorProto message) {
    return RawBytes.toTensor(
        MemorySegment.ofArray(message.getTensorContent().toByteArray()),
        ByteOrder.LITTLE_ENDIAN,
        Stream.of(DType.values())
            .filter(type -> type(type) == message.getDtype())
            .findAny()
            .orElseThrow(),
        Shape.fromProto(message.getTensorShape().toByteArray()).toArray());
  }

  @Override
  public void close() {
    session.close();
    graph.close();
  }
}
