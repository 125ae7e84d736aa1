package dev.balboa.ffi;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/** A window's axes as the arrays that oneDNN takes. */
record WindowArrays(
    MemorySegment sizes,
    MemorySegment strides,
    MemorySegment gaps,
    MemorySegment padBefore,
    MemorySegment padAfter) {

  static WindowArrays of(List<WindowAxis> axes, Descriptors descriptors) {
    return new WindowArrays(
        descriptors.array(sizes(axes, WindowAxis::size)),
        descriptors.array(sizes(axes, WindowAxis::stride)),
        // oneDNN's dilation counts the cells that are skipped, so 0 is dense.
        descriptors.array(sizes(axes, axis -> axis.dilation() - 1)),
        descriptors.array(sizes(axes, WindowAxis::padBefore)),
        descriptors.array(sizes(axes, WindowAxis::padAfter)));
  }

  /** The leading sizes, then one for each axis. */
  static long[] sizes(List<WindowAxis> axes, ToLongFunction<WindowAxis> size, long... leading) {
    return LongStream.concat(LongStream.of(leading), axes.stream().mapToLong(size)).toArray();
  }

  /** Multiplies one size of each axis, in a type that cannot overflow. */
  static double product(List<WindowAxis> axes, ToLongFunction<WindowAxis> size) {
    return axes.stream().mapToLong(size).asDoubleStream().reduce(1, (a, b) -> a * b);
  }

  static List<WindowAxis> copyOfAxes(List<WindowAxis> axes) {
    if (axes.isEmpty() || axes.size() > 3) {
      throw new IllegalArgumentException("Expected 1 to 3 spatial axes, but got " + axes + ".");
    }
    return List.copyOf(axes);
  }
}
