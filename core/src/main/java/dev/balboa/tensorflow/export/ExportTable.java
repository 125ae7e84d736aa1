package dev.balboa.tensorflow.export;

import dev.balboa.Shape;
import dev.balboa.internal.ops.elementwise.Binary;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.elementwise.Unary;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The TensorFlow form of every op. A form is keyed by the op's class or, for the element-wise ops
 * that are constants of {@link Unary} and {@link Binary}, by the op itself.
 */
final class ExportTable {
  /** Writes the nodes of an op that has any number of results. */
  @FunctionalInterface
  interface Rule<T extends Op> {
    Port[] write(T op, GraphWriter graph, Port[] inputs, Spec[] results);
  }

  /** Writes the nodes of an op that has one result. */
  @FunctionalInterface
  interface SimpleRule<T extends Op> {
    Port write(T op, GraphWriter graph, Port[] inputs, Spec result);
  }

  private static final ExportTable TABLE = new ExportTable();

  private final Map<Object, Rule<Op>> rules = new HashMap<>();

  private ExportTable() {
    ArrayExports.addTo(this);
    BinaryExports.addTo(this);
    ComplexExports.addTo(this);
    ControlExports.addTo(this);
    ElementwiseExports.addTo(this);
    IndexingExports.addTo(this);
    LinalgExports.addTo(this);
    NetworkExports.addTo(this);
    ProductExports.addTo(this);
    ReductionExports.addTo(this);
    SortingExports.addTo(this);
    UnaryExports.addTo(this);
  }

  /** Writes an op's nodes. A result may be left in another type than the op's own. */
  static Port[] write(Op op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Rule<Op> rule =
        TABLE.rules.get(op instanceof Unary || op instanceof Binary ? op : op.getClass());
    if (rule == null) {
      throw graph.refuse("it has no TensorFlow form");
    }
    return rule.write(op, graph, inputs, results);
  }

  /** Returns the classes and the constants that have a form. */
  static Set<Object> keys() {
    return Set.copyOf(TABLE.rules.keySet());
  }

  <T extends Op> void addAll(Class<T> type, Rule<T> rule) {
    put(type, (op, graph, inputs, results) -> rule.write(type.cast(op), graph, inputs, results));
  }

  <T extends Op> void add(Class<T> type, SimpleRule<T> rule) {
    addAll(
        type,
        (op, graph, inputs, results) -> new Port[] {rule.write(op, graph, inputs, results[0])});
  }

  /** Adds the form of a class of ops that broadcast their inputs. */
  <T extends Pointwise> void addPointwise(Class<T> type, SimpleRule<T> rule) {
    put(
        type,
        broadcasting(
            (op, graph, inputs, result) -> rule.write(type.cast(op), graph, inputs, result)));
  }

  /** Adds the form of one op that broadcasts its inputs. */
  void addPointwise(Pointwise op, SimpleRule<Op> rule) {
    put(op, broadcasting(rule));
  }

  private static Rule<Op> broadcasting(SimpleRule<Op> rule) {
    return (op, graph, inputs, results) -> {
      Shape[] shapes = Arrays.stream(inputs).map(Port::shape).toArray(Shape[]::new);
      graph.require().broadcastable(results[0].shape(), shapes);
      return new Port[] {rule.write(op, graph, inputs, results[0])};
    };
  }

  private void put(Object key, Rule<Op> rule) {
    if (rules.put(key, rule) != null) {
      throw new IllegalStateException(key + " has two TensorFlow forms.");
    }
  }
}
