package dev.balboa.ffi;

import static dev.balboa.ffi.Axes.axis;
import static dev.balboa.ffi.Axes.same;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.ffi.Convolution.Pass;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

@NeedsOneDnn
class ConvolutionTest {
  private static ConvolutionShape shape(
      long batch, long in, long out, long groups, WindowAxis... axes) {
    return new ConvolutionShape(batch, in, out, groups, List.of(axes));
  }

  static Stream<ConvolutionShape> usualShapes() {
    WindowAxis strided = axis(14, 3, 2, 1, 0, 1);
    return Stream.of(
        shape(2, 1, 16, 1, same(8, 3), same(8, 3)),
        shape(2, 3, 32, 1, axis(20, 7, 2, 1, 3, 3), axis(20, 7, 2, 1, 3, 3)),
        shape(2, 64, 64, 1, same(7, 3), same(7, 3)),
        shape(2, 64, 32, 1, same(7, 1), same(7, 1)),
        shape(2, 16, 32, 1, strided, strided),
        shape(2, 32, 32, 32, same(9, 3), same(9, 3)),
        shape(2, 32, 64, 2, same(9, 3), same(9, 3)),
        shape(2, 17, 17, 1, same(40, 5)),
        shape(1, 16, 16, 1, same(5, 3), same(5, 3), same(5, 3)));
  }

  static Stream<ConvolutionShape> randomShapes() {
    Random random = new Random(2);
    return Stream.generate(() -> randomShape(random))
        .limit(Integer.getInteger("balboa.test.shapes", 300));
  }

  private static ConvolutionShape randomShape(Random random) {
    long[] channels = {1, 1, 2, 3, 4, 8, 16, 17};
    boolean depthwise = random.nextInt(5) == 0;
    long groups = depthwise ? random.nextInt(2, 20) : Math.max(1, random.nextInt(-1, 4));
    long in = depthwise ? 1 : channels[random.nextInt(channels.length)];
    long out = depthwise ? random.nextInt(1, 3) : channels[random.nextInt(channels.length)];
    return new ConvolutionShape(
        random.nextInt(1, 4), groups * in, groups * out, groups, Axes.random(random, 2));
  }

  @ParameterizedTest
  @MethodSource({"usualShapes", "randomShapes"})
  void everyPassMatchesItsDefinition(ConvolutionShape shape) {
    NaiveConvolution naive = new NaiveConvolution(shape);
    for (Pass pass : Pass.values()) {
      if (shape.isUnsoundFor(pass)) {
        assertThat(Convolution.of(pass, shape)).isNull();
      } else {
        naive.check(pass);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("usualShapes")
  void usualShapesAvoidTheReferenceKernel(ConvolutionShape shape) {
    for (Pass pass : Pass.values()) {
      try (Convolution convolution = Convolution.of(pass, shape)) {
        assertThat(convolution.implementation()).as("%s", pass).doesNotStartWith("ref");
      }
    }
  }

  @Test
  void layoutsCompareByValue() {
    Object layout = layoutOf(shape(2, 32, 32, 1, same(8, 3), same(8, 3)));
    assertThat(layoutOf(shape(3, 32, 32, 1, same(8, 3), same(8, 3))))
        .isEqualTo(layout)
        .hasSameHashCodeAs(layout);
    assertThat(layoutOf(shape(2, 31, 32, 1, same(8, 3), same(8, 3)))).isNotEqualTo(layout);
  }

  private static Object layoutOf(ConvolutionShape shape) {
    try (Convolution convolution = Convolution.of(Pass.FORWARD, shape)) {
      return convolution.filterLayout();
    }
  }

  @ParameterizedTest
  @EnumSource
  void shapesPastTheLimitsGiveNull(Pass pass) {
    assertThat(Convolution.of(pass, shape(1L << 40, 1L << 40, 1, 1, same(8, 3)))).isNull();
    assertThat(Convolution.of(pass, shape(1, 1, 1, 1, same(1 << 29, 3)))).isNull();
    assertThat(Convolution.of(pass, shape(1, 1, 1, 1, axis(8, 3, 1L << 32, 1, 0, 0)))).isNull();
    assertThat(Convolution.of(pass, shape(1, 1, 1, 1, new WindowAxis(8, 2, 3, 1, 1, 0)))).isNull();
  }

  @Test
  void paddingDoesNotTakeAPackedFilterPastTheLimit() {
    // 1 GB when plain, but most kernels pad the one output channel to a whole vector.
    ConvolutionShape shape = shape(1, 1 << 28, 1, 1, same(1, 1));
    try (Convolution convolution = Convolution.of(Pass.FILTER_GRADIENT, shape)) {
      long packed = convolution == null ? 0 : convolution.packedFilterBytes();
      assertThat(packed).isLessThanOrEqualTo(Integer.MAX_VALUE);
    }
  }

  @Test
  void aClosedLeaseRefusesWorkAndLeavesOthersAlone() {
    ConvolutionShape shape = shape(1, 3, 3, 1, same(8, 3));
    Convolution closed = Convolution.of(Pass.FORWARD, shape);
    closed.close();
    closed.close();
    assertThatThrownBy(() -> closed.run(0, 0, 0, 0)).isInstanceOf(IllegalStateException.class);
    new NaiveConvolution(shape).check(Pass.FORWARD);
  }

  @Test
  void aLeaseSurvivesEviction() {
    ConvolutionShape shape = shape(2, 3, 17, 1, same(6, 3), same(6, 3));
    try (Convolution convolution = Convolution.of(Pass.FORWARD, shape)) {
      for (int i = 0; i < PrimitiveCache.CAPACITY; i++) {
        assertThat(PrimitiveCache.SHARED.lease(new PrimitiveCache.Key() {}, _ -> Optional.empty()))
            .isNull();
      }
      new NaiveConvolution(shape).check(Pass.FORWARD, convolution);
    }
  }

  @ParameterizedTest
  @EnumSource
  void threadsShareALeaseWhileOthersComeAndGo(Pass pass) throws Exception {
    ConvolutionShape shape = shape(2, 16, 17, 1, same(12, 3), same(12, 3));
    NaiveConvolution naive = new NaiveConvolution(shape);
    List<Future<?>> results = new ArrayList<>();
    try (Convolution shared = Convolution.of(pass, shape);
        ExecutorService platform = Executors.newFixedThreadPool(4);
        ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < 100; i++) {
        ExecutorService threads = i % 2 == 0 ? platform : virtual;
        ConvolutionShape other = shape(1, 3, 8, 1, same(5 + i / 4, 3));
        results.add(threads.submit(() -> naive.check(pass, shared)));
        results.add(threads.submit(() -> new NaiveConvolution(other).check(pass)));
      }
    }
    for (Future<?> result : results) {
      result.get();
    }
  }
}
