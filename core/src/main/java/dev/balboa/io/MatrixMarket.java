package dev.balboa.io;

import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.sparse.SparseMatrix;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Sparse matrices in Matrix Market's text format, as {@code scipy.io.mmwrite} and the SuiteSparse
 * collection write it.
 *
 * {@snippet :
 * SparseMatrix a = MatrixMarket.read(Path.of("bcsstk01.mtx"));
 * }
 */
public final class MatrixMarket {
  private MatrixMarket() {}

  /**
   * Reads a matrix of any field and symmetry, in coordinates or as an array, into float64 or
   * complex128.
   *
   * @throws IOException if the file is damaged, with the line
   */
  public static SparseMatrix read(Path file) throws IOException {
    Source source = Source.of(file);
    try (BufferedReader lines = Files.newBufferedReader(file, StandardCharsets.ISO_8859_1)) {
      return new MatrixMarketReader(source, lines).read();
    }
  }

  /** Writes every stored entry, with all the digits that reading it back exactly takes. */
  public static void write(Path file, SparseMatrix matrix) throws IOException {
    boolean isComplex = matrix.dtype().isComplex();
    long[] rows = matrix.rowIndices().toLongArray();
    long[] columns = matrix.columnIndices().toLongArray();
    double[] real = matrix.values().real().toDoubleArray();
    double[] imag = matrix.values().imag().toDoubleArray();
    AtomicFiles.write(
        file,
        channel -> {
          Writer out = new BufferedWriter(Channels.newWriter(channel, StandardCharsets.US_ASCII));
          out.write(
              "%%MatrixMarket matrix coordinate "
                  + (isComplex ? "complex" : "real")
                  + " general\n");
          out.write(
              matrix.shape().size(0) + " " + matrix.shape().size(1) + " " + rows.length + "\n");
          for (int i = 0; i < rows.length; i++) {
            out.write(
                (rows[i] + 1)
                    + " "
                    + (columns[i] + 1)
                    + " "
                    + real[i]
                    + (isComplex ? " " + imag[i] : "")
                    + "\n");
          }
          out.flush();
        });
  }
}
