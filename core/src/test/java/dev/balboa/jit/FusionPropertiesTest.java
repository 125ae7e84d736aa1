package dev.balboa.jit;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random programs of element-wise ops in all types, whose fused forms must give the same bits. */
@Tag("kernels")
class FusionPropertiesTest {
  private static final int SEEDS = Integer.getInteger("seeds", 40);
  private static final double[] EDGES = {
    Double.NaN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    -0.0,
    0,
    1e-40,
    1e-320,
    200,
    3e38
  };
  private static final List<DType> TYPES = Values.REAL_TYPES;
  private static final List<Shape> SHAPES =
      List.of(Shape.of(37, 41), Shape.of(37, 41), Shape.of(41), Shape.of(37, 1), Shape.scalar());

  private static final List<BinaryOperator<Tensor>> OPS =
      List.of(
          Tensor::add,
          Tensor::mul,
          Tensor::div,
          Tensor::maximum,
          Tensor::lt,
          Tensor::logicalOr,
          (a, b) -> where(a, b, a),
          (a, b) -> where(a.gt(b), 0, b),
          (a, b) -> a.cast(b.dtype().isFloating() || !a.dtype().isFloating() ? b.dtype() : BOOL),
          (a, _) -> a.mul(100),
          (a, _) -> a.add(0.3),
          (a, _) -> a.abs(),
          (a, _) -> a.tanh(),
          (a, _) -> a.exp(),
          (a, _) -> a.sin(),
          (a, _) -> a.broadcastTo(37, 41),
          (a, _) -> a.rank() == 2 ? a.flip(0) : a,
          (a, _) -> a.rank() == 2 ? a.max(keepDims(1)) : a,
          (a, _) -> a.rank() == 2 ? a.gt(0).sum(0) : a.any());

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void compiledProgramsGiveTheSameBits(int seed) {
    Random random = new Random(seed * 7919L);
    List<Tensor> inputs = SHAPES.stream().map(shape -> input(shape, random)).toList();
    long programSeed = random.nextLong();
    List<Tensor> expected = program(programSeed, inputs);
    var compiled = jit((List<Tensor> x) -> program(programSeed, x));
    for (int call = 0; call < 2; call++) {
      List<Tensor> actual = compiled.apply(inputs);
      for (int i = 0; i < expected.size(); i++) {
        assertThat(actual.get(i).dtype()).isEqualTo(expected.get(i).dtype());
        assertThat(actual.get(i).shape()).isEqualTo(expected.get(i).shape());
        assertThat(bits(actual.get(i)))
            .as(() -> compiled.plan(inputs))
            .isEqualTo(bits(expected.get(i)));
      }
    }
  }

  private static long[] bits(Tensor x) {
    return x.dtype().isFloating()
        ? Arrays.stream(x.toDoubleArray()).mapToLong(Double::doubleToLongBits).toArray()
        : x.toLongArray();
  }

  private static List<Tensor> program(long seed, List<Tensor> inputs) {
    Random random = new Random(seed);
    List<Tensor> values = new ArrayList<>(inputs);
    for (int step = 0; step < 24; step++) {
      Tensor recent = values.get(values.size() - 1 - random.nextInt(3));
      Tensor any = values.get(random.nextInt(values.size()));
      values.add(OPS.get(random.nextInt(OPS.size())).apply(recent, any));
    }
    return IntStream.of(9, 16, 23, 28).mapToObj(values::get).toList();
  }

  private static Tensor input(Shape shape, Random random) {
    DType type = random.nextInt(3) == 0 ? FLOAT32 : TYPES.get(random.nextInt(TYPES.size()));
    double[] data = new double[(int) shape.numElements()];
    Arrays.setAll(
        data,
        _ ->
            type.isFloating() && random.nextInt(60) == 0
                ? EDGES[random.nextInt(EDGES.length)]
                : random.nextGaussian() * 3);
    Tensor x = tensor(data).reshape(shape).cast(type.isFloating() ? type : INT64).cast(type);
    return random.nextInt(4) == 0 ? x.transpose().copy().transpose() : x;
  }
}
