package dev.balboa.io;

import dev.balboa.Balboa;
import java.io.IOException;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Numbers the labels of a column. */
final class CsvLabels {
  private CsvLabels() {}

  /** Takes the given names, or if there are none, the column's own in sorted order. */
  static Labels read(Source source, List<String> typed, List<String> given) throws IOException {
    // An accent may be stored as a character of its own, which nobody sees.
    List<String> cells =
        typed.stream().map(cell -> Normalizer.normalize(cell, Normalizer.Form.NFC)).toList();
    List<String> names = given.isEmpty() ? distinct(source, cells) : List.copyOf(given);
    Map<String, Integer> codes = new HashMap<>();
    IntStream.range(0, names.size()).forEach(i -> codes.put(names.get(i), i));
    long[] found = new long[cells.size()];
    for (int row = 0; row < found.length; row++) {
      String cell = cells.get(row);
      if (!codes.containsKey(cell)) {
        int[] alike =
            IntStream.range(0, names.size())
                .filter(i -> folded(names.get(i)).equals(folded(cell)))
                .toArray();
        if (alike.length != 1) {
          throw source.error(
              "row %s has the label %s, which is not one of %s."
                  .formatted(row + 1, Source.quote(cell), Entries.list(names)));
        }
        codes.put(cell, alike[0]);
      }
      found[row] = codes.getOrDefault(cell, -1);
    }
    return new Labels(Balboa.tensor(found), names);
  }

  private static List<String> distinct(Source source, List<String> cells) throws IOException {
    if (cells.contains("")) {
      throw source.error(
          "row %s has no label. To make that a class, list \"\" in CsvOptions.labels."
              .formatted(cells.indexOf("") + 1));
    }
    Map<String, String> byFolded = new HashMap<>();
    for (String name : new TreeSet<>(cells)) {
      String other = byFolded.put(folded(name), name);
      if (other != null) {
        throw source.error(
            "%s and %s may be one label or two. List one or both in CsvOptions.labels."
                .formatted(Source.quote(other), Source.quote(name)));
      }
    }
    return List.copyOf(new TreeMap<>(byFolded).values());
  }

  private static String folded(String label) {
    return Normalizer.normalize(label, Normalizer.Form.NFKC)
        .trim()
        .replaceFirst("\\.$", "")
        .toLowerCase(Locale.ROOT);
  }
}
