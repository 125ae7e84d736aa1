package dev.balboa.nn;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures and clips {@linkplain Trees trees} of gradients.
 *
 * {@snippet :
 * state = optimizer.update(state, Gradients.clipByGlobalNorm(gradients, 1.0));
 * }
 */
public final class Gradients {
  /** Float32 holds a factor down to this with room to spare. */
  private static final double LEAST_FACTOR = 0x1p-100;

  private Gradients() {}

  /**
   * Returns the Euclidean norm of all of a tree's elements together. It is summed and returned in
   * float64, since the gradients that most need clipping overflow float32 when squared.
   */
  public static Tensor globalNorm(Object gradients) {
    return norm(Updates.floatTree("globalNorm", gradients), 1);
  }

  /**
   * Scales a tree down, if need be, so that its {@link #globalNorm} is at most a limit. A gradient
   * that is not finite leaves NaN in the result.
   */
  public static <P> P clipByGlobalNorm(P gradients, double limit) {
    String op = "clipByGlobalNorm";
    Arguments.positive(op, "limit", limit);
    Tree tree = Updates.floatTree(op, gradients);
    // Only float64 leaves can have a norm that overflows float64. That is taken in a larger unit.
    double unit = tree.leaves().stream().anyMatch(x -> x.dtype() == DType.FLOAT64) ? 0x1p32 : 1;
    Tensor norm = norm(tree, unit).maximum(limit / unit);
    // The factor for a huge norm would vanish, so it comes in two. The second is mostly 1.
    Tensor first = div(limit / unit, norm).maximum(LEAST_FACTOR);
    Tensor second = div(limit / unit / LEAST_FACTOR, norm).minimum(1);
    return Trees.map(
        x ->
            Arguments.widened(op, x, y -> y.mul(first.cast(y.dtype())).mul(second.cast(y.dtype()))),
        gradients);
  }

  /** Keeps each element of a tree between {@code -limit} and {@code limit}. NaN stays. */
  public static <P> P clipByValue(P gradients, double limit) {
    Arguments.positive("clipByValue", "limit", limit);
    Tree tree = Updates.floatTree("clipByValue", gradients);
    return tree.with(tree.leaves().stream().map(x -> x.clip(-limit, limit)).toList());
  }

  /** Returns the norm as a multiple of some power of two. */
  private static Tensor norm(Tree tree, double unit) {
    List<Tensor> norms = new ArrayList<>(List.of(tensor(0.0)));
    tree.leaves().forEach(leaf -> norms.add(length(leaf, unit)));
    return length(stack(norms, 0), 1);
  }

  private static Tensor length(Tensor x, double unit) {
    boolean[] all = Axes.markOrAll("globalNorm", x);
    return Variance.rootMeanSquare(x, tensor(0.0), all, tensor(unit * unit), 0).reshape();
  }
}
