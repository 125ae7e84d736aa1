package dev.balboa.internal.tensor.text;

import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.COMPLEX128;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;

import dev.balboa.DType;
import dev.balboa.PrintOptions;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * Prints an array as {@code str(array)} does in NumPy 2.3 and later, in any locale. NumPy has no
 * bfloat16, which follows the rules of the other floats.
 */
public final class ArrayText {
  /**
   * The most elements that one text may show. Summaries shorten only long axes, so a broadcast view
   * with many short ones could otherwise ask for more text than memory holds.
   */
  private static final long MAX_SHOWN = 1 << 24;

  private static final String GAP = "...";

  private final long[] sizes;
  private final PrintOptions options;
  private final boolean summarized;
  private final StringBuilder text = new StringBuilder();
  private int lineStart;

  private ArrayText(long[] sizes, PrintOptions options) {
    this.sizes = sizes;
    this.options = options;
    this.summarized = Arrays.stream(sizes).reduce(1, Math::multiplyExact) > options.threshold();
  }

  /** Returns an array's text with {@link PrintOptions#defaults()}. */
  public static String format(DType dtype, long[] sizes, LongUnaryOperator bitsAt) {
    return format(dtype, sizes, bitsAt, PrintOptions.defaults());
  }

  /**
   * Returns an array's text.
   *
   * @param sizes those of a fully defined shape
   * @param bitsAt gives the raw bits of the element at a row-major position, zero-extended. It is
   *     called once for each element shown, and for no other.
   * @throws IllegalArgumentException if the text would show more than 2^24 elements
   */
  public static String format(
      DType dtype, long[] sizes, LongUnaryOperator bitsAt, PrintOptions options) {
    if (sizes.length == 0) {
      return scalar(dtype, bitsAt.applyAsLong(0));
    }
    if (Arrays.stream(sizes).anyMatch(size -> size == 0)) {
      return "[]";
    }
    ArrayText array = new ArrayText(sizes, options);
    long[] bits = array.shownPositions().map(bitsAt).toArray();
    array.writeBlock(0, alignedWords(dtype, bits, options.precision()));
    return array.text.toString();
  }

  /** As {@link #format}, for a complex array whose parts have some type. */
  public static String formatComplex(
      DType part,
      long[] sizes,
      LongUnaryOperator real,
      LongUnaryOperator imag,
      PrintOptions options) {
    FloatType type = FloatType.of(part);
    if (sizes.length == 0) {
      return ComplexText.scalar(
          type, type.decode(real.applyAsLong(0)), type.decode(imag.applyAsLong(0)));
    } else if (Arrays.stream(sizes).anyMatch(size -> size == 0)) {
      return "[]";
    }
    ArrayText array = new ArrayText(sizes, options);
    Iterator<String> left =
        alignedWords(part, array.shownPositions().map(real).toArray(), options.precision());
    List<String> right =
        ComplexText.imaginary(
            words(part, array.shownPositions().map(imag).toArray(), options.precision()));
    array.writeBlock(0, right.stream().map(word -> left.next() + word).toList().iterator());
    return array.text.toString();
  }

  private static String scalar(DType dtype, long bits) {
    return switch (dtype) {
      case BOOL -> bits == 0 ? "False" : "True";
      case INT8 -> Byte.toString((byte) bits);
      case INT16 -> Short.toString((short) bits);
      case INT32 -> Integer.toString((int) bits);
      case INT64 -> Long.toString(bits);
      case UINT8, UINT16, UINT32, UINT64 -> Long.toUnsignedString(bits);
      case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> {
        FloatType type = FloatType.of(dtype);
        yield FloatText.scalar(type, type.decode(bits));
      }
      case COMPLEX64, COMPLEX128 -> throw new IllegalArgumentException(dtype + " has two parts.");
    };
  }

  private static Iterator<String> alignedWords(DType dtype, long[] bits, int precision) {
    List<String> words = words(dtype, bits, precision);
    // True leaves room for False even when there is none.
    int least = dtype == DType.BOOL ? "False".length() : 0;
    int width = words.stream().mapToInt(String::length).reduce(least, Math::max);
    return words.stream().map(word -> " ".repeat(width - word.length()) + word).iterator();
  }

  private static List<String> words(DType dtype, long[] bits, int precision) {
    if (!dtype.isFloating()) {
      return Arrays.stream(bits).mapToObj(element -> scalar(dtype, element)).toList();
    }
    FloatType type = FloatType.of(dtype);
    double[] values = Arrays.stream(bits).mapToDouble(type::decode).toArray();
    return FloatText.elements(type, values, precision);
  }

  /** Returns how many entries of an axis are shown. */
  private long shown(int axis) {
    return summarized ? Math.min(sizes[axis], 2L * options.edgeItems()) : sizes[axis];
  }

  /** Returns whether entries are left out just before the {@code entry}th one shown. */
  private boolean followsGap(int axis, long entry) {
    return entry == options.edgeItems() && shown(axis) < sizes[axis];
  }

  private LongStream shownPositions() {
    long count = 1;
    for (int axis = 0; axis < sizes.length; axis++) {
      count *= shown(axis);
    }
    if (count > MAX_SHOWN) {
      throw new IllegalArgumentException(
          "cannot print shape %s: it would show %s elements, and the limit is %s. Print a slice."
              .formatted(Arrays.toString(sizes), count, MAX_SHOWN));
    }
    return LongStream.range(0, count).map(this::position);
  }

  /** Returns the row-major position of the {@code ordinal}th element shown. */
  private long position(long ordinal) {
    long position = 0;
    long stride = 1;
    long rest = ordinal;
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      long entry = rest % shown(axis);
      long skipped = entry < options.edgeItems() ? 0 : sizes[axis] - shown(axis);
      position += (entry + skipped) * stride;
      stride *= sizes[axis];
      rest /= shown(axis);
    }
    return position;
  }

  private void writeBlock(int axis, Iterator<String> words) {
    text.append('[');
    if (axis == sizes.length - 1) {
      writeRow(axis, words);
    } else {
      writeInnerBlocks(axis, words);
    }
    text.append(']');
  }

  private void writeInnerBlocks(int axis, Iterator<String> words) {
    int breaks = sizes.length - 1 - axis;
    writeBlock(axis + 1, words);
    for (long entry = 1; entry < shown(axis); entry++) {
      breakLine(breaks, axis + 1);
      if (followsGap(axis, entry)) {
        text.append(GAP);
        breakLine(breaks, axis + 1);
      }
      writeBlock(axis + 1, words);
    }
  }

  private void writeRow(int axis, Iterator<String> words) {
    text.append(words.next());
    for (long entry = 1; entry < shown(axis); entry++) {
      if (followsGap(axis, entry)) {
        continueRow(GAP);
      }
      continueRow(words.next());
    }
  }

  private void continueRow(String word) {
    // Every line leaves room for one closing bracket per axis.
    int room = options.lineWidth() - sizes.length - (text.length() - lineStart);
    if (word.length() < room) {
      text.append(' ');
    } else {
      while (text.charAt(text.length() - 1) == ' ') {
        text.setLength(text.length() - 1);
      }
      breakLine(1, sizes.length);
    }
    text.append(word);
  }

  private void breakLine(int breaks, int indent) {
    text.repeat('\n', breaks);
    lineStart = text.length();
    text.repeat(' ', indent);
  }
}
