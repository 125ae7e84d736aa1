package dev.balboa.internal.ops.array;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The same elements under other sizes, of which one may be -1. A view where the strides allow. */
public record Reshape() implements SimpleOp, Partwise {
  private static final Reshape OP = new Reshape();

  /** Reshapes to an int64 vector of sizes. */
  public static Tensor to(Tensor x, Tensor sizes) {
    return OP.call(x, sizes);
  }

  /** Reshapes to sizes that may be known only at run time. */
  public static Tensor to(Tensor x, List<Size> sizes) {
    return OP.call(x, Sizes.vector(sizes));
  }

  /** Joins the first few axes into one. */
  public static Tensor joinFirst(Tensor x, int axes) {
    return join(x, 0, axes);
  }

  /** Checks a user's first and last axis, and joins those and the ones between them. */
  public static Tensor flatten(Tensor x, int first, int last) {
    int from = Axes.resolve("flatten", Dispatch.usable("flatten", x), first);
    int to = Axes.resolve("flatten", x, last);
    if (from > to) {
      throw new IllegalArgumentException(
          "flatten: the first axis, %s, lies after the last, %s, in %s."
              .formatted(first, last, Spec.of(x)));
    }
    return join(x, from, to + 1);
  }

  private static Tensor join(Tensor x, int from, int to) {
    List<Size> sizes = Sizes.of(x);
    Size joined = Sizes.product(sizes.subList(from, to));
    sizes.subList(from, to).clear();
    sizes.add(from, joined);
    return to(x, sizes);
  }

  /** Splits an axis into a user's sizes, of which one may be -1. */
  public static Tensor unflatten(Tensor x, int axis, long... parts) {
    int resolved = Axes.resolve("unflatten", Dispatch.usable("unflatten", x), axis);
    List<Size> sizes = Sizes.of(x);
    Size length = sizes.remove(resolved);
    long[] given = Arrays.stream(parts).filter(part -> part != -1).toArray();
    boolean isOpen = given.length < parts.length;
    if (parts.length == 0
        || parts.length - given.length > 1
        || Arrays.stream(given).anyMatch(part -> part < (isOpen ? 1 : 0))) {
      throw cannotUnflatten(
          x, axis, parts, "give sizes that are not negative, or one -1 among sizes above 0");
    }
    long product = Sizes.product(Arrays.stream(given).mapToObj(Size::of).toList()).value();
    if (length.isKnown() && (isOpen ? length.value() % product != 0 : length.value() != product)) {
      throw cannotUnflatten(x, axis, parts, "their product must be the size of that axis");
    }
    sizes.addAll(
        resolved,
        Arrays.stream(parts)
            .mapToObj(part -> part == -1 ? length.dividedBy(product) : Size.of(part))
            .toList());
    return to(x, sizes);
  }

  private static InvalidShapeException cannotUnflatten(
      Tensor x, int axis, long[] parts, String rule) {
    return new InvalidShapeException(
        "unflatten: cannot split axis %s of %s into %s: %s."
            .formatted(axis, Spec.of(x), Arrays.toString(parts), rule));
  }

  /** Drops the given axes, or with none given all those of size 1. */
  public static Tensor squeeze(Tensor x, int... axes) {
    boolean[] marked = Axes.markOrAll("squeeze", Dispatch.usable("squeeze", x), axes);
    List<Size> kept = new ArrayList<>();
    for (int axis = 0; axis < marked.length; axis++) {
      long size = x.shape().size(axis);
      if (axes.length == 0 && size < 0) {
        throw new InvalidShapeException(
            "squeeze: which axes of %s have size 1 is unknown. Name them.".formatted(Spec.of(x)));
      }
      if (axes.length > 0 && marked[axis] && size != 1 && size >= 0) {
        throw new InvalidShapeException(
            "squeeze: axis %s of %s does not have size 1.".formatted(axis, Spec.of(x)));
      }
      if (!marked[axis] || (size != 1 && size >= 0)) {
        kept.add(Size.of(x, axis));
      }
    }
    return to(x, kept);
  }

  /** Inserts an axis of size 1, at a position in the result. */
  public static Tensor expandDims(String op, Tensor x, int axis) {
    List<Size> sizes = Sizes.of(Dispatch.usable(op, x));
    sizes.add(Axes.resolve(op, x, axis, x.rank() + 1), Size.of(1));
    return to(x, sizes);
  }

  @Override
  public String name() {
    return "reshape";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Tensor x = inputs[0];
    long[] sizes = Sizes.entries(inputs[1]);
    int open = 0;
    boolean known = x.shape().isFullyDefined();
    for (long size : sizes) {
      open += size == -1 ? 1 : 0;
      known &= size != Sizes.UNKNOWN;
      if (open > 1 || (size < -1 && size != Sizes.UNKNOWN)) {
        throw new InvalidShapeException(
            "reshape: cannot reshape %s to %s: only one size may be negative, and it must be -1."
                .formatted(Spec.of(x), Sizes.describe(sizes)));
      }
    }
    Arrays.setAll(sizes, axis -> Math.max(sizes[axis], -1));
    return new Spec(x.dtype(), known ? x.shape().reshape(Shape.of(sizes)) : Shape.of(sizes));
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    Dense x = inputs[0];
    long[] strides = x.isContiguous() ? null : viewStrides(x, result.shape());
    return strides != null
        ? x.view(result.shape(), x.offset(), strides)
        : Cast.contiguous(x).withShape(result.shape());
  }

  /**
   * Returns strides that walk the same elements, or null if there are none. From the back, each new
   * axis takes a part of a run of old axes that is evenly spaced.
   */
  private static long @Nullable [] viewStrides(Dense x, Shape target) {
    long[] old = x.strides();
    long[] strides = new long[target.rank()];
    int next = x.rank() - 1;
    long remaining = 1;
    long stride = 0;
    for (int axis = target.rank() - 1; axis >= 0; axis--) {
      long size = target.size(axis);
      for (; remaining % size != 0; next--) {
        if (remaining == 1) {
          stride = old[next];
        } else if (x.shape().size(next) != 1 && old[next] != stride * remaining) {
          return null;
        }
        remaining *= x.shape().size(next);
      }
      strides[axis] = stride;
      stride *= size;
      remaining /= size;
    }
    return strides;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return to(upstream, inputs[0].shapeTensor());
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    List<Size> sizes = Stacks.entries(Stacks.sharedSizes(name(), inputs[1]));
    // A -1 among the sizes is resolved against one row, since with no rows it would be
    // ambiguous.
    int open = sizes.indexOf(Size.of(-1));
    if (open >= 0) {
      sizes.set(open, Size.of(1));
      Tensor elements = Sizes.product(Stacks.rowSizes(inputs[0])).tensor();
      sizes.set(open, Size.of(elements.floorDivide(Sizes.product(sizes).tensor())));
    }
    sizes.addFirst(count);
    return Mapped.rows(to(inputs[0].value(), sizes));
  }

  @Override
  public boolean onlyMoves(int input) {
    return input == 0;
  }
}
