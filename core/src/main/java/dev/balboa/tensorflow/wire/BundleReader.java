package dev.balboa.tensorflow.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.files.Pieces;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.relocated.proto.BundleEntryProto;
import dev.balboa.relocated.proto.BundleHeaderProto;
import dev.balboa.relocated.proto.BundleHeaderProto.Endianness;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.TensorSliceProto;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.relocated.protobuf.CodedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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
    return reading(
        name,
        () -> {
          BundleEntryProto message = entry(ByteStrings.encode(name));
          Spec spec = specOf(message, expected);
          if (!tensors.containsKey(name)) {
            tensors.put(
                name,
                message.getSlicesCount() == 0
                    ? load(message, spec)
                    : assemble(name, message, spec));
          }
          return Objects.requireNonNull(tensors.get(name));
        });
  }

  /**
   * Returns a partitioned variable's part, which a saver describes as in {@code "8 3 0,4:-"}: the
   * whole's sizes, and a start and a length for each axis.
   */
  public Tensor readPart(String name, String description, Spec expected) throws IOException {
    Tensor whole = read(name, new Spec(expected.dtype(), Shape.unknown()));
    return reading(
        name,
        () -> {
          Tensor part = whole.get(SavedSlices.parse(description, whole.shape()));
          expected.shape().assertIsCompatibleWith(part.shape());
          return part;
        });
  }

  /** Returns the strings of some name. */
  public ByteStrings readStrings(String name) throws IOException {
    return reading(
        name,
        () -> {
          BundleEntryProto entry = entry(ByteStrings.encode(name));
          if (entry.getDtype() != DataType.DT_STRING
              || entry.getSlicesCount() > 0
              || entry.getSize() > Runtime.getRuntime().maxMemory() / 8) {
            throw new IOException(
                "it is %s of %s bytes, in %s slices, which cannot be read as strings."
                    .formatted(entry.getDtype(), entry.getSize(), entry.getSlicesCount()));
          }
          try (FileChannel data = open(entry, entry.getSize())) {
            ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(entry.getSize()));
            fill(bytes, data, new CRC32C());
            return strings(entry, bytes.array());
          }
        });
  }

  /**
   * The lengths come first, and then their checksum. The entry's own covers them as 32-bit numbers.
   */
  private static ByteStrings strings(BundleEntryProto entry, byte[] bytes) throws IOException {
    Shape shape = ShapeProtos.fromMessage(entry.getShape());
    CodedInputStream in = CodedInputStream.newInstance(bytes);
    CRC32C checksum = new CRC32C();
    List<Integer> lengths = new ArrayList<>();
    while (lengths.size() < shape.numElements()) {
      lengths.add(in.readUInt32());
      checksum.update(
          ByteBuffer.allocate(Integer.BYTES)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putInt(0, lengths.getLast()));
    }
    checksum.update(bytes, in.getTotalBytesRead(), bytes.length - in.getTotalBytesRead());
    if (BundleFormat.masked(checksum) != entry.getCrc32C()) {
      throw new IOException("its checksum is wrong.");
    }
    in.skipRawBytes(Integer.BYTES);
    List<String> elements = new ArrayList<>();
    for (int length : lengths) {
      elements.add(new String(in.readRawBytes(length), ISO_8859_1));
    }
    return new ByteStrings(shape, elements);
  }

  @FunctionalInterface
  private interface Read<T> {
    T get() throws IOException;
  }

  private <T> T reading(String name, Read<T> read) throws IOException {
    try {
      return read.get();
    } catch (NoSuchFileException missing) {
      throw missing;
    } catch (IOException | IllegalArgumentException | ArithmeticException damage) {
      throw new IOException("%s: \"%s\": %s".formatted(prefix, name, damage.getMessage()), damage);
    }
  }

  private BundleEntryProto entry(String key) throws IOException {
    ByteString entry = index.get(key);
    if (entry == null) {
      throw new IOException("the checkpoint does not have it.");
    }
    return BundleEntryProto.parseFrom(entry);
  }

  private Tensor assemble(String name, BundleEntryProto whole, Spec spec) throws IOException {
    List<SavedSlices.Block> blocks = new ArrayList<>();
    for (TensorSliceProto slice : whole.getSlicesList()) {
      BundleEntryProto part = entry(SavedSlices.key(name, slice));
      blocks.add(
          new SavedSlices.Block(
              slice.getExtentList().stream().map(TensorSliceProto.Extent::getStart).toList(),
              load(
                  part,
                  specOf(part, new Spec(spec.dtype(), SavedSlices.shape(slice, spec.shape()))))));
    }
    return SavedSlices.join(blocks, spec.shape());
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

  /** Opens the data at an entry, which must have so many bytes. */
  private FileChannel open(BundleEntryProto entry, long size) throws IOException {
    Path file = BundleFormat.dataFile(prefix, entry.getShardId(), header.getNumShards());
    long fileSize = ReadLimits.sizeOf(file);

    if (entry.getSize() != size
        || size < 0
        || entry.getOffset() < 0
        || entry.getOffset() > fileSize - size) {
      throw new IOException("the data file does not hold its %s bytes.".formatted(size));
    }
    long total = bytesRead.merge(entry.getShardId(), size, Long::sum);
    if (total > fileSize) {
      throw new IOException("its bytes overlap those of another tensor.");
    }
    ReadLimits.requireMemory(file.toString(), total);
    return FileChannel.open(file).position(entry.getOffset());
  }

  private Tensor load(BundleEntryProto entry, Spec spec) throws IOException {
    CRC32C checksum = new CRC32C();
    Dense tensor;
    try (FileChannel data = open(entry, Dense.byteSize(spec.dtype(), spec.shape()))) {
      tensor = Dense.allocate(spec);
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
