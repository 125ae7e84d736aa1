package dev.balboa.onnx.wire;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.files.SiblingFiles;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.RawBytes;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.relocated.onnx.TensorProto;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the elements of a tensor that lie in another file. */
final class ExternalData {
  private ExternalData() {}

  static Tensor read(TensorProto message, @Nullable Path model, DType type, Shape shape)
      throws IOException {
    String place = "the tensor \"%s\"".formatted(Words.oneLine(message.getName(), 200));
    if (model == null) {
      throw new IllegalArgumentException(
          "its elements lie in another file, so read the model by its path.");
    }
    Map<String, String> entries = new HashMap<>();
    message.getExternalDataList().forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    Path file =
        SiblingFiles.resolve(model + ": " + place, model, "", entries.getOrDefault("location", ""));
    if (!Files.exists(file)) {
      throw new NoSuchFileException(file.toString(), null, "it should hold " + place);
    }
    long size = ReadLimits.sizeOf(file);
    long bytes = Dense.byteSize(type, shape);
    long offset = Long.parseLong(entries.getOrDefault("offset", "0"));
    if (offset < 0
        || bytes > size - offset
        || Long.parseLong(entries.getOrDefault("length", "" + bytes)) != bytes) {
      throw new IllegalArgumentException(
          "it takes %s bytes from %s on, which does not fit its length or the %s bytes of %s."
              .formatted(bytes, offset, size, file));
    }
    try (FileChannel channel = FileChannel.open(file);
        Arena arena = Arena.ofConfined()) {
      MemorySegment elements = arena.allocate(bytes);
      for (long done = 0; done < bytes; ) {
        int count =
            channel.read(
                elements.asSlice(done, Math.min(bytes - done, 1 << 26)).asByteBuffer(),
                offset + done);
        if (count < 0) {
          throw new EOFException(file + ": ends within " + place + ".");
        }
        done += count;
      }
      return RawBytes.toTensor(elements, ByteOrder.LITTLE_ENDIAN, type, shape.toArray());
    }
  }
}
