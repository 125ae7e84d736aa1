package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.DefaultFloat;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Container;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The cache key of a compiled function: its argument's structure, types, shapes and non-tensor
 * leaves.
 *
 * @param structure the containers, and the leaves that are no tensors
 * @param specs the type and shape of each tensor
 * @param defaultFloat what the factories in the function give
 */
record Signature(Structure structure, List<Spec> specs, DType defaultFloat) {
  /**
   * Returns a signature that later changes to the argument's arrays and collections do not reach.
   */
  static Signature of(Tree arguments) {
    return new Signature(
        snapshot(arguments.structure()),
        arguments.leaves().stream().map(Spec::of).toList(),
        DefaultFloat.get());
  }

  boolean matches(Tree arguments) {
    return structure.equals(arguments.structure()) && fits(arguments.leaves());
  }

  /** Returns the tensors of an argument that plainly has this signature, or else null. */
  @Nullable List<Tensor> leavesOf(@Nullable Object argument) {
    Tensor[] tensors = new Tensor[specs.size()];
    List<Tensor> leaves = Arrays.asList(tensors);
    return structure.collect(argument, tensors, 0) >= 0 && fits(leaves) ? leaves : null;
  }

  private boolean fits(List<Tensor> leaves) {
    for (int i = 0; i < specs.size(); i++) {
      Tensor leaf = leaves.get(i);
      if (leaf.dtype() != specs.get(i).dtype() || !leaf.shape().equals(specs.get(i).shape())) {
        return false;
      }
    }
    return defaultFloat == DefaultFloat.get();
  }

  /** Says where an unequal signature first differs. */
  String difference(Signature next) {
    if (!structure.equals(next.structure)) {
      return structure.difference(next.structure);
    }
    if (specs.equals(next.specs)) {
      return "the default float is now " + next.defaultFloat;
    }
    int leaf = 0;
    while (specs.get(leaf).equals(next.specs.get(leaf))) {
      leaf++;
    }
    return "at %s, expected %s but found %s"
        .formatted(
            Structure.quote(structure.paths().get(leaf)), specs.get(leaf), next.specs.get(leaf));
  }

  private static Structure snapshot(Structure structure) {
    return switch (structure) {
      case Structure.Branch(Container container, List<Structure> children) ->
          new Structure.Branch(container, children.stream().map(Signature::snapshot).toList());
      case Structure.Constant constant -> new Structure.Constant(copied(constant.value()));
      case Structure.FixedMember fixed -> new Structure.FixedMember(copied(fixed.value()));
      default -> structure;
    };
  }

  private static @Nullable Object copied(@Nullable Object value) {
    return switch (value) {
      case null -> null;
      case List<?> list -> new ArrayList<>(list);
      case Set<?> set -> new HashSet<>(set);
      case Map<?, ?> map -> new HashMap<>(map);
      case Object array when array.getClass().isArray() -> {
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().componentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        yield copy;
      }
      default -> value;
    };
  }
}
