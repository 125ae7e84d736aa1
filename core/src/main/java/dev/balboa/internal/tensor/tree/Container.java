package dev.balboa.internal.tensor.tree;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ComplexTensor;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One kind of branch in a tree: how to list its members, and how to make another like it. */
public interface Container {
  /** Returns the container for a value, or throws if a tree cannot hold it. */
  static Container of(Object value) {
    return switch (value) {
      case ComplexTensor _ -> new OfComplex();
      case FrozenTree<?> frozen -> new FrozenTree.Wrapper(of(frozen.model()), frozen.patterns());
      case Record _ -> new RecordContainer(value.getClass());
      case List<?> _ -> new OfList();
      case Object[] _ -> new OfArray(value.getClass().componentType());
      case Optional<?> _ -> new OfOptional();
      case Map<?, ?> map -> MapContainer.of(map);
      default ->
          throw new IllegalArgumentException(
              "a tree cannot hold a %s. Use tensors in records, lists, arrays, optionals and maps, or mark the component @Fixed."
                  .formatted(value.getClass().getName()));
    };
  }

  /** Returns the container for anything, if it has one. */
  static Optional<Container> find(@Nullable Object value) {
    if (!(value instanceof Record
        || value instanceof List
        || value instanceof Object[]
        || value instanceof Optional
        || value instanceof Map
        || value instanceof ComplexTensor)) {
      return Optional.empty();
    }
    try {
      return Optional.of(of(value));
    } catch (IllegalArgumentException _) {
      return Optional.empty(); // A record that is closed to us, or a map with no order.
    }
  }

  /** Returns whether a member is marked as no parameter. */
  default boolean isFixed(int position) {
    return false;
  }

  /** Returns the members of a value of this kind, in order. */
  List<? extends @Nullable Object> children(Object value);

  /** Makes a value of this kind. It may keep the list. */
  Object build(List<@Nullable Object> children);

  /** Returns a member's name in a path. */
  default Object key(int position) {
    return position;
  }

  /** Returns a phrase for a message. */
  String describe(int size);

  /** Any list. It comes back as an {@link ArrayList}. */
  record OfList() implements Container {
    @Override
    public List<?> children(Object value) {
      return (List<?>) value;
    }

    @Override
    public Object build(List<@Nullable Object> children) {
      return children;
    }

    @Override
    public String describe(int size) {
      return "a list of " + size;
    }
  }

  /**
   * An array of objects.
   *
   * @param component their type
   */
  record OfArray(Class<?> component) implements Container {
    @Override
    public List<?> children(Object value) {
      return Arrays.asList((Object[]) value);
    }

    @Override
    public Object build(List<@Nullable Object> children) {
      return children.toArray((Object[]) Array.newInstance(component, 0));
    }

    @Override
    public String describe(int size) {
      return "a " + component.getSimpleName() + "[" + size + "]";
    }
  }

  /** An optional, with one member or none. */
  record OfOptional() implements Container {
    @Override
    public List<?> children(Object value) {
      return ((Optional<?>) value).stream().toList();
    }

    @Override
    public Object build(List<@Nullable Object> children) {
      return Optional.ofNullable(children.isEmpty() ? null : children.getFirst());
    }

    @Override
    public Object key(int position) {
      return "value";
    }

    @Override
    public String describe(int size) {
      return size == 0 ? "an empty optional" : "a present optional";
    }
  }

  /** A complex tensor, whose members are its parts. */
  record OfComplex() implements Container {
    @Override
    public List<?> children(Object value) {
      return List.of(((Tensor) value).real(), ((Tensor) value).imag());
    }

    @Override
    public Object build(List<@Nullable Object> children) {
      return new ComplexTensor(
          (Tensor) Objects.requireNonNull(children.get(0)),
          (Tensor) Objects.requireNonNull(children.get(1)));
    }

    @Override
    public Object key(int position) {
      return position == 0 ? "real" : "imag";
    }

    @Override
    public String describe(int size) {
      return "a complex tensor";
    }
  }
}
