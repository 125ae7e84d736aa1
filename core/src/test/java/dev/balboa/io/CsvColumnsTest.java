package dev.balboa.io;

import static dev.balboa.testing.Expect.near;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns of dates and of labels. */
class CsvColumnsTest {
  /** 13 February 2024, in seconds since 1970. */
  private static final double DAY = 1_707_782_400;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-02-13",
        "2024/2/13",
        "13.02.2024",
        "13/02/2024",
        "2/13/2024",
        "13 Feb 2024",
        "13-FEB-2024",
        "\"February 13, 2024\"",
        "2024-02-13 00:00",
        "2024-02-13T01:00:00+01:00",
        "2/13/2024 12:00 AM"
      })
  void everySpellingGivesTheSameDay(String cell) throws IOException {
    near(Csv.readDates(column(cell), "x"), 0, DAY);
  }

  @Test
  void theWholeColumnDecidesWhetherDaysComeFirst() throws IOException {
    near(Csv.readDates(column("12/02/2024", "13/02/2024"), "x"), 0, DAY - 86_400, DAY);
    Path ambiguous = column("12/02/2024", "11/02/2024");
    assertThatIOException()
        .isThrownBy(() -> Csv.readDates(ambiguous, "x"))
        .withMessageContaining("dateFormat");
    near(
        Csv.readDates(
                ambiguous,
                "x",
                CsvOptions.defaults().dateFormat(DateTimeFormatter.ofPattern("dd/MM/uuuu")))
            .get(0),
        0,
        DAY - 86_400);
  }

  @Test
  void aGapIsNanAndAnImpossibleDayAnError() throws IOException {
    assertArrayEquals(
        new double[] {DAY, Double.NaN},
        Csv.readDates(column("2024-02-13", ""), "x").toDoubleArray());
    assertThatIOException()
        .isThrownBy(() -> Csv.readDates(column("2023-02-29"), "x"))
        .withMessageContaining("2023-02-29");
  }

  @Test
  void labelsAreCountedInOrder() throws IOException {
    Labels labels = Csv.readLabels(column("dog", "cat", " dog "), "x");
    assertEquals(List.of("cat", "dog"), labels.names());
    near(labels.codes(), 0, 1, 0, 1);
    near(Csv.readLabels(column("caf\u00e9", "cafe\u0301"), "x").codes(), 0, 0, 0);
    CsvOptions known = CsvOptions.defaults().labels(List.of("owl", "dog"));
    near(Csv.readLabels(column("dog"), "x", known).codes(), 0, 1);
    assertThatIOException()
        .isThrownBy(() -> Csv.readLabels(column("cat"), "x", known))
        .withMessageContaining("cat");
    assertThatIOException()
        .isThrownBy(() -> Csv.readLabels(column("cat", "Cat"), "x"))
        .withMessageContaining("one label or two");
  }

  private Path column(String... cells) throws IOException {
    return Files.writeString(
        folder.resolve("a.csv"), "x,y\n" + String.join(",1\n", cells) + ",1\n");
  }
}
