package dev.balboa.io;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static java.lang.Double.NaN;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CsvTest {
  private static final CsvOptions DEFAULTS = CsvOptions.defaults();

  @TempDir Path folder;

  @Test
  void readsOneTableInManyForms() {
    assertAll(
        Stream.of(
                "1.5,2\n-3,4e3",
                "\ufeffa,b\r\n1.5,2\r\n-3,4000\r\n\r\n",
                "a,b\r1.5,2\r  \r-3,4000\r,\r",
                "a;b\n1,5;2\n-3;4000\n",
                "a;b\n1,5;2\n−3;4.000\n",
                "a;b\n1,50;2\n-3;4\u00a0000,0\n",
                "a\tb\n1,5\t2\n-3\t4000\n",
                "a|b\n1.5|2\n-3|4'000\n",
                "  a    b\n  1.5  2 \n -3 \t4.0D+03\n",
                "1,5 2\n-3 4000\n",
                "a, \"b, c\"\n1.5, \"2\"\n-3, \"4,000\"\n",
                "\"1,5\",\"2\"\n\"-3\",\"4000\"\n",
                "sep=:\na:b\n1.5:2\n-3:4000\n",
                "sep=\t\n1.5\t2\n-3\t4000\n",
                "Survey, 2024; draft\n\na,b\n1.5,2\n-3,4000\n",
                "Survey, March 2024\na,b\n1.5,2\n-3,4000\n",
                "Survey;;\n;;\n;a;b\n;1,5;2\n;-3;4000\n",
                "Survey of March\n1.5,2\n-3,4000\n",
                "Survey of 2024\n\n1.5 2\n-3 4000\n",
                "Exported,2024-03-01\nRows,2\n\na,b\n1.5,2\n-3,4000\n",
                "a,b\n(cm),[kg]\n1.5,2\n-3,4000\n",
                "a,b,\n1.5,2,\n-3,4000,\n",
                "1.5,2,\n-3,4000\n",
                "# it's \"odd\n1.5,2 # first, of two\n  # indented\n-3,4000 # last\n",
                "1.5 2 # first\n-3 4000\n")
            .map(text -> () -> expect(text, DEFAULTS, 2, 1.5, 2, -3, 4000)));
  }

  @Test
  void readsUtf16ByItsMark() throws IOException {
    Path file = Files.writeString(folder.resolve("a"), "\ufeffHöhe\tb\r\n1\t2\r\n", UTF_16LE);
    assertEquals(List.of("Höhe", "b"), Csv.columnNames(file));
    assertArrayEquals(new double[] {1, 2}, Csv.read(file).toDoubleArray());
  }

  @Test
  void keepsRowsWithMissingValues() throws IOException {
    expect("a,b\n1.5,\nNA,4\n", DEFAULTS, 2, 1.5, NaN, NaN, 4);
    expect("nan,nan\n#N/A,1\n,-inf\n", DEFAULTS, 2, NaN, NaN, NaN, 1, NaN, -1 / 0.0);
    expect("1\t\t3\n\t5\t6\n", DEFAULTS, 3, 1, NaN, 3, NaN, 5, 6);
    expect("a\n1\n\"\"\n\n2\n", DEFAULTS, 1, 1, NaN, 2);
    expect("?,-999\n1,2\n", DEFAULTS.missing("?", "-999"), 2, NaN, NaN, 1, 2);
    expect("name,x\nann,\nbob,2\n", DEFAULTS.columns("x"), 1, NaN, 2);
    expect("a,b\n", DEFAULTS, 2);
    assertEquals(Shape.of(201, 2), Csv.read(file("1,\n".repeat(200) + "1,2\n")).shape());
  }

  @Test
  void takesTheDecimalMarkFromAnywhereInTheFile() throws IOException {
    expect("1.234,2.345\n", DEFAULTS, 2, 1.234, 2.345);
    expect("1.234\t2.345\n", DEFAULTS, 2, 1.234, 2.345);
    expect("1,234;0,345\n", DEFAULTS, 2, 1.234, 0.345);
    expect("1.234\t1.000,5\n", DEFAULTS, 2, 1234, 1000.5);
    assertEquals(300 * 1235 + 1.5, Csv.read(file("1.234;1\n".repeat(300) + "0,5;1")).sum().item());
  }

  @Test
  void namesTheOptionThatSettlesAnAmbiguity() throws IOException {
    refused("1;2\n1,234;2\n", "line 2", "1,234", "decimalMark");
    expect("1,234;2\n", DEFAULTS.decimalMark(','), 2, 1.234, 2);
    expect("1,234;2\n", DEFAULTS.decimalMark('.'), 2, 1234, 2);
    refused("1.234;2\n", "1.234", "decimalMark");
    refused("1.234\t2\n1,5\t3\n", "1.234", "decimalMark");

    refused("x\n1,5\n2,25\n", "line 2", "separator", "decimalMark");
    expect("x\n1,5\n2,25\n", DEFAULTS.decimalMark(','), 1, 1.5, 2.25);
    expect("x\n1,5\n2,25\n", DEFAULTS.separator(','), 2, 1, 5, 2, 25);

    refused("a,b\ncm,kg\n1,2\n", "line 2", "cm", "headerLine(1).firstDataLine(3)");
    expect("a,b\ncm,kg\n1,2\n", DEFAULTS.headerLine(1).firstDataLine(3).columns("b"), 1, 2);

    refused(",0,1\n0,5,6\n", "line 1", "headerLine(1)");
    refused("x,2020\n1,2\n", "line 1", "headerLine");
    expect("x,2020\n1,2\n", DEFAULTS.headerLine(1).columns("2020"), 1, 2);

    refused("a,b\n1,2\nTotal,2\n", "line 3", "Total", "lastDataLine");
    expect("a,b\n1,2\n\"Total\" is,2\n", DEFAULTS.lastDataLine(2), 2, 1, 2);
    refused("\"Big\" survey\na,b\n1,2\n", "line 1", "headerLine");
    expect("\"Big\" survey\na,b\n1,2\n", DEFAULTS.headerLine(2), 2, 1, 2);

    refused("x\n1 234\n12 000\n", "line 2", "separator");
    refused("land,2020,2021\nPeru,1,2\n", "line 1", "headerLine(1)");
    Path totals = file("name,x\nann,1\nbob,2\nTotal,3\n");
    Fixtures.refused(totals, () -> Csv.read(totals, DEFAULTS.columns("x")), "lastDataLine(3)");
    assertEquals(6, Csv.read(totals, DEFAULTS.columns("x").lastDataLine(4)).sum().item());

    Path labels = file("tag,x\n#a,1\nb,2\n");
    Fixtures.refused(labels, () -> Csv.readText(labels, "tag"), "line 2", "withoutComments");
    assertEquals(List.of("#a", "b"), Csv.readText(labels, "tag", DEFAULTS.withoutComments()));
    assertEquals(List.of("b"), Csv.readText(labels, "tag", DEFAULTS.comment('#')));
  }

  @Test
  void asksWhetherARowThatStartsWithAHashIsAComment() throws IOException {
    String orders = "order,amount\n#1001,20\n1003,40\n";
    refused(orders, "line 2", "withoutComments");
    expect(orders, DEFAULTS.withoutComments().columns("amount"), 1, 20, 40);
    expect(orders, DEFAULTS.comment('#'), 2, 1003, 40);
  }

  @Test
  void asksAboutAHeaderThatCouldBeData() throws IOException {
    refused("2021,2022\n0.5,0.25\n", "line 1", "headerLine(1)", "withoutHeader");
    expect("2021,2022\n0.5,0.25\n", DEFAULTS.headerLine(1).columns("2022"), 1, 0.25);
    expect("2021,2022\n0.5,0.25\n", DEFAULTS.withoutHeader(), 2, 2021, 2022, 0.5, 0.25);
    refused("Na\n140\n", "line 1", "headerLine(1)");
    expect("Na,K\n140,4\n", DEFAULTS, 2, 140, 4);
  }

  @Test
  void readsBackARowOfYearsThatItWrote() throws IOException {
    Path file = folder.resolve("years.csv");
    Csv.write(file, tensor(new int[][] {{2021, 2022}, {5, 6}}));
    Expect.exactly(Csv.read(file), DType.FLOAT64, Shape.of(2, 2), 2021, 2022, 5, 6);
  }

  @Test
  void keepsOrRefusesIntegersThatFloat64WouldRound() throws IOException {
    String ids = "id\n9007199254740993\n-9223372036854775808\n";
    refused(ids, "line 2", "CsvOptions.dtype");
    assertArrayEquals(
        new long[] {(1L << 53) + 1, Long.MIN_VALUE},
        Csv.read(file(ids), DEFAULTS.dtype(DType.INT64)).toLongArray());
    expect(ids, DEFAULTS.dtype(DType.FLOAT64), 1, 0x1p53, -0x1p63);
    for (String cell : List.of("1.5", "NA", "9223372036854775808")) {
      Path file = file("a,b\n1,2\n3," + cell);
      Fixtures.refused(file, () -> Csv.read(file, DEFAULTS.dtype(DType.INT64)), "line 3", cell);
    }
  }

  @Test
  void readsTruthValues() throws IOException {
    expect("age,alone\n22,False\n38,TRUE\n40,true\n", DEFAULTS, 2, 22, 0, 38, 1, 40, 1);
  }

  @Test
  void asksForTheCharacterSetOfTextThatIsNotUtf8() throws IOException {
    Charset windows = Charset.forName("windows-1252");
    Path file = Files.writeString(folder.resolve("a"), "name,n\nBär,1\nBör,2\n", windows);
    Fixtures.refused(file, () -> Csv.readText(file, "name"), "line 2", "charset");
    assertEquals(List.of("Bär", "Bör"), Csv.readText(file, "name", DEFAULTS.charset(windows)));
    assertArrayEquals(new double[] {1, 2}, Csv.read(file, DEFAULTS.columns("n")).toDoubleArray());
  }

  @Test
  void neverDropsOrMisreadsAFaultyRow() throws IOException {
    refused("1,2\n3,4\n5,6,7\n", "line 3", "3 cells");
    refused("1,2\n3\n", "line 2", "1 cell");
    refused("1\n2,3\n4,5\n", "line 2");
    refused("a,b\n1,2,3\n4,5,6\n", "line 2", "header");
    refused("a,b\n1,x\n3,4\n", "line 2", "\"x\"", "\"b\"");
    refused("a,b\n\n1,5,2,5\n", "line 3", "decimalMark");
    refused("1,x\n3,4\n", "line 1", "\"x\"");
    refused("a,b\noops,\n3,4\n", "line 2", "oops");
    refused("1,2\n#DIV/0!,4\n", "line 2", "#DIV/0!");
    refused("1.5;2\n2,5;3\n", "line 2", "line 1", "decimal mark");
    refused("1,2\n3,\"4\n", "line 2", "quote");
    refused("$5,$6\n", "line 1", "$5");
    refused("\n# nothing\n", "empty");
    for (String cell : List.of("1f", "0x10", "(3)", "3-", "5%", "1.2.3", "01.02.2024", "e", "-")) {
      refused("1,2\n3," + cell + "\n", "line 2", cell);
    }
  }

  @Test
  void picksColumnsAndReadsText() throws IOException {
    Path file = file("date;Label ;x;y\n2024-01-02 10:00;\"a;\n\"\"b\";1,5;2\n2024-01-03;c d;3;4\n");
    assertEquals(List.of("date", "Label", "x", "y"), Csv.columnNames(file));
    assertEquals(List.of("a;\n\"b", "c d"), Csv.readText(file, "label"));
    assertEquals(List.of("2", "4"), Csv.readText(file, -1));
    Tensor picked = Csv.read(file, DEFAULTS.columns("y", "x"));
    Expect.exactly(picked, DType.FLOAT64, Shape.of(2, 2), 2, 1.5, 4, 3);
    Fixtures.refused(file, () -> Csv.read(file), "line 2", "\"date\"", "CsvOptions.columns");
    Fixtures.refused(file, () -> Csv.read(file, DEFAULTS.columns("z")), "\"z\"", "\"Label\"");
    assertEquals(List.of("w", "h"), Csv.columnNames(file("# w h\n1 2\n")));
    assertEquals(List.of(), Csv.columnNames(file("1 2\n")));
    assertEquals(List.of("New York"), Csv.readText(file("city\nNew York\n"), "city"));
  }

  @Test
  void roundTripsEveryBitAndType() throws IOException {
    Path file = folder.resolve("a.csv");
    double[] values = new Random(1).longs(70_000).mapToDouble(Double::longBitsToDouble).toArray();
    System.arraycopy(new double[] {NaN, -0.0, 1 / 0.0, 1.234, 4.9e-324}, 0, values, 0, 5);
    Csv.write(file, tensor(values).reshape(-1, 7));
    Expect.exactly(Csv.read(file), DType.FLOAT64, Shape.of(10_000, 7), values);
    for (DType type : Values.REAL_TYPES) {
      Tensor table = (type.isFloating() ? arange(-3, 3).div(7) : arange(-3, 3)).cast(type);
      Csv.write(file, table);
      Tensor read = type == DType.UINT64 ? Csv.read(file, DEFAULTS.dtype(type)) : Csv.read(file);
      assertArrayEquals(table.toDoubleArray(), read.toDoubleArray(), type.toString());
    }
    assertThrows(IllegalArgumentException.class, () -> Csv.write(file, zeros(1, 1, 1)));
    assertThrows(IllegalArgumentException.class, () -> Csv.write(file, zeros(1, 2), List.of("a")));
  }

  @Test
  void roundsDecimalsAsTheJdkDoes() throws IOException {
    Random random = new Random(1);
    List<String> cells = new ArrayList<>(List.of("-0", "-0.0", ".5", "5.", "+5"));
    for (int i = 0; i < 5000; i++) {
      long digits = random.nextLong() >> random.nextInt(60);
      cells.add(BigDecimal.valueOf(digits, random.nextInt(18)).toPlainString());
    }
    double[] values = cells.stream().mapToDouble(Double::parseDouble).toArray();
    CsvOptions rounding = DEFAULTS.dtype(DType.FLOAT64);
    expect(String.join("\n", cells), rounding, 1, values);
    expect(String.join(";\n", cells).replace('.', ','), rounding, 1, values);
  }

  @Test
  void allowsSpacesAroundQuotesFarIntoAFile() throws IOException {
    String start = "x,label\r\n" + "1,\"a\r\nb\"\r\n".repeat(3000);
    for (String row : List.of("2, \"c,d\"", "2,\"c,d\" ")) {
      List<String> labels = Csv.readText(file(start + row + "\r\n3,e"), "label");
      assertEquals(List.of("a\r\nb", "c,d", "e"), labels.subList(2999, labels.size()));
    }
  }

  @Test
  void keepsNamesAsText() throws IOException {
    Path file = folder.resolve("a.csv");
    Csv.write(file, arange(4).reshape(1, 4), List.of("=1+1", "007", "MARCH1", "a"));
    assertEquals("\"'=1+1\",\"'007\",\"'MARCH1\",\"a\"\n0,1,2,3\n", Files.readString(file));
    for (String name :
        List.of("", " x ", "@a", "-1", "NaN", "inf", "'", "'a", "#", "sep=;", "a;b", "é,\"\n\r")) {
      for (List<String> names : List.of(List.of(name), List.of(name, name), List.of("a", name))) {
        for (int rows : new int[] {0, 2}) {
          Csv.write(file, zeros(DType.INT32, rows, names.size()), names);
          assertEquals(names, Csv.columnNames(file));
          assertEquals(Shape.of(rows, names.size()), Csv.read(file).shape());
        }
      }
    }
  }

  @Test
  void answersAnyTextWithATableOrAnIoException() throws IOException {
    Random random = new Random(1);
    List<String> pieces =
        List.of("1", "25", ".", ",", ",", ";", " ", "\t", "\n", "\n", "\"", "#", "a");
    for (int trial = 0; trial < 1500; trial++) {
      StringBuilder text = new StringBuilder();
      random.ints(random.nextInt(14), 0, pieces.size()).forEach(i -> text.append(pieces.get(i)));
      Path file = file(text.toString());
      try {
        assertEquals(Csv.read(file).size(0), Csv.readText(file, 0).size(), text.toString());
      } catch (IOException _) {
        Fixtures.refused(file, () -> Csv.read(file));
      } catch (RuntimeException e) {
        throw new AssertionError(text.toString(), e);
      }
    }
  }

  private Path file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "", ".csv"), text);
  }

  private void expect(String text, CsvOptions options, int columns, double... values)
      throws IOException {
    Tensor table = Csv.read(file(text), options);
    assertEquals(Shape.of(values.length / columns, columns), table.shape(), text);
    assertArrayEquals(values, table.toDoubleArray(), text);
  }

  private void refused(String text, String... phrases) throws IOException {
    Path file = file(text);
    Fixtures.refused(file, () -> Csv.read(file), phrases);
  }

  /** The file stands for what users have written, with apostrophes before some names. */
  @Test
  void aStoredTableOpens() throws IOException {
    Path file = Fixtures.file("names_version1.csv");
    assertEquals(List.of("=A1", "007", "MARCH1", "'é", "a \"b\", c"), Csv.columnNames(file));
    assertArrayEquals(
        new double[] {0.1, -2, 1e300, Double.NaN, Double.NEGATIVE_INFINITY},
        Csv.read(file).toDoubleArray());
  }
}
