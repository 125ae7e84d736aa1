package dev.balboa.internal.transform.batching;

import dev.balboa.internal.tensor.tree.Structure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The axis of the rows in each tensor of a tree.
 *
 * @param byPath the axis for what lies at and below each path, or none where there are no rows. The
 *     root's path, which is empty, is always there
 */
public record RowAxes(Map<String, OptionalInt> byPath) {
  private static final int MOST_PATHS_SHOWN = 20;

  /** Returns one axis for all tensors. */
  public static RowAxes of(int axis) {
    return new RowAxes(Map.of("", OptionalInt.of(axis)));
  }

  /** Returns a copy with another choice at a path. */
  public RowAxes with(String path, OptionalInt axis) {
    Map<String, OptionalInt> changed = new TreeMap<>(byPath);
    changed.put(Objects.requireNonNull(path, "path"), axis);
    return new RowAxes(changed);
  }

  /**
   * Returns the choice for each tensor of a tree, or throws if the tree lacks one of the paths.
   *
   * @param role what a message calls the tree
   */
  List<OptionalInt> in(String role, Structure tree) {
    List<OptionalInt> axes = new ArrayList<>();
    Set<String> unmet = new TreeSet<>(byPath.keySet());
    visit(tree, new ArrayList<>(), OptionalInt.empty(), axes, unmet);
    if (!unmet.isEmpty()) {
      throw new IllegalArgumentException(
          "vmap: the %s has nothing at %s. Its tensors are at %s."
              .formatted(role, quoted(unmet), quoted(tree.paths())));
    }
    return axes;
  }

  private void visit(
      Structure node,
      List<Object> keys,
      OptionalInt above,
      List<OptionalInt> axes,
      Set<String> unmet) {
    String path = Structure.join(keys);
    OptionalInt axis = byPath.getOrDefault(path, above);
    unmet.remove(path);
    if (node instanceof Structure.Slot) {
      axes.add(axis);
    } else if (node instanceof Structure.Branch branch) {
      for (int i = 0; i < branch.children().size(); i++) {
        keys.add(branch.container().key(i));
        visit(branch.children().get(i), keys, axis, axes, unmet);
        keys.removeLast();
      }
    }
  }

  private static String quoted(Collection<String> paths) {
    List<String> shown = paths.stream().limit(MOST_PATHS_SHOWN).map(Structure::quote).toList();
    return String.join(", ", shown) + (shown.size() < paths.size() ? " and more" : "");
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ", "{", "}");
    byPath.forEach((path, axis) ->
        text.add(Structure.quote(path) + ": " + (axis.isEmpty() ? "shared" : axis.getAsInt())));
    return text.toString();
  }
}
