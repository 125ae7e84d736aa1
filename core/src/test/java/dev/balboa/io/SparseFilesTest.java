package dev.balboa.io;

import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Expect.near;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.balboa.Tensor;
import dev.balboa.sparse.SparseMatrix;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparseFilesTest {
  private static final Tensor DENSE = tensor(new double[][] {{1, 0, 2.5}, {0, 0, -3}});

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"csr", "csc", "coo", "dia"})
  void sciPysArchivesAreRead(String format) throws IOException {
    within(0, DENSE, SparseNpz.read(Fixtures.file("sparse_" + format + ".npz")).toDense());
  }

  @Test
  void whatIsWrittenReadsBack() throws IOException {
    for (Tensor dense :
        List.of(DENSE.div(7), complex(DENSE, DENSE.flip(1)), zeros(FLOAT64, 2, 2))) {
      SparseNpz.write(folder.resolve("a.npz"), SparseMatrix.of(dense));
      within(0, dense, SparseNpz.read(folder.resolve("a.npz")).toDense());
      MatrixMarket.write(folder.resolve("a.mtx"), SparseMatrix.of(dense));
      within(0, dense, MatrixMarket.read(folder.resolve("a.mtx")).toDense());
    }
  }

  @Test
  void everyFieldAndSymmetryIsRead() throws IOException {
    near(
        market("coordinate real symmetric\r\n% a note\r\n\r\n2 2 2\r\n1 1 1.5\r\n2\t1  -2e0\r\n"),
        0,
        1.5,
        -2,
        -2,
        0);
    near(market("COORDINATE Integer Skew-Symmetric\n2 2 1\n2 1 3"), 0, 0, -3, 3, 0);
    near(market("coordinate pattern general\n1 3 1\n1 3\n"), 0, 0, 0, 1);
    near(market("coordinate complex hermitian\n2 2 1\n2 1 1 2\n").imag(), 0, 0, -2, 2, 0);
    near(market("array real general\n2 2\n1\n2\n3\n4\n"), 0, 1, 3, 2, 4);
    near(market("array real symmetric\n2 2\n1\n2\n3\n"), 0, 1, 2, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2 2 2\n1 1 1\n",
        "2 2 1\n3 1 1\n",
        "2 2 1\n0 1 1\n",
        "2 2 1\n1 1 x\n",
        "2 2 1\n1 1 1\n2 2 1\n",
        "2 2 99999999999\n",
        "2000000000 2 0\n"
      })
  void aDamagedFileIsRefused(String lines) {
    assertThatIOException()
        .isThrownBy(() -> market("coordinate real general\n" + lines))
        .withMessageContaining("a.mtx");
  }

  private Tensor market(String text) throws IOException {
    return MatrixMarket.read(
            Files.writeString(folder.resolve("a.mtx"), "%%MatrixMarket matrix " + text))
        .toDense();
  }
}
