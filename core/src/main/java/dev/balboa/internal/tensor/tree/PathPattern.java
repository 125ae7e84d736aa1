package dev.balboa.internal.tensor.tree;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Picks members of a tree by their path. {@code *} stands for any text within a step, and a step of
 * {@code **} for any number of steps.
 *
 * @param steps the pattern, split at its slashes
 */
public record PathPattern(List<String> steps) {
  private static final int MOST_LISTED = 10;

  /** Parses some patterns, of which there must be one or more. */
  public static List<PathPattern> of(String op, String... patterns) {
    if (patterns.length == 0) {
      throw new IllegalArgumentException(op + ": needs a path.");
    }
    return Arrays.stream(patterns).map(pattern -> new PathPattern(split(pattern))).toList();
  }

  private static List<String> split(String path) {
    return List.of(path.split("/", -1));
  }

  /** Returns whether a path is the one picked, or lies beneath it. */
  public boolean covers(String path) {
    return covers(0, split(path), 0);
  }

  boolean covers(int step, List<?> path, int at) {
    if (step == steps.size()) {
      return true;
    } else if (steps.get(step).equals("**")) {
      return covers(step + 1, path, at) || (at < path.size() && covers(step, path, at + 1));
    }
    return at < path.size()
        && fits(steps.get(step), String.valueOf(path.get(at)))
        && covers(step + 1, path, at + 1);
  }

  private static boolean fits(String pattern, String name) {
    int star = pattern.indexOf('*');
    if (star < 0) {
      return pattern.equals(name);
    }
    return name.startsWith(pattern.substring(0, star))
        && IntStream.rangeClosed(star, name.length())
            .anyMatch(i -> fits(pattern.substring(star + 1), name.substring(i)));
  }

  /**
   * Throws unless it covers one of some paths, since a misspelt pattern would silently do nothing.
   */
  public void requireAny(String op, List<String> paths) {
    if (paths.stream().noneMatch(this::covers)) {
      throw new IllegalArgumentException(
          "%s: no tensor lies under \"%s\". The paths start with %s."
              .formatted(op, String.join("/", steps), paths.stream().limit(MOST_LISTED).toList()));
    }
  }
}
