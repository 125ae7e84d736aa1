package dev.balboa.io;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A tree's leaves under the keys that a checkpoint gives them. */
final class CheckpointTree {
  private final String op;
  private final Tree tree;
  private final Map<String, Object> leaves = new LinkedHashMap<>();

  /** The fixed members. Parameters and their moments share them, so each is stored once. */
  private final IdentityHashMap<@Nullable Object, Tree> fixed = new IdentityHashMap<>();

  CheckpointTree(String op, Object root) {
    this.op = op;
    this.tree = Tree.of(op, root);
    collect(tree.structure(), new ArrayList<>(), tree.leaves().iterator(), /* isFixed= */ false);
  }

  /** Returns the leaves that a checkpoint holds, with each generator's variable in its place. */
  Map<String, Object> leaves() {
    return Collections.unmodifiableMap(leaves);
  }

  /** Returns a tree like this one, with the leaves under some keys replaced. */
  @Nullable Object with(Map<String, Object> replacements) {
    return new Rebuilding(replacements).build(tree.structure(), new ArrayList<>());
  }

  private void collect(
      Structure structure, List<Object> path, Iterator<Tensor> tensors, boolean isFixed) {
    switch (structure) {
      case Structure.Slot _ -> add(key(path), tensors.next());
      case Structure.Constant(Object leaf) -> {
        if (!isFixed || leaf instanceof Variable || leaf instanceof Rng) {
          add(key(path), leaf);
        }
      }
      case Structure.FixedMember(Object value) -> {
        if (!fixed.containsKey(value)) {
          Tree inner = Tree.ofEverything(op, value);
          fixed.put(value, inner);
          collect(inner.structure(), path, inner.leaves().iterator(), /* isFixed= */ true);
        }
      }
      case Structure.Branch branch -> {
        for (int i = 0; i < branch.children().size(); i++) {
          path.add(branch.container().key(i));
          collect(branch.children().get(i), path, tensors, isFixed);
          path.removeLast();
        }
      }
    }
  }

  private void add(String key, @Nullable Object leaf) {
    if (leaf instanceof Graph) {
      throw new IllegalArgumentException(
          "%s: at %s: a checkpoint cannot hold a Graph. Write it with GraphFiles."
              .formatted(op, Source.quote(key)));
    }
    // These describe the program, and so come from the template.
    if (leaf == null || leaf instanceof Shape || leaf instanceof Traced) {
      return;
    }
    if (leaves.put(key, leaf instanceof Rng random ? random.state() : leaf) != null) {
      throw new IllegalArgumentException(
          "%s: two leaves have the path %s. Use map keys whose toString differs."
              .formatted(op, Source.quote(key)));
    }
  }

  /** Keeps the fixed members that were one object one. */
  private final class Rebuilding {
    private final Map<String, Object> replacements;
    private final IdentityHashMap<@Nullable Object, @Nullable Object> rebuilt =
        new IdentityHashMap<>();

    Rebuilding(Map<String, Object> replacements) {
      this.replacements = replacements;
    }

    @Nullable Object build(Structure structure, List<Object> path) {
      return switch (structure) {
        case Structure.Slot _ -> replacements.get(key(path));
        case Structure.Constant constant -> replacements.getOrDefault(key(path), constant.value());
        case Structure.FixedMember member -> {
          Tree inner = Objects.requireNonNull(fixed.get(member.value()));
          yield inner.leaves().isEmpty()
              ? member.value()
              : rebuilt.computeIfAbsent(member.value(), _ -> build(inner.structure(), path));
        }
        case Structure.Branch branch -> {
          List<@Nullable Object> members = new ArrayList<>();
          for (Structure child : branch.children()) {
            path.add(branch.container().key(members.size()));
            members.add(build(child, path));
            path.removeLast();
          }
          yield branch.container().build(members);
        }
      };
    }
  }

  private static String key(List<Object> path) {
    if (path.isEmpty()) {
      return "value";
    }
    String key = path.stream().map(CheckpointTree::escape).collect(Collectors.joining("/"));
    return key.equals(SafetensorsHeader.METADATA) ? "%5F" + key.substring(1) : key;
  }

  /** Keeps the map key "a/b" apart from "b" inside "a". */
  private static String escape(Object step) {
    String name = step instanceof Enum<?> constant ? constant.name() : step.toString();
    return name.replace("%", "%25").replace("/", "%2F");
  }
}
