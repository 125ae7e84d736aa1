package dev.balboa.internal.tensor.tree;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A tree without its tensors. Structures are equal if their containers and other leaves are. */
public sealed interface Structure {

  /** The place of a tensor. */
  record Slot() implements Structure {
    @Override
    public String toString() {
      return "a tensor";
    }
  }

  /**
   * A leaf that passes through unchanged.
   *
   * @param value the leaf
   */
  record Constant(@Nullable Object value) implements Structure {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Constant that && Objects.deepEquals(value, that.value);
    }

    @Override
    public int hashCode() {
      return Arrays.deepHashCode(new @Nullable Object[] {value});
    }

    @Override
    public String toString() {
      return value == null ? "null" : "the " + value.getClass().getSimpleName() + " " + value;
    }
  }

  /**
   * A member that is marked as no parameter, and so is not taken apart.
   *
   * @param value anything
   */
  record FixedMember(@Nullable Object value) implements Structure {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof FixedMember that && Objects.deepEquals(value, that.value);
    }

    @Override
    public int hashCode() {
      return Arrays.deepHashCode(new @Nullable Object[] {value});
    }

    @Override
    public String toString() {
      return "the fixed "
          + (value == null || value instanceof Number || value instanceof Enum
              ? value
              : value.getClass().getSimpleName() + "@" + Integer.toHexString(hashCode()));
    }
  }

  /**
   * A container and what it holds.
   *
   * @param container how to put it together again
   * @param children its members, in order
   */
  record Branch(Container container, List<Structure> children) implements Structure {
    @Override
    public String toString() {
      return container.describe(children.size());
    }
  }

  /** Puts the value together again, taking its tensors in order. */
  default @Nullable Object build(Iterator<? extends Tensor> tensors) {
    return switch (this) {
      case Slot _ -> tensors.next();
      case Constant constant -> constant.value();
      case FixedMember fixed -> fixed.value();
      case Branch branch -> {
        List<@Nullable Object> members = new ArrayList<>(branch.children().size());
        for (int i = 0; i < branch.children().size(); i++) {
          members.add(branch.children().get(i).build(tensors));
        }
        yield branch.container().build(members);
      }
    };
  }

  /**
   * Takes the tensors of a value that is expected to have this structure, at less cost than {@link
   * Tree#of}.
   *
   * @param next where in the array the first goes
   * @return where the next would go, or -1 if the value differs or has leaves of other kinds
   */
  default int collect(@Nullable Object value, Tensor[] tensors, int next) {
    if (this instanceof Slot && value instanceof Dense tensor) {
      tensors[next] = tensor;
      return next + 1;
    }
    if (!(this instanceof Branch(Container container, List<Structure> children))
        || value == null
        || !container.equals(Container.find(value).orElse(null))) {
      return -1;
    }
    List<? extends @Nullable Object> members = container.children(value);
    if (members.size() != children.size() || !(members instanceof RandomAccess)) {
      return -1;
    }
    int position = next;
    for (int i = 0; i < children.size() && position >= 0; i++) {
      position = children.get(i).collect(members.get(i), tensors, position);
    }
    return position;
  }

  /** Returns the path of each tensor, joined with slashes. That of a bare tensor is empty. */
  default List<String> paths() {
    List<String> paths = new ArrayList<>();
    forEachLeaf((path, leaf) -> {
      if (leaf instanceof Slot) {
        paths.add(path);
      }
    });
    return paths;
  }

  /**
   * Returns a structure like this one, with a function of its path and itself in place of each
   * leaf.
   */
  default Structure mapLeaves(BiFunction<String, Structure, Structure> function) {
    return mapped(this, new ArrayList<>(), function);
  }

  private static Structure mapped(
      Structure structure, List<Object> path, BiFunction<String, Structure, Structure> function) {
    if (!(structure instanceof Branch branch)) {
      return function.apply(join(path), structure);
    }
    List<Structure> children = new ArrayList<>();
    for (Structure child : branch.children()) {
      path.add(branch.container().key(children.size()));
      children.add(mapped(child, path, function));
      path.removeLast();
    }
    return new Branch(branch.container(), children);
  }

  /** Visits each leaf with its path. */
  default void forEachLeaf(BiConsumer<String, Structure> visitor) {
    visit(this, new ArrayList<>(), visitor);
  }

  /** Says where an unequal structure first differs. */
  default String difference(Structure other) {
    return differ(this, other, new ArrayList<>());
  }

  /** Returns a path as it appears in a message. */
  static String quote(String path) {
    return path.isEmpty() ? "the root" : "\"" + path + "\"";
  }

  /** Returns the path of some keys. */
  static String join(List<Object> keys) {
    return keys.stream().map(String::valueOf).collect(Collectors.joining("/"));
  }

  private static void visit(
      Structure structure, List<Object> path, BiConsumer<String, Structure> visitor) {
    if (!(structure instanceof Branch branch)) {
      visitor.accept(join(path), structure);
      return;
    }
    for (int i = 0; i < branch.children().size(); i++) {
      path.add(branch.container().key(i));
      visit(branch.children().get(i), path, visitor);
      path.removeLast();
    }
  }

  private static String differ(Structure expected, Structure actual, List<Object> path) {
    if (expected instanceof Branch a
        && actual instanceof Branch b
        && a.container().equals(b.container())
        && a.children().size() == b.children().size()) {
      int i = 0;
      while (a.children().get(i).equals(b.children().get(i))) {
        i++;
      }
      path.add(a.container().key(i));
      return differ(a.children().get(i), b.children().get(i), path);
    }
    return "at %s, expected %s but found %s".formatted(quote(join(path)), expected, actual);
  }
}
