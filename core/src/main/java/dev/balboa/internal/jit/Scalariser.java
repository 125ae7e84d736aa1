package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Unrolls calls on tiny tensors into expressions, one for the stored form of each element. */
final class Scalariser {
  /** No tensor has more elements. */
  static final int MOST_ELEMENTS = 64;

  /** From here on, a costly function is quicker in vectors. */
  private static final int VECTOR_ELEMENTS = 8;

  private static final int COSTLY = 8;

  /** The operations that have been made may include unused ones, so this only bounds the work. */
  private static final int MOST_OPERATIONS = 1000;

  private final Map<Value, List<Expr>> elements = new HashMap<>();
  private long operations;

  /** Returns whether a value is small enough to be unrolled. */
  static boolean isTiny(Value value) {
    return value.hasKnownShape()
        && value.shape().numElements() > 0
        && value.shape().numElements() <= MOST_ELEMENTS;
  }

  void define(Value value, List<Expr> stored) {
    elements.put(value, stored);
  }

  /**
   * Returns the elements of a tiny value that has been defined or is a constant, in row-major
   * order.
   */
  List<Expr> elementsOf(Value value) {
    return elements.computeIfAbsent(
        value,
        _ -> each(value, i -> Types.element(value.dtype()).constant(value.constant().bitsAt(i))));
  }

  /** Defines a call's result, or returns false if it cannot or should not be unrolled. */
  boolean tryAdd(Task task) {
    if (!(task.settledOp() instanceof SimpleOp op)
        || !isTiny(task.result())
        || !task.inputs().stream().allMatch(Scalariser::isTiny)) {
      return false;
    }
    List<Expr> result =
        switch (op) {
          case Pointwise _ -> map(task);
          case Reduce reduce -> reduce(reduce, task);
          case Matmul matmul -> multiply(matmul, task);
          default -> move(op, task);
        };
    if (result != null) {
      define(task.result(), result);
    }
    return result != null && operations <= MOST_OPERATIONS;
  }

  private @Nullable List<Expr> map(Task task) {
    Formula formula = Group.kernelOf(task).formula();
    Shape shape = task.result().shape();
    if (shape.numElements() >= VECTOR_ELEMENTS && formula.cost() > COSTLY) {
      return null;
    }
    operations += shape.numElements() * formula.cost();
    return each(
        task.result(),
        i ->
            formula
                .on(
                    task.inputs().stream()
                        .map(x -> elementsOf(x).get(broadcastFrom(x.shape(), shape, i)))
                        .toList())
                .as(Types.element(task.result().dtype()).stored()));
  }

  /** Returns the position in a tensor from which broadcasting takes one in a larger tensor. */
  private static int broadcastFrom(Shape source, Shape target, long position) {
    long found = 0;
    long stride = 1;
    long rest = position;
    for (int back = 1; back <= source.rank(); back++) {
      found += rest % target.size(-back) % source.size(-back) * stride;
      stride *= source.size(-back);
      rest /= target.size(-back);
    }
    return (int) found;
  }

  private @Nullable List<Expr> reduce(Reduce op, Task task) {
    Value x = task.inputs().getFirst();
    if (!isPlainFloat(task) || op.reducer() == Reducer.MEAN) {
      return null;
    }
    long[] sizes = x.shape().toArray();
    Arrays.setAll(sizes, axis -> op.axes()[axis] ? 1 : sizes[axis]);
    Map<Integer, List<Expr>> terms = new HashMap<>();
    for (int i = 0; i < x.shape().numElements(); i++) {
      terms
          .computeIfAbsent(broadcastFrom(Shape.of(sizes), x.shape(), i), _ -> new ArrayList<>())
          .add(elementsOf(x).get(i));
    }
    operations += x.shape().numElements();
    return each(
        task.result(),
        i ->
            op.reducer()
                .kernels()
                .fold(Objects.requireNonNull(terms.get(i)), Types.element(x.dtype())));
  }

  private @Nullable List<Expr> multiply(Matmul op, Task task) {
    Value a = task.inputs().getFirst();
    Value b = task.inputs().getLast();
    if (!isPlainFloat(task) || task.result().rank() != 2) {
      return null;
    }
    int k = (int) a.size(1);
    int n = (int) b.size(1);
    operations += task.result().shape().numElements() * k;
    return each(
        task.result(),
        at -> {
          Expr sum = Expr.constant(Types.element(a.dtype()).lane(), 0);
          for (int i = 0; i < k; i++) {
            sum =
                addTerm(
                    op.gradient(),
                    sum,
                    elementsOf(a).get(at / n * k + i),
                    elementsOf(b).get(i * n + at % n));
          }
          return sum;
        });
  }

  /** A term whose gradient is 0 adds nothing, whatever its other factor is. */
  private static Expr addTerm(Matmul.Gradient gradient, Expr sum, Expr left, Expr right) {
    Expr next = left.mulAdd(right, sum);
    return gradient == Matmul.Gradient.NONE
        ? next
        : (gradient == Matmul.Gradient.LEFT ? left : right).eq(0).select(sum, next);
  }

  /** Such floats are computed in the form in which they are stored. */
  private static boolean isPlainFloat(Task task) {
    DType type = task.result().dtype();
    return (type == DType.FLOAT32 || type == DType.FLOAT64)
        && task.inputs().stream().allMatch(x -> x.dtype() == type);
  }

  /** Finds where an op moves each element, by running it on the elements' numbers. */
  private @Nullable List<Expr> move(SimpleOp op, Task task) {
    List<Expr> all = new ArrayList<>();
    Tensor[] operands = new Tensor[task.inputs().size()];
    for (int i = 0; i < operands.length; i++) {
      Value input = task.inputs().get(i);
      if (isMoved(op, i)) {
        int first = all.size();
        operands[i] = Dense.ofBits(DType.INT64, input.shape(), at -> first + at);
        all.addAll(elementsOf(input));
      } else if (input.isConstant()) {
        operands[i] = input.constant();
      } else {
        return null;
      }
    }
    if (all.isEmpty()) {
      return null;
    }
    try {
      return LongStream.of(op.call(operands).toLongArray())
          .mapToObj(at -> all.get((int) at))
          .toList();
    } catch (IllegalArgumentException | IndexOutOfBoundsException refusal) {
      return null; // The call itself will fail, if it is reached.
    }
  }

  private static boolean isMoved(SimpleOp op, int input) {
    return switch (op) {
      case Permute _, Broadcast _, DynamicSlice _ -> input == 0;
      case SliceUpdate _ -> input <= 1;
      default -> op.onlyMoves(input);
    };
  }

  private static List<Expr> each(Value value, IntFunction<Expr> element) {
    return IntStream.range(0, (int) value.shape().numElements()).mapToObj(element).toList();
  }
}
