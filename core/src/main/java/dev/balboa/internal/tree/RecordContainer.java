package dev.balboa.internal.tree;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record class, whose members are its components. There is one instance for each class. */
final class RecordContainer implements Container {
  private static final ClassValue<RecordContainer> CONTAINERS =
      new ClassValue<>() {
        @Override
        protected RecordContainer computeValue(Class<?> type) {
          return new RecordContainer(type);
        }
      };

  private final Class<?> type;
  private final List<Method> accessors;
  private final Constructor<?> constructor;

  private RecordContainer(Class<?> type) {
    RecordComponent[] components = type.getRecordComponents();
    this.type = type;
    this.accessors = Arrays.stream(components).map(RecordComponent::getAccessor).toList();
    try {
      this.constructor =
          type.getDeclaredConstructor(
              Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new LinkageError(type + " has no canonical constructor", e);
    }
    if (!constructor.trySetAccessible() || !accessors.stream().allMatch(Method::trySetAccessible)) {
      throw new IllegalArgumentException(
          "the record %s is closed to Balboa. Add \"opens %s to dev.balboa;\" to the %s."
              .formatted(type.getName(), type.getPackageName(), type.getModule()));
    }
  }

  static RecordContainer of(Class<?> type) {
    return CONTAINERS.get(type);
  }

  @Override
  public List<@Nullable Object> children(Object value) {
    List<@Nullable Object> children = new ArrayList<>();
    try {
      for (Method accessor : accessors) {
        children.add(accessor.invoke(value));
      }
    } catch (ReflectiveOperationException e) {
      throw unwrapped(e);
    }
    return children;
  }

  @Override
  public Object build(List<@Nullable Object> children) {
    for (int i = 0; i < children.size(); i++) {
      Class<?> declared = accessors.get(i).getReturnType();
      Object child = children.get(i);
      if (child != null && !declared.isPrimitive() && !declared.isInstance(child)) {
        throw new IllegalArgumentException(
            "cannot rebuild %s: declare %s as a List or Map, not as a %s."
                .formatted(type.getSimpleName(), key(i), declared.getSimpleName()));
      }
    }
    try {
      return constructor.newInstance(children.toArray());
    } catch (ReflectiveOperationException e) {
      throw unwrapped(e);
    }
  }

  @Override
  public Object key(int position) {
    return accessors.get(position).getName();
  }

  @Override
  public String describe(int size) {
    return "a " + type.getSimpleName();
  }

  /** Lets the user see what their own constructor or accessor threw. */
  private static RuntimeException unwrapped(ReflectiveOperationException e) {
    if (e.getCause() instanceof Error error) {
      throw error;
    }
    return e instanceof InvocationTargetException && e.getCause() instanceof RuntimeException thrown
        ? thrown
        : new IllegalStateException(e);
  }
}
