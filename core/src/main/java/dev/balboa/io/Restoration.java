package dev.balboa.io;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches a checkpoint with a template, and then fills the template in. */
final class Restoration {
  private static final int MOST_LISTED = 200;

  private static final Pattern MASTER_COPY = Pattern.compile("(^|/)moments/master(/|$)");

  private final Source source;
  private final SafetensorsHeader header;
  private final CheckpointTree template;
  private final Map<String, String> texts = new LinkedHashMap<>();

  Restoration(Source source, SafetensorsHeader header, CheckpointTree template) {
    this.source = source;
    this.header = header;
    this.template = template;
    header
        .metadata()
        .forEach((key, text) -> {
          if (key.startsWith(Checkpoints.TEXT)) {
            texts.put(key.substring(Checkpoints.TEXT.length()), text);
          }
        });
  }

  /** Reports every difference at once, from the header alone. */
  void checkFit() throws IOException {
    String version = header.metadata().getOrDefault(Checkpoints.VERSION_KEY, Checkpoints.VERSION);
    if (!version.equals(Checkpoints.VERSION)) {
      throw source.error(
          "is a checkpoint of version %s, and this Balboa reads version %s. Use a later release."
              .formatted(Source.quote(version), Checkpoints.VERSION));
    }
    List<String> missing = new ArrayList<>();
    List<String> different = new ArrayList<>();
    for (Map.Entry<String, Object> leaf : template.leaves().entrySet()) {
      String key = savedKey(leaf.getKey());
      if (!isSaved(key)) {
        missing.add(leaf.getKey());
      } else if (key.equals(leaf.getKey()) && !fits(key, leaf.getValue())) {
        different.add(
            "%s is %s in the file, and %s in the template"
                .formatted(key, describeSaved(key), describe(leaf.getValue())));
      }
    }
    List<String> extra =
        Stream.concat(header.entries().keySet().stream(), texts.keySet().stream())
            .filter(key -> !template.leaves().containsKey(key))
            .toList();
    String report =
        section("missing from the file", missing)
            + section("extra in the file", extra)
            + section("different", different);
    if (!report.isEmpty()) {
      throw source.error("does not fit the template, so nothing was restored." + report);
    }
  }

  /** Builds the tree, whose constructors may throw, before it assigns any variable. */
  @Nullable Object apply(Map<String, Tensor> tensors) throws IOException {
    Map<String, Object> replacements = new HashMap<>();
    IdentityHashMap<Variable, String> keys = new IdentityHashMap<>();
    for (Map.Entry<String, Object> leaf : template.leaves().entrySet()) {
      String key = savedKey(leaf.getKey());
      Object restored =
          switch (leaf.getValue()) {
            case Variable variable -> {
              requireAgreement(tensors, keys.putIfAbsent(variable, key), key);
              yield variable;
            }
            case String _ -> Objects.requireNonNull(texts.get(key));
            case Enum<?> constant -> savedConstant(key, constant).orElseThrow();
            case Tensor like -> values(tensors, key).cast(like.dtype());
            case Object primitive -> Primitives.like(primitive, values(tensors, key));
          };
      if (!(restored instanceof Variable)) { // The template's own stays, or its generator.
        replacements.put(leaf.getKey(), restored);
      }
    }
    Object restored = template.with(replacements);
    keys.forEach((variable, key) -> variable.assign(values(tensors, key)));
    return restored;
  }

  /**
   * Returns the key under which the file holds a leaf. An optimiser's state that was saved without
   * a float32 copy of its 16-bit parameters starts that from the parameters.
   */
  private String savedKey(String key) {
    if (isSaved(key)) {
      return key;
    }
    String original = MASTER_COPY.matcher(key).replaceFirst("$1params$2");
    return template.leaves().containsKey(original) ? original : key;
  }

  private boolean isSaved(String key) {
    return texts.containsKey(key) || header.entries().containsKey(key);
  }

  private boolean fits(String key, Object leaf) throws IOException {
    if (leaf instanceof Enum<?> constant) {
      return savedConstant(key, constant).isPresent();
    }
    if (leaf instanceof String) {
      return texts.containsKey(key);
    }
    SafetensorsHeader.Entry entry = header.entries().get(key);
    if (entry == null) {
      return false;
    }
    Spec saved = entry.spec(source);
    Spec wanted = spec(leaf);
    return saved.dtype() == wanted.dtype() && saved.shape().isCompatibleWith(wanted.shape());
  }

  private Optional<? extends Enum<?>> savedConstant(String key, Enum<?> like) {
    Enum<?>[] constants = like.getDeclaringClass().getEnumConstants();
    return Arrays.stream(constants).filter(each -> each.name().equals(texts.get(key))).findAny();
  }

  private String describeSaved(String key) throws IOException {
    String text = texts.get(key);
    return text != null
        ? "the text " + Source.quote(text)
        : Objects.requireNonNull(header.entries().get(key)).spec(source).toString();
  }

  private static String describe(Object leaf) {
    return switch (leaf) {
      case String _ -> "a string";
      case Enum<?> constant -> "a constant of " + constant.getDeclaringClass().getSimpleName();
      default -> spec(leaf).toString();
    };
  }

  private static Spec spec(Object leaf) {
    return switch (leaf) {
      case Tensor tensor -> Spec.of(tensor);
      case Variable variable -> new Spec(variable.dtype(), variable.shape());
      default -> Primitives.spec(leaf);
    };
  }

  /** One variable under two keys cannot take two values. */
  private void requireAgreement(Map<String, Tensor> tensors, @Nullable String earlier, String key)
      throws IOException {
    if (earlier == null) {
      return;
    }
    Dense a = values(tensors, earlier);
    Dense b = values(tensors, key);
    if (!a.shape().equals(b.shape())
        || LongStream.range(0, a.shape().numElements()).anyMatch(i -> a.bitsAt(i) != b.bitsAt(i))) {
      throw source.error(
          "%s and %s differ, but are one variable in the template, so nothing was restored."
              .formatted(Source.quote(earlier), Source.quote(key)));
    }
  }

  private static Dense values(Map<String, Tensor> tensors, String key) {
    return (Dense) Objects.requireNonNull(tensors.get(key));
  }

  private static String section(String title, List<String> items) {
    StringBuilder lines = new StringBuilder();
    items.stream().limit(MOST_LISTED).forEach(item -> lines.append("\n  " + title + ": " + item));
    if (items.size() > MOST_LISTED) {
      lines.append("\n  %s: %s more".formatted(title, items.size() - MOST_LISTED));
    }
    return lines.toString();
  }
}
