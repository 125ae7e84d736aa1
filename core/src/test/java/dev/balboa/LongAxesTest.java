package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.balboa.fft.Fft;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Selection, counting and scans take other algorithms on long axes. Plain Java is the oracle. */
@Tag("kernels")
@Tag("full")
class LongAxesTest {
  private static final List<DType> TYPES =
      List.of(FLOAT32, FLOAT64, DType.INT32, DType.INT64, DType.FLOAT16, DType.INT8);

  /** Whole numbers with many ties, which every type holds. */
  private static Tensor table(DType type, long rows, long columns) {
    return rng(rows + columns)
        .standardNormal(rows, columns)
        .mul(20)
        .round()
        .clip(-127, 127)
        .cast(type);
  }

  /** Compares a call along each axis of a table with a function of each line. */
  private static void check(
      long rows,
      long columns,
      BiFunction<Tensor, Integer, Tensor> call,
      UnaryOperator<double[]> oracle) {
    for (DType type : TYPES) {
      Tensor x = table(type, rows, columns);
      double[] all = x.toDoubleArray();
      double[] expected =
          IntStream.range(0, (int) rows)
              .mapToObj(row ->
                  Arrays.copyOfRange(all, (int) (row * columns), (int) ((row + 1) * columns)))
              .flatMapToDouble(line -> Arrays.stream(oracle.apply(line)))
              .toArray();
      assertArrayEquals(expected, call.apply(x, 1).toDoubleArray(), 0, type + " by rows");
      assertArrayEquals(
          expected,
          call.apply(x.transpose().copy(), 0).transpose().toDoubleArray(),
          0,
          type + " by columns");
    }
  }

  /** Returns the positions in the order of a key, and equal ones in their own. */
  private static DoubleStream order(double[] line, int sign) {
    return IntStream.range(0, line.length)
        .boxed()
        .sorted(Comparator.comparingDouble(i -> sign * line[i] + 0.0))
        .mapToDouble(i -> i);
  }

  static Stream<Arguments> shapes() {
    return Stream.of(
        arguments(1, 70_001), arguments(5, 3000), arguments(1100, 13), arguments(90, 130));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void selectionPrefersTheFirstOfEqualElements(long rows, long columns) {
    check(rows, columns, (x, axis) -> x.argmax(axis), line -> order(line, -1).limit(1).toArray());
    check(rows, columns, (x, axis) -> x.argmin(axis), line -> order(line, 1).limit(1).toArray());
    check(
        rows,
        columns,
        (x, axis) -> x.topK(7, axis).indices(),
        line -> order(line, -1).limit(7).toArray());
    check(rows, columns, (x, axis) -> x.argsort(axis), line -> order(line, 1).toArray());
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void sortsAndMediansAreThoseOfJava(long rows, long columns) {
    check(rows, columns, (x, axis) -> x.sort(axis), line -> Arrays.stream(line).sorted().toArray());
    check(
        rows,
        columns,
        (x, axis) -> x.median(axis),
        line -> {
          Arrays.sort(line);
          return new double[] {(line[line.length / 2] + line[(line.length - 1) / 2]) / 2};
        });
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void reductionsAndScansOfWholeNumbersAreExact(long rows, long columns) {
    check(
        rows,
        columns,
        (x, axis) -> x.max(axis),
        line -> new double[] {Arrays.stream(line).max().orElseThrow()});
    check(
        rows,
        columns,
        (x, axis) -> x.gt(3).sum(axis),
        line -> new double[] {(double) Arrays.stream(line).filter(v -> v > 3).count()});
    check(
        rows,
        columns,
        (x, axis) -> (x.dtype() == DType.FLOAT16 ? x.cast(FLOAT32) : x).cumulativeSum(axis),
        line -> {
          Arrays.parallelPrefix(line, Double::sum);
          return line;
        });
  }

  @Test
  void aNanAnywhereIsTheLargestElement() {
    for (int place : new int[] {0, 4097, 99_999}) {
      Tensor x = where(arange(100_000).eq(place), Double.NaN, rng(1).standardNormal(100_000));
      assertThat(x.argmax().item()).isEqualTo(place);
      assertThat(x.argmin().item()).isEqualTo(place);
      assertThat(x.topK(3).indices().getLong(0)).isEqualTo(place);
      assertThat(x.argsort().getLong(-1)).isEqualTo(place);
      assertThat(x.median().item()).isNaN();
    }
  }

  @Test
  void countsAreThoseOfALoop() {
    Tensor x = table(FLOAT64, 1, 200_003).flatten().abs();
    double[] values = x.toDoubleArray();
    long[] counts = new long[128];
    Arrays.stream(values).forEach(value -> counts[(int) value]++);

    assertThat(x.cast(DType.INT64).bincount(128).toLongArray()).isEqualTo(counts);
    assertThat(x.histogram(128, 0, 128).counts().toLongArray()).isEqualTo(counts);
    assertThat(x.gt(30).nonzero().getFirst().toLongArray())
        .isEqualTo(
            IntStream.range(0, values.length).filter(i -> values[i] > 30).asLongStream().toArray());
  }

  @Test
  void gathersPickWhatTheirIndicesSay() {
    Tensor places = arange(300 * 100).reshape(300, 100);
    Tensor starts = places.get(":, :1");
    Tensor own = rng(5).integers(-100, 100, Shape.of(300, 40));
    assertThat(places.takeAlongAxis(own, 1).toLongArray())
        .isEqualTo(starts.add(own.remainder(100)).toLongArray());
    for (Tensor columns :
        List.of(tensor(7L, 0L, 1L, 7L), arange(250).remainder(100), own.get("0").remainder(100))) {
      assertThat(places.take(columns, 1).toLongArray())
          .isEqualTo(starts.add(columns).toLongArray());
    }
  }

  @Test
  void aLongDrawBeginsLikeAShortOne() {
    for (DType type : List.of(FLOAT32, FLOAT64)) {
      assertThat(rng(9).random(type, 100_001).get(":5").toDoubleArray())
          .isEqualTo(rng(9).random(type, 5).toDoubleArray());
      assertThat(rng(9).standardNormal(type, 100_001).get(":5").toDoubleArray())
          .isEqualTo(rng(9).standardNormal(type, 5).toDoubleArray());
    }
  }

  @Test
  void noResultDependsOnTheThreadCount() {
    Tensor x = rng(2).standardNormal(600, 500);
    Tensor wide = x.cast(FLOAT64);
    Tensor indices = rng(3).integers(0, 50, Shape.of(600));
    List<Supplier<Tensor>> calls =
        List.of(
            () -> x.matmul(x.transpose()),
            () -> wide.transpose().matmul(wide),
            () -> x.reshape(-1, 4).transpose().matmul(x.reshape(-1, 4)),
            () -> x.flatten().cumulativeSum(0),
            () -> x.std(0),
            () ->
                grad(
                    w -> Nn.conv2d(x.reshape(10, 25, 30, 40), w, Padding.SAME).square().sum(),
                    x.get(":360, :16").reshape(3, 3, 40, 16)),
            () -> grad(q -> Nn.attention(q, q, q).square().sum(), x.reshape(3, 500, 200)),
            () -> x.segmentSum(indices, 50),
            () -> Linalg.qr(wide.get(":, :200")).q(),
            () -> Linalg.svd(wide.get(":150, :150")).u(),
            () -> Linalg.lstsq(wide.reshape(-1, 20), wide.flatten().get("::20").sin()).solution(),
            () -> Fft.rfft(x.flatten()).real(),
            () -> rng(4).permutation(100_000));
    int before = Balboa.threadCount();
    try {
      for (Supplier<Tensor> call : calls) {
        Balboa.setThreadCount(1);
        double[] alone = call.get().toDoubleArray();
        Balboa.setThreadCount(5);
        assertArrayEquals(alone, call.get().toDoubleArray(), "call " + calls.indexOf(call));
      }
    } finally {
      Balboa.setThreadCount(before);
    }
  }
}
