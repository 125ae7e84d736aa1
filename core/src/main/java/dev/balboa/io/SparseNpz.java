package dev.balboa.io;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.sparse.SparseMatrix;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;

/**
 * Sparse matrices in the archives of {@code scipy.sparse.save_npz} and {@code load_npz}.
 *
 * {@snippet :
 * SparseNpz.write(path, a);
 * SparseMatrix again = SparseNpz.read(path);
 * }
 */
public final class SparseNpz {
  private static final String FORMAT = "format";

  private SparseNpz() {}

  /**
   * Reads a matrix that was saved as csr, csc, coo or dia.
   *
   * @throws IOException if the file is damaged, or holds no such matrix
   */
  public static SparseMatrix read(Path file) throws IOException {
    Source source = Source.of(file);
    String format = Npz.readWord(file, FORMAT);
    List<String> places =
        switch (format) {
          case "csr", "csc" -> List.of("indptr", "indices");
          case "coo" -> List.of("row", "col");
          case "dia" -> List.of("offsets");
          default ->
              throw source.error(
                  "has the sparse format %s. Convert it with tocsr() before saving."
                      .formatted(Source.quote(format)));
        };
    List<Tensor> arrays =
        List.copyOf(
            Npz.read(file, Stream.concat(Stream.of("shape", "data"), places.stream()).toList())
                .values());
    try {
      return assemble(source, format, arrays);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw source.error("is no valid %s matrix: %s".formatted(format, e.getMessage()), e);
    }
  }

  private static SparseMatrix assemble(Source source, String format, List<Tensor> arrays)
      throws IOException {
    long[] shape = arrays.get(0).reshape(2).toLongArray();
    Limits.requireRowsFit(source, shape[0]);
    Tensor data = arrays.get(1);
    Tensor first = arrays.get(2);
    Tensor second = arrays.getLast();
    return switch (format) {
      case "csr" ->
          SparseMatrix.fromTriplets(lines(first, shape[0], data), second, data, shape[0], shape[1]);
      case "csc" ->
          SparseMatrix.fromTriplets(second, lines(first, shape[1], data), data, shape[0], shape[1]);
      case "coo" -> SparseMatrix.fromTriplets(first, second, data, shape[0], shape[1]);
      default -> ofDiagonals(first, data, shape);
    };
  }

  /** Returns the line of each entry, given where each of so many lines starts. */
  private static Tensor lines(Tensor starts, long count, Tensor data) {
    if (!starts.shape().equals(Shape.vector(count + 1))
        || starts.getLong(0) != 0
        || starts.getLong(-1) != data.shape().numElements()) {
      throw new IllegalArgumentException(
          "indptr does not go from 0 to the number of entries in " + count + " steps.");
    }
    return arange(count).repeat(starts.cast(INT64).diff(), 0);
  }

  private static SparseMatrix ofDiagonals(Tensor offsets, Tensor data, long[] shape) {
    Tensor columns = arange(data.size(-1)).broadcastTo(data.shape());
    Tensor rows = columns.sub(offsets.reshape(data.size(0), 1));
    Tensor isKept =
        rows.ge(0)
            .logicalAnd(rows.lt(shape[0]))
            .logicalAnd(columns.lt(shape[1]))
            .logicalAnd(data.ne(0));
    return SparseMatrix.fromTriplets(
        rows.get(isKept), columns.get(isKept), data.get(isKept), shape[0], shape[1]);
  }

  /** Writes a matrix as compressed csr, which SciPy loads as a {@code csr_array}. */
  public static void write(Path file, SparseMatrix matrix) throws IOException {
    Map<String, Tensor> arrays = new LinkedHashMap<>();
    arrays.put("indices", matrix.columnIndices().cast(INT32));
    arrays.put(
        "indptr", matrix.rowIndices().searchSorted(arange(matrix.shape().size(0) + 1)).cast(INT32));
    arrays.put("shape", tensor(matrix.shape().toArray()));
    arrays.put("data", matrix.values());
    arrays.put("_is_array", tensor(true));
    Npz.writeAll("SparseNpz.write", file, arrays, Map.of(FORMAT, "csr"), ZipEntry.DEFLATED);
  }
}
