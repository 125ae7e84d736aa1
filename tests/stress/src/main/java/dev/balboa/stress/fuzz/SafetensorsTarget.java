package dev.balboa.stress.fuzz;

import static dev.balboa.Balboa.arange;

import dev.balboa.io.Safetensors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Reads safetensors files. */
final class SafetensorsTarget implements Target {
  static final String WORDS =
      """
      "dtype": "shape": "data_offsets": "__metadata__": "BF16" "F8_E4M3" "BOOL" null true 1e9 1, 0,
      [[ ]] {"a": }, \\u0000 \\ud800
      """
          + Samples.LIMITS;

  /** Makes the header's length follow its text, unless the length is odd, as ours never is. */
  static Path file(byte[] input) {
    int end = new String(input, StandardCharsets.ISO_8859_1).lastIndexOf('}') + 1;
    if (end > Long.BYTES && input[0] % 2 == 0) {
      while (end < input.length && input[end] == ' ') {
        end++;
      }
      ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN).putLong((long) end - Long.BYTES);
    }
    return Samples.file(input);
  }

  @Override
  public List<byte[]> seeds() throws IOException {
    return List.of(
        Samples.written(file -> Safetensors.write(file, Samples.tensors())),
        Samples.written(file -> Safetensors.write(file, Map.of("a", arange(2)), Map.of("k", "é"))),
        Samples.written(file -> Safetensors.write(file, Map.of())));
  }

  @Override
  public String words() {
    return WORDS;
  }

  @Override
  public void accept(byte[] input) throws IOException {
    Path file = file(input);
    var _ = Safetensors.metadata(file);
    Safetensors.read(file).values().forEach(Samples::touch);
  }
}
