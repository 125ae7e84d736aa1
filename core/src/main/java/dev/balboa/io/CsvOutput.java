package dev.balboa.io;

import static dev.balboa.DType.COMPLEX128;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;
import static dev.balboa.DType.UINT8;
import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** Writes a matrix as comma-separated text. */
final class CsvOutput {
  private static final String OP = "Csv.write";

  private CsvOutput() {}

  static void write(Path file, Tensor tensor, List<String> names) throws IOException {
    Dense values = Dispatch.values(OP, tensor);
    long columns = columns(values, names);
    names.forEach(name -> Entries.requireText(OP, name));
    AtomicFiles.write(
        file,
        channel -> {
          Writer out = new BufferedWriter(Channels.newWriter(channel, UTF_8), 1 << 16);
          out.write(names.isEmpty() ? signIfLikeHeader(values, columns) : header(names));
          // Numbers never need quotes.
          for (long i = 0; i < values.shape().numElements(); i++) {
            out.write(format(values.dtype(), values.bitsAt(i)));
            out.write((i + 1) % columns == 0 ? '\n' : ',');
          }
          out.flush();
        });
  }

  private static long columns(Dense values, List<String> names) {
    int rank = values.shape().rank();
    if (rank != 1 && rank != 2) {
      throw new InvalidShapeException(
          "%s: needs a matrix or a vector, not %s. Reshape it, or use Npy.write."
              .formatted(OP, values.shape()));
    }
    long columns = rank == 1 ? 1 : values.shape().size(1);
    if (names.isEmpty() ? values.shape().numElements() == 0 : names.size() != columns) {
      throw new InvalidShapeException(
          "%s: %s needs a name for each of its columns, and there are %s."
              .formatted(OP, values.shape(), names.size()));
    }
    if (columns > CsvCells.MOST_CELLS) {
      throw new InvalidShapeException(
          "%s: a row may have at most %s cells, not %s."
              .formatted(OP, CsvCells.MOST_CELLS, columns));
    }
    return columns;
  }

  /** A plus sign keeps a first row of integers from passing for a header of years. */
  private static String signIfLikeHeader(Dense values, long columns) {
    List<String> first =
        LongStream.range(0, columns)
            .mapToObj(i -> format(values.dtype(), values.bitsAt(i)))
            .toList();
    return CsvHeaders.isYears(first) ? "+" : "";
  }

  private static String header(List<String> names) throws IOException {
    StringWriter text = new StringWriter();
    // Without a byte-order mark, Excel reads the file in the system's code page.
    if (names.stream().flatMapToInt(String::chars).anyMatch(c -> c > 127)) {
      text.write('\ufeff');
    }
    try (CsvWriter csv =
        CsvWriter.builder()
            .quoteStrategy(QuoteStrategies.ALWAYS)
            .lineDelimiter(LineDelimiter.LF)
            .build(text)) {
      csv.writeRecord(names.stream().map(CsvNames::guard).toList());
    }
    return text.toString();
  }

  private static String format(DType dtype, long bits) {
    return switch (dtype) {
      case INT8 -> Byte.toString((byte) bits);
      case INT16 -> Short.toString((short) bits);
      case INT32 -> Integer.toString((int) bits);
      case INT64 -> Long.toString(bits);
      case BOOL, UINT8, UINT16, UINT32, UINT64 -> Long.toUnsignedString(bits);
      case FLOAT16 -> format(Float.float16ToFloat((short) bits));
      case BFLOAT16 -> format(Float.intBitsToFloat((int) bits << 16));
      case FLOAT32 -> format(Float.intBitsToFloat((int) bits));
      case FLOAT64 -> format(Double.longBitsToDouble(bits));
      case COMPLEX64, COMPLEX128 -> throw new AssertionError("Csv.write refuses " + dtype);
    };
  }

  /** Readers parse float64, so a narrower float gets the digits of that same value as a float64. */
  private static String format(double value) {
    if (Double.isFinite(value)) {
      return Double.toString(value);
    }
    return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  }
}
