package dev.balboa.io;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.arrayEqual;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.zeros;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NpyTest {
  private static final double[] CUBE = IntStream.range(0, 24).asDoubleStream().toArray();

  @TempDir Path folder;

  @Test
  void readsEveryVersionByteOrderAndLayout() throws IOException {
    Shape shape = Shape.of(2, 3, 4);
    Expect.exactly(Npy.read(Fixtures.file("cube.npy")), DType.INT16, shape, CUBE);
    Expect.exactly(Npy.read(Fixtures.file("cube_fortran_big.npy")), DType.FLOAT64, shape, CUBE);
    Expect.exactly(Npy.read(Fixtures.file("cube_version2.npy")), DType.UINT32, shape, CUBE);
    Expect.exactly(Npy.read(Fixtures.file("cube_version3.npy")), DType.UINT32, shape, CUBE);
  }

  @Test
  void takesAnyNonZeroByteAsTrue() throws IOException {
    Tensor bools = Npy.read(Fixtures.file("loose_bools.npy"));
    Expect.exactly(bools.cast(DType.INT32), DType.INT32, Shape.of(4), 0, 1, 1, 1);
  }

  @Test
  void readsHeadersOfOtherWriters() throws IOException {
    Path file = withHeader("{\"shape\":(1L,2L),\"fortran_order\":False,u'descr':u'u1'}");
    Expect.exactly(Npy.read(file), DType.UINT8, Shape.of(1, 2), 1, 2);
  }

  @Test
  void writesTheBytesThatNumPyDoes() throws IOException {
    Path file = folder.resolve("a.npy");
    Npy.write(file, arange(24).reshape(2, 3, 4).cast(DType.INT16));
    assertArrayEquals(Files.readAllBytes(Fixtures.file("cube.npy")), Files.readAllBytes(file));
  }

  @Test
  void roundTripsScalarsEmptiesAndLargeViews() throws IOException {
    Path file = folder.resolve("a.npy");
    Tensor large = arange(600_003).reshape(1, 3, -1);
    for (Tensor x :
        List.of(tensor(2.5), zeros(0, 3), large, large.swapAxes(1, 2), large.get(":, ::-1, 1:"))) {
      Npy.write(file, x);
      assertEquals(x.dtype(), Npy.read(file).dtype());
      assertTrue(arrayEqual(x, Npy.read(file)));
    }
  }

  @Test
  void refusesEveryTruncation() throws IOException {
    byte[] whole = Files.readAllBytes(Fixtures.file("cube.npy"));
    for (int length = 0; length < whole.length; length++) {
      Path file = Files.write(folder.resolve("cut.npy"), Arrays.copyOf(whole, length));
      Fixtures.refused(file, () -> Npy.read(file), "cut short");
    }
  }

  @Test
  void refusesBadHeaders() throws IOException {
    refused("'<f8'", "(3000000000, 1000)", "24000000000000 bytes");
    refused("'<f8'", "(4611686018427387904, 4)", "too large");
    refused("'<f8'", "(99999999999999999999,)", "not a size");
    refused("'<f8'", "(-1,)", "negative");
    refused("'|u1'", "(" + "1,".repeat(65) + ")", "64 axes");
    refused("'<c8'", "()", "complex");
    refused("[('a', '<f4')]", "()", "structured");
    refused("'|u1'", "3", "'shape'");
    Path pickled = Fixtures.file("pickled.npy");
    Fixtures.refused(pickled, () -> Npy.read(pickled), "objects");
    Path archive = Fixtures.file("types.npz");
    Fixtures.refused(archive, () -> Npy.read(archive), "Npz.read");
    Fixtures.refused(folder, () -> Npy.read(folder), "folder");
  }

  @Test
  void refusesTensorsThatItCannotWrite() {
    Path file = folder.resolve("a.npy");
    assertThrows(IllegalArgumentException.class, () -> Npy.write(file, ones(DType.BFLOAT16, 2)));
    List<Tensor> released = new ArrayList<>();
    scope(() -> released.add(ones(2).add(1)));
    assertThrows(IllegalStateException.class, () -> Npy.write(file, released.getFirst()));
    trace(
        (Tensor x) -> {
          assertThrows(IllegalStateException.class, () -> Npy.write(file, x));
          return x;
        },
        placeholder("x", DType.FLOAT32, 2));
    assertFalse(Files.exists(file));
  }

  private void refused(String descr, String shape, String phrase) throws IOException {
    Path file =
        withHeader("{'descr': %s, 'fortran_order': False, 'shape': %s}".formatted(descr, shape));
    Fixtures.refused(file, () -> Npy.read(file), phrase);
  }

  private Path withHeader(String header) throws IOException {
    String content = "\u0093NUMPY\1\0" + (char) header.length() + "\0" + header + "\1\2";
    return Files.writeString(folder.resolve("made.npy"), content, ISO_8859_1);
  }
}
