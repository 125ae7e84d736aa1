package dev.balboa.serial;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT16;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;
import static dev.balboa.DType.UINT8;
import static dev.balboa.serial.Streams.byHand;
import static dev.balboa.serial.Streams.read;
import static dev.balboa.serial.Streams.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.CollectionKey;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphKeys;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectStreamClass;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The stored files stand for what users have stored. Never write one again: add another. */
class SerialFormatTest {
  private static Object stored(String name) throws IOException, ClassNotFoundException {
    return read(SerialFormatTest.class.getResourceAsStream(name + "_version1.ser"));
  }

  static List<Object> oneOfEach() {
    return List.of(
        arange(6).reshape(2, 3),
        Shape.of(2, -1),
        trace((Tensor x) -> x.neg(), placeholder("x", FLOAT32)).graph());
  }

  @Test
  void storedTensorsOpen() throws Exception {
    Tensor[] tensors = (Tensor[]) stored("tensors");
    assertThat(tensors)
        .extracting(Tensor::dtype)
        .containsExactly(
            BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, FLOAT16, BFLOAT16,
            FLOAT32, FLOAT64);
    for (Tensor tensor : tensors) {
      assertThat(tensor.arrayEqual(arange(6).reshape(2, 3).cast(tensor.dtype()))).isTrue();
    }
  }

  @Test
  void storedShapesOpen() throws Exception {
    assertThat((Shape[]) stored("shapes"))
        .containsExactly(Shape.unknown(), Shape.scalar(), Shape.of(-1, 0, 1L << 40));
  }

  /** Each computes {@code w * x}, doubled until its sum reaches 100, and counts its calls. */
  @ParameterizedTest
  @CsvSource({"traced_graph, 5", "loaded_graph, 6"})
  void storedGraphsOpen(String name, long calls) throws Exception {
    Graph graph = (Graph) stored(name);
    assertThat(graph.variables().get("calls").value().item()).isEqualTo((double) calls);
    assertThat(graph.variables().get("w").value().toFloatArray()).containsExactly(2, 3);
    Map<String, Tensor> results = graph.signature("serving_default").apply(Map.of("x", ones(1, 2)));
    assertThat(results.get("output").toFloatArray()).containsExactly(64, 96);
    assertThat(graph.variables().get("calls").value().item()).isEqualTo(calls + 1.0);
    assertThat(graph.collection(GraphKeys.LOSSES)).containsExactly("loss:0");
    assertThat(graph.collection(CollectionKey.strings("labels"))).containsExactly("cat");
  }

  @Test
  void theLayoutIsTheDocumentedOne() throws IOException {
    assertThat(write(Shape.of(-1, 299))).isEqualTo(byHand("SerialShape", "01 03 00 ac02"));
    assertThat(write(tensor(new float[] {1, -2})))
        .isEqualTo(byHand("SerialTensor", "01 0b 02 03 0000803f 000000c0"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SerialTensor | 02                               | tensor has version 2, and this Balboa reads up to version 1
          SerialShape  | 02                               | Use a later release
          SerialGraph  | 02                               | Use a later release
          SerialShape  | 00 01                            | no version 0
          SerialTensor | 01 0f 01                         | no type has the code 15
          SerialTensor | 01 0b 00                         | no tensor can have
          SerialTensor | 01 0b 02 00                      | no tensor can have
          SerialTensor | 01 0b 02 808080808080808040      | no tensor can have
          SerialTensor | 01 0b 02 8080808080808001 00     | limit on native memory
          SerialTensor | 01 0b 02 80808004 00             | ends before
          SerialShape  | 01 03 808080808020 808080808020  | impossible shape
          SerialShape  | 01 f0ffffff07                    | axes, and the limit is 64
          SerialShape  | 01 ffffffff7f                    | claims a count
          SerialShape  | 01 02 ffffffffffffffffffff01     | more than 64 bits
          SerialGraph  | 01 f0ffffff07                    | ends before
          SerialGraph  | 01 02 12ff 00 00                 | graph is damaged: its MetaGraphDef
          """)
  void aWrongFormIsRefused(String proxy, String form, String message) throws IOException {
    byte[] stream = byHand(proxy, form);
    assertThatExceptionOfType(InvalidObjectException.class)
        .isThrownBy(() -> read(stream))
        .withMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({"x, no variable", "y, \"y\""})
  void aValueMustBelongToAVariable(String name, String message) throws IOException {
    // A MetaGraphDef whose one node is the Placeholder x.
    String graph = "14 1212 0a10 0a0178 120b" + hex("Placeholder");
    byte[] stream = byHand("SerialGraph", "01" + graph + "00 01 01" + hex(name) + "00 01 01");
    assertThatExceptionOfType(InvalidObjectException.class)
        .isThrownBy(() -> read(stream))
        .withMessageContainingAll("graph is damaged", message);
  }

  @Test
  void aVariablesValueMustBeSpelledOut() throws IOException {
    String text =
        "node {name: 'c' op: 'Const' attr {key: 'value' value {tensor {dtype: DT_FLOAT}}}}";
    String graph = HexFormat.of().toHexDigits((byte) text.length()) + hex(text);
    byte[] stream =
        byHand("SerialGraph", "01" + graph + "01 01" + hex("v") + "01" + hex("c") + "00");
    assertThatExceptionOfType(InvalidObjectException.class)
        .isThrownBy(() -> read(stream))
        .withMessageContaining("lacks the bytes");
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(UTF_8));
  }

  @ParameterizedTest
  @MethodSource("oneOfEach")
  void everyCutAndEveryChangedByteOfAFormIsNoticed(Object object) {
    byte[] whole = write(object);
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatIOException().isThrownBy(() -> read(cut));
    }
    int framing = 63; // Java's own part, which no checksum covers, ends by here.
    for (int at = framing; at < whole.length - 1; at++) {
      byte[] changed = whole.clone();
      changed[at] ^= 0x10;
      assertThatIOException().isThrownBy(() -> read(changed));
    }
  }

  @ParameterizedTest
  @MethodSource("oneOfEach")
  void aStreamCannotGoRoundTheChecks(Object object) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.write(HexFormat.of().parseHex("aced00057372"));
    out.writeUTF(object.getClass().getName());
    out.writeLong(ObjectStreamClass.lookup(object.getClass()).getSerialVersionUID());
    out.write(HexFormat.of().parseHex("0200007870"));
    assertThatExceptionOfType(InvalidObjectException.class)
        .isThrownBy(() -> read(bytes.toByteArray()))
        .withMessageContaining("never writes");
  }
}
