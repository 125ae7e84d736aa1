package dev.balboa.stress.fuzz;

import dev.balboa.Strings;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.GraphFiles;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;

/**
 * Feeds each input as a string to a graph's parsers. Only an {@link IllegalArgumentException} with
 * no accident behind it may come out.
 */
record StringInputTarget(Graph graph, List<String> parsers, List<byte[]> seeds) implements Target {
  private static final String INPUT =
      "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_STRING } } }";

  static Target ofExamples() throws IOException {
    String parser =
        """
        node { name: 'none' op: 'Const' attr { key: 'value' value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } } } } }
        node { name: 'y' op: 'ParseSingleExample' input: ['x', 'none']
          attr { key: 'num_sparse' value { i: 2 } }
          attr { key: 'sparse_keys' value { list { s: ['s', 'n'] } } }
          attr { key: 'sparse_types' value { list { type: [DT_STRING, DT_INT64] } } }
          attr { key: 'dense_keys' value { list { s: 'f' } } }
          attr { key: 'Tdense' value { list { type: DT_FLOAT } } }
          attr { key: 'dense_shapes' value { list { shape { dim { size: 2 } } } } } }
        """;
    byte[] example =
        HexFormat.of()
            .parseHex(
                "0a2b0a110a0166120c120a0a08000000400000003f0a0a0a016e12051a030a01010a0a0a017312050a030a0161");
    return new StringInputTarget(read(parser), List.of("y"), List.of(example));
  }

  static Target ofMedia() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (String format : List.of("png", "jpeg", "bmp")) {
      for (int type :
          List.of(
              BufferedImage.TYPE_3BYTE_BGR,
              BufferedImage.TYPE_BYTE_GRAY,
              BufferedImage.TYPE_BYTE_BINARY)) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ImageIO.write(new BufferedImage(5, 3, type), format, bytes);
        seeds.add(bytes.toByteArray());
      }
    }
    seeds.add(
        HexFormat.of()
            .parseHex(
                "524946462800000057415645666d74201000000001000100803e0000007d0000020010006461746104000000010002ff"));
    return new StringInputTarget(
        read(
            "node { name: 'image' op: 'DecodeImage' input: 'x' } node { name: 'sound' op: 'DecodeWav' input: 'x' }"),
        List.of("image", "sound"),
        seeds);
  }

  private static Graph read(String nodes) throws IOException {
    return GraphFiles.read((INPUT + nodes).getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public String words() {
    return "IHDR PLTE tRNS IDAT IEND JFIF Adobe RIFF WAVE data";
  }

  @Override
  public void accept(byte[] input) {
    for (String parser : parsers) {
      try {
        var _ =
            graph.evaluate(Map.of("x", Strings.ofBytes(List.of(input)).reshape()), List.of(parser));
      } catch (IllegalArgumentException refusal) {
        if (!String.valueOf(refusal.getMessage()).matches("(?s).*(example|Example|image|WAV).*")) {
          throw refusal;
        }
      }
    }
  }
}
