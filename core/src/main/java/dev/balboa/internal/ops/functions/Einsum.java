package dev.balboa.internal.ops.functions;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Einstein sums and their special cases, as matrix products. */
public final class Einsum {
  /** Limits the search for a contraction order, whose time is cubic in the number of operands. */
  private static final int MOST_OPERANDS = 64;

  /** What an unknown size counts as when orders are compared. It is usually a batch. */
  private static final double USUAL_SIZE = 64;

  private Einsum() {}

  /** Evaluates an Einstein sum. */
  public static Tensor einsum(String subscripts, List<Tensor> operands) {
    if (operands.size() > MOST_OPERANDS) {
      throw new IllegalArgumentException("einsum: takes at most " + MOST_OPERANDS + " operands.");
    }
    operands.forEach(x -> Dispatch.usable("einsum", x));
    return evaluate("einsum", EinsumSubscripts.parse(subscripts, operands), operands);
  }

  /** Sums products over pairs of axes. The other axes of the first operand come first. */
  public static Tensor tensordot(Tensor a, Tensor b, int[] axesOfA, int[] axesOfB) {
    String op = "tensordot";
    Reduce.mark(op, a, axesOfA);
    Reduce.mark(op, b, axesOfB);
    if (axesOfA.length != axesOfB.length) {
      throw new IllegalArgumentException(
          op + ": give as many axes of one operand as of the other.");
    }
    List<Integer> left = IntStream.range(0, a.rank()).boxed().toList();
    List<Integer> right =
        new ArrayList<>(IntStream.range(a.rank(), a.rank() + b.rank()).boxed().toList());
    for (int i = 0; i < axesOfA.length; i++) {
      requireSameSize(op, a, axesOfA[i], b, axesOfB[i]);
      right.set(Axes.resolve(op, b, axesOfB[i]), Axes.resolve(op, a, axesOfA[i]));
    }
    List<Integer> output =
        Stream.concat(left.stream(), right.stream())
            .filter(l -> left.contains(l) != right.contains(l))
            .toList();
    return evaluate(op, new EinsumSubscripts(List.of(left, right), output), List.of(a, b));
  }

  /** Sums products over the last few axes of one operand and the first few of the other. */
  public static Tensor tensordot(Tensor a, Tensor b, int axes) {
    if (axes < 0 || axes > Math.min(a.rank(), b.rank())) {
      throw new IllegalArgumentException(
          "tensordot: cannot sum over %s axes of %s.".formatted(axes, Axes.describe(a, b)));
    }
    return tensordot(a, b, IntStream.range(-axes, 0).toArray(), IntStream.range(0, axes).toArray());
  }

  /**
   * Sums products along one axis of each operand, of which the first is conjugated. The other axes
   * broadcast.
   */
  public static Tensor vecdot(Tensor a, Tensor b, int axis) {
    String op = "vecdot";
    Tensor left = Permute.move(op, a, axis, -1).conj();
    Tensor right = Permute.move(op, b, axis, -1);
    requireSameSize(op, a, axis, b, axis);
    Axes.broadcast(op, left.shape(), right.shape(), a, b);
    DType type = Types.promote(a.dtype(), b.dtype());
    if (!bothBroadcast(left.shape(), right.shape())) {
      return left.cast(Types.working(type)).mul(right).sum(-1).cast(type);
    }
    return einsum("...i,...i->...", List.of(left, right));
  }

  /** If so, all the products together are larger than either operand, or may be. */
  private static boolean bothBroadcast(Shape a, Shape b) {
    boolean first = false;
    boolean second = false;
    for (int back = 2; back <= Math.max(a.rank(), b.rank()); back++) {
      long left = back > a.rank() ? 1 : a.size(-back);
      long right = back > b.rank() ? 1 : b.size(-back);
      first |= left == 1 && right != 1;
      second |= right == 1 && left != 1;
    }
    return first && second;
  }

  /** Swaps the last two axes. */
  public static Tensor matrixTranspose(Tensor x) {
    return Grids.requireMatrices("matrixTranspose", x).swapAxes(-1, -2);
  }

  private static void requireSameSize(String op, Tensor a, int axisOfA, Tensor b, int axisOfB) {
    long left = a.shape().size(axisOfA);
    long right = b.shape().size(axisOfB);
    if (left != right && left >= 0 && right >= 0) {
      throw new InvalidShapeException(
          "%s: cannot pair the sizes %s and %s of %s."
              .formatted(op, left, right, Axes.describe(a, b)));
    }
  }

  private static Tensor evaluate(String op, EinsumSubscripts subscripts, List<Tensor> operands) {
    DType type = Types.promote(operands);
    List<EinsumTerm> terms = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      Tensor factor = Matmul.promoted(Types.working(type), operands.get(i));
      terms.add(new EinsumTerm(factor, subscripts.inputs().get(i)).withDistinctLabels());
    }
    Map<Integer, Long> sizes = sizes(op, terms, operands);
    while (terms.size() > 1) {
      contractCheapestPair(terms, subscripts.output(), sizes);
    }
    return terms
        .getFirst()
        .keeping(subscripts.output()::contains)
        .in(subscripts.output())
        .cast(type);
  }

  private static Map<Integer, Long> sizes(
      String op, List<EinsumTerm> terms, List<Tensor> operands) {
    Map<Integer, Long> sizes = new HashMap<>();
    for (EinsumTerm term : terms) {
      for (int label : term.labels()) {
        long size = term.size(label);
        long known = sizes.getOrDefault(label, 1L);
        if (size != known && Math.abs(size) != 1 && Math.abs(known) != 1) {
          throw new InvalidShapeException(
              "%s: the label %s has the sizes %s and %s in %s."
                  .formatted(
                      op,
                      EinsumSubscripts.describe(label),
                      known,
                      size,
                      Axes.describe(operands.toArray(Tensor[]::new))));
        }
        sizes.put(label, Math.abs(size) == 1 && known != 1 ? known : size);
      }
    }
    return sizes;
  }

  /**
   * Picks the next contraction greedily: the pair whose product shrinks the data most, and outer
   * products last.
   */
  private static void contractCheapestPair(
      List<EinsumTerm> terms, List<Integer> output, Map<Integer, Long> sizes) {
    record Pair(int first, int second, boolean isOuter, double growth, double work) {}
    List<Pair> pairs = new ArrayList<>();
    for (int second = 1; second < terms.size(); second++) {
      for (int first = 0; first < second; first++) {
        List<Integer> a = terms.get(first).labels();
        List<Integer> b = terms.get(second).labels();
        List<Integer> both = Stream.concat(a.stream(), b.stream()).distinct().toList();
        List<Integer> kept =
            both.stream().filter(neededBesides(terms, first, second, output)).toList();
        double growth = count(kept, sizes) - count(a, sizes) - count(b, sizes);
        pairs.add(new Pair(first, second, Collections.disjoint(a, b), growth, count(both, sizes)));
      }
    }
    Pair best =
        Collections.min(
            pairs,
            Comparator.comparing(Pair::isOuter)
                .thenComparingDouble(Pair::growth)
                .thenComparingDouble(Pair::work));
    Predicate<Integer> needed = neededBesides(terms, best.first(), best.second(), output);
    terms.set(best.first(), terms.get(best.first()).contract(terms.get(best.second()), needed));
    terms.remove(best.second());
  }

  private static Predicate<Integer> neededBesides(
      List<EinsumTerm> terms, int first, int second, List<Integer> output) {
    Set<Integer> needed = new HashSet<>(output);
    for (int i = 0; i < terms.size(); i++) {
      if (i != first && i != second) {
        needed.addAll(terms.get(i).labels());
      }
    }
    return needed::contains;
  }

  private static double count(List<Integer> labels, Map<Integer, Long> sizes) {
    return labels.stream()
        .mapToDouble(label -> sizes.getOrDefault(label, -1L))
        .map(size -> size < 0 ? USUAL_SIZE : size)
        .reduce(1, (a, b) -> a * b);
  }
}
