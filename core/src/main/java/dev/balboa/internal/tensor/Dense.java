package dev.balboa.internal.tensor;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.text.ArrayText;
import dev.balboa.internal.tensor.text.Printing;
import dev.balboa.kernels.Operand;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A tensor with values: a strided view of some storage. Offsets and strides are in bytes. */
@SuppressWarnings("serial") // Only its proxy is ever written.
public final class Dense implements Tensor {
  /** Transient, so that a serialiser that copies fields cannot carry an address to another JVM. */
  private final transient Storage storage;

  private final DType dtype;
  private final Shape shape;
  private final long offset;

  /** Null when the elements lie in row-major order without gaps. */
  private final long @Nullable [] strides;

  private transient volatile @Nullable Object derived;

  private Dense(Storage storage, DType dtype, Shape shape, long offset, long @Nullable [] strides) {
    this.storage = storage;
    this.dtype = dtype;
    this.shape = shape;
    this.offset = offset;
    this.strides = strides;
  }

  /** Returns a contiguous tensor whose elements the caller must write before anyone sees it. */
  public static Dense allocate(DType dtype, Shape shape) {
    return new Dense(Storage.allocate(byteSize(dtype, shape)), dtype, shape, 0, null);
  }

  /** See {@link #allocate(DType, Shape)}. */
  public static Dense allocate(Spec spec) {
    return allocate(spec.dtype(), spec.shape());
  }

  /** As {@link #allocate(Spec)}, but in storage that belongs to no scope. */
  public static Dense unscoped(Spec spec) {
    Storage storage = Storage.unscoped(byteSize(spec.dtype(), spec.shape()));
    return new Dense(storage, spec.dtype(), spec.shape(), 0, null);
  }

  /** As {@link #unscoped}, but its bytes are written when they are first needed. */
  public static Dense deferred(Spec spec, Consumer<MemorySegment> filler) {
    return new Dense(
        Storage.deferred(byteSize(spec.dtype(), spec.shape()), filler),
        spec.dtype(),
        spec.shape(),
        0,
        null);
  }

  /** As {@link #unscoped}, but never on the heap, so that its address stays the same. */
  public static Dense pinned(Spec spec) {
    long bytes = Math.max(byteSize(spec.dtype(), spec.shape()), Storage.LARGEST_ON_HEAP + 1);
    return new Dense(Storage.unscoped(bytes), spec.dtype(), spec.shape(), 0, null);
  }

  /** Returns a tensor whose elements have the given bits, by their row-major positions. */
  public static Dense ofBits(DType dtype, Shape shape, LongUnaryOperator bits) {
    Dense tensor = allocate(Types.requireReal(dtype), shape);
    int size = dtype.byteSize();
    for (long i = 0; i < shape.numElements(); i++) {
      tensor.storage.setBits(i * size, size, bits.applyAsLong(i));
    }
    return tensor;
  }

  /**
   * Returns the bytes that a contiguous tensor takes, or throws if no tensor can have the shape.
   */
  public static long byteSize(DType dtype, Shape shape) {
    if (!shape.isFullyDefined()) {
      throw new InvalidShapeException("a tensor cannot have the unknown sizes of " + shape + ".");
    }
    if (shape.numElements() > Long.MAX_VALUE / dtype.byteSize()) {
      throw new InvalidShapeException(
          "%s is too large: it would take 2^63 bytes or more.".formatted(new Spec(dtype, shape)));
    }
    return shape.numElements() * dtype.byteSize();
  }

  @Override
  public DType dtype() {
    return dtype;
  }

  @Override
  public Shape shape() {
    return shape;
  }

  /** Returns the storage, which views share. */
  public Storage storage() {
    return storage;
  }

  /** Returns where the first element lies in the storage. */
  public long offset() {
    return offset;
  }

  /** Returns whether the elements lie in row-major order without gaps. */
  public boolean isContiguous() {
    return strides == null;
  }

  /** Returns a copy of the strides. */
  public long[] strides() {
    return strides == null
        ? Operand.dense(0, shape.toArray(), dtype.byteSize()).strides()
        : strides.clone();
  }

  /** Returns the strides with which this reads as a tensor of a higher rank and larger sizes. */
  public long[] broadcastStrides(int rank) {
    long[] result = new long[rank];
    long dense = dtype.byteSize();
    for (int axis = shape.rank() - 1; axis >= 0; axis--) {
      long size = shape.size(axis);
      result[rank - shape.rank() + axis] = size == 1 ? 0 : strides == null ? dense : strides[axis];
      dense *= size;
    }
    return result;
  }

  /** Returns another view of the storage. The caller has checked that it stays inside this one. */
  public Dense view(Shape viewShape, long viewOffset, long[] viewStrides) {
    if (viewShape.numElements() == 0) {
      return new Dense(storage, dtype, viewShape, 0, null);
    }
    byteSize(dtype, viewShape);
    boolean contiguous = true;
    long dense = dtype.byteSize();
    for (int axis = viewStrides.length - 1; axis >= 0; axis--) {
      contiguous &= viewShape.size(axis) == 1 || viewStrides[axis] == dense;
      dense *= viewShape.size(axis);
    }
    return new Dense(storage, dtype, viewShape, viewOffset, contiguous ? null : viewStrides);
  }

  /** Returns the elements of this contiguous tensor under another shape of the same count. */
  public Dense withShape(Shape other) {
    return new Dense(storage, dtype, other, offset, null);
  }

  /** Returns a contiguous tensor on this one's bytes, which the caller has checked are enough. */
  public Dense reinterpreted(Spec spec) {
    return new Dense(storage, spec.dtype(), spec.shape(), offset, null);
  }

  /** Returns the view of a position, which the caller has checked, along the first axis. */
  public Dense row(long position) {
    long[] all = strides();
    long[] sizes = shape.toArray();
    return view(
        Shape.of(Arrays.copyOfRange(sizes, 1, sizes.length)),
        offset + position * all[0],
        Arrays.copyOfRange(all, 1, all.length));
  }

  /** Returns the view of some positions, which the caller has checked, along the first axis. */
  public Dense rows(long start, long count) {
    long[] all = strides();
    long[] sizes = shape.toArray();
    sizes[0] = count;
    return view(Shape.of(sizes), offset + start * all[0], all);
  }

  /** Returns this view without its {@link #derived} note, for elements that have been changed. */
  public Dense sameView() {
    return new Dense(storage, dtype, shape, offset, strides);
  }

  /** Returns this view of other storage, which has the same bytes. */
  Dense movedTo(Storage other) {
    return new Dense(other, dtype, shape, offset, strides);
  }

  /** Returns whether a kernel can write the elements where they lie, each in a place of its own. */
  public boolean isWritable() {
    for (int axis = 0; strides != null && axis < strides.length; axis++) {
      if (strides[axis] == 0 && shape.size(axis) > 1) {
        return false;
      }
    }
    return storage.heap() == null;
  }

  /** Announces a use by this thread, or throws if the tensor's scope has ended. */
  public Dense claim(String op) {
    if (storage == null) {
      throw new IllegalStateException(
          "%s: the tensor %s lost its values to a serialiser that copies fields. Under Kryo, make JavaSerializer the default for Tensor."
              .formatted(op, Spec.of(this)));
    }
    if (!storage.claim()) {
      throw new IllegalStateException(
          "%s: the tensor %s was released when its scope ended. Return it from the scope, or keep() it."
              .formatted(op, Spec.of(this)));
    }
    return this;
  }

  /** Returns the zero-extended bits of the element at a row-major position. It must fit a long. */
  public long bitsAt(long position) {
    return storage.bits(placeOf(position), dtype.byteSize());
  }

  /**
   * Returns the bits of all elements in row-major order, for comparing and hashing. An element that
   * is wider than a long gives several.
   */
  public long[] toBits() {
    int size = Math.min(dtype.byteSize(), Long.BYTES);
    int each = dtype.byteSize() / size;
    long[] bits = new long[Math.toIntExact(shape.numElements() * each)];
    Arrays.setAll(bits, i -> storage.bits(placeOf(i / each) + (long) (i % each) * size, size));
    return bits;
  }

  private long placeOf(long position) {
    if (strides == null) {
      return offset + position * dtype.byteSize();
    }
    long place = offset;
    long rest = position;
    for (int axis = strides.length - 1; axis >= 0; axis--) {
      place += rest % shape.size(axis) * strides[axis];
      rest /= shape.size(axis);
    }
    return place;
  }

  /** Work on a tensor's bytes. */
  @FunctionalInterface
  public interface BytesTask<E extends Exception> {
    /** Uses the bytes, and lets no reference to them escape. */
    void use(MemorySegment bytes) throws E;
  }

  /** Lends out the bytes of a contiguous tensor. Only those of a new one may be written. */
  public <E extends Exception> void withBytes(BytesTask<E> task) throws E {
    if (strides != null) {
      throw new IllegalStateException("the bytes of a strided view are not in order");
    }
    try {
      task.use(storage.segment(offset, byteSize(dtype, shape)));
    } finally {
      Reference.reachabilityFence(storage);
    }
  }

  /** Returns what a kernel has noted about these values, such as a packed copy. */
  public @Nullable Object derived() {
    return derived;
  }

  /** Notes something that follows from these values, in place of the last such note. */
  public void setDerived(Object note) {
    derived = note;
  }

  @Override
  public String toString() {
    return text(
        Spec.of(this),
        List.of(this),
        () -> ArrayText.format(dtype, shape.toArray(), this::bitsAt, Printing.options()));
  }

  /** Returns the text of a tensor that is made of some parts, given that of its elements. */
  static String text(Spec spec, List<Dense> parts, Supplier<String> elements) {
    for (Dense part : parts) {
      if (part.storage == null) {
        return spec + " (lost in serialisation)";
      } else if (!part.storage.claim()) {
        return spec + " (released)";
      }
    }
    try {
      return spec
          + (spec.shape().rank() == 0 || spec.shape().numElements() == 0 ? " " : "\n")
          + elements.get();
    } catch (IllegalArgumentException tooMany) {
      return spec + " (too large to print)";
    }
  }

  @Serial
  private Object writeReplace() {
    return SerialProxies.HOOK.get().of(this);
  }

  @Serial
  private void readObject(ObjectInputStream unused) throws InvalidObjectException {
    throw SerialProxies.notAProxy("tensor");
  }
}
