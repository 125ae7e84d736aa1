package dev.balboa.numerics;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.tensor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Broadcast views of more than 2^31 elements. {@code ./balboa stress huge} takes real tensors. */
class HugeViewsTest {
  private static final long ROWS = (1L << 21) + 1;

  /** Each row counts from 0 to 1023. */
  private final Tensor grid = arange(0.0, 1024, 1).broadcastTo(ROWS, 1024);

  private final Tensor line = tensor(1f).broadcastTo(1L << 33);

  @Test
  void everyElementIsReached() {
    assertThat(grid.getDouble(ROWS - 1, 1000)).isEqualTo(1000);
    assertThat(line.get("4294967296:").size(0)).isEqualTo(1L << 32);
    assertThat(line.take(tensor(new long[] {1L << 32})).item()).isEqualTo(1);
  }

  @Test
  void whatCannotTakeThemRefusesBeforeItCopies() {
    List<Runnable> sorts =
        List.of(line::sort, line::argsort, () -> line.topK(1), grid::median, grid::uniqueValues);
    for (Runnable sort : sorts) {
      assertThatIllegalArgumentException().isThrownBy(sort::run).withMessageContaining("2^31");
    }
    Tensor filter = line.reshape(1 << 16, -1, 1, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Nn.conv2d(ones(1, 2, 2, 1), filter, Padding.SAME))
        .withMessageContaining("2^31");
    assertThatIllegalArgumentException().isThrownBy(line::toFloatArray);
    assertThatIllegalArgumentException().isThrownBy(() -> Fft.rfft(line));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Linalg.svdvals(line.reshape(1 << 16, -1)));
  }

  @Test
  void sizesWhoseProductOverflowsAreRefused() {
    Tensor widest = tensor(true).broadcastTo(1L << 62);
    List<Runnable> calls =
        List.of(
            () -> line.broadcastTo(1L << 31, 1L << 33),
            () -> line.add(line.expandDims(1)),
            () -> line.tile(1L << 31),
            () -> line.expandDims(1).matmul(line.expandDims(0)),
            () -> concat(List.of(widest, widest), 0),
            () -> widest.cumulativeSum(0));
    for (Runnable call : calls) {
      assertThatIllegalArgumentException().isThrownBy(call::run);
    }
  }
}
