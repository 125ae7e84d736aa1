package dev.balboa.ffi;

import static dev.balboa.ffi.Axes.axis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.balboa.ffi.Pooling.Kind;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

@NeedsOneDnn
class PoolingTest {
  static Stream<PoolingShape> usualShapes() {
    return Stream.of(
            axis(8, 2, 2, 1, 0, 0),
            axis(9, 2, 2, 1, 0, 0),
            axis(12, 3, 2, 1, 1, 1),
            // Past 256 cells, the workspace needs wider indices.
            axis(17, 17, 1, 1, 0, 0))
        .map(axis -> new PoolingShape(2, 16, List.of(axis, axis)));
  }

  static Stream<PoolingShape> randomShapes() {
    Random random = new Random(3);
    long[] channels = {1, 3, 8, 17, 40};
    return Stream.generate(() ->
            new PoolingShape(
                random.nextInt(1, 4),
                channels[random.nextInt(channels.length)],
                Axes.random(random, 0)))
        .limit(Integer.getInteger("balboa.test.shapes", 300));
  }

  @ParameterizedTest
  @MethodSource({"usualShapes", "randomShapes"})
  void maximumMatchesItsDefinitionWithTiesToTheFirst(PoolingShape shape) {
    check(Kind.MAX, shape, 0);
  }

  @ParameterizedTest
  @MethodSource({"usualShapes", "randomShapes"})
  void averageMatchesItsDefinition(PoolingShape shape) {
    check(Kind.AVERAGE, shape, 1e-5f);
  }

  @ParameterizedTest
  @MethodSource("usualShapes")
  void usualShapesAvoidTheReferenceKernel(PoolingShape shape) {
    for (Kind kind : Kind.values()) {
      try (Pooling forward = Pooling.forward(kind, shape);
          Pooling backward = Pooling.backward(kind, shape)) {
        assertThat(forward.implementation() + backward.implementation()).doesNotContain("ref");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void emptyWindowsAndHugeSizesGiveNull(Kind kind) {
    for (WindowAxis axis :
        List.of(axis(4, 2, 1, 1, 2, 0), axis(1, 2, 1, 2, 1, 1), axis(1 << 29, 2, 2, 1, 0, 0))) {
      PoolingShape shape = new PoolingShape(1, 1, List.of(axis));
      assertThat(Pooling.forward(kind, shape)).isNull();
      assertThat(Pooling.backward(kind, shape)).isNull();
    }
  }

  @Test
  void aLeaseRunsOnlyItsOwnPass() {
    PoolingShape shape = usualShapes().findFirst().orElseThrow();
    try (Pooling forward = Pooling.forward(Kind.MAX, shape);
        Pooling backward = Pooling.backward(Kind.MAX, shape)) {
      assertThatThrownBy(() -> forward.runBackward(0, 0, 0, 0)).hasMessageContaining("forward");
      assertThatThrownBy(() -> backward.run(0, 0, 0)).hasMessageContaining("gradient");
    }
  }

  private static void check(Kind kind, PoolingShape shape, float tolerance) {
    Naive naive = new Naive(kind, shape);
    try (Blocks blocks = new Blocks();
        Pooling forward = Pooling.forward(kind, shape);
        Pooling backward = Pooling.backward(kind, shape)) {
      long input = blocks.of(naive.input);
      long output = blocks.floats(naive.output.length);
      forward.run(input, output, blocks.bytes(forward.scratchBytes()));
      assertThat(Blocks.read(output, naive.output.length))
          .as("%s on %s", shape, forward.implementation())
          .containsExactly(naive.output, within(tolerance));

      long gradient = blocks.floats(naive.input.length);
      backward.runBackward(
          kind == Kind.MAX ? input : 0,
          blocks.of(naive.upstream),
          gradient,
          blocks.bytes(backward.scratchBytes()));
      assertThat(Blocks.read(gradient, naive.input.length))
          .as("gradient of %s on %s", shape, backward.implementation())
          .containsExactly(naive.gradient, within(tolerance));
    }
  }

  /** Random operands, and both results by their definitions. */
  private static final class Naive {
    final float[] input;
    final float[] upstream;
    final float[] output;
    final float[] gradient;

    Naive(Kind kind, PoolingShape shape) {
      int channels = (int) shape.channels();
      int inputs = Axes.count(shape.axes(), WindowAxis::input);
      int outputs = Axes.count(shape.axes(), WindowAxis::output);
      Random random = new Random(4);
      input = Blocks.wholeNumbers(random, shape.batch() * inputs * channels);
      upstream = Blocks.wholeNumbers(random, shape.batch() * outputs * channels);
      output = new float[upstream.length];
      gradient = new float[input.length];
      var windows =
          Axes.taps(shape.axes()).stream().collect(Collectors.groupingBy(Axes.Tap::output));
      for (int y = 0; y < output.length; y++) {
        int first = y / channels / outputs * inputs * channels + y % channels;
        int[] cells =
            windows.get(y / channels % outputs).stream()
                .mapToInt(tap -> first + tap.input() * channels)
                .toArray();
        switch (kind) {
          case MAX -> maximum(y, cells);
          case AVERAGE -> average(y, cells);
        }
      }
    }

    private void maximum(int y, int[] cells) {
      int best = IntStream.of(cells).reduce((a, b) -> input[b] > input[a] ? b : a).orElseThrow();
      output[y] = input[best];
      gradient[best] += upstream[y];
    }

    private void average(int y, int[] cells) {
      output[y] = (float) IntStream.of(cells).mapToDouble(x -> input[x]).average().orElseThrow();
      for (int x : cells) {
        gradient[x] += upstream[y] / (float) cells.length;
      }
    }
  }
}
