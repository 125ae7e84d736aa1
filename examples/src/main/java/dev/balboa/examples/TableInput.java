package dev.balboa.examples;

import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.stack;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.io.Csv;
import dev.balboa.io.CsvOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The arguments that name a CSV file and say how to read it, for the examples that take one. */
final class TableInput {

  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "A CSV file of numbers (default: made-up homes and their prices).")
  @Nullable Path file;

  @Option(
      names = "--columns",
      paramLabel = "NAME",
      split = ",",
      description = "The columns to use (default: all). The others may hold text.")
  List<String> columns = new ArrayList<>();

  @Option(names = "--missing", paramLabel = "CELL", description = "A further sign for no value.")
  List<String> missing = new ArrayList<>();

  @Option(names = "--separator", paramLabel = "CHAR", description = "What divides the cells.")
  @Nullable Character separator;

  @Option(names = "--decimal-mark", paramLabel = "CHAR", description = "A point or a comma.")
  @Nullable Character decimalMark;

  @Option(names = "--header-line", paramLabel = "N", description = "The line of the names, from 1.")
  @Nullable Long headerLine;

  @Option(names = "--first-data-line", paramLabel = "N", description = "The first line of numbers.")
  @Nullable Long firstDataLine;

  @Option(names = "--last-data-line", paramLabel = "N", description = "The last line of numbers.")
  @Nullable Long lastDataLine;

  /** Returns the rows that have a finite number in every column, and says how many do not. */
  TextTable read() throws IOException {
    Require.that(command, file != null || columns.isEmpty(), "--columns needs a FILE.");
    TextTable all = file == null ? homes() : read(file);
    TextTable table =
        new TextTable(all.source(), all.names(), all.values().get(all.values().isFinite().all(1)));
    if (table.rows() < 2) {
      throw table.error("needs at least 2 rows with a number in every column." + blame(all));
    }
    if (table.values().abs().max(0).doubles().anyMatch(x -> x > 1e100 || (x > 0 && x < 1e-100))) {
      throw table.error("has a column too large or too small to square. Rescale it.");
    }
    PrintWriter console = command.commandLine().getOut();
    console.printf("%s rows of %s columns%n", table.rows(), table.names().size());
    if (table.rows() < all.rows()) {
      console.printf("left out %s with a missing or infinite value%n", all.rows() - table.rows());
    }
    return table;
  }

  private TextTable read(Path csv) throws IOException {
    CsvOptions options = options();
    try {
      Tensor values = Csv.read(csv, options);
      List<String> header = Csv.columnNames(csv, options);
      List<String> names =
          IntStream.range(0, (int) values.size(1)).mapToObj(i -> name(header, i)).toList();
      return new TextTable(csv.toString(), names, values);
    } catch (IOException e) {
      if (!String.valueOf(e.getMessage()).contains("CsvOptions")) {
        throw e;
      }
      throw new IOException(
          e.getMessage() + "\nHere CsvOptions are set by options: --help lists them.", e);
    }
  }

  private CsvOptions options() {
    try {
      CsvOptions options = CsvOptions.defaults().missing(missing.toArray(String[]::new));
      options = columns.isEmpty() ? options : options.columns(columns.toArray(String[]::new));
      options = separator == null ? options : options.separator(separator);
      options = decimalMark == null ? options : options.decimalMark(decimalMark);
      options = headerLine == null ? options : options.headerLine(headerLine);
      options = firstDataLine == null ? options : options.firstDataLine(firstDataLine);
      return lastDataLine == null ? options : options.lastDataLine(lastDataLine);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(command.commandLine(), e.getMessage(), e);
    }
  }

  private static String blame(TextTable table) {
    if (table.rows() < 2) {
      return "";
    }
    int emptiest = (int) table.values().isFinite().sum(0).argmin().getLong();
    return " Most gaps are in \"%s\", which --columns can leave out."
        .formatted(table.names().get(emptiest));
  }

  /** A name is printed, so it may hold nothing that a terminal would obey. */
  private static String name(List<String> header, int column) {
    String name = header.isEmpty() ? "" : header.get(column).replaceAll("\\p{Cc}", " ").strip();
    return name.isEmpty() ? "column " + (column + 1) : name;
  }

  /** Flats, houses and villas, whose price is {@code 50 + 3 area - 2 age + 10 rooms} and noise. */
  private static TextTable homes() {
    Rng random = rng(0);
    Tensor kind = random.integers(0, 3, Shape.of(300)).cast(FLOAT64);
    Tensor noise = random.standardNormal(FLOAT64, 4, 300);
    Tensor area = kind.mul(60).add(60).add(noise.get("0").mul(10));
    Tensor age = kind.remainder(2).mul(30).add(20).add(noise.get("1").mul(5));
    Tensor rooms = area.div(30).add(noise.get("2").mul(0.5)).round();
    Tensor price =
        area.mul(3).sub(age.mul(2)).add(rooms.mul(10)).add(50).add(noise.get("3").mul(15));
    return new TextTable(
        "the made-up homes",
        List.of("area", "age", "rooms", "price"),
        stack(List.of(area, age, rooms, price), 1));
  }
}
