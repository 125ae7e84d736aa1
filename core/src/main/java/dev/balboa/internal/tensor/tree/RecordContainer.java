package dev.balboa.internal.tensor.tree;

import dev.balboa.Fixed;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A record class, whose members are its components. */
final class RecordContainer implements Container {
  // A record's class holds these values, and may outlive our class loader. So they are the JDK's.
  private static final ClassValue<List<Method>> ACCESSORS = perClass(RecordContainer::accessors);
  private static final ClassValue<Constructor<?>> CONSTRUCTORS =
      perClass(RecordContainer::constructor);

  private static final ClassValue<boolean[]> FIXED = perClass(RecordContainer::fixed);

  private final Class<?> type;
  private final boolean[] fixed;
  private final List<Method> accessors;

  RecordContainer(Class<?> type) {
    this.type = type;
    this.fixed = FIXED.get(type);
    this.accessors = ACCESSORS.get(type);
  }

  private static <T> ClassValue<T> perClass(Function<Class<?>, T> value) {
    return new ClassValue<>() {
      @Override
      protected T computeValue(Class<?> type) {
        return value.apply(type);
      }
    };
  }

  private static List<Method> accessors(Class<?> type) {
    return Arrays.stream(type.getRecordComponents())
        .map(component -> opened(type, component.getAccessor()))
        .toList();
  }

  private static boolean[] fixed(Class<?> type) {
    RecordComponent[] components = type.getRecordComponents();
    boolean[] fixed = new boolean[components.length];
    for (int i = 0; i < fixed.length; i++) {
      fixed[i] = components[i].isAnnotationPresent(Fixed.class);
    }
    return fixed;
  }

  @Override
  public boolean isFixed(int position) {
    return fixed[position];
  }

  private static Constructor<?> constructor(Class<?> type) {
    Class<?>[] components =
        Arrays.stream(type.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    try {
      return opened(type, type.getDeclaredConstructor(components));
    } catch (NoSuchMethodException e) {
      throw new LinkageError(type + " has no canonical constructor", e);
    }
  }

  private static <T extends AccessibleObject> T opened(Class<?> type, T member) {
    if (!member.trySetAccessible()) {
      throw new IllegalArgumentException(
          "the record %s is closed to Balboa. Add \"opens %s to dev.balboa;\" to the %s."
              .formatted(type.getName(), type.getPackageName(), type.getModule()));
    }
    return member;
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
      return CONSTRUCTORS.get(type).newInstance(children.toArray());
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

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RecordContainer that && type == that.type;
  }

  @Override
  public int hashCode() {
    return type.hashCode();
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
