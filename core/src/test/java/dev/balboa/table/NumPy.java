package dev.balboa.table;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.testing.Values;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * What NumPy, SciPy or PyTorch gave for a row's samples, from one recorded file for each row.
 *
 * <p>With {@code -Dpython=PATH}, the rows that run are recorded afresh by {@code evaluate.py}.
 */
final class NumPy {
  private static final Path FOLDER = Path.of("src/test/resources/numpy");
  private static final String PYTHON = System.getProperty("python");
  private static final Map<String, Map<String, String>> ROWS = new HashMap<>();
  private static BufferedReader answers;
  private static PrintWriter questions;

  private NumPy() {}

  static synchronized Values evaluate(String row, String expression, List<Values> inputs) {
    Path file = FOLDER.resolve(row.replaceAll("\\W+", "_") + ".txt");
    String question =
        expression + "\t" + inputs.stream().map(NumPy::encode).collect(Collectors.joining("\t"));
    String key = Integer.toHexString(question.hashCode());
    Map<String, String> recorded =
        ROWS.computeIfAbsent(row, _ -> PYTHON == null ? load(file) : new LinkedHashMap<>());
    if (PYTHON != null) {
      recorded.put(key, ask(question));
      save(file, expression, recorded);
    }
    if (!recorded.containsKey(key)) {
      throw new AssertionError(row + " has changed since it was recorded. Run with -Dpython=PATH.");
    }
    return decode(recorded.get(key));
  }

  private static String ask(String question) {
    try {
      if (questions == null) {
        Process python =
            new ProcessBuilder(PYTHON, "src/test/python/evaluate.py")
                .redirectErrorStream(true)
                .start();
        questions = new PrintWriter(python.outputWriter(), true);
        answers = python.inputReader();
      }
      questions.println(question);
      String answer = answers.readLine();
      if (answer == null || !answer.matches("(FLOAT64|INT64);.*")) {
        throw new AssertionError(answer + " for " + question);
      }
      return answer;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, String> load(Path file) {
    try (var lines = Files.lines(file)) {
      return lines
          .skip(1)
          .map(line -> line.split(" ", 2))
          .collect(Collectors.toMap(p -> p[0], p -> p[1]));
    } catch (IOException e) {
      throw new UncheckedIOException("Record the row with -Dpython=PATH.", e);
    }
  }

  private static void save(Path file, String expression, Map<String, String> recorded) {
    StringBuilder text = new StringBuilder("# " + expression + "\n");
    recorded.forEach((key, answer) -> text.append(key).append(' ').append(answer).append('\n'));
    try {
      Files.createDirectories(FOLDER);
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String encode(Values values) {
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
