package dev.balboa.tensorflow.builtins;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The mutable array of the dataflow form, which lasts for one run. */
final class TensorArray {
  /**
   * The attributes of the node that makes it.
   *
   * @param sumsWrites whether it is a gradient's, in which writes to one position add up
   */
  record Options(
      DType type,
      boolean grows,
      boolean clearsAfterRead,
      boolean hasEqualShapes,
      boolean sumsWrites) {}

  private final Options options;
  private final Run run;
  private final int madeAt;
  private final Map<Integer, Tensor> values = new HashMap<>();

  /** The shape at each position that has been written, even if it has been cleared since. */
  private final Map<Integer, Shape> shapes = new HashMap<>();

  private final Map<String, TensorArray> gradients = new HashMap<>();
  private Map<Integer, Shape> forwardShapes = Map.of();
  private Shape elementShape;
  private int size;

  TensorArray(Options options, int size, Shape elementShape, Run run) {
    if (size < 0) {
      throw new IllegalArgumentException(
          "the size must not be negative, but is %s.".formatted(size));
    }
    this.options = options;
    this.size = size;
    this.elementShape = elementShape;
    this.run = run;
    this.madeAt = run.recordings;
  }

  int size() {
    return size;
  }

  DType type() {
    return options.type();
  }

  /** Adds to what is known of every element's shape, and returns all that is. */
  Shape refineShape(Shape known) {
    elementShape = elementShape.mergeWith(known);
    return elementShape;
  }

  /** Returns the shadow array of one computation of gradients. */
  TensorArray gradient(String source) {
    return gradients.computeIfAbsent(
        source,
        _ -> {
          TensorArray shadow =
              new TensorArray(
                  new Options(type(), false, true, options.hasEqualShapes(), true),
                  size,
                  elementShape,
                  run);
          shadow.forwardShapes = shapes;
          return shadow;
        });
  }

  Tensor read(int position) {
    checkRange(position);
    Tensor value = values.get(position);
    if (value == null && shapes.containsKey(position)) {
      throw new IllegalArgumentException(
          "element %s has been read already, and the array has clear_after_read."
              .formatted(position));
    }
    if (value == null) {
      return ListRows.zeros(type(), forwardShapes.getOrDefault(position, elementShape));
    }
    if (options.clearsAfterRead() && run.recordings == madeAt) {
      values.remove(position);
    }
    return value;
  }

  void write(int position, Tensor value) {
    run.checkMayChange(madeAt);
    if (options.grows() && position >= size) {
      size = Math.addExact(position, 1);
    }
    checkRange(position);
    if (value.dtype() != type() || !elementShape.isCompatibleWith(value.shape())) {
      throw new InvalidShapeException(
          "an array of %s cannot hold %s."
              .formatted(new Spec(type(), elementShape), Spec.of(value)));
    }
    if (options.hasEqualShapes()) {
      refineShape(value.shape());
    }
    Tensor earlier = values.get(position);
    if (shapes.put(position, value.shape()) != null && (earlier == null || !options.sumsWrites())) {
      throw new IllegalArgumentException(
          "element %s has been written already.".formatted(position));
    }
    values.put(position, earlier == null ? value : earlier.add(value));
  }

  /** Writes the first elements, which must be all of them unless the array grows. */
  void writeAll(List<Tensor> pieces) {
    if (pieces.size() != size && !(options.grows() && pieces.size() > size)) {
      throw new IllegalArgumentException(
          "%s pieces do not fill an array of %s.".formatted(pieces.size(), size));
    }
    for (int i = 0; i < pieces.size(); i++) {
      write(i, pieces.get(i));
    }
  }

  private void checkRange(int position) {
    if (position < 0 || position >= size) {
      throw new IndexOutOfBoundsException(
          "the index %s lies outside an array of %s.".formatted(position, size));
    }
  }
}
