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
import java.util.function.Consumer;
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
    return new Walk(op, Reach.PARTS).tree(value);
  }

  /** As {@link #of}, but a complex tensor is one leaf, as users see it. */
  public static Tree ofTensors(String op, @Nullable Object value) {
    return new Walk(op, Reach.TENSORS).tree(value);
  }

  /** Takes anything apart, fixed members too. What no tree can hold is a constant. */
  public static Tree ofEverything(String op, @Nullable Object value) {
    return new Walk(op, Reach.EVERYTHING).tree(value);
  }

  /** Visits every tensor, those in fixed members too. */
  public void forEachTensor(String op, Consumer<Tensor> visitor) {
    leaves.forEach(visitor);
    forEachFixed(op, structure, visitor);
  }

  private static void forEachFixed(String op, Structure structure, Consumer<Tensor> visitor) {
    if (structure instanceof Structure.FixedMember fixed) {
      ofEverything(op, fixed.value()).leaves().forEach(visitor);
    } else if (structure instanceof Structure.Branch branch) {
      branch.children().forEach(child -> forEachFixed(op, child, visitor));
    }
  }

  /** Returns a value like the one taken apart, with other tensors in it. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  public <T> T with(List<? extends Tensor> tensors) {
    return (T) structure.build(tensors.iterator());
  }

  private enum Reach {
    TENSORS,
    PARTS,
    EVERYTHING
  }

  /** Patterns that apply to the path from some depth on. */
  private record Freezing(List<PathPattern> patterns, int depth, @Nullable Freezing outer) {
    boolean covers(List<Object> path) {
      return patterns.stream().anyMatch(pattern -> pattern.covers(0, path, depth))
          || (outer != null && outer.covers(path));
    }
  }

  private static final class Walk {
    private final String op;
    private final Reach reach;
    private final List<Tensor> leaves = new ArrayList<>();
    private final List<Object> path = new ArrayList<>();
    private @Nullable Freezing freezing;

    Walk(String op, Reach reach) {
      this.op = op;
      this.reach = reach;
    }

    Tree tree(@Nullable Object value) {
      return new Tree(visit(value), leaves);
    }

    private Structure visit(@Nullable Object value) {
      if (value instanceof Tensor tensor
          && (reach == Reach.TENSORS || !(tensor instanceof ComplexTensor))) {
        leaves.add(tensor);
        return new Structure.Slot();
      }
      if (value == null
          || passesThrough(value)
          || (reach == Reach.EVERYTHING && Container.find(value).isEmpty())) {
        return new Structure.Constant(value);
      }
      Freezing outer = freezing;
      if (value instanceof FrozenTree<?> frozen) {
        freezing = new Freezing(frozen.patterns(), path.size(), outer);
      }
      Structure branch = branch(open(value), value);
      freezing = outer;
      return branch;
    }

    private Structure branch(Container container, Object value) {
      List<Structure> children = new ArrayList<>();
      for (Object child : container.children(value)) {
        path.add(container.key(children.size()));
        boolean isFixed =
            reach != Reach.EVERYTHING
                && (container.isFixed(children.size())
                    || (freezing != null && freezing.covers(path)));
        children.add(isFixed ? new Structure.FixedMember(child) : visit(child));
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
