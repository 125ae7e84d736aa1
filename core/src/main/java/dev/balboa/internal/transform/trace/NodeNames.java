package dev.balboa.internal.transform.trace;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Hands out node names that TensorFlow accepts, each only once. */
public final class NodeNames {
  private static final Pattern LEGAL = Pattern.compile("[A-Za-z0-9.][A-Za-z0-9_./-]*");
  private static final Pattern ILLEGAL_CHARACTER = Pattern.compile("[^A-Za-z0-9_./-]");

  private final Set<String> taken = new HashSet<>();
  private final Map<String, Integer> suffixes = new HashMap<>();

  /** Starts with no name taken. */
  public NodeNames() {}

  /** Throws unless a name that the user chose is legal. */
  public static void check(String op, String name) {
    if (!LEGAL.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "%s: TensorFlow does not accept the name \"%s\". Start with a letter, digit or dot, and go on with those or _ - /."
              .formatted(op, name));
    }
  }

  /** Returns a legal name close to some text, such as a map's key. */
  public static String legal(String text) {
    String name = ILLEGAL_CHARACTER.matcher(text).replaceAll("_");
    return LEGAL.matcher(name).matches() ? name : "output" + name;
  }

  /** Takes a name, and returns whether it was free. */
  public boolean reserve(String name) {
    return taken.add(name);
  }

  /** Takes a name, with a number added if need be. */
  public String unique(String wanted) {
    String name = wanted;
    while (!reserve(name)) {
      name = wanted + "_" + suffixes.merge(wanted, 1, Integer::sum);
    }
    return name;
  }
}
