package dev.balboa.io;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The headers that could be read as a row of numbers. The reader asks about those, and never picks.
 */
final class CsvHeaders {
  private static final Predicate<String> IS_YEAR =
      Pattern.compile("(?:18|19|20)\\d\\d|2100").asMatchPredicate();

  /** These stand for no value, and are names too: sodium's, for one. */
  private static final Set<String> WORDS = Set.of("na", "none", "null");

  private CsvHeaders() {}

  /** Returns whether the first row of a table may be its header, given some of the rows below. */
  static boolean mayBeHeader(List<String> first, List<List<String>> below) {
    return isNumbering(first, below)
        || standsOut(IS_YEAR, first, below)
        || standsOut(CsvNumbers::isBoolean, first, below)
        || (first.stream().noneMatch(CsvHeaders::isValue)
            && first.stream().anyMatch(cell -> WORDS.contains(cell.toLowerCase(Locale.ROOT))));
  }

  static boolean isYears(List<String> row) {
    return isAll(IS_YEAR, row);
  }

  /** Returns whether a row's values are all of some kind, as those of no row below it are. */
  private static boolean standsOut(
      Predicate<String> kind, List<String> first, List<List<String>> below) {
    return !below.isEmpty()
        && isAll(kind, first)
        && below.stream().noneMatch(row -> isAll(kind, row));
  }

  private static boolean isAll(Predicate<String> kind, List<String> row) {
    List<String> values = row.stream().filter(CsvHeaders::isValue).toList();
    return !values.isEmpty() && values.stream().allMatch(kind);
  }

  /** Pandas heads unnamed columns with 0, 1, 2: after an empty cell, or else above its floats. */
  private static boolean isNumbering(List<String> first, List<List<String>> below) {
    int skipped = first.getFirst().isEmpty() ? 1 : 0;
    return first.size() - skipped >= 2
        && IntStream.range(skipped, first.size())
            .allMatch(i -> first.get(i).equals(Integer.toString(i - skipped)))
        && (skipped == 1
            || (!below.isEmpty() && below.stream().allMatch(CsvHeaders::hasNoInteger)));
  }

  private static boolean hasNoInteger(List<String> row) {
    return row.stream().noneMatch(cell -> cell.matches("-?\\d++"));
  }

  private static boolean isValue(String cell) {
    return CsvNumbers.looksLikeNumber(cell) || CsvNumbers.isBoolean(cell);
  }
}
