package dev.balboa.tensorflow.wire;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.files.Pieces;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.relocated.proto.BundleEntryProto;
import dev.balboa.relocated.proto.BundleHeaderProto;
import dev.balboa.relocated.proto.BundleHeaderProto.Endianness;
import dev.balboa.relocated.protobuf.ByteString;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;

/** Reads tensors from a TensorFlow checkpoint. */
public final class BundleReader {
  private final Path prefix;
  private final Map<String, ByteString> index;
  private final BundleHeaderProto header;

  /**
   * What has been read, by name. With the next field, it keeps a small file from filling memory.
   */
  private final Map<String, Tensor> tensors = new HashMap<>();

  /** How many bytes have been read from each data file. */
  private final Map<Integer, Long> bytesRead = new HashMap<>();

  /** Reads {@code PREFIX.index}. */
  public BundleReader(Path prefix) throws IOException {
    this.prefix = prefix;
    Path file = BundleFormat.indexFile(prefix);
    byte[] bytes = ReadLimits.readWhole(file, TableReader.MOST_BYTES, "an index may have 128 MiB");
    try {
      index = TableReader.read(bytes);
      header =
          BundleHeaderProto.parseFrom(
              index.getOrDefault(BundleFormat.HEADER_KEY, ByteString.EMPTY));
    } catch (IOException damage) {
      throw new IOException(file + ": " + damage.getMessage(), damage);
    }
    int version = header.getVersion().getMinConsumer();
    if (version > BundleFormat.VERSION) {
      throw new IOException(
          "%s: needs a reader of version %s, and this Balboa reads version %s."
              .formatted(file, version, BundleFormat.VERSION));
    }
    if (header.getEndianness() != Endianness.LITTLE) {
      throw new IOException(file + ": is big-endian, which is not supported.");
    }
  }

  /** Returns whether there is a checkpoint at a prefix. */
  public static boolean exists(Path prefix) {
    return Files.exists(BundleFormat.indexFile(prefix));
  }

  /** Returns the tensor of some name, which must have a type and fit a shape. */
  public Tensor read(String name, Spec expected) throws IOException {
    try {
      ByteString entry = index.get(name);
      if (entry == null) {
        throw new IOException("the checkpoint does not have it.");
      }
      BundleEntryProto message = BundleEntryProto.parseFrom(entry);
      Spec spec = specOf(message, expected);
      if (!tensors.containsKey(name)) {
        tensors.put(name, load(message, spec));
      }
      return Objects.requireNonNull(tensors.get(name));
    } catch (NoSuchFileException missing) {
      throw missing;
    } catch (IOException | IllegalArgumentException damage) {
      throw new IOException("%s: \"%s\": %s".formatted(prefix, name, damage.getMessage()), damage);
    }
  }

  private static Spec specOf(BundleEntryProto entry, Spec expected) throws IOException {
    DType type = expected.dtype();
    Shape shape = ShapeProtos.fromMessage(entry.getShape());
    if (DataTypes.fromMessage(entry.getDtype()) != type
        || !expected.shape().isCompatibleWith(shape)) {
      throw new IOException(
          "it is %s %s, but its variable is %s.".formatted(entry.getDtype(), shape, expected));
    }
    return new Spec(type, shape);
  }

  private Tensor load(BundleEntryProto entry, Spec spec) throws IOException {
    Path file = BundleFormat.dataFile(prefix, entry.getShardId(), header.getNumShards());
    long fileSize = ReadLimits.sizeOf(file);
    long size = Dense.byteSize(spec.dtype(), spec.shape());
    if (entry.getSize() != size || entry.getOffset() < 0 || entry.getOffset() > fileSize - size) {
      throw new IOException("the data file does not hold the bytes of %s.".formatted(spec));
    }
    long total = bytesRead.merge(entry.getShardId(), size, Long::sum);
    if (total > fileSize) {
      throw new IOException("its bytes overlap those of another tensor.");
    }
    ReadLimits.requireMemory(file.toString(), total);
    Dense tensor = Dense.allocate(spec);
    CRC32C checksum = new CRC32C();
    try (FileChannel data = FileChannel.open(file)) {
      data.position(entry.getOffset());
      tensor.withBytes(bytes ->
          Pieces.read(
              bytes,
              spec.dtype(),
              ByteOrder.LITTLE_ENDIAN,
              piece -> fill(piece.asByteBuffer(), data, checksum)));
    }
    if (BundleFormat.masked(checksum) != entry.getCrc32C()) {
      throw new IOException("its checksum is wrong.");
    }
    return tensor;
  }

  private static void fill(ByteBuffer piece, FileChannel data, CRC32C checksum) throws IOException {
    while (piece.hasRemaining()) {
      if (data.read(piece) < 0) {
        throw new IOException("the data file ends too early.");
      }
    }
    checksum.update(piece.flip());
  }
}
