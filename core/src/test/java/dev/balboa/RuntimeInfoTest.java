package dev.balboa;

import static dev.balboa.Balboa.info;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.threadCount;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated // Other tests would take the idle block, or change the thread count.
@Tag("kernels")
@Tag("full")
class RuntimeInfoTest {
  @Test
  void saysWhatRunsTheKernels() {
    RuntimeInfo info = info();
    boolean vectors = ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
    assertThat(info.vectorBits() > 0).isEqualTo(vectors);
    assertThat(info.threadCount()).isEqualTo(threadCount());
    assertThat(info.toString())
        .contains(vectors ? info.vectorBits() + " bits" : "--add-modules jdk.incubator.vector")
        .contains(info.usesOneDnn() ? "oneDNN 3." : "oneDNN is off: ");
  }

  @Test
  void countsATensorWhileItLivesAndItsBlockAfterwards() {
    long bytes = 8 << 20;
    scope(() -> {
      Tensor held = ones(bytes / Float.BYTES).add(1).copy();
      assertThat(info().nativeBytesInUse()).isGreaterThanOrEqualTo(bytes);
      assertThat(held.max().item()).isEqualTo(2);
    });
    assertThat(info().nativeBytesIdle()).isGreaterThanOrEqualTo(bytes);
  }

  @Tag("full")
  @Test
  void warmingUpEnds() {
    assertThat(Balboa.warmUp()).succeedsWithin(Duration.ofMinutes(5));
    assertThat(Balboa.warmUp()).isDone();
  }
}
