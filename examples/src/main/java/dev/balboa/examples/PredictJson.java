package dev.balboa.examples;

import static dev.balboa.Balboa.tensor;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.balboa.DType;
import dev.balboa.GraphValue;
import dev.balboa.Shape;
import dev.balboa.Strings;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphSignature;
import dev.balboa.graph.TensorInfo;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of a predict request, which has {@code instances} by rows or {@code inputs} by names. A
 * string of bytes is {@code {"b64": ...}}.
 */
final class PredictJson {
  static final JSON FORMAT = JSON.builder().disable(JSON.Feature.USE_DEFERRED_MAPS).build();

  private PredictJson() {}

  static Map<String, Object> predict(Graph model, Map<String, Object> request) {
    GraphSignature signature =
        model.signature(String.valueOf(request.getOrDefault("signature_name", "serving_default")));
    Map<String, GraphValue> inputs = new HashMap<>();
    signature
        .inputs()
        .forEach((name, input) ->
            inputs.put(
                name,
                value(
                    input,
                    request.get("instances") instanceof List<?> rows
                        ? rows.stream().map(row -> member(row, name, signature)).toList()
                        : member(request.get("inputs"), name, signature))));
    Map<String, Object> outputs = new TreeMap<>();
    signature
        .evaluate(inputs)
        .values()
        .forEach((name, value) ->
            outputs.put(name, nested(elements(name, value).iterator(), value.shape())));
    Object whole =
        outputs.size() == 1
            ? outputs.values().iterator().next()
            : request.containsKey("instances") ? byRows(outputs) : outputs;
    return Map.of(request.containsKey("instances") ? "predictions" : "outputs", whole);
  }

  /** A model's only input needs no name. */
  private static Object member(@Nullable Object json, String name, GraphSignature signature) {
    Object found =
        json instanceof Map<?, ?> named && !named.containsKey("b64")
            ? named.get(name)
            : signature.inputs().size() == 1 ? json : null;
    if (found == null) {
      throw new IllegalArgumentException("The request has no input \"" + name + "\".");
    }
    return found;
  }

  private static GraphValue value(TensorInfo input, Object json) {
    List<Long> sizes = new ArrayList<>();
    List<?> level = List.of(json);
    while (!level.isEmpty() && level.getFirst() instanceof List<?> first) {
      if (!level.stream()
          .allMatch(each -> each instanceof List<?> list && list.size() == first.size())) {
        throw new IllegalArgumentException("The lists of " + input.name() + " differ in length.");
      }
      sizes.add((long) first.size());
      level = level.stream().flatMap(each -> ((List<?>) each).stream()).toList();
    }
    long[] shape = sizes.stream().mapToLong(size -> size).toArray();
    return input.dtype().isPresent()
        ? numbers(level, input.dtype().get()).reshape(shape)
        : Strings.ofBytes(level.stream().map(PredictJson::bytes).toList()).reshape(shape);
  }

  private static Tensor numbers(List<?> elements, DType type) {
    Stream<BigDecimal> numbers =
        elements.stream()
            .map(each ->
                new BigDecimal(
                    each instanceof Boolean truth ? truth ? "1" : "0" : String.valueOf(each)));
    Tensor wide =
        type.isFloating()
            ? tensor(numbers.mapToDouble(BigDecimal::doubleValue).toArray())
            : tensor(numbers.mapToLong(BigDecimal::longValueExact).toArray());
    if (!type.isFloating() && !wide.cast(type).cast(DType.INT64).arrayEqual(wide)) {
      throw new IllegalArgumentException("A number does not fit " + type + ".");
    }
    return wide.cast(type);
  }

  private static byte[] bytes(@Nullable Object json) {
    return switch (json) {
      case String text -> text.getBytes(UTF_8);
      case Map<?, ?> map when map.get("b64") instanceof String encoded ->
          Base64.getDecoder().decode(encoded);
      case null, default ->
          throw new IllegalArgumentException("The model takes a string, not " + json + ".");
    };
  }

  private static List<?> elements(String name, GraphValue value) {
    return switch (value) {
      case Strings strings when name.endsWith("_bytes") ->
          strings.toBytes().stream()
              .map(bytes -> Map.of("b64", Base64.getEncoder().encodeToString(bytes)))
              .toList();
      case Strings strings -> strings.toList();
      case Tensor tensor when tensor.dtype().isFloating() -> tensor.doubles().boxed().toList();
      case Tensor tensor ->
          tensor
              .longs()
              .mapToObj(x -> tensor.dtype() == DType.BOOL ? (Object) (x != 0) : (Object) x)
              .toList();
    };
  }

  private static Object nested(Iterator<?> elements, Shape shape) {
    return shape.rank() == 0
        ? elements.next()
        : LongStream.range(0, shape.size(0))
            .mapToObj(_ -> nested(elements, shape.slice(1, shape.rank())))
            .toList();
  }

  private static List<Map<String, Object>> byRows(Map<String, Object> outputs) {
    List<Map<String, Object>> rows = new ArrayList<>();
    outputs.forEach((name, output) -> {
      if (!(output instanceof List<?> column)
          || (!rows.isEmpty() && rows.size() != column.size())) {
        throw new IllegalArgumentException("The outputs have no rows in common. Send \"inputs\".");
      }
      for (int i = 0; i < column.size(); i++) {
        if (i == rows.size()) {
          rows.add(new TreeMap<>());
        }
        rows.get(i).put(name, column.get(i));
      }
    });
    return rows;
  }
}
