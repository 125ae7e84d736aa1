package dev.balboa.table;

import dev.balboa.testing.Values;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * What NumPy, SciPy or PyTorch gave for a row's samples, from one recorded file for each row.
 *
 * <p>With {@code -Dpython=PATH}, the rows that run are recorded afresh by {@code evaluate.py}.
 */
final class NumPy {

  private static final String PYTHON = System.getProperty("python");

  private static final RecordedValues RECORDED =
      new RecordedValues("numpy", PYTHON != null, "-Dpython=PATH");
  private static BufferedReader answers;
  private static PrintWriter questions;

  private NumPy() {}

  static Values evaluate(String row, String expression, List<Values> inputs) {
    return RECORDED.get(row, expression, inputs, NumPy::ask);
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
}
