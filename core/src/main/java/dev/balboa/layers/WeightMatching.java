package dev.balboa.layers;

import dev.balboa.DType;
import dev.balboa.Frozen;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Container;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One walk down a model, which hands each member the entries under its name. */
final class WeightMatching {
  private static final String OP = "restore";

  private final boolean keepsTypes;
  private final List<String> missing = new ArrayList<>();
  private final List<String> unused = new ArrayList<>();
  private final List<String> mismatched = new ArrayList<>();
  private final List<Runnable> assignments = new ArrayList<>();

  WeightMatching(boolean keepsTypes) {
    this.keepsTypes = keepsTypes;
  }

  @SuppressWarnings("unchecked")
  <M> Restored<M> run(M template, Map<String, Tensor> entries) {
    var _ = Tree.of(OP, template); // Refuses what is no tree.
    M model = (M) Objects.requireNonNull(fill(template, "", new LinkedHashMap<>(entries)));
    return new Restored<>(
        model, List.copyOf(missing), List.copyOf(unused), List.copyOf(mismatched));
  }

  void assignVariables() {
    assignments.forEach(Runnable::run);
  }

  /** The entries are named from the value on, so that its own has the empty name. */
  private @Nullable Object fill(@Nullable Object value, String name, Map<String, Tensor> entries) {
    Object filled =
        switch (value) {
          case null -> null;
          case Tensor own ->
              fitting(name, Spec.of(own), entries.remove(""))
                  .map(found ->
                      keepsTypes && found.dtype().isFloating() ? found : found.cast(own.dtype()))
                  .orElse(own);
          case Variable variable -> {
            fitting(name, new Spec(variable.dtype(), variable.shape()), entries.remove(""))
                .ifPresent(
                    found -> assignments.add(() -> variable.assign(found.cast(variable.dtype()))));
            yield variable;
          }
          default ->
              Container.find(value)
                  .map(container -> fillMembers(container, value, name, entries))
                  .orElse(value);
        };
    entries.keySet().forEach(rest -> unused.add(joined(name, rest)));
    return filled;
  }

  private Optional<Tensor> fitting(String name, Spec wanted, @Nullable Tensor found) {
    if (found == null) {
      missing.add(name);
    } else if (!found.shape().equals(wanted.shape()) || !converts(found.dtype(), wanted.dtype())) {
      mismatched.add("%s is %s, and in the model %s".formatted(name, Spec.of(found), wanted));
    } else {
      return Optional.of(found);
    }
    return Optional.empty();
  }

  /** Integers in place of floats are quantised weights, which mean nothing without their scales. */
  private static boolean converts(DType from, DType to) {
    return to.isFloating() ? from.isFloating() : from.canCast(to);
  }

  @SuppressWarnings("ReferenceEquality")
  private Object fillMembers(
      Container container, Object value, String name, Map<String, Tensor> entries) {
    if ((value instanceof Frozen<?> frozen ? frozen.model() : value)
        instanceof TorchLayout layout) {
      layout.fromTorch(entries);
    }
    List<@Nullable Object> members = new ArrayList<>();
    boolean hasChanged = false;
    for (Object member : container.children(value)) {
      String key = container.key(members.size()).toString();
      members.add(fill(member, joined(name, key), takeUnder(key, entries)));
      hasChanged |= members.getLast() != member;
    }
    return hasChanged ? container.build(members) : value;
  }

  /** Of two entries that differ only in spelling, the second stays behind, and so is reported. */
  private static Map<String, Tensor> takeUnder(String key, Map<String, Tensor> entries) {
    Map<String, Tensor> taken = new LinkedHashMap<>();
    entries
        .entrySet()
        .removeIf(entry -> {
          String rest = after(key, entry.getKey());
          return rest != null && taken.putIfAbsent(rest, entry.getValue()) == null;
        });
    return taken;
  }

  /**
   * Returns what follows a key in a dotted name, if that starts with it, whatever the case and the
   * underscores.
   */
  private static @Nullable String after(String key, String name) {
    int at = 0;
    for (char letter : key.replace("_", "").toCharArray()) {
      while (name.startsWith("_", at)) {
        at++;
      }
      if (at == name.length()
          || Character.toLowerCase(name.charAt(at++)) != Character.toLowerCase(letter)) {
        return null;
      }
    }
    return at == name.length() ? "" : name.charAt(at) == '.' ? name.substring(at + 1) : null;
  }

  private static String joined(String first, String second) {
    return first.isEmpty() || second.isEmpty() ? first + second : first + "." + second;
  }
}
