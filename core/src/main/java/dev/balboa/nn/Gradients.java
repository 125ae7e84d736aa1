package dev.balboa.nn;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;

import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.ops.Spread;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tree.Tree;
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
    // The factor for a huge norm would vanish in float32, so it comes in two. The second is mostly
    // 1.
    Tensor first = factor.maximum(0x1p-100);
    Tensor second = factor.div(first);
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

  private static Tensor norm(Tree tree) {
    List<Tensor> norms = new ArrayList<>(List.of(tensor(0.0)));
    tree.leaves().forEach(leaf -> norms.add(length(leaf)));
    return length(stack(norms, 0));
  }

  private static Tensor length(Tensor x) {
    boolean[] all = Axes.markOrAll("globalNorm", x);
    return Spread.rootMeanSquare(x, tensor(0.0), all, tensor(1.0), 0).reshape();
  }
}
