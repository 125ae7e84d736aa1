package dev.balboa.io;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.RecordType;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;

/**
 * The cells of the tokeniser's latest record. Their buffer is reused, so a row allocates nothing.
 */
final class CsvCells extends AbstractBaseCsvCallbackHandler<CsvCells> {
  static final int MOST_CELLS = 1 << 22;
  static final int LONGEST_ROW = 1 << 27;

  private final boolean blankSeparated;
  private char[] characters = new char[256];
  private int[] ends = new int[16];
  private boolean[] quoted = new boolean[16];
  private int count;
  private boolean quoteAfterBlank;
  private boolean spaced;

  CsvCells(char separator) {
    this.blankSeparated = separator == ' ';
  }

  long line() {
    return getStartingLineNumber();
  }

  /** Returns whether the line starts with the comment character. Its one cell is then the rest. */
  boolean isComment() {
    return getRecordType() == RecordType.COMMENT;
  }

  /** Returns whether an unquoted cell starts with a quote, once its blanks are trimmed. */
  boolean hasQuoteAfterBlank() {
    return quoteAfterBlank;
  }

  /** Returns whether a blank follows a separator, as one follows a comma in a sentence. */
  boolean isSpaced() {
    return spaced;
  }

  int count() {
    return count;
  }

  char[] characters() {
    return characters;
  }

  int start(int cell) {
    return cell == 0 ? 0 : ends[cell - 1];
  }

  int end(int cell) {
    return ends[cell];
  }

  boolean isQuoted(int cell) {
    return quoted[cell];
  }

  /** Returns a cell, with the spaces around it only if they were inside quotes. */
  String text(int cell) {
    return new String(characters, start(cell), end(cell) - start(cell));
  }

  /** Returns a copy of the cells. A string for each would take ten times the memory. */
  List<String> texts() {
    String all = new String(characters, 0, start(count));
    int[] cellEnds = Arrays.copyOf(ends, count);
    return new AbstractList<>() {
      @Override
      public String get(int cell) {
        return all.substring(cell == 0 ? 0 : cellEnds[cell - 1], cellEnds[cell]);
      }

      @Override
      public int size() {
        return cellEnds.length;
      }
    };
  }

  /** Returns how many cells there are up to the last one with something in it. */
  int used() {
    int used = count;
    while (used > 0 && start(used - 1) == end(used - 1)) {
      used--;
    }
    return used;
  }

  /**
   * Drops a remark after the last number, as in {@code 1,2 # checked}, and says if there was one.
   */
  boolean dropRemark(char comment) {
    for (int cell = 0; cell < count; cell++) {
      String text = text(cell);
      int at = quoted[cell] ? -1 : text.indexOf(comment);
      if (at > 0 && isBlank(text.charAt(at - 1)) && isNumber(text.substring(0, at))) {
        ends[cell] = start(cell) + text.substring(0, at).stripTrailing().length();
        count = cell + 1;
        return true;
      }
      if (at == 0 && blankSeparated && cell > 0 && !isError(text) && isNumber(text(cell - 1))) {
        count = cell;
        return true;
      }
    }
    return false;
  }

  /** Returns whether a cell is one of a spreadsheet's errors, which start like comments. */
  static boolean isError(String cell) {
    return cell.matches("#(N/A|NV|N/D|DIV/0!|[A-Z]{3,7}[!?])");
  }

  @Override
  protected void handleBegin(long line) {
    count = 0;
    quoteAfterBlank = false;
    spaced = false;
  }

  @Override
  protected void handleField(
      int position, char[] buffer, int offset, int length, boolean inQuotes) {
    if (inQuotes) {
      add(buffer, offset, offset + length, true);
    } else if (blankSeparated) {
      addWords(buffer, offset, offset + length);
    } else {
      int from = offset;
      int to = offset + length;
      while (from < to && isBlank(buffer[from])) {
        from++;
      }
      while (from < to && isBlank(buffer[to - 1])) {
        to--;
      }
      spaced |= position > 0 && from > offset;
      addUnquoted(buffer, from, to);
    }
  }

  @Override
  protected void handleComment(char[] buffer, int offset, int length) {
    add(buffer, offset, offset + length, false);
  }

  @Override
  protected CsvCells buildRecord() {
    return this;
  }

  /** The tokeniser has split at each space, which leaves empty cells and tabs. */
  private void addWords(char[] buffer, int from, int to) {
    int word = from;
    for (int at = from; at <= to; at++) {
      if (at == to || buffer[at] == '\t') {
        if (at > word) {
          addUnquoted(buffer, word, at);
        }
        word = at + 1;
      }
    }
  }

  private void addUnquoted(char[] buffer, int from, int to) {
    quoteAfterBlank |= from < to && buffer[from] == '"';
    add(buffer, from, to, false);
  }

  private void add(char[] buffer, int from, int to, boolean inQuotes) {
    int start = start(count);
    int end = start + to - from;
    if (end > characters.length || count == ends.length) {
      grow(end);
    }
    System.arraycopy(buffer, from, characters, start, to - from);
    quoted[count] = inQuotes;
    ends[count++] = end;
  }

  private void grow(int needed) {
    if (needed > LONGEST_ROW || count == MOST_CELLS) {
      throw new CsvParseException(
          "a row may have at most %s cells and %s characters".formatted(MOST_CELLS, LONGEST_ROW));
    }
    if (needed > characters.length) {
      characters = Arrays.copyOf(characters, Math.min(LONGEST_ROW, needed + needed / 2));
    }
    if (count == ends.length) {
      ends = Arrays.copyOf(ends, 2 * count);
      quoted = Arrays.copyOf(quoted, 2 * count);
    }
  }

  private static boolean isNumber(String text) {
    return CsvNumbers.looksLikeNumber(text.strip());
  }

  private static boolean isBlank(char c) {
    return c == ' ' || c == '\t' || c == '\u00a0';
  }
}
