package dev.balboa.tensorflow.wire;

import static java.util.Objects.requireNonNull;

import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.relocated.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/** Writes the table of a checkpoint's index file, as {@link BundleFormat} describes it. */
final class TableWriter {
  /** TensorFlow's own size. A look-up reads one whole block. */
  private static final int BLOCK_BYTES = 256 << 10;

  private final OutputStream out;
  private long written;

  private TableWriter(OutputStream out) {
    this.out = out;
  }

  /** Writes a table of some entries, which it sorts by the unsigned bytes of their keys. */
  static void write(OutputStream out, Map<ByteString, ByteString> entries) throws IOException {
    List<ByteString> keys = new ArrayList<>(entries.keySet());
    keys.sort(ByteString.unsignedLexicographicalComparator());
    TableWriter table = new TableWriter(out);
    Block index = new Block();
    Block data = new Block();
    for (ByteString key : keys) {
      data.add(key, requireNonNull(entries.get(key)));
      if (data.size() >= BLOCK_BYTES || key.equals(keys.getLast())) {
        index.add(key, table.write(data));
        data = new Block();
      }
    }
    ByteString meta = table.write(new Block());
    table.writeFooter(meta.concat(table.write(index)));
  }

  /** Writes a block with its trailer, and returns its handle. */
  private ByteString write(Block block) throws IOException {
    byte[] bytes = block.finish();
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    checksum.update(BundleFormat.UNCOMPRESSED);
    byte[] trailer = new byte[BundleFormat.TRAILER_BYTES];
    buffer(trailer).put(BundleFormat.UNCOMPRESSED).putInt(BundleFormat.masked(checksum));
    out.write(bytes);
    out.write(trailer);
    ByteString handle = varints(written, bytes.length);
    written += bytes.length + BundleFormat.TRAILER_BYTES;
    return handle;
  }

  private void writeFooter(ByteString handles) throws IOException {
    byte[] footer = new byte[BundleFormat.FOOTER_BYTES];
    handles.copyTo(footer, 0);
    buffer(footer).putLong(footer.length - Long.BYTES, BundleFormat.MAGIC);
    out.write(footer);
  }

  private static ByteBuffer buffer(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static ByteString varints(long... numbers) throws IOException {
    byte[] bytes = new byte[10 * numbers.length];
    CodedOutputStream coded = CodedOutputStream.newInstance(bytes);
    for (long number : numbers) {
      coded.writeUInt64NoTag(number);
    }
    return ByteString.copyFrom(bytes, 0, coded.getTotalBytesWritten());
  }

  /**
   * Entries, then the offsets of those at which a search may start, then how many those are. The
   * format lets a key share a prefix with the one before. None does here, so each is such a start.
   */
  private static final class Block {
    private final ByteArrayOutputStream entries = new ByteArrayOutputStream();

    /** An empty block has a start too. */
    private final List<Integer> starts = new ArrayList<>(List.of(0));

    void add(ByteString key, ByteString value) throws IOException {
      if (size() > 0) {
        starts.add(size());
      }
      varints(0, key.size(), value.size()).writeTo(entries);
      key.writeTo(entries);
      value.writeTo(entries);
    }

    int size() {
      return entries.size();
    }

    byte[] finish() {
      byte[] block = new byte[size() + Integer.BYTES * (starts.size() + 1)];
      ByteBuffer buffer = buffer(block).put(entries.toByteArray());
      starts.forEach(buffer::putInt);
      buffer.putInt(starts.size());
      return block;
    }
  }
}
