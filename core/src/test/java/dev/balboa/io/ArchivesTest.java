package dev.balboa.io;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.arrayEqual;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.testing.Expect;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchivesTest {
  @TempDir Path folder;

  @Test
  void readsEveryTypeThatThePeersWrite() throws IOException {
    expectTypes(12, Npz.read(Fixtures.file("types.npz")));
    expectTypes(12, Npz.read(Fixtures.file("types_big_compressed.npz")));
    expectTypes(13, Safetensors.read(Fixtures.file("types.safetensors")));
    assertEquals(Map.of("format", "pt"), Safetensors.metadata(Fixtures.file("types.safetensors")));
  }

  @Test
  void roundTripsNamesAndTheirOrder() throws IOException {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    tensors.put("z", tensor(true, false, true));
    tensors.put("\"},\n\\é😀", arange(6).reshape(2, 3).transpose());
    tensors.put("a/b.npy", zeros(0, 2));
    tensors.put("", tensor(2.5f));
    Path file = folder.resolve("a");
    Npz.write(file, tensors);
    expectSame(tensors, Npz.read(file));
    Npz.writeCompressed(file, tensors);
    expectSame(tensors, Npz.read(file));
    Safetensors.write(file, tensors, Map.of("\"", "}\n"));
    expectSame(tensors, Safetensors.read(file));
    assertEquals(Map.of("\"", "}\n"), Safetensors.metadata(file));
    assertThrows(
        IllegalArgumentException.class,
        () -> Safetensors.write(file, Map.of("__metadata__", zeros(1))));
  }

  @Test
  void readsSomeEntriesOfAFileWithOtherTypes() throws IOException {
    Path file = Fixtures.file("with_labels.npz");
    Fixtures.refused(file, () -> Npz.read(file), "\"labels\"", "strings");
    assertEquals(List.of("x"), List.copyOf(Npz.read(file, List.of("x")).keySet()));
    Fixtures.refused(file, () -> Npz.read(file, List.of("y")), "\"y\"", "\"labels\"");
  }

  @Test
  void noticesAChangedValueInAnNpzFile() throws IOException {
    Path file = folder.resolve("a.npz");
    Npz.write(file, Map.of("x", tensor("needle".getBytes(UTF_8))));
    String content = Files.readString(file, ISO_8859_1);
    Files.writeString(file, content.replace("needle", "noodle"), ISO_8859_1);
    Fixtures.refused(file, () -> Npz.read(file), "\"x\"", "checksum");
  }

  @Test
  void refusesAZipDirectoryThatClaimsTooMuch() throws IOException {
    Path file = folder.resolve("a.npz");
    Npz.writeCompressed(file, Map.of("x", zeros(4)));
    byte[] bytes = Files.readAllBytes(file);
    int unpackedSize = new String(bytes, ISO_8859_1).indexOf("PK\1\2") + 24;
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(unpackedSize, 2_000_000_000);
    Files.write(file, bytes);
    Fixtures.refused(file, () -> Npz.read(file), "\"x\"", "more than the file holds");
  }

  @Test
  void refusesBadSafetensorsHeaders() throws IOException {
    refused("{" + entry("a", "F32", "[3]", "[0,8]") + "}", "\"a\"", "12 bytes");
    refused("{" + entry("a", "F32", "[4]", "[0,16]") + "}", "\"a\"", "cut short");
    refused("{" + entry("a", "F32", "[1]", "[4,8]") + "}", "gap");
    refused("{" + entry("a", "F32", "[1]", "[0,4]") + "}", "no tensor");
    refused("{" + entry("a", "F32", "[-2]", "[0,8]") + "}", "negative");
    refused("{" + entry("a", "F32", "[2.0]", "[0,8]") + "}", "integer");
    refused("{" + entry("a", "F4", "[16]", "[0,8]") + "}", "F4");
    refused("{" + entry("a", "F64", "[" + "1,".repeat(99) + "1]", "[0,8]") + "}", "64 axes");
    String whole = entry("a", "F64", "[]", "[0,8]");
    refused("{" + whole + "," + entry("b", "F64", "[]", "[0,8]") + "}", "overlap");
    refused("{" + whole + "," + whole + "}", "Duplicate");
    refused("{" + whole, "JSON", "byte");
    refused("{\"a\":{}}", "dtype");
    refused("[]", "object");
  }

  @Test
  void refusesHeadersPastTheLimits() throws IOException {
    refused("{\"a\":{\"x\":" + "[".repeat(200), "nesting depth");
    refused("{\"a\":{\"x\":[" + "0,".repeat(40_000), "unknown fields take more than");
    StringBuilder notes = new StringBuilder("{\"__metadata__\":{");
    for (int i = 0; i <= ReadLimits.MOST_ENTRIES; i++) {
      notes.append('"').append(i).append("\":\"\",");
    }
    refused(notes.toString(), "more than 500000 entries");
  }

  @Test
  void writesNoMoreEntriesThanItReads() {
    Tensor one = zeros(1);
    Map<String, Tensor> many = new HashMap<>();
    while (many.size() <= ReadLimits.MOST_ENTRIES) {
      many.put("t" + many.size(), one);
    }
    Path file = folder.resolve("many");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Npz.write(file, many))
        .withMessageContaining("at most 500000 entries");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Safetensors.write(file, many))
        .withMessageContaining("at most 500000 entries");
  }

  @Test
  void skipsFieldsThatTheFormatLacks() throws IOException {
    String known = entry("a", "I64", "[]", "[0,8]");
    Path file = withHeader("{" + known.replace("{", "{\"x\":[{\"y\":[]},1],\"z\":2,") + "}");
    Expect.exactly(Safetensors.read(file).get("a"), DType.INT64, Shape.scalar(), 0);
  }

  @Test
  void answersRandomDamageWithAnIoExceptionThatNamesTheFile() throws IOException {
    Random random = new Random(1);
    for (String name : List.of("types.npz", "types_big_compressed.npz", "types.safetensors")) {
      byte[] whole = Files.readAllBytes(Fixtures.file(name));
      int refusals = 0;
      for (int trial = 0; trial < 200; trial++) {
        byte[] bytes = whole.clone();
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        Path file = Files.write(folder.resolve(trial + name), bytes);
        try {
          var _ = name.endsWith("npz") ? Npz.read(file) : Safetensors.read(file);
        } catch (IOException e) {
          assertTrue(String.valueOf(e.getMessage()).startsWith(file.toString()), e.toString());
          refusals++;
        }
      }
      assertTrue(refusals > 50, name);
    }
  }

  private static void expectTypes(int count, Map<String, Tensor> tensors) {
    assertEquals(count, tensors.size());
    tensors.forEach((name, tensor) -> {
      DType type = DType.valueOf(name.toUpperCase(Locale.ROOT));
      boolean bool = type == DType.BOOL;
      Expect.exactly(tensor, type, Shape.of(2, 2), 0, 1, bool ? 1 : 100, bool ? 1 : 7);
    });
  }

  private static void expectSame(Map<String, Tensor> expected, Map<String, Tensor> actual) {
    assertEquals(List.copyOf(expected.keySet()), List.copyOf(actual.keySet()));
    List<Tensor> read = List.copyOf(actual.values());
    int i = 0;
    for (Tensor tensor : expected.values()) {
      assertEquals(tensor.dtype(), read.get(i).dtype());
      assertTrue(arrayEqual(tensor, read.get(i++)));
    }
  }

  private static String entry(String name, String type, String shape, String offsets) {
    return "\"%s\":{\"dtype\":\"%s\",\"shape\":%s,\"data_offsets\":%s}"
        .formatted(name, type, shape, offsets);
  }

  private void refused(String json, String... phrases) throws IOException {
    Path file = withHeader(json);
    Fixtures.refused(file, () -> Safetensors.read(file), phrases);
  }

  /** Puts 8 bytes of data behind a header. */
  private Path withHeader(String json) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(16 + json.length()).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putLong(json.length()).put(json.getBytes(UTF_8));
    return Files.write(folder.resolve("made.safetensors"), bytes.array());
  }
}
