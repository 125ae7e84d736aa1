package dev.balboa.tensorflow.text;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.internal.tensor.ByteStrings.listed;

import dev.balboa.GraphValue;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.text.TextOperation.Operands;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Crosses features: each row gives every choice of one of its values from each column, as a string
 * or as a hash.
 */
final class Crossing {
  /** More would not fit the heap. */
  private static final long MOST_CROSSES = 1 << 25;

  /** A value is a {@link String} or a {@link Long}. */
  private final List<Rows<Object>> columns;

  private Crossing(List<Rows<Object>> columns) {
    if (columns.isEmpty()
        || columns.stream()
            .anyMatch(column -> column.rows().size() != columns.getFirst().rows().size())) {
      throw new InvalidShapeException("it needs columns with as many rows each.");
    }
    this.columns = columns;
  }

  static @Nullable TextLoader find(String op) {
    return switch (op) {
      case "SparseCross" ->
          node ->
              in -> {
                Rows<List<Object>> crosses = ofSparse(node, in).crosses();
                return crosses.asSparse(byAttributes(node, crosses));
              };
      case "SparseCrossV2" ->
          node ->
              in -> {
                Rows<List<Object>> crosses = ofSparse(node, in).crosses();
                return crosses.asSparse(joined(crosses, in.string(in.count() - 1)));
              };
      case "SparseCrossHashed" ->
          node ->
              in -> {
                Rows<List<Object>> crosses = ofSparse(node, in).crosses();
                return crosses.asSparse(
                    salted(
                        crosses,
                        in.number(in.count() - 3),
                        in.tensor(in.count() - 2).getBoolean(),
                        in.tensor(in.count() - 1)));
              };
      case "RaggedCross" ->
          node ->
              in -> {
                Rows<List<Object>> crosses = ofRagged(node, in).crosses();
                return List.of(
                    byAttributes(node, crosses), crosses.splits(node.type("out_row_splits_type")));
              };
      default -> null;
    };
  }

  private static Crossing ofSparse(NodeView node, Operands in) {
    List<Rows<Object>> columns =
        new ArrayList<>(sparse(node.list("sparse_types").getTypeList(), in, 0));
    columns.addAll(dense(node.list("dense_types").getTypeList(), in, 3 * columns.size()));
    return new Crossing(columns);
  }

  private static Crossing ofRagged(NodeView node, Operands in) {
    List<DataType> types = node.list("ragged_values_types").getTypeList();
    List<Rows<Object>> sparse =
        sparse(node.list("sparse_values_types").getTypeList(), in, 2 * types.size());
    Map<Integer, Iterator<Rows<Object>>> byKind =
        Map.of(
            (int) 'R',
                IntStream.range(0, types.size())
                    .mapToObj(i ->
                        Rows.ragged(listed(in.value(i, types.get(i))), in.tensor(types.size() + i)))
                    .iterator(),
            (int) 'S', sparse.iterator(),
            (int) 'D',
                dense(
                        node.list("dense_types").getTypeList(),
                        in,
                        2 * types.size() + 3 * sparse.size())
                    .iterator());
    return new Crossing(
        node.string("input_order")
            .chars()
            .mapToObj(kind -> byKind.getOrDefault(kind, Collections.emptyIterator()).next())
            .toList());
  }

  private static List<Rows<Object>> sparse(List<DataType> types, Operands in, int first) {
    int count = types.size();
    return IntStream.range(0, count)
        .mapToObj(i ->
            Rows.sparse(
                listed(in.value(first + count + i, types.get(i))),
                in.tensor(first + i),
                in.tensor(first + 2 * count + i)))
        .toList();
  }

  private static List<Rows<Object>> dense(List<DataType> types, Operands in, int first) {
    return IntStream.range(0, types.size())
        .mapToObj(i -> in.value(first + i, types.get(i)))
        .map(value -> Rows.dense(listed(value), value.shape()))
        .toList();
  }

  /** The last column varies fastest. */
  private Rows<List<Object>> crosses() {
    int count = columns.getFirst().rows().size();
    double total =
        IntStream.range(0, count)
            .mapToDouble(row ->
                columns.stream()
                    .mapToDouble(column -> column.rows().get(row).size())
                    .reduce(1, (a, b) -> a * b))
            .sum();
    if (total > MOST_CROSSES) {
      throw new IllegalArgumentException(
          "it would give %.0f crosses, and the limit is %s.".formatted(total, MOST_CROSSES));
    }
    return new Rows<>(IntStream.range(0, count).mapToObj(this::ofRow).toList());
  }

  private List<List<Object>> ofRow(int row) {
    List<List<Object>> crosses =
        columns.stream().anyMatch(column -> column.rows().get(row).isEmpty())
            ? List.of()
            : List.of(List.of());
    for (Rows<Object> column : columns) {
      crosses =
          crosses.stream()
              .flatMap(start ->
                  column.rows().get(row).stream()
                      .map(value -> Stream.concat(start.stream(), Stream.of(value)).toList()))
              .toList();
    }
    return crosses;
  }

  private static GraphValue byAttributes(NodeView node, Rows<List<Object>> crosses) {
    if (!node.bool("hashed_output")) {
      return joined(crosses, "_X_");
    }
    long key = node.integer("hash_key");
    return buckets(
        crosses,
        node.integer("num_buckets"),
        cross ->
            cross.stream()
                .mapToLong(value ->
                    value instanceof Long number ? number : FarmHash.fingerprint((String) value))
                .reduce(key, Hashes::joined));
  }

  private static ByteStrings joined(Rows<List<Object>> crosses, String separator) {
    return ByteStrings.vector(
        crosses.values().stream()
            .map(cross ->
                cross.stream().map(Object::toString).collect(Collectors.joining(separator)))
            .toList());
  }

  private static Tensor salted(
      Rows<List<Object>> crosses, long count, boolean isStrong, Tensor salt) {
    ToLongFunction<String> hash = isStrong ? Hashes.sip(salt.toLongArray()) : FarmHash::fingerprint;
    return buckets(
        crosses,
        count,
        cross ->
            cross.stream()
                .mapToLong(value -> {
                  if (value instanceof String text) {
                    return hash.applyAsLong(text);
                  }
                  throw new IllegalArgumentException(
                      "it can hash only strings. Convert integers with AsString.");
                })
                .reduce(Hashes::joined)
                .orElseThrow());
  }

  private static Tensor buckets(
      Rows<List<Object>> crosses, long count, ToLongFunction<List<Object>> hash) {
    return tensor(
        crosses.values().stream()
            .mapToLong(hash)
            .map(x -> Long.remainderUnsigned(x, count > 0 ? count : Long.MAX_VALUE))
            .toArray());
  }
}
