package dev.balboa.tensorflow.text;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT16;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.List;

/** Reads WAV files of 16-bit samples. */
final class WavDecoder {
  private static final int PCM = 1;
  private static final int FIRST_CHUNK = 12;

  private WavDecoder() {}

  static TextOperation load(NodeView node) {
    long channels = node.integer("desired_channels", -1);
    long samples = node.integer("desired_samples", -1);
    return in -> {
      String file = in.string(0);
      String format = chunk(file, "fmt ");
      long own = format.length() < 16 ? 0 : Hashes.word(format, 2, 2);
      if (own == 0
          || Hashes.word(format, 0, 2) != PCM
          || Hashes.word(format, 14, 2) != Short.SIZE) {
        throw new IllegalArgumentException("the WAV file does not hold 16-bit PCM samples.");
      }
      String data = chunk(file, "data");
      long count = data.length() / (own * Short.BYTES);
      Tensor audio =
          Dense.ofBits(
                  INT16,
                  Shape.of(count, own),
                  i -> Hashes.word(data, (int) i * Short.BYTES, Short.BYTES))
              .cast(FLOAT32)
              .div(1 << 15);
      Tensor cut =
          samples < 0
              ? audio
              : audio
                  .get(Index.sliceTo(samples))
                  .pad(new long[][] {{0, Math.max(0, samples - count)}, {0, 0}});
      return List.of(
          channels < 0 ? cut : cut.take(arange(channels).minimum(own - 1), 1),
          tensor((int) Hashes.word(format, 4, 4)));
    };
  }

  private static String chunk(String file, String name) {
    if (!file.startsWith("RIFF") || !file.startsWith("WAVE", 8)) {
      throw new IllegalArgumentException("the string is no WAV file.");
    }
    for (long at = FIRST_CHUNK; at + 8 <= file.length(); ) {
      long size = Hashes.word(file, (int) at + 4, 4);
      if (file.startsWith(name, (int) at) && at + 8 + size <= file.length()) {
        return file.substring((int) at + 8, (int) (at + 8 + size));
      }
      at += 8 + size + size % 2;
    }
    throw new IllegalArgumentException(
        "the WAV file is cut short, or has no \"%s\" chunk.".formatted(name));
  }
}
