package dev.balboa.table;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** What an oracle gave for the samples of the op table, in one file for each row. */
final class RecordedValues {
  private final Path folder;
  private final boolean records;
  private final String advice;
  private final Map<String, Map<String, String>> rows = new HashMap<>();

  /**
   * Takes a folder among the test resources.
   *
   * @param records whether the rows that run are recorded afresh
   * @param flag the flag that has them recorded, for messages
   */
  RecordedValues(String folder, boolean records, String flag) {
    this.folder = Path.of("src/test/resources", folder);
    this.records = records;
    this.advice = "Record the row with " + flag + ".";
  }

  /**
   * Returns the recorded result of an expression. The oracle maps a question to its encoded answer.
   */
  synchronized Values get(
      String row, String expression, List<Values> inputs, UnaryOperator<String> oracle) {
    Path file = folder.resolve(row.replaceAll("\\W+", "_") + ".txt");
    String question =
        expression
            + "\t"
            + inputs.stream().map(RecordedValues::encode).collect(Collectors.joining("\t"));
    String key = Integer.toHexString(question.hashCode());
    Map<String, String> recorded =
        rows.computeIfAbsent(row, _ -> records ? new LinkedHashMap<>() : load(file));
    if (records) {
      recorded.put(key, oracle.apply(question));
      save(file, expression, recorded);
    }
    if (!recorded.containsKey(key)) {
      throw new AssertionError(row + " has changed since it was recorded. " + advice);
    }
    return decode(recorded.get(key));
  }

  private Map<String, String> load(Path file) {
    try (var lines = Files.lines(file)) {
      return lines
          .skip(1)
          .map(line -> line.split(" ", 2))
          .collect(Collectors.toMap(p -> p[0], p -> p[1]));
    } catch (IOException e) {
      throw new UncheckedIOException(advice, e);
    }
  }

  private static void save(Path file, String expression, Map<String, String> recorded) {
    StringBuilder text = new StringBuilder("# " + expression + "\n");
    recorded.forEach((key, answer) -> text.append(key).append(' ').append(answer).append('\n'));
    try {
      Files.createDirectories(file.getParent());
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String encode(Values values) {
    return String.join(
        ";",
        values.type().name(),
        LongStream.of(values.shape().toArray())
            .mapToObj(Long::toString)
            .collect(Collectors.joining(" ")),
        DoubleStream.of(values.data()).mapToObj(Double::toString).collect(Collectors.joining(" ")));
  }

  private static Values decode(String text) {
    String[] parts = text.split(";", -1);
    long[] sizes = DoubleStream.of(numbers(parts[1])).mapToLong(size -> (long) size).toArray();
    return new Values(DType.valueOf(parts[0]), Shape.of(sizes), numbers(parts[2]));
  }

  private static double[] numbers(String text) {
    return text.isEmpty()
        ? new double[0]
        : Arrays.stream(text.split(" ")).mapToDouble(Double::parseDouble).toArray();
  }
}
