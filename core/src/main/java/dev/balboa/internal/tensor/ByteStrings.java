package dev.balboa.internal.tensor;

import static dev.balboa.Balboa.arange;
import static dev.balboa.DType.INT64;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.balboa.GraphValue;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Strings;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.text.Words;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The implementation of {@link Strings}.
 *
 * @param shape the sizes
 * @param elements each with a char for each byte, which the JVM stores as compactly, and can hash,
 *     search and join
 */
public record ByteStrings(Shape shape, List<String> elements) implements Strings {
  private static final int MOST_SHOWN = 20;

  /** Copies the list, which must fit the shape. */
  public ByteStrings {
    elements = List.copyOf(elements);
    if (shape.numElements() != elements.size()) {
      throw new InvalidShapeException(
          "%s strings cannot have the shape %s.".formatted(elements.size(), shape));
    }
  }

  /** Returns a vector. */
  public static ByteStrings vector(List<String> elements) {
    return new ByteStrings(Shape.vector(elements.size()), elements);
  }

  /** Returns the element that holds some text. */
  public static String encode(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  /** Returns the text that an element holds. */
  public static String decode(String element) {
    return new String(element.getBytes(ISO_8859_1), UTF_8);
  }

  /** Returns the elements of strings, or those of a tensor as {@link Long}s or {@link Double}s. */
  public static List<Object> listed(GraphValue value) {
    return List.copyOf(
        switch (value) {
          case ByteStrings strings -> strings.elements();
          case Tensor numbers when numbers.dtype().isFloating() ->
              numbers.doubles().boxed().toList();
          case Tensor numbers -> numbers.longs().boxed().toList();
        });
  }

  /** Returns the only element. */
  public String single() {
    if (elements.size() != 1) {
      throw new InvalidShapeException("expected a single string, not " + shape + ".");
    }
    return elements.getFirst();
  }

  /** Applies a function to each element. */
  public ByteStrings map(UnaryOperator<String> function) {
    return new ByteStrings(shape, elements.stream().map(function).toList());
  }

  /** Returns an int64 for each element. */
  public Tensor mapToLong(ToLongFunction<String> function) {
    return Dense.ofBits(INT64, shape, i -> function.applyAsLong(elements.get((int) i)));
  }

  /** Moves the elements as some calls move those of a tensor. */
  public ByteStrings rearranged(UnaryOperator<Tensor> calls) {
    return picked(calls.apply(arange(elements.size()).reshape(shape)));
  }

  /** Returns the elements at some row-major positions. */
  public ByteStrings picked(Tensor positions) {
    return new ByteStrings(
        positions.shape(), positions.longs().mapToObj(i -> elements.get((int) i)).toList());
  }

  @Override
  public ByteStrings reshape(long... sizes) {
    return rearranged(x -> x.reshape(sizes));
  }

  @Override
  public List<byte[]> toBytes() {
    return elements.stream().map(element -> element.getBytes(ISO_8859_1)).toList();
  }

  @Override
  public String toString() {
    Stream<String> shown =
        elements.stream()
            .limit(MOST_SHOWN)
            .map(element -> '"' + Words.oneLine(decode(element), 80) + '"');
    return "string "
        + shape
        + shown.collect(
            Collectors.joining(", ", " [", elements.size() > MOST_SHOWN ? ", ...]" : "]"));
  }
}
