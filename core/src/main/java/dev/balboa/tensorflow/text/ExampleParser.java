package dev.balboa.tensorflow.text;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.internal.tensor.ByteStrings.listed;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.balboa.GraphValue;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.Example;
import dev.balboa.relocated.proto.Feature;
import dev.balboa.relocated.protobuf.InvalidProtocolBufferException;
import dev.balboa.tensorflow.nodes.Attributes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.wire.ShapeProtos;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads serialised {@code tf.Example} messages into sparse, dense and ragged tensors. */
final class ExampleParser implements TextOperation {
  private final NodeView node;
  private final List<DataType> sparseTypes;
  private final List<DataType> denseTypes;
  private final List<DataType> raggedTypes;
  private final List<Shape> denseShapes;

  ExampleParser(NodeView node) {
    this.node = node;
    sparseTypes = types("sparse_types");
    denseTypes = types("Tdense");
    raggedTypes = types("ragged_value_types");
    denseShapes =
        node.list("dense_shapes").getShapeList().stream().map(ShapeProtos::fromMessage).toList();
  }

  private List<DataType> types(String attribute) {
    return node.has(attribute) ? node.list(attribute).getTypeList() : List.of();
  }

  @Override
  public List<GraphValue> apply(Operands in) {
    Batch batch = new Batch(in.strings(0));
    Iterator<String> keys = keys(in).iterator();
    List<List<GraphValue>> sparse =
        sparseTypes.stream().map(type -> batch.sparse(keys.next(), type)).toList();
    List<GraphValue> outputs = new ArrayList<>();
    IntStream.range(0, 3).forEach(part -> sparse.forEach(parts -> outputs.add(parts.get(part))));
    for (int i = 0; i < denseTypes.size(); i++) {
      outputs.add(
          batch.dense(
              keys.next(),
              denseTypes.get(i),
              denseShapes.get(i),
              in.value(in.count() - denseTypes.size() + i, denseTypes.get(i))));
    }
    List<Rows<Object>> ragged =
        raggedTypes.stream().map(type -> batch.rows(keys.next(), type)).toList();
    for (int i = 0; i < ragged.size(); i++) {
      outputs.add(vector(ragged.get(i).values(), raggedTypes.get(i)));
    }
    for (int i = 0; i < ragged.size(); i++) {
      outputs.add(
          ragged
              .get(i)
              .splits(types("ragged_split_types").get(i) == DataType.DT_INT32 ? INT32 : INT64));
    }
    return outputs;
  }

  /** Returns the names of the sparse, the dense and the ragged features. */
  private List<String> keys(Operands in) {
    if (node.op().equals("ParseSingleExample")) {
      return Stream.of("sparse_keys", "dense_keys")
          .flatMap(attribute -> node.strings(attribute).stream())
          .toList();
    }
    return IntStream.range(2, in.count() - denseTypes.size())
        .mapToObj(in::strings)
        .flatMap(keys -> keys.toList().stream())
        .toList();
  }

  private static GraphValue vector(List<Object> values, DataType type) {
    return switch (type) {
      case DT_STRING -> ByteStrings.vector(values.stream().map(String.class::cast).toList());
      case DT_INT64 -> tensor(values.stream().mapToLong(Long.class::cast).toArray());
      default ->
          tensor(values.stream().mapToDouble(value -> ((Number) value).doubleValue()).toArray())
              .cast(FLOAT32);
    };
  }

  /** Some examples, or a single one with no axis for them. */
  private static final class Batch {
    private final Shape shape;
    private final List<Map<String, Feature>> examples = new ArrayList<>();

    Batch(ByteStrings serialised) {
      shape = serialised.shape();
      shape.assertRankAtMost(1);
      for (byte[] bytes : serialised.toBytes()) {
        try {
          examples.add(Example.parseFrom(bytes).getFeatures().getFeatureMap());
        } catch (InvalidProtocolBufferException damage) {
          throw new IllegalArgumentException(
              "string %s is no serialised tf.Example: %s"
                  .formatted(
                      examples.size(), Words.oneLine(String.valueOf(damage.getMessage()), 120)),
              damage);
        }
      }
    }

    Rows<Object> rows(String key, DataType type) {
      return new Rows<>(
          IntStream.range(0, examples.size()).mapToObj(row -> values(row, key, type)).toList());
    }

    private Feature feature(int row, String key) {
      return examples.get(row).getOrDefault(key, Feature.getDefaultInstance());
    }

    private List<Object> values(int row, String key, DataType type) {
      Feature feature = feature(row, key);
      return List.copyOf(
          switch (feature.getKindCase()) {
            case KIND_NOT_SET -> List.of();
            case Feature.KindCase _ when type == DataType.DT_STRING && feature.hasBytesList() ->
                feature.getBytesList().getValueList().stream()
                    .map(bytes -> bytes.toString(ISO_8859_1))
                    .toList();
            case Feature.KindCase _ when type == DataType.DT_INT64 && feature.hasInt64List() ->
                feature.getInt64List().getValueList();
            case Feature.KindCase _ when type == DataType.DT_FLOAT && feature.hasFloatList() ->
                feature.getFloatList().getValueList();
            default ->
                throw error(
                    row,
                    key,
                    "is a %s, and the model takes %s"
                        .formatted(
                            feature.getKindCase().name().toLowerCase(Locale.ROOT),
                            Attributes.text(type)));
          });
    }

    List<GraphValue> sparse(String key, DataType type) {
      Rows<Object> rows = rows(key, type);
      GraphValue values = vector(rows.values(), type);
      return shape.rank() == 1
          ? rows.asSparse(values)
          : List.of(rows.indices().get(":, 1:"), values, tensor(new long[] {rows.longest()}));
    }

    /**
     * With a first size of -1, each example has any number of such blocks, and is padded to the
     * longest.
     */
    GraphValue dense(String key, DataType type, Shape each, GraphValue otherwise) {
      Rows<Object> rows = rows(key, type);
      boolean isPadded = each.rank() > 0 && each.size(0) < 0;
      Shape block = isPadded ? each.slice(1, each.rank()) : each;
      long size = block.numElements();
      List<Object> defaults = listed(otherwise);
      List<Object> all = new ArrayList<>();
      for (int row = 0; row < examples.size(); row++) {
        boolean isMissing =
            !isPadded && feature(row, key).getKindCase() == Feature.KindCase.KIND_NOT_SET;
        List<Object> values = isMissing ? defaults : rows.rows().get(row);
        if (isPadded ? values.size() % size != 0 : values.size() != size) {
          throw error(
              row,
              key,
              isMissing
                  ? "is missing, and has no default"
                  : "has %s values, and the model takes %s".formatted(values.size(), each));
        }
        all.addAll(values);
        all.addAll(
            isPadded
                ? Collections.nCopies(rows.longest() - values.size(), defaults.getFirst())
                : List.of());
      }
      Shape whole =
          shape.concatenateWith(
              isPadded ? Shape.vector(rows.longest() / size).concatenateWith(block) : block);
      return switch (vector(all, type)) {
        case Tensor numbers -> numbers.reshape(whole);
        case ByteStrings strings -> new ByteStrings(whole, strings.elements());
      };
    }

    private static IllegalArgumentException error(int row, String key, String problem) {
      return new IllegalArgumentException(
          "in example %s, the feature \"%s\" %s.".formatted(row, Words.oneLine(key, 80), problem));
    }
  }
}
