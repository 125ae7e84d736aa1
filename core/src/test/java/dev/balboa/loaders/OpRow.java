package dev.balboa.loaders;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.testing.Expect;
import dev.balboa.testing.TfGraph;
import dev.balboa.testing.TfNodes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.tensorflow.exceptions.TFInvalidArgumentException;
import org.tensorflow.exceptions.TensorFlowException;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/**
 * One node with its inputs, which TensorFlow and a loaded graph must agree on. Type and count
 * attributes follow from the inputs, and those not given are left out, as in a stripped file.
 *
 * {@snippet :
 * op("Sum", floats(2, 3), fixed(ints(1))).with("keep_dims", true)
 * }
 */
final class OpRow {
  /** An input that stays a constant under jit, such as an axis. */
  record Fixed(Tensor value) {}

  private final String op;
  private final List<Object> inputs;
  private final Map<String, Object> attributes = new LinkedHashMap<>();
  private boolean compiles = true;
  private boolean isRefused;
  private int outputs = Integer.MAX_VALUE;
  private BiConsumer<List<Tensor>, List<Tensor>> comparison = this::compare;
  private double tolerance;
  private Supplier<List<Tensor>> reference = () -> runInTensorFlow(graphDef(new TreeMap<>()));

  private OpRow(String op, List<Object> inputs) {
    this.op = op;
    this.inputs = inputs;
  }

  /** Makes a row. An input is a tensor, a {@link Fixed}, or a List of those for a list input. */
  static OpRow op(String op, Object... inputs) {
    return new OpRow(op, List.of(inputs));
  }

  static Fixed fixed(Tensor value) {
    return new Fixed(value);
  }

  /** Returns float32 normal numbers that depend on the sizes alone. */
  static Tensor floats(long... sizes) {
    return rng(Arrays.hashCode(sizes)).standardNormal(sizes);
  }

  /** Returns an int32 vector. */
  static Tensor ints(int... values) {
    return tensor(values);
  }

  String op() {
    return op;
  }

  OpRow with(String attribute, Object value) {
    attributes.put(attribute, value);
    return this;
  }

  /**
   * Marks an op that reads the values of inputs that are not fixed, so that jit cannot trace it.
   */
  OpRow eagerOnly() {
    compiles = false;
    return this;
  }

  /** Marks inputs that TensorFlow refuses, and that we must too. */
  OpRow refused() {
    isRefused = true;
    return this;
  }

  /**
   * For a fused op with no kernel in plain TensorFlow: gives the ops whose results it must equal.
   */
  OpRow fusing(OpRow first, UnaryOperator<Tensor> rest) {
    reference = () -> first.reference.get().stream().map(rest).toList();
    return this;
  }

  /** Compares only the first outputs, where the rest are TensorFlow's scratch space. */
  OpRow firstOutputs(int count) {
    outputs = count;
    return this;
  }

  /**
   * Sets the error allowed, relative to 1 + |expected|, where TensorFlow itself is that far off.
   */
  OpRow within(double error) {
    tolerance = error;
    return this;
  }

  /** Replaces the comparison of TensorFlow's outputs with ours, where no one answer is right. */
  OpRow comparing(BiConsumer<List<Tensor>, List<Tensor>> theirsAndOurs) {
    comparison = theirsAndOurs;
    return this;
  }

  void check() throws IOException {
    Map<String, Tensor> feeds = new TreeMap<>();
    GraphDef def = graphDef(feeds);
    if (isRefused) {
      assertThatThrownBy(() -> runInTensorFlow(def))
          .isInstanceOfAny(TensorFlowException.class, TFInvalidArgumentException.class);
      assertThatThrownBy(() -> GraphFiles.read(def.toByteArray()).run(feeds, List.of("op:0")))
          .isInstanceOfAny(
              IllegalArgumentException.class,
              IndexOutOfBoundsException.class,
              ArithmeticException.class);
      return;
    }
    List<Tensor> expected = reference.get();
    List<String> names = IntStream.range(0, expected.size()).mapToObj(i -> "op:" + i).toList();
    Graph graph = GraphFiles.read(def.toByteArray());
    comparison.accept(expected, graph.run(feeds, names));
    if (compiles) {
      comparison.accept(
          expected, jit((Map<String, Tensor> fed) -> graph.run(fed, names)).apply(feeds));
    }
  }

  private List<Tensor> runInTensorFlow(GraphDef def) {
    try (TfGraph graph = new TfGraph(def)) {
      return graph.fetch(graph.outputsOf("op").stream().limit(outputs).toList());
    }
  }

  private void compare(List<Tensor> expected, List<Tensor> actual) {
    for (int i = 0; i < expected.size(); i++) {
      Tensor want = expected.get(i);
      Tensor got = actual.get(i);
      String context = this + ", output " + i;
      assertEquals(Spec.of(want), Spec.of(got), context);
      if (want.dtype().isComplex()) {
        compare(List.of(want.real(), want.imag()), List.of(got.real(), got.imag()));
      } else if (!want.dtype().isFloating()) {
        assertArrayEquals(want.toLongArray(), got.toLongArray(), context);
      } else if (tolerance == 0) {
        Expect.close(want, got, context);
      } else {
        double[] wanted = want.toDoubleArray();
        double[] found = got.toDoubleArray();
        for (int k = 0; k < wanted.length; k++) {
          double allowed = Double.isFinite(wanted[k]) ? tolerance * (1 + Math.abs(wanted[k])) : 0;
          assertEquals(wanted[k], found[k], allowed, context);
        }
      }
    }
  }

  private GraphDef graphDef(Map<String, Tensor> feeds) {
    OpDef definition = TfNodes.definition(op);
    GraphDef.Builder graph = GraphDef.newBuilder();
    graph
        .getVersionsBuilder()
        .setProducer(
            definition.hasDeprecation() ? definition.getDeprecation().getVersion() - 1 : 1000);
    NodeDef.Builder node = NodeDef.newBuilder().setName("op").setOp(op);
    for (int i = 0; i < inputs.size(); i++) {
      List<DType> types = new ArrayList<>();
      for (Object member : inputs.get(i) instanceof List<?> list ? list : List.of(inputs.get(i))) {
        String name = "in" + node.getInputCount();
        Tensor value = member instanceof Fixed fixed ? fixed.value() : (Tensor) member;
        graph.addNode(TfNodes.constant(name, value));
        node.addInput(name);
        types.add(value.dtype());
        if (member instanceof Tensor) {
          feeds.put(name, value);
        }
      }
      TfNodes.inferAttributes(definition.getInputArg(i), types, node);
    }
    attributes.forEach((name, value) -> node.putAttr(name, TfNodes.attribute(value)));
    return graph.addNode(node).build();
  }

  @Override
  public String toString() {
    return op + describe(inputs) + (attributes.isEmpty() ? "" : " " + describe(attributes));
  }

  private static String describe(Object value) {
    return switch (value) {
      case Fixed fixed -> describe(fixed.value());
      case Tensor tensor -> Spec.of(tensor).toString();
      case long[] list -> Arrays.toString(list);
      case int[] list -> Arrays.toString(list);
      case List<?> list -> list.stream().map(OpRow::describe).toList().toString();
      case Map<?, ?> map ->
          map.entrySet().stream()
              .map(e -> e.getKey() + "=" + describe(e.getValue()))
              .toList()
              .toString();
      default -> value.toString();
    };
  }
}
