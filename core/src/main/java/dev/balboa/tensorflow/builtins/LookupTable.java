package dev.balboa.tensorflow.builtins;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.INT64;
import static dev.balboa.internal.tensor.ByteStrings.listed;

import dev.balboa.GraphValue;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table from integers or strings to numbers or strings. Threads may share it. */
public final class LookupTable {
  private final String name;
  private final boolean isMutable;
  private final DataType keyType;
  private final DataType valueType;
  private final Shape valueShape;
  private final StringPool.Lasting strings;
  private volatile @Nullable Content content;
  private volatile String whyEmpty =
      "has not been initialised. Run its initialiser first, with runTargets.";

  /**
   * What a table holds.
   *
   * @param keys a vector of different keys
   * @param values a row for each
   */
  public record Entries(GraphValue keys, GraphValue values) {}

  /**
   * The entries, ready for lookups.
   *
   * @param rows the row of each {@link Long} or {@link String}
   * @param sorted the keys as ascending int64 numbers, for a table that never changes
   * @param sortedValues its values in that order, with strings as their numbers
   */
  private record Content(
      Entries entries,
      Map<Object, Integer> rows,
      @Nullable Tensor sorted,
      @Nullable Tensor sortedValues) {}

  LookupTable(NodeView node, StringPool.Lasting strings) {
    this.name = node.name();
    this.isMutable = node.op().startsWith("Mutable");
    this.keyType = node.dataType("key_dtype");
    this.valueType = node.dataType("value_dtype");
    this.valueShape = node.shape("value_shape", Shape.scalar());
    this.strings = strings;
    if (keyType != DataType.DT_STRING && !node.type("key_dtype").isInteger()) {
      throw node.unsupported("key_dtype");
    }
    if (isMutable) {
      set(
          new Entries(
              none(node, "key_dtype", Shape.vector(0)),
              none(node, "value_dtype", Shape.vector(0).concatenateWith(valueShape))));
    }
  }

  private static GraphValue none(NodeView node, String attribute, Shape shape) {
    return node.dataType(attribute) == DataType.DT_STRING
        ? new ByteStrings(shape, List.of())
        : zeros(node.type(attribute), shape);
  }

  /** Returns whether nodes of an op stand for tables. */
  public static boolean declares(String op) {
    return switch (op) {
      case "HashTable",
          "HashTableV2",
          "MutableHashTable",
          "MutableHashTableV2",
          "MutableHashTableOfTensors",
          "MutableHashTableOfTensorsV2",
          "MutableDenseHashTableV2" ->
          true;
      default -> false;
    };
  }

  /** Returns whether ops may change it after its initialiser. */
  public boolean isMutable() {
    return isMutable;
  }

  /** Returns the type of its keys. */
  public DataType keyType() {
    return keyType;
  }

  /** Returns the type of its values. */
  public DataType valueType() {
    return valueType;
  }

  /** Returns what it holds, or null if it has not been initialised. */
  public @Nullable Entries entriesOrNull() {
    Content now = content;
    return now == null ? null : now.entries();
  }

  /** Sets what a lookup is told while it has not been initialised. */
  public void setWhyEmpty(String reason) {
    whyEmpty = reason;
  }

  Entries entries() {
    return content().entries();
  }

  private Content content() {
    Content now = content;
    if (now == null) {
      throw new IllegalStateException("the table \"%s\" %s".formatted(name, whyEmpty));
    } else if (isMutable) {
      StringVariable.requireUntraced("the table", name);
    }
    return now;
  }

  /** Replaces what it holds. A table that is not mutable takes only the same entries again. */
  public synchronized void set(Entries given) {
    List<Object> keys = listed(given.keys());
    GraphValue values =
        moved(
            given.values(), x -> x.reshape(Shape.vector(keys.size()).concatenateWith(valueShape)));
    List<Object> flat = isMutable ? List.of() : listed(values);
    Map<Object, Integer> last = new LinkedHashMap<>();
    for (int row = 0; row < keys.size(); row++) {
      Integer earlier = last.put(keys.get(row), row);
      if (!isMutable && earlier != null && !flat.get(earlier).equals(flat.get(row))) {
        throw new IllegalArgumentException(
            "the table \"%s\" is given two values for the key of entry %s.".formatted(name, row));
      }
    }
    Tensor kept = tensor(last.values().stream().mapToLong(row -> row).toArray());
    Entries entries =
        new Entries(
            moved(given.keys(), x -> x.flatten().take(kept, 0)),
            moved(values, x -> x.take(kept, 0)));
    Content before = content;
    if (!isMutable
        && before != null
        && !(listed(before.entries().keys()).equals(listed(entries.keys()))
            && listed(before.entries().values()).equals(listed(entries.values())))) {
      throw new IllegalStateException(
          "the table \"%s\" has been initialised with other entries.".formatted(name));
    }
    Map<Object, Integer> rows = new HashMap<>();
    last.keySet().forEach(key -> rows.put(key, rows.size()));
    content = isMutable ? new Content(entries, rows, null, null) : sorted(entries, rows);
  }

  private Content sorted(Entries entries, Map<Object, Integer> rows) {
    Tensor keys = numbers(entries.keys()).cast(INT64);
    Tensor order = keys.argsort();
    return new Content(
        entries, rows, keys.take(order, 0).keep(), numbers(entries.values()).take(order, 0).keep());
  }

  private Tensor numbers(GraphValue value) {
    return value instanceof ByteStrings text ? strings.add(text) : (Tensor) value;
  }

  /** Adds entries, or changes them. */
  synchronized void insert(Entries added) {
    Entries old = changing();
    long count = added.keys().shape().numElements();
    set(
        new Entries(
            joined(old.keys(), moved(added.keys(), Tensor::flatten)),
            joined(
                old.values(),
                moved(
                    added.values(),
                    x -> x.reshape(Shape.vector(count).concatenateWith(valueShape))))));
  }

  /** Takes out the entries of some keys. */
  public synchronized void remove(GraphValue keys) {
    Entries old = changing();
    Set<Object> removed = new HashSet<>(listed(keys));
    List<Object> own = listed(old.keys());
    Tensor kept =
        tensor(
            LongStream.range(0, own.size())
                .filter(row -> !removed.contains(own.get((int) row)))
                .toArray());
    set(
        new Entries(
            moved(old.keys(), x -> x.take(kept, 0)), moved(old.values(), x -> x.take(kept, 0))));
  }

  private Entries changing() {
    if (!isMutable) {
      throw new IllegalArgumentException("the table \"%s\" cannot be changed.".formatted(name));
    }
    return entries();
  }

  /** Takes keys and defaults as they lie on edges, and gives the values likewise. */
  Tensor find(Tensor keys, Tensor otherwise, StringPool pool) {
    Content now = content();
    Shape shape = keys.shape().concatenateWith(valueShape);
    if (now.rows().isEmpty()) {
      return otherwise.broadcastTo(
          concat(List.of(keys.shapeTensor(), valueShape.toTensor(INT64)), 0));
    } else if (!(keys instanceof Dense) && now.sorted() != null && now.sortedValues() != null) {
      Tensor rows = now.sorted().searchSorted(keys.cast(INT64)).minimum(now.rows().size() - 1L);
      return where(
          now.sorted().take(rows, 0).eq(keys.cast(INT64)),
          now.sortedValues().take(rows, 0),
          otherwise);
    }
    Tensor rows =
        tensor(
            listed(keyType == DataType.DT_STRING ? pool.decode(keys) : keys).stream()
                .mapToLong(key -> now.rows().getOrDefault(key, -1))
                .toArray());
    Tensor found =
        switch (now.entries().values()) {
          case Tensor values -> values.take(rows, 0);
          case ByteStrings values when valueShape.rank() == 0 ->
              pool.encode(values.picked(rows.maximum(0)));
          case ByteStrings values -> pool.encode(values.rearranged(x -> x.take(rows, 0)));
        };
    return where(
        rows.ge(0)
            .reshape(
                keys.shape()
                    .concatenateWith(
                        Shape.of(LongStream.generate(() -> 1).limit(valueShape.rank()).toArray()))),
        found.reshape(shape),
        otherwise);
  }

  private static GraphValue moved(GraphValue value, UnaryOperator<Tensor> calls) {
    return value instanceof ByteStrings text
        ? text.rearranged(calls)
        : calls.apply((Tensor) value).keep();
  }

  private static GraphValue joined(GraphValue first, GraphValue second) {
    if (first instanceof ByteStrings a && second instanceof ByteStrings b) {
      Shape shape =
          Shape.vector(a.shape().size(0) + b.shape().size(0))
              .concatenateWith(ListRows.afterFirst(a.shape()));
      return new ByteStrings(
          shape, Stream.concat(a.elements().stream(), b.elements().stream()).toList());
    }
    return concat(List.of((Tensor) first, (Tensor) second), 0);
  }

  @Override
  public String toString() {
    return name;
  }
}
