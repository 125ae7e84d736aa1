package dev.balboa.layers;

import dev.balboa.Tensor;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Published weights under PyTorch's dotted names. A name's steps are matched with a model's
 * components and positions, whatever their case and underscores, so {@code layers.0.running_mean}
 * finds {@code layers/0/runningMean}. Balboa's layers convert PyTorch's layouts themselves. Each
 * method returns a changed copy.
 *
 * {@snippet :
 * Net net = StateDict.of(Safetensors.read(file)).rename("^model[.]", "").restore(Layers.outline(() -> Net.of(rng(0))));
 * }
 */
public final class StateDict {
  private final Map<String, Tensor> entries;
  private final boolean keepsTypes;

  private StateDict(Map<String, Tensor> entries, boolean keepsTypes) {
    this.entries = entries;
    this.keepsTypes = keepsTypes;
  }

  /** Takes tensors by their names. */
  public static StateDict of(Map<String, Tensor> entries) {
    return new StateDict(new LinkedHashMap<>(entries), /* keepsTypes= */ false);
  }

  /**
   * Replaces each match of a regular expression in the names.
   *
   * @throws IllegalArgumentException if no name has one, or two names become the same
   */
  public StateDict rename(String regex, String replacement) {
    Pattern pattern = found("rename", regex);
    Map<String, Tensor> renamed = new LinkedHashMap<>();
    entries.forEach((name, tensor) -> {
      String next = pattern.matcher(name).replaceAll(replacement);
      if (renamed.put(next, tensor) != null) {
        throw new IllegalArgumentException("rename: two entries would be named \"" + next + "\".");
      }
    });
    return new StateDict(renamed, keepsTypes);
  }

  /**
   * Applies a function, such as {@code Tensor::transpose}, to the entries in whose names a regular
   * expression is found. There must be some.
   */
  public StateDict map(String regex, UnaryOperator<Tensor> function) {
    Predicate<String> isPicked = found("map", regex).asPredicate();
    Map<String, Tensor> mapped = new LinkedHashMap<>(entries);
    mapped.replaceAll((name, tensor) -> isPicked.test(name) ? function.apply(tensor) : tensor);
    return new StateDict(mapped, keepsTypes);
  }

  /** Leaves out the entries in whose names a regular expression is found, if there are any. */
  public StateDict without(String regex) {
    Map<String, Tensor> rest = new LinkedHashMap<>(entries);
    rest.keySet().removeIf(Pattern.compile(regex).asPredicate());
    return new StateDict(rest, keepsTypes);
  }

  /**
   * Keeps each tensor in its own float type, such as bfloat16. Otherwise it is cast to the
   * template's.
   */
  public StateDict keepingTypes() {
    return new StateDict(entries, /* keepsTypes= */ true);
  }

  /**
   * Returns a model like a template, with these weights. The template's variables are assigned.
   *
   * @throws IllegalArgumentException unless every weight and every entry is matched. The message
   *     lists those that are not, and nothing has changed
   */
  public <M> M restore(M template) {
    WeightMatching matching = new WeightMatching(keepsTypes);
    Restored<M> restored = matching.run(template, entries);
    if (!restored.isComplete()) {
      throw new IllegalArgumentException(
          "restore: the weights do not fit the model, so nothing was restored.\n" + restored);
    }
    matching.assignVariables();
    return restored.model();
  }

  /** Restores what matches, and reports the rest, for which the template's own values stay. */
  public <M> Restored<M> restoreMatching(M template) {
    WeightMatching matching = new WeightMatching(keepsTypes);
    Restored<M> restored = matching.run(template, entries);
    matching.assignVariables();
    return restored;
  }

  private Pattern found(String op, String regex) {
    Pattern pattern = Pattern.compile(regex);
    if (entries.keySet().stream().noneMatch(pattern.asPredicate())) {
      throw new IllegalArgumentException(
          "%s: no name has \"%s\". They start with %s."
              .formatted(op, regex, entries.keySet().stream().limit(5).toList()));
    }
    return pattern;
  }

  @Override
  public String toString() {
    return "StateDict of " + entries.size() + " entries";
  }
}
