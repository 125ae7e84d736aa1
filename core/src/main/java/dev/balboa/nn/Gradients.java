package dev.balboa.nn;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.tree.Tree;

/**
 * Measures and clips {@linkplain Trees trees} of gradients.
 *
 * {@snippet :
 * state = optimizer.update(state, Gradients.clipByGlobalNorm(gradients, 1.0));
 * }
 */
public final class Gradients {
  private Gradients() {}

  /**
   * Returns the Euclidean norm of all of a tree's elements together. It is summed and returned in
   * float64, since the gradients that most need clipping overflow float32 when squared.
   */
  public static Tensor globalNorm(Object gradients) {
    return norm(Updates.floatTree("globalNorm", gradients));
  }

  /**
   * Scales a tree down, if need be, so that its {@link #globalNorm} is at most a limit. A gradient
   * that is not finite leaves NaN in the result.
   */
  public static <P> P clipByGlobalNorm(P gradients, double limit) {
    String op = "clipByGlobalNorm";
    Arguments.positive(op, "limit", limit);
    Tensor factor = div(limit, norm(Updates.floatTree(op, gradients)).maximum(limit));
    return Trees.map(x -> Arguments.widened(op, x, y -> y.mul(factor.cast(y.dtype()))), gradients);
  }

  /** Keeps each element of a tree between {@code -limit} and {@code limit}. NaN stays. */
  public static <P> P clipByValue(P gradients, double limit) {
    Arguments.positive("clipByValue", "limit", limit);
    Tree tree = Updates.floatTree("clipByValue", gradients);
    return tree.with(tree.leaves().stream().map(x -> x.clip(-limit, limit)).toList());
  }

  private static Tensor norm(Tree tree) {
    Tensor total = tensor(0.0);
    for (Tensor leaf : tree.leaves()) {
      total = total.add(scope(() -> leaf.cast(FLOAT64).square().sum()));
    }
    return total.sqrt();
  }
}
