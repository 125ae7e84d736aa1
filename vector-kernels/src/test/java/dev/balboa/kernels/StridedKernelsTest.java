package dev.balboa.kernels;

import static dev.balboa.kernels.formula.Element.FLOAT32;
import static dev.balboa.kernels.formula.Element.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds each kernel against a naive loop, on whole numbers so that every result is exact. */
@Tag("kernels")
class StridedKernelsTest {
  private final Arena arena = Arena.ofConfined();
  private final Random random = new Random(1);

  @AfterEach
  void free() {
    arena.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"INT32", "INT64", "FLOAT32", "FLOAT64"})
  void mapsViewsOfAnyStrides(Element type) {
    Elementwise subtract =
        Elementwise.of("sub", List.of(type, type), type, x -> x.get(0).sub(x.get(1)));
    for (int trial = 0; trial < 100; trial++) {
      long[] sizes = Layouts.sizes(random, 50_000);
      Buffer source = smallNumbers(type, 3 * Layouts.count(sizes));
      Operand a = Layouts.view(random, source, sizes);
      Operand b = Layouts.view(random, source, sizes);
      Buffer result = Buffer.dirty(arena, type, Layouts.count(sizes));
      subtract.run(sizes, result.dense(sizes), a, b);
      for (long i = 0; i < result.count(); i++) {
        double left = source.at(Layouts.address(a, sizes, i));
        assertEquals(left - source.at(Layouts.address(b, sizes, i)), result.get(i));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"INT8", "INT16", "INT32", "INT64"})
  void copiesViewsOfAnyStrides(Element type) {
    for (int trial = 0; trial < 100; trial++) {
      long[] sizes = Layouts.sizes(random, 50_000);
      Buffer source = Buffer.ofBits(arena, type, 5 * Layouts.count(sizes), _ -> random.nextLong());
      Operand view = Layouts.view(random, source, sizes);
      Buffer result = Buffer.dirty(arena, type, Layouts.count(sizes));
      Copies.copy(type.size(), sizes, result.dense(sizes), view);
      for (long i = 0; i < result.count(); i++) {
        assertEquals(Memory.getBits(Layouts.address(view, sizes, i), type.size()), result.bits(i));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"INT8", "INT32", "INT64"})
  void copiesRowsThatRepeatOrSkipWhateverTheirEnds(Element type) {
    int size = type.size();
    for (int trial = 0; trial < 300; trial++) {
      int rows = random.nextInt(1, 150);
      int columns = random.nextInt(1, 70);
      int step = new int[] {-1, 1, 2, 3, 4}[random.nextInt(5)];
      long span = (columns - 1L) * Math.abs(step) + 1;
      long rowStep = random.nextBoolean() ? 0 : span;
      Buffer source =
          Buffer.ofBits(arena, type, (rows - 1) * rowStep + span, _ -> random.nextLong());
      long first = step < 0 ? span - 1 : 0;
      Buffer result = Buffer.dirty(arena, type, (long) rows * columns);
      TileCopy.of(size)
          .copy(
              rows,
              columns,
              new Matrix(result.address(), (long) columns * size, size),
              new Matrix(source.address() + first * size, rowStep * size, (long) step * size));
      for (long i = 0; i < result.count(); i++) {
        assertEquals(
            source.bits(first + i / columns * rowStep + i % columns * step), result.bits(i));
      }
    }
  }

  @Test
  void copiesAndGathersElementsWiderThanALong() {
    int size = 2 * Long.BYTES;
    Buffer source = Buffer.of(arena, Element.INT64, 12, i -> i);
    Buffer result = Buffer.dirty(arena, Element.INT64, 12);
    long[] sizes = {3, 2};
    Operand transposed = new Operand(source.address(), new long[] {size, 3L * size});
    Copies.copy(size, sizes, Operand.dense(result.address(), sizes, size), transposed);
    assertArrayEquals(
        new long[] {0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11},
        LongStream.range(0, 12).map(result::bits).toArray());

    Buffer positions = Buffer.of(arena, Element.INT64, 2, i -> 5 - 4 * i);
    Gathers.take(
        size,
        new long[] {2},
        0,
        result.address(),
        new Operand(source.address(), new long[] {size}),
        positions.address());
    assertArrayEquals(
        new long[] {10, 11, 2, 3}, LongStream.range(0, 4).map(result::bits).toArray());
  }

  @ParameterizedTest
  @EnumSource(names = {"INT64", "FLOAT32", "FLOAT64"})
  void reducesAnyAxesOfAnyViews(Element type) {
    ReductionKernel dot =
        ReductionKernel.of(
            "dot", List.of(type, type), type, x -> x.get(0).mul(x.get(1)), Expr::add, 0);
    for (int trial = 0; trial < 200; trial++) {
      long[] sizes = Layouts.sizes(random, 50_000);
      boolean[] reduced = new boolean[sizes.length];
      long[] keptSizes = sizes.clone();
      for (int axis = 0; axis < sizes.length; axis++) {
        reduced[axis] = random.nextBoolean();
        keptSizes[axis] = reduced[axis] ? 1 : sizes[axis];
      }
      Buffer source = smallNumbers(type, Layouts.count(sizes));
      Operand a = Layouts.view(random, source, sizes);
      Operand b = random.nextBoolean() ? a : Layouts.view(random, source, sizes);
      Buffer result = Buffer.dirty(arena, type, Layouts.count(keptSizes));
      dot.run(sizes, reduced, result.address(), a, b);

      Operand slots = Operand.dense(0, keptSizes, 1);
      Arrays.setAll(slots.strides(), axis -> reduced[axis] ? 0 : slots.strides()[axis]);
      double[] expected = new double[(int) result.count()];
      for (long i = 0; i < source.count(); i++) {
        expected[(int) Layouts.address(slots, sizes, i)] +=
            source.at(Layouts.address(a, sizes, i)) * source.at(Layouts.address(b, sizes, i));
      }
      for (int i = 0; i < expected.length; i++) {
        assertEquals(expected[i], result.get(i), 0);
      }
    }
  }

  @Test
  void longSumsKeepTheirDigitsAlongEitherAxis() {
    ReductionKernel sum =
        ReductionKernel.of("sum", List.of(FLOAT32), FLOAT32, List::getFirst, Expr::add, 0);
    long length = 1_000_003;
    Buffer tenths = Buffer.of(arena, FLOAT32, 2 * length, _ -> 0.1);
    Buffer result = Buffer.dirty(arena, FLOAT32, 2);
    for (long[] sizes : new long[][] {{2, length}, {length, 2}}) {
      boolean[] reduced = {sizes[0] == length, sizes[1] == length};
      sum.run(sizes, reduced, result.address(), tenths.dense(sizes));
      assertThat(result.get(1) / ((double) length * 0.1f)).isCloseTo(1, within(2e-6));
    }
  }

  @Test
  void anEmptyAxisGivesTheIdentity() {
    ReductionKernel product =
        ReductionKernel.of("prod", List.of(FLOAT64), FLOAT64, List::getFirst, Expr::mul, 1);
    long[] sizes = {0, 3, 5};
    Buffer result = Buffer.dirty(arena, FLOAT64, 3);
    product.run(
        sizes, new boolean[] {true, false, true}, result.address(), Operand.dense(0, sizes, 8));
    assertThat(List.of(result.get(0), result.get(1), result.get(2))).containsOnly(1.0);
  }

  @ParameterizedTest
  @EnumSource(names = {"INT32", "INT64", "FLOAT32", "FLOAT64"})
  void multipliesMatricesOfAnyStrides(Element type) {
    int[][] shapes = {
      {1, 1, 1}, {6, 16, 3}, {7, 17, 257}, {13, 300, 40}, {2100, 3, 5}, {25, 65, 600}
    };
    for (int[] shape : shapes) {
      for (int trial = 0; trial < 4; trial++) {
        checkProduct(type, shape[0], shape[1], shape[2], trial % 2 == 0);
      }
    }
  }

  private void checkProduct(Element type, int m, int n, int k, boolean adds) {
    Buffer source = smallNumbers(type, (long) Math.max(m, n) * k);
    Matrix a = matrix(Layouts.view(random, source, new long[] {m, k}));
    Matrix b = matrix(Layouts.view(random, source, new long[] {k, n}));
    Buffer result = Buffer.of(arena, type, (long) m * n, _ -> 5);
    PackedMatmul.of(type).run(m, n, k, matrix(result.dense(m, n)), a, b, adds);
    for (int i = 0; i < m * n; i++) {
      double sum = adds ? 5 : 0;
      for (int j = 0; j < k; j++) {
        sum += source.at(a.from(i / n, j).address()) * source.at(b.from(j, i % n).address());
      }
      assertEquals(sum, result.get(i), 0);
    }
  }

  @Test
  void softmaxFollowsItsDefinition() {
    for (long[] sizes :
        new long[][] {
          {3, 1, 1},
          {70, 1000, 1},
          {300, 10, 1},
          {100, 3, 1},
          {40, 50, 1},
          {2, 33, 9},
          {1, 40_000, 1}
        }) {
      Buffer x = Buffer.of(arena, FLOAT64, Layouts.count(sizes), _ -> 1000 + random.nextGaussian());
      Buffer y = Buffer.dirty(arena, FLOAT64, x.count());
      Buffer logY = Buffer.dirty(arena, FLOAT64, x.count());
      Softmax.FLOAT64.run(sizes[0], sizes[1], sizes[2], false, y.address(), x.address());
      Softmax.FLOAT64.run(sizes[0], sizes[1], sizes[2], true, logY.address(), x.address());
      for (long slice = 0; slice < sizes[0] * sizes[2]; slice++) {
        long first = slice / sizes[2] * sizes[1] * sizes[2] + slice % sizes[2];
        long end = first + sizes[1] * sizes[2];
        double sum = 0;
        for (long i = first; i < end; i += sizes[2]) {
          sum += Math.exp(x.get(i) - 1000);
        }
        for (long i = first; i < end; i += sizes[2]) {
          assertEquals(1, y.get(i) * sum / Math.exp(x.get(i) - 1000), 1e-12);
          assertEquals(x.get(i) - 1000 - Math.log(sum), logY.get(i), 1e-12);
        }
      }
    }
  }

  private Buffer smallNumbers(Element type, long count) {
    return Buffer.of(arena, type, count, _ -> random.nextInt(-9, 10));
  }

  private static Matrix matrix(Operand operand) {
    return new Matrix(operand.address(), operand.strides()[0], operand.strides()[1]);
  }
}
