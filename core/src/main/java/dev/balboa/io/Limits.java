package dev.balboa.io;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.io.IOException;
import java.util.List;

/** What a header may claim. Writers keep to the same limits, so what they write can be read. */
final class Limits {
  private Limits() {}

  /** Returns the spec that a header describes, if a tensor can have it. */
  static Spec spec(Source source, DType dtype, List<Long> sizes) throws IOException {
    if (sizes.stream().anyMatch(size -> size < 0)) {
      throw source.error("the header's shape %s has a negative size.".formatted(sizes));
    }
    try {
      Shape shape = Shape.of(sizes.stream().mapToLong(size -> size).toArray());
      Dense.byteSize(dtype, shape);
      return new Spec(dtype, shape);
    } catch (IllegalArgumentException e) {
      throw source.error("the header's shape %s is too large for any file.".formatted(sizes), e);
    }
  }

  static IOException tooManyAxes(Source source) {
    return source.error("the header's shape has more than %s axes.".formatted(Axes.MAX_RANK));
  }

  /**
   * Refuses a sparse matrix whose index of rows, which a file need not spell out, would crowd the
   * heap.
   */
  static void requireRowsFit(Source source, long rows) throws IOException {
    long heap = Runtime.getRuntime().maxMemory();
    if (rows > heap / 2 / Integer.BYTES) {
      throw source.error(
          "its %s rows do not fit half the heap of %s bytes. Raise -Xmx.".formatted(rows, heap));
    }
  }

  /** Refuses a header with so many entries if they are past the limit. */
  static void requireFew(Source source, int entries) throws IOException {
    if (entries > ReadLimits.MOST_ENTRIES) {
      throw source.error(
          "has more than %s entries, which is the limit.".formatted(ReadLimits.MOST_ENTRIES));
    }
  }

  /** Refuses to write what could not be read. */
  static void requireFewToWrite(String op, int entries) {
    if (entries > ReadLimits.MOST_ENTRIES) {
      throw new IllegalArgumentException(
          "%s: a file holds at most %s entries, not %s."
              .formatted(op, ReadLimits.MOST_ENTRIES, entries));
    }
  }
}
