package dev.balboa.internal.tensor.tree;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.internal.tensor.ComplexTensor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value taken apart.
 *
 * @param structure all but the tensors
 * @param leaves the tensors, in order
 */
public record Tree(Structure structure, List<Tensor> leaves) {
  /** Far deeper than any model, and shallow enough for the stack. A cycle ends here too. */
  private static final int DEEPEST = 200;

  /**
   * Takes a value apart, down to real tensors, or throws with the path of something that no tree
   * can hold.
   */
  public static Tree of(String op, @Nullable Object value) {
    Walk walk = new Walk(op, true, new ArrayList<>(), new ArrayList<>());
    return new Tree(walk.visit(value), walk.leaves());
  }

  /** As {@link #of}, but a complex tensor is one leaf, as users see it. */
  public static Tree ofTensors(String op, @Nullable Object value) {
    Walk walk = new Walk(op, false, new ArrayList<>(), new ArrayList<>());
    return new Tree(walk.visit(value), walk.leaves());
  }

  /** Returns a value like the one taken apart, with other tensors in it. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  public <T> T with(List<? extends Tensor> tensors) {
    return (T) structure.build(tensors.iterator());
  }

  private record Walk(String op, boolean splitsComplex, List<Tensor> leaves, List<Object> path) {
    Structure visit(@Nullable Object value) {
      if (value instanceof Tensor tensor && !(splitsComplex && tensor instanceof ComplexTensor)) {
        leaves.add(tensor);
        return new Structure.Slot();
      }
      if (value == null || passesThrough(value)) {
        return new Structure.Constant(value);
      }
      Container container = open(value);
      List<Structure> children = new ArrayList<>();
      for (Object child : container.children(value)) {
        path.add(container.key(children.size()));
        children.add(visit(child));
        path.removeLast();
      }
      return new Structure.Branch(container, children);
    }

    private Container open(Object value) {
      if (path.size() == DEEPEST) {
        throw new IllegalArgumentException(
            "%s: the tree is nested more than %s deep. Does it contain itself?"
                .formatted(op, DEEPEST));
      }
      try {
        return Container.of(value);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "%s: at %s: %s".formatted(op, Structure.quote(Structure.join(path)), e.getMessage()),
            e);
      }
    }
  }

  private static boolean passesThrough(Object value) {
    return switch (value) {
      case Boolean _, Character _, Byte _, Short _, Integer _, Long _, Float _, Double _ -> true;
      case String _, Enum<?> _, Shape _, Variable _, Rng _, Graph _, Traced<?, ?> _ -> true;
      default -> value.getClass().isArray() && value.getClass().componentType().isPrimitive();
    };
  }
}
