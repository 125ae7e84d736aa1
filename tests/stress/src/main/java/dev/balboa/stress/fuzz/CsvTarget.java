package dev.balboa.stress.fuzz;

import static dev.balboa.Balboa.arange;

import dev.balboa.Tensor;
import dev.balboa.io.Csv;
import dev.balboa.io.CsvOptions;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Reads tables, without options and with some that the input's hash picks. */
final class CsvTarget implements Target {
  private static final CsvOptions NONE = CsvOptions.defaults();
  private static final List<CsvOptions> OPTIONS =
      List.of(
          NONE.headerLine(1),
          NONE.headerLine(2).firstDataLine(4),
          NONE.firstDataLine(2).lastDataLine(3),
          NONE.withoutHeader().missing("?"),
          NONE.decimalMark(',').columns(-1),
          NONE.decimalMark('.').columns("a"),
          NONE.separator(' ').withoutComments(),
          NONE.separator('#').comment(';'));

  @Override
  public List<byte[]> seeds() throws IOException {
    Tensor table = arange(6).reshape(2, 3).div(7);
    List<byte[]> seeds =
        Samples.utf8(
            "sep=;\r\nA title\r\n\r\na;b\r\n(m);(kg)\r\n1,5;1.234,5\r\nNA;−2\r\n",
            "# a b\n1.0 2e3 # checked\n\t3D1   -inf\n",
            ",a,b,\n,1, \"2\",\n,3,4,\n",
            "1|2\n3|4\n");
    seeds.add("a\tb\n1\t2\n".getBytes(StandardCharsets.UTF_16));
    seeds.add(Samples.written(file -> Csv.write(file, table, List.of("a", "=b", "é"))));
    return seeds;
  }

  @Override
  public String words() {
    return "sep= \"\" \" # #N/A #DIV/0! Total 2020,2021,2022 ,0,1,2 1,234 1.234 1'000 − ∞ 5% (3) 1e999 "
        + "\ufeff \uffff \u00a0 ' nan ٣ "
        + Samples.LIMITS;
  }

  @Override
  public void accept(byte[] input) throws IOException {
    Path file = Samples.file(input);
    int pick = Math.floorMod(Arrays.hashCode(input), 3 * OPTIONS.size());
    if (pick < OPTIONS.size()) {
      try {
        read(file, OPTIONS.get(pick));
      } catch (IOException _) { // It may yet be read without options.
      }
    }
    read(file, NONE);
  }

  private static void read(Path file, CsvOptions options) throws IOException {
    int names = Csv.columnNames(file, options).size();
    int rows = Csv.readText(file, 0, options).size();
    Tensor table = Csv.read(file, options);
    if (table.size(0) != rows || (names > 0 && table.size(1) != names)) {
      throw new AssertionError("%s rows and %s names, but %s".formatted(rows, names, table));
    }
  }
}
