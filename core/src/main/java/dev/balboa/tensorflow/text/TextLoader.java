package dev.balboa.tensorflow.text;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.tensorflow.nodes.NodeView;
import org.jspecify.annotations.Nullable;

/** Makes the operation of a node that reads or makes strings. */
@FunctionalInterface
public interface TextLoader {
  /** Reads a node's attributes. */
  TextOperation load(NodeView node);

  /** Returns an op's loader, if it is one of these. */
  static @Nullable TextLoader find(String op) {
    TextLoader loader = StringOps.find(op);
    loader = loader != null ? loader : Splitting.find(op);
    loader = loader != null ? loader : Conversions.find(op);
    loader = loader != null ? loader : Crossing.find(op);
    return loader != null
        ? loader
        : switch (op) {
          case "ParseExample", "ParseExampleV2", "ParseSingleExample" -> ExampleParser::new;
          case "DecodeJpeg", "DecodePng", "DecodeBmp", "DecodeImage", "ExtractJpegShape" ->
              node -> ImageDecoder.load(node);
          case "DecodeWav" -> WavDecoder::load;
          default -> null;
        };
  }

  /** Reads strings as numbers of some type. */
  static Tensor numbers(ByteStrings strings, DType type) {
    return Conversions.numbers(strings, type);
  }

  /** Returns the operation of {@code Add} on strings. */
  static TextOperation concatenation() {
    return StringOps.join("");
  }
}
