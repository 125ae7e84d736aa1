package dev.balboa.kernels;

import static dev.balboa.kernels.formula.Element.BFLOAT16;
import static dev.balboa.kernels.formula.Element.FLOAT16;
import static dev.balboa.kernels.formula.Element.FLOAT32;
import static dev.balboa.kernels.formula.Element.FLOAT64;
import static dev.balboa.kernels.formula.Element.UINT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.Logarithms;
import java.lang.foreign.Arena;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds conversions and elementary functions against the JDK's, and each loop against its twin. */
@Tag("kernels")
class FormulasTest {
  private static final double[] EDGES = {
    0,
    -0.0,
    1,
    -1,
    0.5,
    2.5,
    -1.5,
    Double.NaN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MIN_VALUE,
    Float.MIN_VALUE,
    Double.MAX_VALUE,
    Float.MAX_VALUE,
    88.72,
    88.73,
    -103.9,
    -104.1,
    709.78,
    709.79,
    -745.1,
    -745.2
  };

  private final Arena arena = Arena.ofConfined();
  private final Random random = new Random(2);

  @AfterEach
  void free() {
    arena.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void functionsKeepTheirBounds(Element type) {
    // StrictMath's own error, up to 1 ULP of a double (2 through tanh), counts against doubles.
    double slack = type == FLOAT64 ? 1 : 0;
    checkBound(type, Functions::exp, StrictMath::exp, 1.5 + slack);
    checkBound(type, Logarithms::log, StrictMath::log, 1 + slack);
    checkBound(type, Functions::tanh, StrictMath::tanh, 3 + 2 * slack);
    checkBound(type, Functions::sigmoid, FormulasTest::sigmoid, 3 + 2 * slack);
    checkBound(type, Functions::rint, Math::rint, 0);
    checkBound(type, Functions::floor, Math::floor, 0);
  }

  private static double sigmoid(double x) {
    return x < 0 ? StrictMath.exp(x) / (1 + StrictMath.exp(x)) : 1 / (1 + StrictMath.exp(-x));
  }

  private void checkBound(
      Element type, UnaryOperator<Expr> ours, DoubleUnaryOperator exact, double ulps) {
    Buffer x =
        Buffer.of(arena, type, 20_000, i -> i < EDGES.length ? EDGES[(int) i] : anyMagnitude());
    Buffer y = apply(x, type, ours);
    for (long i = 0; i < x.count(); i++) {
      double expected = exact.applyAsDouble(x.get(i));
      double rounded = type == FLOAT32 ? (float) expected : expected;
      if (!Double.isFinite(rounded) || expected == 0) {
        assertEquals(rounded, y.get(i), "at " + x.get(i));
      } else {
        double ulp = type == FLOAT32 ? Math.ulp((float) expected) : Math.ulp(expected);
        assertEquals(expected, y.get(i), ulps * ulp, "at " + x.get(i));
      }
    }
  }

  private double anyMagnitude() {
    int spread = random.nextInt(4) == 0 ? 160 : 8;
    return Math.scalb(random.nextGaussian(), random.nextInt(-spread, spread));
  }

  @Test
  void float16ConvertsAsTheJdkDoes() {
    Buffer everyHalf = Buffer.ofBits(arena, FLOAT16, 1 << 16, i -> i);
    Buffer widened = apply(everyHalf, FLOAT32, x -> x);
    for (int i = 0; i < 1 << 16; i++) {
      assertEquals(Float.float16ToFloat((short) i), (float) widened.get(i));
    }
    // Low bits that are mostly zero make ties.
    Buffer floats = Buffer.ofBits(arena, FLOAT32, 1 << 16, _ -> random.nextInt() & 0xfffff001);
    Buffer narrowed = apply(floats, FLOAT16, x -> x);
    for (int i = 0; i < floats.count(); i++) {
      float expected = Float.float16ToFloat(Float.floatToFloat16((float) floats.get(i)));
      assertEquals(expected, Float.float16ToFloat((short) narrowed.bits(i)));
    }
  }

  @Test
  void doublesAreRoundedToHalvesOnlyOnce() {
    // Just above a tie, by less than a float can hold.
    Buffer x = Buffer.of(arena, FLOAT64, 16, i -> 1 + (i % 2 == 0 ? 0x1p-11 : 0x1p-8) + 0x1p-40);
    assertThat(apply(x, FLOAT16, v -> v).bits(0)).isEqualTo(0x3c01);
    assertThat(apply(x, BFLOAT16, v -> v).bits(1)).isEqualTo(0x3f81);
  }

  @Test
  void unsignedLongsConvertByValue() {
    Buffer x = Buffer.ofBits(arena, UINT64, 1000, _ -> random.nextLong());
    Buffer doubles = apply(x, FLOAT64, v -> v);
    Buffer back = apply(doubles, UINT64, v -> v);
    for (int i = 0; i < x.count(); i++) {
      assertEquals(unsigned(x.bits(i)).doubleValue(), doubles.get(i));
      assertEquals(doubles.get(i), unsigned(back.bits(i)).doubleValue());
    }
  }

  private static BigInteger unsigned(long bits) {
    return new BigInteger(Long.toUnsignedString(bits));
  }

  @ParameterizedTest
  @EnumSource
  void everyCastKeepsSmallWholeNumbers(Element from) {
    Buffer numbers = Buffer.of(arena, FLOAT64, 67, i -> (double) i);
    Buffer source = apply(numbers, from, x -> x);
    for (Element to : Element.values()) {
      Buffer back = apply(apply(source, to, x -> x), FLOAT64, x -> x);
      boolean truth = from == Element.BOOL || to == Element.BOOL;
      for (int i = 0; i < numbers.count(); i++) {
        assertEquals(truth ? Math.min(i, 1) : i, back.get(i), 0, to.name());
      }
    }
  }

  /** Runs the vector loop, and checks that its twin, which a reversed output gets, agrees. */
  private Buffer apply(Buffer x, Element output, UnaryOperator<Expr> function) {
    Elementwise kernel =
        Elementwise.of("test", List.of(x.type()), output, v -> function.apply(v.get(0)));
    long[] sizes = {x.count()};
    Buffer y = Buffer.dirty(arena, output, x.count());
    Buffer twin = Buffer.dirty(arena, output, x.count());
    kernel.run(sizes, y.dense(sizes), x.dense(sizes));
    long last = twin.dense(sizes).skip(0, x.count() - 1).address();
    kernel.run(sizes, new Operand(last, new long[] {-output.size()}), x.dense(sizes));
    for (long i = 0; i < x.count(); i++) {
      boolean bothNan =
          output.stored().isFloating()
              && Double.isNaN(y.get(i))
              && Double.isNaN(twin.get(x.count() - 1 - i));
      if (!bothNan) {
        assertEquals(twin.bits(x.count() - 1 - i), y.bits(i));
      }
    }
    return y;
  }
}
