package dev.balboa.stress.fuzz;

import dev.balboa.graph.Graph;
import dev.balboa.relocated.protobuf.CodedInputStream;
import dev.balboa.relocated.protobuf.CodedOutputStream;
import dev.balboa.tensorflow.GraphFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Restores TensorFlow's checkpoints. The first byte says whether the rest is a plain block of the
 * index, a block in Snappy's format, or the whole index. Blocks get the right checksums.
 */
final class BundleTarget implements Target {
  private static final byte PLAIN = 0;
  private static final byte SNAPPY = 1;
  private static final byte WHOLE = 2;
  private static final int TRAILER = 5;
  private static final int FOOTER = 48;

  private static final Path FOLDER = Path.of("model");
  private static final Path INDEX = FOLDER.resolve("variables", "variables.index");

  private final Graph graph;
  private final byte[] original;

  BundleTarget() throws IOException {
    GraphFiles.writeSavedModel(Samples.stateful(), FOLDER);
    graph = GraphFiles.read(FOLDER);
    original = Files.readAllBytes(INDEX);
  }

  @Override
  public List<byte[]> seeds() throws IOException {
    // The one data block ends where the meta block starts, which the footer names first.
    int end = CodedInputStream.newInstance(original, original.length - FOOTER, FOOTER).readInt32();
    byte[] block = Arrays.copyOf(original, end - TRAILER);
    byte[] literal = {(byte) (60 << 2), (byte) (block.length - 1)};
    return List.of(
        joined(new byte[] {PLAIN}, block),
        joined(new byte[] {SNAPPY}, varints(block.length), literal, block),
        joined(new byte[] {WHOLE}, original));
  }

  @Override
  public String words() {
    return "calls flags \22\2\10\1 \1\0\0\0";
  }

  @Override
  public void accept(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    byte[] rest = Arrays.copyOfRange(input, 1, input.length);
    Samples.put(INDEX, input[0] == WHOLE ? rest : table(rest, input[0]));
    GraphFiles.restore(graph, INDEX.resolveSibling("variables"));
    graph.variables().values().forEach(variable -> Samples.touch(variable.value()));
  }

  private byte[] table(byte[] block, byte compression) throws IOException {
    byte[] noStarts = new byte[Integer.BYTES];
    byte[] handle = varints(0, block.length);
    byte[] data = sealed(block, compression);
    byte[] meta = sealed(noStarts, PLAIN);
    byte[] index = sealed(joined(varints(0, 0, handle.length), handle, noStarts), PLAIN);
    byte[] handles =
        varints(data.length, noStarts.length, data.length + meta.length, index.length - TRAILER);
    byte[] magic = Arrays.copyOfRange(original, original.length - Long.BYTES, original.length);
    return joined(data, meta, index, Arrays.copyOf(handles, FOOTER - magic.length), magic);
  }

  private static byte[] sealed(byte[] block, byte compression) {
    CRC32C checksum = new CRC32C();
    checksum.update(block);
    checksum.update(compression);
    return ByteBuffer.allocate(block.length + TRAILER)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(block)
        .put(compression)
        .putInt(Integer.rotateRight((int) checksum.getValue(), 15) + 0xa282ead8)
        .array();
  }

  private static byte[] varints(int... numbers) throws IOException {
    byte[] bytes = new byte[5 * numbers.length];
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (int number : numbers) {
      out.writeUInt32NoTag(number);
    }
    return Arrays.copyOf(bytes, out.getTotalBytesWritten());
  }

  private static byte[] joined(byte[]... parts) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    List.of(parts).forEach(bytes::writeBytes);
    return bytes.toByteArray();
  }
}
