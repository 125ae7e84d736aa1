package dev.balboa.io;

import com.sun.management.OperatingSystemMXBean;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;

/** What a header may claim. Writers keep to the same limits, so what they write can be read. */
final class Limits {
  /** NumPy's own limit. */
  static final int LARGEST_RANK = 64;

  /** Below this, it is not worth loading the classes that know the size of the memory. */
  private static final long SURELY_FITS = 128 << 20;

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
    return source.error("the header's shape has more than %s axes.".formatted(LARGEST_RANK));
  }

  /** Refuses data that the system would end the process for, rather than let it be loaded. */
  static void requireMemory(Source source, long bytes) throws IOException {
    if (bytes > SURELY_FITS
        && ManagementFactory.getOperatingSystemMXBean() instanceof OperatingSystemMXBean system
        && bytes > system.getTotalMemorySize()) {
      throw source.error(
          "its data is too large: %s bytes unpacked, and this machine has %s bytes of memory."
              .formatted(bytes, system.getTotalMemorySize()));
    }
  }

  /** Returns the values of a tensor that is about to be written. */
  static Dense writable(String op, Tensor tensor) {
    Dense values = Dispatch.values(op, tensor);
    if (values.shape().rank() > LARGEST_RANK) {
      throw new IllegalArgumentException(
          "%s: a file holds at most %s axes, not %s."
              .formatted(op, LARGEST_RANK, values.shape().rank()));
    }
    return values;
  }
}
