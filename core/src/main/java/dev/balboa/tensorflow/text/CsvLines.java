package dev.balboa.tensorflow.text;

import static dev.balboa.Balboa.where;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.balboa.GraphValue;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.tensorflow.nodes.NodeView;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Takes lines of CSV apart, into a tensor for each column. */
final class CsvLines implements TextOperation {
  private final List<DataType> types;
  private final long[] picked;
  private final char separator;
  private final boolean hasQuotes;
  private final String missing;

  CsvLines(NodeView node) {
    types = node.list("OUT_TYPE").getTypeList();
    picked = node.integers("select_cols", new long[0]);
    hasQuotes = node.bool("use_quote_delim", true);
    missing = StringOps.bytes(node, "na_value");
    if (node.string("field_delim", ",").length() != 1) {
      throw node.unsupported("field_delim");
    }
    separator = node.string("field_delim", ",").charAt(0);
  }

  @Override
  public List<GraphValue> apply(Operands in) {
    ByteStrings lines = in.strings(0);
    List<List<String>> rows = lines.elements().stream().map(this::wantedCells).toList();
    return IntStream.range(0, types.size())
        .mapToObj(column ->
            column(
                new ByteStrings(lines.shape(), rows.stream().map(row -> row.get(column)).toList()),
                in.value(column + 1, types.get(column)),
                column))
        .toList();
  }

  private GraphValue column(ByteStrings cells, GraphValue otherwise, int column) {
    Predicate<String> isMissing = cell -> cell.isEmpty() || cell.equals(missing);
    boolean hasDefault = otherwise.shape().numElements() > 0;
    if (!hasDefault && cells.elements().stream().anyMatch(isMissing)) {
      throw new IllegalArgumentException(
          "the field %s is missing, and has no default.".formatted(column));
    }
    if (!(otherwise instanceof Tensor number)) {
      return cells.map(cell -> isMissing.test(cell) ? ((ByteStrings) otherwise).single() : cell);
    }
    Tensor values =
        Conversions.numbers(cells.map(cell -> isMissing.test(cell) ? "0" : cell), number.dtype());
    return hasDefault
        ? where(
            cells.mapToLong(cell -> isMissing.test(cell) ? 1 : 0).ne(0), number.reshape(), values)
        : values;
  }

  private List<String> wantedCells(String line) {
    List<String> all = cells(line);
    List<String> wanted =
        picked.length == 0
            ? all
            : LongStream.of(picked)
                .filter(i -> i >= 0 && i < all.size())
                .mapToObj(i -> all.get((int) i))
                .toList();
    if (wanted.size() != types.size()) {
      throw new IllegalArgumentException(
          "a line has %s fields, not %s.".formatted(wanted.size(), types.size()));
    }
    return wanted;
  }

  private List<String> cells(String line) {
    if (!hasQuotes) {
      return List.of(line.split(Pattern.quote(String.valueOf(separator)), -1));
    }
    try (CsvReader<CsvRecord> reader =
        CsvReader.builder().fieldSeparator(separator).ofCsvRecord(line)) {
      List<CsvRecord> records = reader.stream().toList();
      return records.size() == 1 ? records.getFirst().getFields() : List.of();
    } catch (IOException | CsvParseException e) {
      throw new IllegalArgumentException("a line is not valid CSV: " + e.getMessage(), e);
    }
  }
}
