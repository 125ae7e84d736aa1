package dev.balboa.internal.tensor.text;

import java.util.List;

/** Writes complex numbers as NumPy does. */
final class ComplexText {
  private ComplexText() {}

  /** Returns a rank-0 value, such as {@code (1+2.5j)}. */
  static String scalar(FloatType type, double real, double imag) {
    String right = trimmed(type, imag) + "j";
    return Double.compare(real, 0.0) == 0 ? right : "(" + trimmed(type, real) + signed(right) + ")";
  }

  /** Gives the words of some imaginary parts their signs and a j, and one width. */
  static List<String> imaginary(List<String> words) {
    int width = words.stream().mapToInt(word -> signed(word).length()).max().orElse(0);
    return words.stream()
        .map(ComplexText::signed)
        .map(word ->
            " ".repeat(width - word.length())
                + word.stripTrailing()
                + "j"
                + word.substring(word.stripTrailing().length()))
        .toList();
  }

  private static String trimmed(FloatType type, double value) {
    return FloatText.scalar(type, value).replaceFirst("\\.0$", "");
  }

  private static String signed(String word) {
    return word.startsWith("-") ? word : "+" + word;
  }
}
