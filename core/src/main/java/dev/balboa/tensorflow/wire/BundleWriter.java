package dev.balboa.tensorflow.wire;

import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.files.Pieces;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.relocated.proto.BundleEntryProto;
import dev.balboa.relocated.proto.BundleHeaderProto;
import dev.balboa.relocated.proto.BundleHeaderProto.Endianness;
import dev.balboa.relocated.proto.VersionDef;
import dev.balboa.relocated.protobuf.ByteString;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;

/** Writes tensors as a TensorFlow checkpoint with one data file. */
public final class BundleWriter {
  private BundleWriter() {}

  /**
   * Writes {@code PREFIX.data-00000-of-00001} and then {@code PREFIX.index}.
   *
   * @param tensors by their names, none of which is empty
   */
  public static void write(Path prefix, Map<String, Dense> tensors) throws IOException {
    if (tensors.containsKey(BundleFormat.HEADER_KEY)) {
      throw new IllegalArgumentException("a checkpoint cannot hold a tensor with an empty name.");
    }
    Map<ByteString, ByteString> index = new HashMap<>();
    index.put(ByteString.copyFromUtf8(BundleFormat.HEADER_KEY), header().toByteString());
    AtomicFiles.write(
        BundleFormat.dataFile(prefix, 0, 1),
        data -> {
          for (Map.Entry<String, Dense> named : tensors.entrySet()) {
            BundleEntryProto entry = append(data, named.getValue());
            index.put(ByteString.copyFromUtf8(named.getKey()), entry.toByteString());
          }
        });
    AtomicFiles.write(
        BundleFormat.indexFile(prefix),
        file -> TableWriter.write(Channels.newOutputStream(file), index));
  }

  private static BundleHeaderProto header() {
    return BundleHeaderProto.newBuilder()
        .setNumShards(1)
        .setEndianness(Endianness.LITTLE)
        .setVersion(VersionDef.newBuilder().setProducer(BundleFormat.VERSION))
        .build();
  }

  private static BundleEntryProto append(FileChannel data, Dense tensor) throws IOException {
    long offset = data.position();
    CRC32C checksum = new CRC32C();
    Pieces.write(tensor, piece -> append(data, piece.asByteBuffer(), checksum));
    return BundleEntryProto.newBuilder()
        .setDtype(DataTypes.toMessage(tensor.dtype()))
        .setShape(ShapeProtos.toMessage(tensor.shape()))
        .setOffset(offset)
        .setSize(data.position() - offset)
        .setCrc32C(BundleFormat.masked(checksum))
        .build();
  }

  private static void append(FileChannel data, ByteBuffer piece, CRC32C checksum)
      throws IOException {
    checksum.update(piece.duplicate());
    while (piece.hasRemaining()) {
      data.write(piece);
    }
  }
}
