package dev.balboa.internal.transform.solving;

import static dev.balboa.Balboa.concat;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.tree.Matching;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Lays the floats of trees of one structure end to end in a vector, and takes them back. */
public final class Ravel<P> {
  private final String op;
  private final Structure structure;
  private final List<Spec> specs;
  private final DType type;

  /** Takes the first tree, whose sizes must be known. Its integers count as floats from here on. */
  public Ravel(String op, P tree) {
    Tree parts = Tree.of(op, tree);
    parts
        .leaves()
        .forEach(leaf ->
            Dispatch.usable(op, leaf).shape().assertFullyDefined(op + ": the sizes must be known"));
    if (parts.leaves().stream().allMatch(leaf -> leaf.shape().numElements() == 0)) {
      throw new IllegalArgumentException(
          op + ": there are no numbers to solve for. Give them as tensors.");
    }
    this.op = op;
    this.structure = parts.structure();
    this.specs =
        parts.leaves().stream()
            .map(leaf -> new Spec(Types.exactFloating(leaf.dtype()), leaf.shape()))
            .toList();
    this.type = specs.stream().map(Spec::dtype).reduce(Types::promote).orElseThrow();
  }

  /** Returns all the numbers of any tree, such as some residuals, in one vector of a type. */
  public static Tensor joined(String op, Object tree, DType type) {
    List<Tensor> parts =
        Tree.of(op, tree).leaves().stream().map(leaf -> leaf.cast(type).flatten()).toList();
    return parts.size() == 1 ? parts.getFirst() : concat(parts, 0);
  }

  /** Returns the vector's type. */
  public DType type() {
    return type;
  }

  /**
   * Returns the vector of a tree like the first.
   *
   * @param role what a message calls the tree
   */
  public Tensor flatten(String role, P tree) {
    List<Tensor> leaves = leaves(role, tree);
    for (int i = 0; i < leaves.size(); i++) {
      if (!leaves.get(i).shape().equals(specs.get(i).shape())) {
        throw new InvalidShapeException(
            "%s: %s must have the shape %s at %s, not %s."
                .formatted(
                    op,
                    role,
                    specs.get(i).shape(),
                    Structure.quote(structure.paths().get(i)),
                    leaves.get(i).shape()));
      }
    }
    return joined(op, leaves, type);
  }

  /** As {@link #flatten}, for a tree whose tensors broadcast to the first's. */
  public Tensor spread(String role, P tree) {
    List<Tensor> leaves = leaves(role, tree);
    return joined(
        op,
        IntStream.range(0, leaves.size())
            .mapToObj(i -> leaves.get(i).broadcastTo(specs.get(i).shape()))
            .toList(),
        type);
  }

  private List<Tensor> leaves(String role, P tree) {
    return Matching.BY_KEY.leaves(
        op + ": " + role + " has another structure", structure, Tree.of(op, tree));
  }

  /** Returns the tree of a vector. Axes before the vector's own go before those of each tensor. */
  public P unflatten(Tensor vector) {
    List<Tensor> leaves = new ArrayList<>();
    long start = 0;
    for (Spec spec : specs) {
      long end = start + spec.shape().numElements();
      List<Size> sizes = Sizes.of(vector).subList(0, vector.rank() - 1);
      LongStream.of(spec.shape().toArray()).forEach(size -> sizes.add(Size.of(size)));
      Tensor run =
          specs.size() == 1
              ? vector
              : Subscript.along(vector, vector.rank() - 1, Index.slice(start, end));
      leaves.add(Reshape.to(run, sizes).cast(spec.dtype()));
      start = end;
    }
    return new Tree(structure, List.of()).with(leaves);
  }
}
