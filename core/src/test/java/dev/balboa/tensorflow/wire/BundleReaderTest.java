package dev.balboa.tensorflow.wire;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.relocated.proto.BundleHeaderProto;
import dev.balboa.relocated.proto.VersionDef;
import dev.balboa.relocated.protobuf.ByteString;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A small checkpoint cannot claim much memory. */
class BundleReaderTest {
  private static final Spec THREE = new Spec(DType.INT64, Shape.of(3));

  private Path prefix;
  private Path indexFile;

  @BeforeEach
  void writeOneTensor(@TempDir Path folder) throws IOException {
    prefix = folder.resolve("variables");
    indexFile = BundleFormat.indexFile(prefix);
    BundleWriter.write(prefix, Map.of("a", (Dense) arange(3)));
  }

  @Test
  void readsALongNameThatTheWriterTakes() throws IOException {
    String name = "/layer".repeat(2000);
    BundleWriter.write(prefix, Map.of(name, (Dense) tensor(new long[] {4, 5, 6})));
    assertThat(new BundleReader(prefix).read(name, THREE).toLongArray()).containsExactly(4, 5, 6);
  }

  @Test
  void theSameBytesAreLoadedOnlyOnce() throws IOException {
    putInIndex("b", TableReader.read(Files.readAllBytes(indexFile)).get("a"));
    BundleReader reader = new BundleReader(prefix);
    assertThat(reader.read("a", THREE)).isSameAs(reader.read("a", THREE));
    assertThatIOException()
        .isThrownBy(() -> reader.read("b", THREE))
        .withMessageContainingAll("\"b\"", "overlap");
  }

  @Test
  void refusesALaterVersion() throws IOException {
    VersionDef.Builder later = VersionDef.newBuilder().setMinConsumer(2);
    putInIndex("", BundleHeaderProto.newBuilder().setVersion(later).build().toByteString());
    assertRefused("needs a reader of version 2");
  }

  @Test
  void refusesAHugeIndexUnread() throws IOException {
    try (RandomAccessFile sparse = new RandomAccessFile(indexFile.toFile(), "rw")) {
      sparse.setLength(TableReader.MOST_BYTES + 1);
    }
    assertRefused("128 MiB");
  }

  @Test
  void refusesKeysThatShareMoreThanAnyWriterLetsThem() throws IOException {
    // A key of 8192 bytes, and then many that share all of it and add one byte.
    writeIndex("00804000" + "61".repeat(8192) + "8040010062".repeat(2000));
    assertRefused("unpacks to more than");
  }

  @Test
  void refusesTooManyEntries() throws IOException {
    StringBuilder entries = new StringBuilder();
    for (int i = 0; i <= ReadLimits.MOST_ENTRIES; i++) {
      int ascii = Integer.expand(i, 0x7f7f7f7f);
      entries.append("000400").append(HexFormat.of().toHexDigits(ascii));
    }
    writeIndex(entries.toString());
    assertRefused("more than 500000 entries");
  }

  private void assertRefused(String phrase) {
    assertThatIOException()
        .isThrownBy(() -> new BundleReader(prefix))
        .withMessageContainingAll(indexFile.toString(), phrase);
  }

  private void putInIndex(String key, ByteString value) throws IOException {
    Map<ByteString, ByteString> index = new HashMap<>();
    TableReader.read(Files.readAllBytes(indexFile))
        .forEach((name, entry) -> index.put(ByteString.copyFromUtf8(name), entry));
    index.put(ByteString.copyFromUtf8(key), value);
    try (OutputStream out = Files.newOutputStream(indexFile)) {
      TableWriter.write(out, index);
    }
  }

  /** Writes an empty meta block, and then some entries as the block that is parsed first. */
  private void writeIndex(String entriesInHex) throws IOException {
    byte[] block = HexFormat.of().parseHex(entriesInHex + "00000000");
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.write(sealed(new byte[Integer.BYTES]));
    file.write(sealed(block));
    ByteBuffer footer = ByteBuffer.allocate(BundleFormat.FOOTER_BYTES);
    footer.order(ByteOrder.LITTLE_ENDIAN);
    footer.put("\0\4\11".getBytes(ISO_8859_1));
    footer.putInt(Integer.expand(block.length, 0x7f7f7f7f) | 0x808080); // A varint of four bytes.
    file.write(footer.putLong(footer.limit() - Long.BYTES, BundleFormat.MAGIC).array());
    Files.write(indexFile, file.toByteArray());
  }

  private static byte[] sealed(byte[] block) {
    CRC32C checksum = new CRC32C();
    checksum.update(block);
    checksum.update(BundleFormat.UNCOMPRESSED);
    return ByteBuffer.allocate(block.length + BundleFormat.TRAILER_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(block)
        .put(BundleFormat.UNCOMPRESSED)
        .putInt(BundleFormat.masked(checksum))
        .array();
  }
}
