package dev.balboa.io;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Named tensors in the safetensors format, which holds every {@link DType} but complex128.
 *
 * {@snippet :
 * Safetensors.write(path, Map.of("w", w, "b", b), Map.of("epoch", "3"));
 * Tensor weights = Safetensors.read(path).get("w");
 * String epoch = Safetensors.metadata(path).get("epoch");
 * }
 */
public final class Safetensors {
  private Safetensors() {}

  /**
   * Reads every tensor, in the header's order. 8-bit floats come as bfloat16. A file whose name
   * ends in {@code .json} is the index of some shards, all of which are read.
   *
   * @throws IOException if the file is damaged, or holds a type that no tensor has
   */
  public static Map<String, Tensor> read(Path file) throws IOException {
    if (ShardIndex.isOne(file)) {
      ShardIndex index = ShardIndex.read(file);
      return index.read(index.shardOf().keySet(), Safetensors::readShard);
    }
    Source source = Source.of(file);
    try (FileChannel in = FileChannel.open(file)) {
      SafetensorsHeader header = SafetensorsHeader.read(source, in);
      return read(source, in, header, header.entries().keySet());
    }
  }

  /**
   * Reads some tensors, in the order given. The others may be of any type.
   *
   * @throws IOException if the file is damaged, or lacks one of them
   */
  public static Map<String, Tensor> read(Path file, Collection<String> names) throws IOException {
    return ShardIndex.isOne(file)
        ? ShardIndex.read(file).read(names, Safetensors::readShard)
        : readShard(file, names);
  }

  private static Map<String, Tensor> readShard(Path file, Collection<String> names)
      throws IOException {
    Source source = Source.of(file);
    try (FileChannel in = FileChannel.open(file)) {
      return read(source, in, SafetensorsHeader.read(source, in), names);
    }
  }

  /**
   * As {@link #read(Path)}, but returns at once: a tensor is read when its values are first used.
   * It may then throw an {@link UncheckedIOException}, if the file has been written over in place.
   * Deleting the file, or renaming another into its place as {@link #write} does, changes no
   * tensor.
   */
  public static Map<String, Tensor> open(Path file) throws IOException {
    if (ShardIndex.isOne(file)) {
      ShardIndex index = ShardIndex.read(file);
      return index.read(index.shardOf().keySet(), Safetensors::openShard);
    }
    return openShard(file, null);
  }

  /** Opens some tensors, or for null, all. */
  private static Map<String, Tensor> openShard(Path file, @Nullable Collection<String> names)
      throws IOException {
    Source source = Source.of(file);
    OpenFile in = new OpenFile(file);
    try {
      SafetensorsHeader header = SafetensorsHeader.read(source, in.channel());
      Map<String, Tensor> tensors = new LinkedHashMap<>();
      for (SafetensorsHeader.Entry entry :
          (names == null ? header.entries() : Entries.pick(source, header.entries(), names))
              .values()) {
        tensors.put(
            entry.name(),
            entry.decoded(
                in.tensor(
                    source.entry(entry.name()),
                    header.dataStart() + entry.begin(),
                    entry.stored(source))));
      }
      return tensors;
    } catch (IOException e) {
      in.channel().close();
      throw e;
    }
  }

  static Map<String, Tensor> read(
      Source source, FileChannel in, SafetensorsHeader header, Collection<String> names)
      throws IOException {
    Collection<SafetensorsHeader.Entry> wanted =
        Entries.pick(source, header.entries(), names).values();
    long bytes = 0;
    for (SafetensorsHeader.Entry entry : wanted) {
      bytes += TensorBytes.size(entry.spec(source));
    }
    ReadLimits.requireMemory(source.name(), bytes);
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    for (SafetensorsHeader.Entry entry : wanted) {
      in.position(header.dataStart() + entry.begin());
      Source place = source.entry(entry.name());
      tensors.put(
          entry.name(),
          entry.decoded(
              TensorBytes.read(place, in, entry.stored(source), ByteOrder.LITTLE_ENDIAN)));
    }
    return tensors;
  }

  /** Reads the header's metadata, which is empty if there is none, and no tensor. */
  public static Map<String, String> metadata(Path file) throws IOException {
    Source source = Source.of(file);
    try (FileChannel in = FileChannel.open(file)) {
      return SafetensorsHeader.read(source, in).metadata();
    }
  }

  /** Writes tensors, in the map's order. */
  public static void write(Path file, Map<String, Tensor> tensors) throws IOException {
    write(file, tensors, Map.of());
  }

  /**
   * Writes tensors, in the map's order, with some text about them.
   *
   * @throws IllegalArgumentException if a tensor has the reserved name {@code __metadata__}
   */
  public static void write(Path file, Map<String, Tensor> tensors, Map<String, String> metadata)
      throws IOException {
    write("Safetensors.write", file, tensors, metadata);
  }

  static void write(String op, Path file, Map<String, Tensor> tensors, Map<String, String> metadata)
      throws IOException {
    Map<String, Dense> values = Entries.writable(op, tensors, Safetensors::writable);
    if (values.containsKey(SafetensorsHeader.METADATA)) {
      throw new IllegalArgumentException(
          op + ": the format reserves the name " + SafetensorsHeader.METADATA + ".");
    }
    // With the widest elements first, every tensor is aligned for readers that map the file.
    List<Map.Entry<String, Dense>> laidOut = new ArrayList<>(values.entrySet());
    laidOut.sort(Comparator.comparingInt(named -> -named.getValue().dtype().byteSize()));
    Map<String, SafetensorsHeader.Entry> places = place(laidOut);
    ByteBuffer header =
        SafetensorsHeader.encode(op, values.keySet().stream().map(places::get).toList(), metadata);
    AtomicFiles.write(
        file,
        out -> {
          TensorBytes.write(out, header);
          for (Map.Entry<String, Dense> named : laidOut) {
            TensorBytes.write(out, named.getValue());
          }
        });
  }

  private static Map<String, SafetensorsHeader.Entry> place(
      List<Map.Entry<String, Dense>> tensors) {
    Map<String, SafetensorsHeader.Entry> places = new HashMap<>();
    long begin = 0;
    for (Map.Entry<String, Dense> named : tensors) {
      Spec spec = Spec.of(named.getValue());
      long end = Math.addExact(begin, TensorBytes.size(spec));
      String type = SafetensorsHeader.code(spec.dtype());
      List<Long> sizes = Arrays.stream(spec.shape().toArray()).boxed().toList();
      places.put(
          named.getKey(), new SafetensorsHeader.Entry(named.getKey(), type, sizes, begin, end));
      begin = end;
    }
    return places;
  }

  private static Dense writable(String op, Tensor tensor) {
    if (Dispatch.usable(op, tensor).dtype() == DType.COMPLEX128) {
      throw new IllegalArgumentException(
          op + ": the format has no complex128. Write its real() and imag(), or an npz file.");
    }
    return ComplexTensor.packed(op, tensor);
  }
}
