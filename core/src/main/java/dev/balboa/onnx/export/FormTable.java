package dev.balboa.onnx.export;

import dev.balboa.internal.ops.elementwise.Binary;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.elementwise.Unary;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * The ONNX form of each op, keyed by its class or, for an element-wise constant, by itself. A
 * composite with none is written as its calls.
 */
final class FormTable {
  /** Writes the nodes of an op that has any number of results. */
  @FunctionalInterface
  interface Form<T extends Op> {
    List<Wire> write(T op, NodeWriter graph, Wire[] inputs, List<Spec> results);
  }

  /** Writes the nodes of an op that has one result. */
  @FunctionalInterface
  interface SimpleForm<T extends Op> {
    Wire write(T op, NodeWriter graph, Wire[] inputs, Spec result);
  }

  private static final FormTable TABLE = new FormTable();

  private final Map<Object, Form<Op>> forms = new HashMap<>();

  private FormTable() {
    UnaryForms.addTo(this);
    BinaryForms.addTo(this);
    ArrayForms.addTo(this);
    IndexingForms.addTo(this);
    ReductionForms.addTo(this);
    ProductForms.addTo(this);
    LayerForms.addTo(this);
    WindowForms.addTo(this);
    ControlForms.addTo(this);
  }

  static List<Wire> write(Op op, NodeWriter graph, Wire[] inputs, List<Spec> results) {
    if (results.stream().anyMatch(result -> result.dtype().isComplex())
        || Stream.of(inputs).anyMatch(input -> input.dtype().isComplex())) {
      throw graph.refuse("runtimes have no complex type. Take and return the parts");
    }
    Form<Op> form =
        TABLE.forms.get(op instanceof Unary || op instanceof Binary ? op : op.getClass());
    if (form != null) {
      return op instanceof Pointwise
          ? ChannelsFirst.elementWise(
              graph,
              inputs,
              results.getFirst(),
              (moved, spec) -> form.write(op, graph, moved, List.of(spec)).getFirst())
          : form.write(op, graph, inputs, results);
    }
    if (op instanceof Composite composite) {
      return graph.allCalls(x -> List.of(composite.expandAll(x)), inputs);
    }
    throw graph.refuse("no op computes it faithfully");
  }

  <T extends Op> void addAll(Class<T> type, Form<T> form) {
    forms.put(
        type, (op, graph, inputs, results) -> form.write(type.cast(op), graph, inputs, results));
  }

  <T extends Op> void add(Class<T> type, SimpleForm<T> form) {
    addAll(
        type,
        (op, graph, inputs, results) -> List.of(form.write(op, graph, inputs, results.getFirst())));
  }

  void add(Pointwise op, BiFunction<NodeWriter, Wire[], Wire> form) {
    forms.put(op, (_, graph, inputs, _) -> List.of(form.apply(graph, inputs)));
  }
}
