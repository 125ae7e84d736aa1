package dev.balboa.data;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scope;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.io.Checkpoints;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BatchesTest {
  static Stream<Supplier<Batches<Tensor>>> sources() {
    return Stream.of(
        () -> Batches.of(scope(() -> arange(10)), 4),
        () -> Batches.ofExamples(arange(10).unstack(0), 4, 5));
  }

  private static List<Long> epoch(Batches<Tensor> batches) {
    List<Long> all = new ArrayList<>();
    batches.forEach(batch -> batch.longs().forEach(all::add));
    return all;
  }

  @ParameterizedTest
  @MethodSource("sources")
  void eachEpochHasEveryRowOnceInAnOrderOfItsOwn(Supplier<Batches<Tensor>> source) {
    List<Long> rows = LongStream.range(0, 10).boxed().toList();
    assertEquals(rows, epoch(source.get()));
    assertEquals(rows.subList(0, 8), epoch(source.get().dropLast()));
    Batches<Tensor> batches = source.get().shuffled(1);
    List<Long> first = epoch(batches);
    assertThat(epoch(batches)).containsExactlyInAnyOrderElementsOf(rows).isNotEqualTo(first);
    assertEquals(2, batches.epoch());
    assertThat(first)
        .isEqualTo(epoch(source.get().shuffled(1)))
        .isNotEqualTo(epoch(source.get().shuffled(2)));
  }

  @ParameterizedTest
  @MethodSource("sources")
  void aRunResumesFromAnyPosition(Supplier<Batches<Tensor>> source, @TempDir Path folder)
      throws IOException {
    Supplier<Batches<Tensor>> noisy =
        () ->
            source
                .get()
                .map((batch, random) -> batch.add(random.random(batch.shape())))
                .shuffled(3);
    Batches<Tensor> straight = noisy.get();
    for (int step = 0; step < 8; step++) {
      Checkpoints.save(folder.resolve("a"), straight.position());
      Batches<Tensor> resumed = noisy.get();
      var _ = resumed.next();
      var _ = Checkpoints.restore(folder.resolve("a"), resumed.position());
      within(0, straight.next(), scope(resumed::next));
    }
  }

  @Test
  void workIsDoneOnAnotherThreadWhoseFailureReachesTheCaller() {
    assertThat(Batches.of(ones(2), 1).map((_, _) -> Thread.currentThread()).next())
        .isNotSameAs(Thread.currentThread());
    assertThatExceptionOfType(InvalidShapeException.class)
        .isThrownBy(Batches.ofExamples(List.of(ones(1), ones(2)), 2, 1)::next);
  }

  @Test
  void dataThatGivesNoBatchesIsRefused() {
    assertThatExceptionOfType(InvalidShapeException.class)
        .isThrownBy(() -> Batches.of(List.of(ones(2), ones(3)), 1));
    assertThatExceptionOfType(NoSuchElementException.class)
        .isThrownBy(Batches.of(ones(2), 3).dropLast()::next);
  }
}
