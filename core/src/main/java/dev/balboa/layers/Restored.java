package dev.balboa.layers;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A model with those of some published weights that matched. Its text is a report of the rest.
 *
 * @param <M> the model's tree
 * @param model the model
 * @param missing its weights for which there was no entry
 * @param unused the entries for which it has no weight
 * @param mismatched a line for each entry of another shape or kind than its weight
 */
public record Restored<M>(
    M model, List<String> missing, List<String> unused, List<String> mismatched) {
  private static final int MOST_LISTED = 200;

  /** Returns whether everything matched. */
  public boolean isComplete() {
    return missing.isEmpty() && unused.isEmpty() && mismatched.isEmpty();
  }

  @Override
  public String toString() {
    return isComplete()
        ? "every weight was restored"
        : Stream.of(
                section("missing", missing),
                section("unused", unused),
                section("mismatched", mismatched))
            .flatMap(lines -> lines)
            .collect(Collectors.joining("\n"));
  }

  private static Stream<String> section(String title, List<String> items) {
    Stream<String> rest =
        items.size() > MOST_LISTED
            ? Stream.of(items.size() - MOST_LISTED + " more")
            : Stream.empty();
    return Stream.concat(items.stream().limit(MOST_LISTED), rest)
        .map(item -> title + ": " + item.replaceAll("\\p{Cc}", " "));
  }
}
