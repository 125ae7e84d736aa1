package dev.balboa.io;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.graph.Graph;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A tree's leaves under the keys that a checkpoint gives them. */
final class CheckpointTree {
  private final String op;
  private final Tree tree;
  private final Map<String, Object> leaves = new LinkedHashMap<>();

  CheckpointTree(String op, Object root) {
    this.op = op;
    this.tree = Tree.of(op, root);
    collect(tree.structure(), new ArrayList<>(), tree.leaves().iterator());
  }

  /** Returns the leaves that a checkpoint holds, with each generator's variable in its place. */
  Map<String, Object> leaves() {
    return Collections.unmodifiableMap(leaves);
  }

  /** Returns a tree like this one, with the leaves under some keys replaced. */
  @Nullable Object with(Map<String, Object> replacements) {
    return build(tree.structure(), new ArrayList<>(), replacements);
  }

  private void collect(Structure structure, List<Object> path, Iterator<Tensor> tensors) {
    switch (structure) {
      case Structure.Slot _ -> add(key(path), tensors.next());
      case Structure.Constant(Object leaf) -> add(key(path), leaf);
      case Structure.Branch branch -> {
        for (int i = 0; i < branch.children().size(); i++) {
          path.add(branch.container().key(i));
          collect(branch.children().get(i), path, tensors);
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

  private static @Nullable Object build(
      Structure structure, List<Object> path, Map<String, Object> replacements) {
    if (!(structure instanceof Structure.Branch branch)) {
      Object old = structure instanceof Structure.Constant constant ? constant.value() : null;
      return replacements.getOrDefault(key(path), old);
    }
    List<@Nullable Object> members = new ArrayList<>();
    for (int i = 0; i < branch.children().size(); i++) {
      path.add(branch.container().key(i));
      members.add(build(branch.children().get(i), path, replacements));
      path.removeLast();
    }
    return branch.container().build(members);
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
