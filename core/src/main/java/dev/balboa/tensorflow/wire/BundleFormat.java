package dev.balboa.tensorflow.wire;

import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.CRC32C;

/**
 * The layout of TensorFlow's checkpoints, which it calls tensor bundles.
 *
 * <p>Data files hold the tensors' bytes end to end. The index file is a LevelDB table from each
 * tensor's name to a BundleEntryProto. Such a table is its data blocks, an empty meta block, a
 * block that maps each data block's last key to its handle, and a footer. A handle is two varints:
 * a block's offset, and its size without the trailer.
 */
final class BundleFormat {
  /** The version of the bundle format that TensorFlow has written since 2016. */
  static final int VERSION = 1;

  /** The key of the BundleHeaderProto, which sorts before every name. */
  static final String HEADER_KEY = "";

  /**
   * Follows each block: a byte for its compression, then the checksum of the block and that byte.
   */
  static final int TRAILER_BYTES = 5;

  static final byte UNCOMPRESSED = 0;
  static final byte SNAPPY = 1;

  /** The handles of the meta and index blocks, padded with zeros, then {@link #MAGIC}. */
  static final int FOOTER_BYTES = 48;

  static final long MAGIC = 0xdb4775248b80fb57L;

  private static final int MASK_DELTA = 0xa282ead8;

  private BundleFormat() {}

  static Path indexFile(Path prefix) {
    return prefix.resolveSibling(prefix.getFileName() + ".index");
  }

  static Path dataFile(Path prefix, int shard, int shards) {
    return prefix.resolveSibling(
        String.format(Locale.ROOT, "%s.data-%05d-of-%05d", prefix.getFileName(), shard, shards));
  }

  /** Returns a checksum as it is stored: disguised, since checksums get checksummed in turn. */
  static int masked(CRC32C checksum) {
    return Integer.rotateRight((int) checksum.getValue(), 15) + MASK_DELTA;
  }
}
