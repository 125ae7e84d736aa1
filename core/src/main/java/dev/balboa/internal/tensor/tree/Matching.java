package dev.balboa.internal.tensor.tree;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.tree.Structure.Branch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lines up a tree's tensors with those of another, whose maps may be in another order. */
public enum Matching {
  /** For trees that are only paired up, such as parameters and their gradients. */
  BY_KEY,

  /**
   * For a tree that stands in for another in recorded code, which may have gone through a map in
   * its order. Two maps that each have an order must have the same.
   */
  IN_ORDER;

  /**
   * Returns a tree's tensors in the order of an expected structure.
   *
   * @throws IllegalArgumentException if the structures differ, with the complaint and the place
   */
  public List<Tensor> leaves(String complaint, Structure expected, Tree actual) {
    if (expected.equals(actual.structure())) {
      return actual.leaves();
    }
    List<Tensor> leaves = new ArrayList<>();
    Structure rearranged = rearrange(expected, actual, leaves);
    if (!expected.equals(rearranged)) {
      throw new IllegalArgumentException(complaint + ": " + expected.difference(rearranged) + ".");
    }
    return leaves;
  }

  /** Adds a tree's tensors to a list, and returns its structure, both with the maps reordered. */
  private Structure rearrange(Structure expected, Tree actual, List<Tensor> leaves) {
    if (!(expected instanceof Branch wanted
        && actual.structure() instanceof Branch given
        && wanted.children().size() == given.children().size())) {
      leaves.addAll(actual.leaves());
      return actual.structure();
    }
    List<Tree> members = members(given, actual.leaves());
    Container container = given.container();
    if (wanted.container() instanceof MapContainer target
        && container instanceof MapContainer source
        && (this == BY_KEY || !target.isOrdered() || !source.isOrdered())) {
      Map<Object, Tree> byKey = new HashMap<>();
      source.keys().forEach(key -> byKey.put(key, members.get(byKey.size())));
      if (byKey.keySet().containsAll(target.keys())) {
        members.clear();
        target.keys().forEach(key -> members.add(byKey.get(key)));
        container = target;
      }
    }
    List<Structure> children = new ArrayList<>();
    for (Tree member : members) {
      children.add(rearrange(wanted.children().get(children.size()), member, leaves));
    }
    return new Branch(container, children);
  }

  private static List<Tree> members(Branch branch, List<Tensor> leaves) {
    List<Tree> members = new ArrayList<>();
    int start = 0;
    for (Structure child : branch.children()) {
      int end = start + slots(child);
      members.add(new Tree(child, leaves.subList(start, end)));
      start = end;
    }
    return members;
  }

  private static int slots(Structure structure) {
    return switch (structure) {
      case Structure.Slot _ -> 1;
      case Structure.Constant _, Structure.FixedMember _ -> 0;
      case Branch branch -> branch.children().stream().mapToInt(Matching::slots).sum();
    };
  }
}
