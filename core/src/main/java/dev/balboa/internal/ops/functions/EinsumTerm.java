package dev.balboa.internal.ops.functions;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A tensor with a label for each axis: a term of an Einstein sum.
 *
 * @param tensor the tensor
 * @param labels any numbers; axes with the same one run together
 */
record EinsumTerm(Tensor tensor, List<Integer> labels) {
  /** Takes the diagonal wherever a label occurs twice. */
  EinsumTerm withDistinctLabels() {
    for (int second = 1; second < labels.size(); second++) {
      int first = labels.indexOf(labels.get(second));
      if (first < second) {
        List<Integer> rest = new ArrayList<>(labels);
        Integer label = rest.remove(/* index */ second);
        rest.remove(/* index */ first);
        rest.add(label);
        Tensor square = tensor.moveAxis(second, -1).moveAxis(first, -2);
        Tensor equal = Size.of(square, -2).tensor().eq(Size.of(square, -1).tensor());
        square =
            RuntimeCheck.that(
                "einsum", equal, "the axes of a repeated label must have the same size", square);
        return new EinsumTerm(square.diagonal(), rest).withDistinctLabels();
      }
    }
    return this;
  }

  /** Sums over the labels that are not wanted, in the tensor's working type. */
  EinsumTerm keeping(Predicate<Integer> wanted) {
    boolean[] summed = new boolean[labels.size()];
    List<Integer> kept = labels.stream().filter(wanted).toList();
    for (int axis = 0; axis < summed.length; axis++) {
      summed[axis] = !kept.contains(labels.get(axis));
    }
    if (kept.size() == labels.size()) {
      return this;
    }
    Tensor terms = widened(tensor);
    return new EinsumTerm(Reduce.sum(terms, summed, false).cast(terms.dtype()), kept);
  }

  private static Tensor widened(Tensor x) {
    return x.cast(Types.working(x.dtype()));
  }

  /** Returns the tensor with its axes in the order of some labels. */
  Tensor in(List<Integer> order) {
    return order.equals(labels)
        ? tensor
        : new Permute(order.stream().map(labels::indexOf).toList()).call(tensor);
  }

  /**
   * Multiplies by another term, and sums over the labels that both have and that are not wanted.
   */
  EinsumTerm contract(EinsumTerm other, Predicate<Integer> wanted) {
    // An axis of size 1 that would be broadcast and then summed can simply be dropped.
    Predicate<Integer> paired =
        label ->
            labels.contains(label)
                && other.labels.contains(label)
                && (size(label) == 1) == (other.size(label) == 1);
    EinsumTerm left = keeping(wanted.or(paired));
    EinsumTerm right = other.keeping(wanted.or(paired));
    // So can a batch axis of size 1. The other term's rows then share one matrix, in a single
    // product.
    EinsumTerm narrow = left.withoutUnitAxes(right);
    return narrow.product(right.withoutUnitAxes(narrow), wanted);
  }

  /** Drops the axes of size 1 whose labels another term has with another size. */
  private EinsumTerm withoutUnitAxes(EinsumTerm other) {
    List<Integer> kept =
        where(label -> size(label) != 1 || !other.labels.contains(label) || other.size(label) == 1);
    return kept.size() == labels.size()
        ? this
        : new EinsumTerm(Reshape.to(tensor, sizes(kept)), kept);
  }

  private EinsumTerm product(EinsumTerm right, Predicate<Integer> wanted) {
    List<Integer> shared = where(right.labels::contains);
    List<Integer> batch = shared.stream().filter(wanted).toList();
    List<Integer> inner = shared.stream().filter(wanted.negate()).toList();
    List<Integer> rows = where(label -> !shared.contains(label));
    List<Integer> columns = right.where(label -> !shared.contains(label));
    Tensor a = asMatrices(batch, rows, inner);
    Tensor b = right.asMatrices(batch, inner, columns);
    // One wide factor makes the product wide, and the larger is read as it lies.
    if (a.shape().numElements() <= b.shape().numElements()) {
      a = widened(a);
    } else {
      b = widened(b);
    }
    Tensor product = inner.isEmpty() ? a.mul(b) : a.matmul(b);
    List<Size> sizes = new ArrayList<>(Sizes.of(product).subList(0, batch.size()));
    sizes.addAll(sizes(rows));
    sizes.addAll(right.sizes(columns));
    return new EinsumTerm(Reshape.to(product, sizes), joined(batch, rows, columns));
  }

  /** Returns the size of a label's axis, or -1 if it is unknown. */
  long size(int label) {
    return tensor.shape().size(labels.indexOf(label));
  }

  private Tensor asMatrices(List<Integer> batch, List<Integer> rows, List<Integer> columns) {
    List<Size> sizes = new ArrayList<>(sizes(batch));
    sizes.add(Sizes.product(sizes(rows)));
    sizes.add(Sizes.product(sizes(columns)));
    return Reshape.to(in(joined(batch, rows, columns)), sizes);
  }

  private List<Size> sizes(List<Integer> some) {
    return some.stream().map(label -> Size.of(tensor, labels.indexOf(label))).toList();
  }

  private List<Integer> where(Predicate<Integer> test) {
    return labels.stream().filter(test).toList();
  }

  private static List<Integer> joined(
      List<Integer> first, List<Integer> second, List<Integer> third) {
    return Stream.of(first, second, third).flatMap(List::stream).toList();
  }
}
