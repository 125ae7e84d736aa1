package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.fromFunction;
import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.fullLike;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.meshgrid;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT16;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT8;
import static dev.balboa.testing.Expect.exactly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The factories, and the ways in and out of Java. */
class CreationTest {
  @Test
  void arraysAreCopiedInAndOut() {
    float[][] rows = {{1, 2, 3}, {4, 5, 6}};
    Tensor a = tensor(rows);
    rows[0][0] = 9;
    exactly(a, FLOAT32, Shape.of(2, 3), 1, 2, 3, 4, 5, 6);
    assertThat(a.transpose().toArray(long[][].class))
        .isDeepEqualTo(new long[][] {{1, 4}, {2, 5}, {3, 6}});
    assertThat(a.gt(2).toArray(boolean[][].class)[0]).containsExactly(false, false, true);
    exactly(tensor(new short[][][] {{{-1}, {2}}}), INT16, Shape.of(1, 2, 1), -1, 2);
    exactly(tensor(new double[0][4]), FLOAT64, Shape.of(0, 0));
    assertThat(tensor(new byte[] {-1}).cast(UINT8).toShortArray()).containsExactly(255);
    assertThatIllegalArgumentException().isThrownBy(() -> a.toArray(float[].class));
  }

  @Test
  void buffersKeepTheirByteOrder() {
    for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
      for (ByteBuffer buffer : List.of(ByteBuffer.allocate(17), ByteBuffer.allocateDirect(17))) {
        buffer.order(order).put((byte) 0).putInt(1).putInt(2).putInt(3).putInt(4).position(1);
        Tensor a = tensor(buffer, INT32, -1, 2);
        exactly(a, INT32, Shape.of(2, 2), 1, 2, 3, 4);
        a.transpose().copyTo(buffer);
        assertThat(buffer.remaining()).isZero();
        assertThat(buffer.getInt(5)).isEqualTo(3);
        assertThatIllegalArgumentException()
            .isThrownBy(() -> a.copyTo(buffer))
            .withMessageContaining("16 bytes");
      }
    }
    exactly(tensor(ByteBuffer.wrap(new byte[] {0, 7}), BOOL, 2).sum(), INT64, Shape.scalar(), 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> tensor(ByteBuffer.allocate(7), FLOAT32, 2));
  }

  @Test
  void segmentsAndStreamsCarryElements() {
    double[] values = {1.5, 2.5};
    Tensor a = tensor(MemorySegment.ofArray(values), FLOAT64, 2);
    a.flip().copyTo(MemorySegment.ofArray(values));
    assertThat(values).containsExactly(2.5, 1.5);
    assertThat(tensor(a.doubles().map(x -> -x)).longs()).containsExactly(-1L, -2L);
    exactly(tensor(IntStream.range(0, 2)), INT32, Shape.of(2), 0, 1);
  }

  @Test
  void factoriesGiveNumPysValues() {
    exactly(arange(5, -1, -2), INT64, Shape.of(3), 5, 3, 1);
    exactly(arange(3, 1), INT64, Shape.of(0));
    assertThat(arange(Long.MIN_VALUE, Long.MAX_VALUE, Long.MAX_VALUE).toLongArray())
        .containsExactly(Long.MIN_VALUE, -1, Long.MAX_VALUE - 1);
    exactly(arange(0, 1, 0.25), FLOAT32, Shape.of(4), 0, 0.25, 0.5, 0.75);
    exactly(linspace(1, 2, 3), FLOAT32, Shape.of(3), 1, 1.5, 2);
    exactly(linspace(INT32, -1, 0, 3), INT32, Shape.of(3), -1, -1, 0);
    exactly(linspace(4, 9, 1), FLOAT32, Shape.of(1), 4);
    exactly(eye(INT8, 2, 3, 1), INT8, Shape.of(2, 3), 0, 1, 0, 0, 0, 1);
    exactly(full(Shape.of(2), 7), INT64, Shape.of(2), 7, 7);
    exactly(fullLike(ones(FLOAT16, 1), 0.5), FLOAT16, Shape.of(1), 0.5);
    exactly(
        fromFunction(Shape.of(2, 2), i -> 10.0 * i[0] + i[1]),
        FLOAT32,
        Shape.of(2, 2),
        0,
        1,
        10,
        11);
    exactly(stack(2, i -> arange(2).mul(i)), INT64, Shape.of(2, 2), 0, 0, 0, 1);
    exactly(meshgrid(GridOrder.IJ, arange(2), arange(1)).getFirst(), INT64, Shape.of(2, 1), 0, 1);
    exactly(Shape.of(2, -1).toTensor(), INT32, Shape.of(2), 2, -1);
    assertThatIllegalArgumentException().isThrownBy(() -> Shape.of(1L << 40).toTensor());
  }

  @Test
  void readingAnElementAllocatesNothing() {
    Tensor a = arange(4000).reshape(40, 100).transpose();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 5; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      long sum = 0;
      for (int i = 0; i < 100; i++) {
        sum += a.getLong(i, -1);
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
      assertThat(sum).isEqualTo(3900 * 100 + 4950);
    }
    assertThat(least).isZero();
  }

  @Test
  void printingGivesTheTypeAndThenNumPysText() {
    assertThat(tensor(new float[][] {{1, 2.5f}, {-3, 4}}))
        .hasToString("float32 [2, 2]\n[[ 1.   2.5]\n [-3.   4. ]]");
    assertThat(tensor(3L)).hasToString("int64 [] 3");
    assertThat(ones().broadcastTo(1L << 40))
        .hasToString("float32 [1099511627776]\n[1. 1. 1. ... 1. 1. 1.]");
  }
}
