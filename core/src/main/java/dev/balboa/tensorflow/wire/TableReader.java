package dev.balboa.tensorflow.wire;

import dev.balboa.internal.files.ReadLimits;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.relocated.protobuf.CodedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;

/** Reads the table of a checkpoint's index file, as {@link BundleFormat} describes it. */
final class TableReader {
  /** Of the file, and of what it unpacks to. An entry takes some 100 bytes. */
  static final int MOST_BYTES = 128 << 20;

  /** Snappy saves at most a factor of 22, and TensorFlow lets 16 keys in a row share a prefix. */
  private static final long BEST_RATIO = 512;

  private final ByteBuffer file;
  private long blockBytes;
  private long unpackedBytes;

  private TableReader(byte[] bytes) {
    this.file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Returns the values by their keys, which have a char for each byte. */
  static Map<String, ByteString> read(byte[] bytes) throws IOException {
    TableReader table = new TableReader(bytes);
    int footer = bytes.length - BundleFormat.FOOTER_BYTES;
    if (footer < 0 || table.file.getLong(bytes.length - Long.BYTES) != BundleFormat.MAGIC) {
      throw new IOException("it is not the index of a checkpoint.");
    }
    CodedInputStream handles =
        CodedInputStream.newInstance(bytes, footer, BundleFormat.FOOTER_BYTES);
    table.block(handles); // The meta block, which holds nothing that we need.
    Map<String, ByteString> blocks = new HashMap<>();
    table.addEntries(table.block(handles), blocks);
    Map<String, ByteString> entries = new HashMap<>();
    for (ByteString handle : blocks.values()) {
      table.addEntries(table.block(handle.newCodedInput()), entries);
    }
    return entries;
  }

  /** Returns a block's content, checked and unpacked. */
  private ByteBuffer block(CodedInputStream handle) throws IOException {
    long offset = handle.readUInt64();
    long size = handle.readUInt64();
    blockBytes += size;
    long room = (long) file.limit() - BundleFormat.TRAILER_BYTES;
    if (offset < 0 || size < 0 || size > room || offset > room - size || blockBytes > room) {
      throw new IOException("a block lies outside the file.");
    }
    int end = (int) (offset + size);
    CRC32C checksum = new CRC32C();
    checksum.update(file.array(), (int) offset, (int) size + 1);
    if (BundleFormat.masked(checksum) != file.getInt(end + 1)) {
      throw new IOException("a block's checksum is wrong.");
    }
    return switch (file.get(end)) {
      case BundleFormat.UNCOMPRESSED -> file.slice((int) offset, (int) size);
      case BundleFormat.SNAPPY -> {
        unpack(Snappy.expandedSize(file.array(), (int) offset, (int) size));
        yield ByteBuffer.wrap(Snappy.expand(file.array(), (int) offset, (int) size));
      }
      default -> throw new IOException("its kind of compression is not supported.");
    };
  }

  private void addEntries(ByteBuffer block, Map<String, ByteString> entries) throws IOException {
    CodedInputStream in = CodedInputStream.newInstance(withoutStarts(block));
    byte[] key = {};
    while (!in.isAtEnd()) {
      int shared = in.readUInt32();
      int own = in.readUInt32();
      int valueBytes = in.readUInt32();
      if (shared < 0 || shared > key.length || own < 0 || valueBytes < 0) {
        throw new IOException("a key is damaged.");
      }
      byte[] end = in.readRawBytes(own);
      ByteString value = ByteString.copyFrom(in.readRawBytes(valueBytes));
      unpack((long) shared + own + valueBytes);
      key = Arrays.copyOf(key, shared + own);
      System.arraycopy(end, 0, key, shared, own);
      entries.put(new String(key, StandardCharsets.ISO_8859_1), value);
      if (entries.size() > ReadLimits.MOST_ENTRIES) {
        throw new IOException("it has more than %s entries.".formatted(ReadLimits.MOST_ENTRIES));
      }
    }
  }

  /** A block ends with the offsets at which a search may start, and how many those are. */
  private static ByteBuffer withoutStarts(ByteBuffer block) throws IOException {
    int last = block.limit() - Integer.BYTES;
    long starts =
        last < 0 ? 0 : Integer.toUnsignedLong(block.order(ByteOrder.LITTLE_ENDIAN).getInt(last));
    if (starts * Integer.BYTES > last) {
      throw new IOException("a block is damaged.");
    }
    return block.slice(0, last - (int) starts * Integer.BYTES);
  }

  private void unpack(long bytes) throws IOException {
    unpackedBytes += bytes;
    long limit = Math.min(MOST_BYTES, BEST_RATIO * file.limit());
    if (unpackedBytes > limit) {
      throw new IOException(
          "it unpacks to more than %s bytes, the limit for an index of its size.".formatted(limit));
    }
  }
}
