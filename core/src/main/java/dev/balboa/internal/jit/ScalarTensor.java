package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A tiny tensor as expressions.
 *
 * @param spec its type and shape
 * @param stored the stored form of each element, in row-major order
 */
record ScalarTensor(Spec spec, List<Expr> stored) {
  static ScalarTensor of(Spec spec, IntFunction<Expr> stored) {
    return new ScalarTensor(
        spec, IntStream.range(0, (int) spec.shape().numElements()).mapToObj(stored).toList());
  }

  DType dtype() {
    return spec.dtype();
  }

  Element element() {
    return Types.element(spec.dtype());
  }

  int count() {
    return stored.size();
  }

  int size(int axis) {
    return (int) spec.shape().size(axis);
  }

  int lastAxis() {
    return spec.shape().rank() - 1;
  }

  Expr get(int position) {
    return stored.get(position);
  }

  /** Returns whether these are floats that are computed in the form in which they are stored. */
  boolean isPlainFloat() {
    return dtype() == DType.FLOAT32 || dtype() == DType.FLOAT64;
  }

  /** Returns the element that broadcasting puts at a position of a larger shape. */
  Expr broadcast(Shape target, int position) {
    return stored.get(source(spec.shape(), target, position));
  }

  /** Returns the matrix that broadcasting puts at a position of a stack of some shape. */
  List<Expr> matrix(Shape stack, int position) {
    int elements = size(-2) * size(-1);
    int first = source(spec.shape().slice(0, lastAxis() - 1), stack, position) * elements;
    return stored.subList(first, first + elements);
  }

  /** Returns the elements that a reduction along some axes combines, for each of its results. */
  List<List<Expr>> lines(boolean[] axes) {
    return positions(axes).stream().map(line -> line.stream().map(stored::get).toList()).toList();
  }

  /** Returns a tensor in which a function has replaced each line along an axis. */
  ScalarTensor mapLines(int axis, UnaryOperator<List<Expr>> function) {
    boolean[] axes = new boolean[spec.shape().rank()];
    axes[axis] = true;
    List<Expr> results = new ArrayList<>(stored);
    for (List<Integer> line : positions(axes)) {
      List<Expr> mapped = function.apply(line.stream().map(stored::get).toList());
      IntStream.range(0, line.size()).forEach(i -> results.set(line.get(i), mapped.get(i)));
    }
    return new ScalarTensor(spec, results);
  }

  private List<List<Integer>> positions(boolean[] axes) {
    long[] sizes = spec.shape().toArray();
    Arrays.setAll(sizes, axis -> axes[axis] ? 1 : sizes[axis]);
    Shape kept = Shape.of(sizes);
    List<List<Integer>> lines = new ArrayList<>();
    for (long i = 0; i < kept.numElements(); i++) {
      lines.add(new ArrayList<>());
    }
    IntStream.range(0, count()).forEach(i -> lines.get(source(kept, spec.shape(), i)).add(i));
    return lines;
  }

  /** Returns the position in a shape from which broadcasting takes one in a larger shape. */
  private static int source(Shape source, Shape target, long position) {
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
}
