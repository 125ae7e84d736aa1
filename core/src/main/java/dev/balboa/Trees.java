package dev.balboa;

import dev.balboa.internal.tensor.tree.Matching;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Functions on trees. A tree is a tensor, or a record, list, array, optional or map of trees. A map
 * that has an order, such as a {@code LinkedHashMap}, keeps it, and any other goes by sorted key.
 * Other leaves pass through unchanged: primitives and their arrays, strings, enums, null, shapes,
 * variables, generators and graphs. Anything else is refused, by its path, unless it is {@link
 * Fixed}.
 *
 * {@snippet :
 * record Params(Tensor w, Tensor b) {}
 * Params next = Trees.map((p, g) -> p.sub(g.mul(0.01)), params, gradients);
 * }
 */
public final class Trees {
  private Trees() {}

  /** Returns a tree's tensors, in order. */
  public static List<Tensor> leaves(Object tree) {
    return List.copyOf(Tree.ofTensors("leaves", tree).leaves());
  }

  /** Returns the path of each of a tree's tensors, such as {@code "layers/0/w"}. */
  public static List<String> paths(Object tree) {
    return List.copyOf(Tree.ofTensors("paths", tree).structure().paths());
  }

  /** Returns a tree like the given one, with a function applied to each tensor. */
  public static <T> T map(UnaryOperator<Tensor> function, T tree) {
    Tree parts = Tree.ofTensors("map", tree);
    return parts.with(parts.leaves().stream().map(function).toList());
  }

  /**
   * Returns a tree like the first, with a function applied to each pair of tensors. The entries of
   * two maps are paired by key.
   *
   * @throws IllegalArgumentException if the trees differ in anything but their tensors
   */
  public static <T> T map(BinaryOperator<Tensor> function, T first, T second) {
    Tree left = Tree.ofTensors("map", first);
    List<Tensor> right =
        Matching.BY_KEY.leaves(
            "map: the trees differ", left.structure(), Tree.ofTensors("map", second));
    List<Tensor> results = new ArrayList<>();
    for (int i = 0; i < left.leaves().size(); i++) {
      results.add(function.apply(left.leaves().get(i), right.get(i)));
    }
    return left.with(results);
  }
}
