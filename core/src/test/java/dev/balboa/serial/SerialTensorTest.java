package dev.balboa.serial;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static dev.balboa.serial.Streams.copy;
import static dev.balboa.serial.Streams.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("full")
class SerialTensorTest {
  record Params(Tensor w, List<Tensor> more, Shape shape) implements Serializable {}

  private static void assertSame(Tensor actual, Tensor expected) {
    assertThat(actual.dtype()).isEqualTo(expected.dtype());
    assertThat(actual.shape()).isEqualTo(expected.shape());
    assertThat(actual.arrayEqual(expected)).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeAndLayoutComesBack(DType type) {
    Tensor cube = arange(24).reshape(2, 3, 4).cast(type);
    for (Tensor tensor :
        List.of(
            cube,
            cube.get("1, 2, 3"),
            cube.get(":, :0"),
            cube.transpose(),
            cube.get("1, ::-1, 1::2"),
            cube.get("0, 1").broadcastTo(Shape.of(3, 4)))) {
      assertSame(copy(tensor), tensor);
    }
  }

  /** Around the sizes at which storage leaves the heap, and at which the reader makes more room. */
  @ParameterizedTest
  @ValueSource(longs = {512, 513, 131_072, 131_073, 1_048_591})
  void largerTensorsComeBack(long count) {
    assertSame(copy(arange(count)), arange(count));
    assertSame(copy(arange(count).get("::-1")), sub(count - 1, arange(count)));
  }

  @Test
  void everyBitOfAFloatIsKept() {
    Tensor bits = tensor(new int[] {0x80000000, 0x7fc12345, 0xff800000, 1});
    assertSame(copy(bits.bitCast(FLOAT32)).bitCast(INT32), bits);
  }

  @Test
  void aViewWritesOnlyItsElements() {
    Tensor column = ones(1000, 1000).get(":, 7");
    assertThat(write(column).length).isBetween(4000, 4100);
  }

  @Test
  void aTensorMayPassTwoGigabytes() throws Exception {
    long rows = 2049;
    Tensor row = arange(1 << 17);
    Pipe pipe = Pipe.open();
    FutureTask<Object> reading =
        new FutureTask<>(() ->
            Streams.read(new BufferedInputStream(Channels.newInputStream(pipe.source()), 1 << 16)));
    Thread.ofPlatform().start(reading);
    try (ObjectOutputStream out =
        new ObjectOutputStream(
            new BufferedOutputStream(Channels.newOutputStream(pipe.sink()), 1 << 16))) {
      out.writeObject(row.broadcastTo(Shape.of(rows, 1 << 17)));
    }
    assertSame(((Tensor) reading.get()).sum(0), row.mul(rows));
  }

  @Test
  void shapesComeBackWithWhatIsUnknown() {
    List<Shape> shapes =
        List.of(Shape.unknown(), Shape.scalar(), Shape.of(-1, 0, 300), Shape.of(Long.MAX_VALUE));
    assertThat(copy(shapes)).isEqualTo(shapes);
  }

  @Test
  void aRecordOfTensorsComesBackAndASharedTensorIsWrittenOnce() {
    Tensor w = arange(6);
    Params copy = copy(new Params(w, List.of(w, ones(2)), Shape.of(-1)));
    assertSame(copy.w(), w);
    assertThat(copy.more().getFirst()).isSameAs(copy.w());
    assertSame(copy.more().getLast(), ones(2));
    assertThat(copy.shape()).isEqualTo(Shape.of(-1));
  }

  @ParameterizedTest
  @ValueSource(longs = {3, 300_000})
  void whatIsReadOutlivesTheScopeThatReadIt(long count) {
    Tensor[] cache = new Tensor[1];
    scope(() -> {
      cache[0] = copy(arange(count));
    });
    assertSame(cache[0], arange(count));
  }

  @Test
  void aReleasedTensorIsRefused() {
    Tensor[] leaked = new Tensor[1];
    scope(() -> {
      leaked[0] = ones(3);
    });
    assertThatIllegalStateException()
        .isThrownBy(() -> write(leaked[0]))
        .withMessageStartingWith("serialise: the tensor float32 [3] was released");
  }

  @Test
  void aTensorWithoutValuesIsRefused() {
    Function<Tensor, Tensor> copying = Streams::copy;
    assertThatIllegalStateException()
        .isThrownBy(() -> trace(copying, placeholder("x", FLOAT32, 2)))
        .withMessageContainingAll("serialise", "is being traced");
    assertThatIllegalStateException()
        .isThrownBy(() -> jit(copying).apply(ones(2)))
        .withMessageContainingAll("serialise", "is being traced");
    assertThatIllegalStateException()
        .isThrownBy(() -> vmap(copying).apply(ones(2)))
        .withMessageContainingAll("serialise", "vmap");
    assertThatIllegalStateException()
        .isThrownBy(() -> write(placeholder("x", FLOAT32, 2)))
        .withMessageContainingAll("serialise", "placeholder");
  }

  @Test
  void underGradTheCopyIsAConstant() {
    UnaryOperator<Tensor> timesCopy = x -> x.mul(copy(x));
    assertThat(grad(timesCopy, tensor(3f)).item()).isEqualTo(3);
  }

  @Test
  void eagerCodeLoadsNoProtobufClass() throws IOException, InterruptedException {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-verbose:class",
                "-cp",
                System.getProperty("java.class.path"),
                Eager.class.getName())
            .redirectErrorStream(true)
            .start();
    String loaded = new String(child.getInputStream().readAllBytes(), UTF_8);
    assertThat(child.waitFor()).isZero();
    assertThat(loaded.lines().filter(line -> line.contains("serial.SerialTensor "))).isNotEmpty();
    assertThat(loaded.lines().filter(line -> line.matches(".*(protobuf|internal\\.proto)\\..*")))
        .isEmpty();
  }

  static final class Eager {
    private Eager() {}

    public static void main(String[] args) {
      copy(new Params(ones(2, 3).transpose(), List.of(), Shape.of(-1)));
    }
  }
}
