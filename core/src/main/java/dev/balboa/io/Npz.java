package dev.balboa.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * NumPy's archive of named arrays, as {@code numpy.savez} and {@code savez_compressed} write it.
 *
 * {@snippet :
 * Npz.write(Path.of("data.npz"), Map.of("x", x, "y", y));
 * Tensor labels = Npz.read(Path.of("data.npz")).get("y");
 * }
 */
public final class Npz {
  private static final String SUFFIX = ".npy";

  /** Deflate spends at least two bits on 258 bytes. */
  private static final long BEST_RATIO = 1032;

  /** A fixed time, so that the same tensors give the same file. */
  private static final LocalDateTime TIME = LocalDateTime.of(1980, 1, 2, 0, 0);

  private Npz() {}

  /**
   * Reads every array, in the archive's order.
   *
   * @throws IOException if the file is damaged, or an array has a type that no tensor has
   */
  public static Map<String, Tensor> read(Path file) throws IOException {
    return readSome(file, null);
  }

  /**
   * Reads some arrays, in the order given. The others may be of any type.
   *
   * @throws IOException if the file is damaged, or lacks one of them
   */
  public static Map<String, Tensor> read(Path file, Collection<String> names) throws IOException {
    return readSome(file, names);
  }

  /**
   * Writes tensors without compression, in the map's order.
   *
   * @throws IllegalArgumentException if one is bfloat16, which NumPy lacks
   */
  public static void write(Path file, Map<String, Tensor> tensors) throws IOException {
    writeAll("Npz.write", file, tensors, Map.of(), ZipEntry.STORED);
  }

  /** As {@link #write}, with deflate compression. */
  public static void writeCompressed(Path file, Map<String, Tensor> tensors) throws IOException {
    writeAll("Npz.writeCompressed", file, tensors, Map.of(), ZipEntry.DEFLATED);
  }

  private static Map<String, Tensor> readSome(Path file, @Nullable Collection<String> names)
      throws IOException {
    Source source = Source.of(file);
    try (ZipFile zip = new ZipFile(file.toFile(), UTF_8)) {
      Map<String, ZipEntry> all = arrays(source, zip);
      Map<String, ZipEntry> wanted = names == null ? all : Entries.pick(source, all, names);
      checkSizes(source, wanted, Files.size(file));
      Map<String, Tensor> tensors = new LinkedHashMap<>();
      for (Map.Entry<String, ZipEntry> entry : wanted.entrySet()) {
        tensors.put(entry.getKey(), readEntry(source.entry(entry.getKey()), zip, entry.getValue()));
      }
      return tensors;
    } catch (ZipException | EOFException e) {
      throw source.error(
          "is not an npz file, or its zip directory is damaged or cut short: " + e.getMessage(), e);
    }
  }

  /**
   * Reads an array that holds one short ASCII word, as bytes or as text. It starts after the
   * header's line end.
   */
  static String readWord(Path file, String name) throws IOException {
    Source source = Source.of(file);
    try (ZipFile zip = new ZipFile(file.toFile(), UTF_8);
        InputStream in =
            zip.getInputStream(
                Entries.pick(source, arrays(source, zip), List.of(name)).get(name))) {
      String all = new String(in.readNBytes(1 << 10), StandardCharsets.ISO_8859_1);
      return all.substring(all.lastIndexOf('\n') + 1).replace("\0", "");
    } catch (ZipException | EOFException e) {
      throw source.error("is not an npz file, or is damaged: " + e.getMessage(), e);
    }
  }

  /** Passes over what an archiver or a person may have added: folders, notes, resource forks. */
  private static Map<String, ZipEntry> arrays(Source source, ZipFile zip) throws IOException {
    Limits.requireFew(source, zip.size());
    Map<String, ZipEntry> arrays = new LinkedHashMap<>();
    for (ZipEntry entry : Collections.list(zip.entries())) {
      String path = entry.getName();
      if (path.endsWith(SUFFIX) && !path.startsWith("__MACOSX/")) {
        String name = path.substring(0, path.length() - SUFFIX.length());
        if (arrays.put(name, entry) != null) {
          throw source.entry(name).error("is in the archive twice.");
        }
      }
    }
    if (arrays.isEmpty() && zip.size() > 0) {
      throw source.error("is a zip archive with no npy file in it. Pickles are never loaded.");
    }
    return arrays;
  }

  /** The directory's sizes are claims too. Summing them catches entries that share their bytes. */
  private static void checkSizes(Source source, Map<String, ZipEntry> entries, long fileSize)
      throws IOException {
    long room = fileSize;
    long unpacked = 0;
    for (Map.Entry<String, ZipEntry> named : entries.entrySet()) {
      ZipEntry entry = named.getValue();
      long packed = entry.getCompressedSize();
      long ratio = entry.getMethod() == ZipEntry.STORED ? 1 : BEST_RATIO;
      if (packed > room || entry.getSize() > packed * ratio) {
        throw source
            .entry(named.getKey())
            .error(
                "the zip directory claims %s bytes packed into %s, more than the file holds."
                    .formatted(entry.getSize(), packed));
      }
      room -= packed;
      unpacked += entry.getSize();
    }
    ReadLimits.requireMemory(source.name(), unpacked);
  }

  private static Tensor readEntry(Source source, ZipFile zip, ZipEntry entry) throws IOException {
    try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
      Tensor tensor = Npy.read(source, Channels.newChannel(in), entry.getSize());
      if (in.read() >= 0) {
        throw source.error("is damaged: it goes on after the data that its header describes.");
      }
      if (in.getChecksum().getValue() != entry.getCrc()) {
        throw source.error("is damaged: its CRC checksum is wrong.");
      }
      return tensor;
    } catch (ZipException | EOFException e) {
      throw source.error("is damaged: " + e.getMessage(), e);
    }
  }

  /** Writes tensors, and then some ASCII words as arrays of bytes. */
  static void writeAll(
      String op, Path file, Map<String, Tensor> tensors, Map<String, String> words, int method)
      throws IOException {
    Map<String, Dense> values = Entries.writable(op, tensors, Npy::writable);
    if (values.keySet().stream().anyMatch(name -> name.indexOf(0) >= 0)) {
      throw new IllegalArgumentException(op + ": NumPy would cut a name at its NUL character.");
    }
    AtomicFiles.write(
        file,
        channel -> {
          try (ZipOutputStream zip = new ZipOutputStream(leftOpen(channel))) {
            for (Map.Entry<String, Dense> named : values.entrySet()) {
              zip.putNextEntry(describe(named.getKey(), named.getValue(), method));
              Npy.write(Channels.newChannel(zip), named.getValue());
            }
            for (Map.Entry<String, String> word : words.entrySet()) {
              ZipEntry entry = new ZipEntry(word.getKey() + SUFFIX);
              entry.setTimeLocal(TIME);
              zip.putNextEntry(entry);
              zip.write(NpyHeader.encode("|S" + word.getValue().length(), Shape.scalar()).array());
              zip.write(word.getValue().getBytes(UTF_8));
            }
          }
        });
  }

  private static ZipEntry describe(String name, Dense values, int method) throws IOException {
    ZipEntry entry = new ZipEntry(name + SUFFIX);
    entry.setMethod(method);
    entry.setTimeLocal(TIME);
    if (method == ZipEntry.STORED) {
      // A stored entry's size and checksum come before its bytes.
      CRC32 crc = new CRC32();
      Npy.write(
          Channels.newChannel(new CheckedOutputStream(OutputStream.nullOutputStream(), crc)),
          values);
      entry.setCrc(crc.getValue());
      Spec spec = Spec.of(values);
      entry.setSize(NpyHeader.encode(spec).remaining() + TensorBytes.size(spec));
    }
    return entry;
  }

  private static OutputStream leftOpen(FileChannel channel) {
    return new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16) {
      @Override
      public void close() throws IOException {
        flush();
      }
    };
  }
}
