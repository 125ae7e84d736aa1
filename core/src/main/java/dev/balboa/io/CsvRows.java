package dev.balboa.io;

import static dev.balboa.io.CsvOptions.UNSET;
import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** Walks over a file's lines from some line on, and tells rows from blank lines and comments. */
final class CsvRows implements Closeable {
  /** What a line is. */
  enum Kind {
    ROW,
    BLANK,
    COMMENT,
    END
  }

  private final Path file;
  private final Source source;
  private final CsvOptions.Settings options;
  private final char separator;
  private final char comment;
  private final long firstLine;
  private final CsvCells record;
  private CsvReader<CsvCells> reader;
  private CsvCells cells;
  private long linesToSkip;

  /**
   * Whether spaces may surround quotes. That tokeniser takes 60% longer, so it waits for a need.
   */
  private boolean relaxed;

  CsvRows(Path file, CsvOptions.Settings options, char separator, long firstLine)
      throws IOException {
    this.file = file;
    this.source = Source.of(file);
    this.options = options;
    this.separator = separator;
    this.firstLine = firstLine;
    char start = options.comment == UNSET ? '#' : options.comment;
    this.comment = options.comments && start != separator ? start : UNSET;
    this.record = new CsvCells(separator);
    this.cells = record;
    this.linesToSkip = firstLine - 1;
    this.reader = open();
  }

  Kind next() throws IOException {
    try {
      // The record's line is known even if it failed, so notes below the data may hold anything.
      return advance() && line() <= options.lastLine ? classify(record) : Kind.END;
    } catch (CsvParseException e) {
      if (line() > options.lastLine) {
        return Kind.END;
      }
      throw place().error(explain(e), e);
    } catch (UncheckedIOException e) {
      throw place().error("cannot be read: " + e.getCause(), e);
    }
  }

  /** Returns the current row's cells. */
  CsvCells cells() {
    return cells;
  }

  long line() {
    return record.line();
  }

  Source place() {
    return line() == 0 ? source : source.line(line());
  }

  /** Drops a remark from the end of the current row, and says if there was one. */
  boolean dropRemark() {
    return comment != UNSET && cells.dropRemark(comment);
  }

  /** Returns the current comment without its first character, or nothing if it is indented. */
  String comment() {
    return record.isComment() ? record.text(0) : "";
  }

  /**
   * Returns the cells that the current comment would have as a row, its first character included.
   */
  CsvCells commentCells() {
    return record.isComment() ? tokenise(comment + record.text(0)) : record;
  }

  /** Returns the cells that some text would have as a row. */
  List<String> split(String text) {
    return tokenise(text).texts();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private CsvReader<CsvCells> open() throws IOException {
    CsvReader.CsvReaderBuilder builder =
        tokeniser().detectBomHeader(true).trimWhitespacesAroundQuotes(relaxed);
    if (comment != UNSET) {
      builder.commentStrategy(CommentStrategy.READ).commentCharacter(comment);
    }
    return builder.build(record, file, Objects.requireNonNullElse(options.charset, UTF_8));
  }

  /** Moves to the next record, and returns whether there is one. */
  private boolean advance() throws IOException {
    if (linesToSkip > 0) {
      reader.skipLines((int) Math.min(linesToSkip, Integer.MAX_VALUE));
      linesToSkip = 0;
    }
    try {
      if (!reader.iterator().hasNext()) {
        return false;
      }
      if (!reader.iterator().next().hasQuoteAfterBlank() || relaxed) {
        return true;
      }
    } catch (CsvParseException e) {
      if (relaxed) {
        throw e;
      }
    }
    reader.close();
    relaxed = true;
    linesToSkip = line() - 1;
    reader = open();
    return advance();
  }

  private Kind classify(CsvCells next) {
    cells = next;
    if (next.isComment()) {
      return line() == options.headerLine || startsWithError() ? commentAsRow() : Kind.COMMENT;
    }
    if (next.used() == 0) {
      // This is how pandas and Python's csv module write a missing value in a single column.
      return next.count() == 1 && next.isQuoted(0) ? Kind.ROW : Kind.BLANK;
    }
    boolean indentedComment =
        comment != UNSET
            && next.characters()[0] == comment
            && next.end(0) > 0
            && !next.isQuoted(0)
            && !CsvCells.isError(next.text(0));
    return indentedComment ? Kind.COMMENT : Kind.ROW;
  }

  private boolean startsWithError() {
    String text = comment + record.text(0);
    int end = text.indexOf(separator);
    return CsvCells.isError((end < 0 ? text : text.substring(0, end)).strip());
  }

  private Kind commentAsRow() {
    String rest = record.text(0);
    cells = tokenise(rest.startsWith(" ") ? rest : comment + rest);
    return Kind.ROW;
  }

  /** Returns no cells for text that cannot be a row. */
  private CsvCells tokenise(String text) {
    try {
      return tokeniser().ofSingleCsvRecord(new CsvCells(separator), text);
    } catch (CsvParseException notARow) {
      return new CsvCells(separator);
    }
  }

  private CsvReader.CsvReaderBuilder tokeniser() {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .skipEmptyLines(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false)
        .trimWhitespacesAroundQuotes(true);
  }

  private String explain(CsvParseException e) {
    if (e.getCause() instanceof Error error) {
      throw error;
    }
    if (line() == 0) {
      return "ends before line " + firstLine + ".";
    }
    return String.valueOf(e.getMessage()).replaceFirst("\\.?( \\(record starting.*)?$", ".")
        + " If the line is not part of the table, set CsvOptions.headerLine, firstDataLine or"
        + " lastDataLine.";
  }
}
