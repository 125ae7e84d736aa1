package dev.balboa.kernels;

import static dev.balboa.kernels.formula.Element.FLOAT32;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.FloorDivision;
import dev.balboa.kernels.formula.Logarithms;
import dev.balboa.kernels.formula.Powers;
import dev.balboa.kernels.formula.ScalarMath;
import dev.balboa.kernels.formula.Trigonometry;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds powers, angles and division at their special and exact cases, against the JDK's. */
@Tag("kernels")
class BinaryFormulasTest {
  private static final double[] SPECIAL = {
    0,
    0.5,
    1,
    2,
    3,
    1e-40,
    1e-310,
    3e38,
    1e308,
    0x1p23 + 1,
    0x1p52 + 1,
    Double.POSITIVE_INFINITY,
    Double.NaN
  };

  private final Arena arena = Arena.ofConfined();
  private final Random random = new Random(5);

  @AfterEach
  void free() {
    arena.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void specialValuesAreThoseOfC(Element type) {
    int each = 2 * SPECIAL.length;
    Buffer x = Buffer.of(arena, type, (long) each * each, i -> special(i / each));
    Buffer y = Buffer.of(arena, type, x.count(), i -> special(i % each));
    check(x, y, Powers::pow, ScalarMath::pow, 2);
    check(x, y, Powers::hypot, Math::hypot, 2);
    check(x, y, Trigonometry::atan2, Math::atan2, 3);
    check(x, y, FloorDivision::truncatedRemainder, (a, b) -> a % b, 0);
  }

  private static double special(long index) {
    return SPECIAL[(int) index / 2] * (index % 2 == 0 ? 1 : -1);
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void resultsThatTheTypeHoldsAreExact(Element type) {
    int bits = type == FLOAT32 ? 24 : 53;
    Buffer power = Buffer.of(arena, type, 20_000, i -> 1 + (double) (i % 12));
    Buffer root =
        Buffer.of(
            arena,
            type,
            power.count(),
            i -> (double) random.nextLong(1, 1L << (int) (bits / power.get(i))));
    check(root, power, Powers::pow, StrictMath::pow, 0);
    Buffer small = Buffer.of(arena, type, 4000, _ -> (double) random.nextLong(1, 1L << (bits / 3)));
    check(small, small, (a, _) -> Powers.cbrt(a.mul(a).mul(a)), (a, _) -> a, 0);
    check(small, small, (a, _) -> Powers.pow(a.mul(a), a.like(1.5)), (a, _) -> a * a * a, 0);
    Buffer digits = Buffer.of(arena, type, type == FLOAT32 ? 11 : 23, i -> (double) i);
    check(digits, digits, (a, _) -> Logarithms.log10(Powers.pow(a.like(10), a)), (a, _) -> a, 0);
    Buffer exponents = Buffer.of(arena, type, 276, i -> i - 149.0);
    check(
        exponents, exponents, (a, _) -> Logarithms.log2(Powers.pow(a.like(2), a)), (a, _) -> a, 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void remaindersOfFloatsAreExact(Element type) {
    Buffer y = Buffer.of(arena, type, 20_000, _ -> random.nextGaussian());
    Buffer x =
        Buffer.of(
            arena, type, y.count(), i -> y.get(i) * (random.nextInt() >> (i % 32)) / (1 + i % 2));
    check(x, y, FloorDivision::truncatedRemainder, (a, b) -> a % b, 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"INT32", "INT64", "UINT64"})
  void integersDivideExactly(Element type) {
    Buffer x =
        Buffer.ofBits(
            arena, type, 40_000, i -> anyInteger(type, i % 50 == 0 ? 0 : random.nextInt(64)));
    // Whole vectors of small divisors come first, and then ones with a rare lane among them.
    Buffer y =
        Buffer.ofBits(
            arena, type, x.count(), i -> anyInteger(type, random.nextInt(i < 30_000 ? 26 : 0, 64)));
    boolean signed = type != Element.UINT64;
    checkIntegers(x, y, FloorDivision::quotient, signed ? Math::floorDiv : Long::divideUnsigned);
    checkIntegers(
        x, y, FloorDivision::remainder, signed ? Math::floorMod : Long::remainderUnsigned);
    checkIntegers(
        x,
        y,
        FloorDivision::truncatedRemainder,
        signed ? (a, b) -> a % b : Long::remainderUnsigned);
  }

  private long anyInteger(Element type, int shift) {
    long bits = random.nextInt(20) == 0 ? Long.MIN_VALUE - random.nextInt(2) : random.nextLong();
    return type == Element.UINT64
        ? bits >>> shift
        : bits >> (type.size() == 4 ? 32 + shift / 2 : shift);
  }

  @Test
  void rareLanesAreDoneOnceEvenInPlace() {
    long[] sizes = {37, 200};
    Buffer x =
        Buffer.of(
            arena, FLOAT32, 37 * 208, i -> random.nextInt(i < 3000 ? 150 : 2) == 0 ? 1e20 : i);
    Buffer y = Buffer.of(arena, FLOAT32, x.count(), x::get);
    Operand rows = y.dense(37, 208);
    Elementwise.of("sin", List.of(FLOAT32), FLOAT32, v -> Trigonometry.sin(v.get(0)))
        .run(sizes, rows, rows);
    for (long i = 0; i < x.count(); i++) {
      assertEquals(i % 208 < 200 ? Math.sin(x.get(i)) : x.get(i), y.get(i), 2e-7, "at " + i);
    }
  }

  private void check(
      Buffer x, Buffer y, BinaryOperator<Expr> ours, DoubleBinaryOperator exact, double ulps) {
    Buffer result = apply(x, y, ours);
    for (long i = 0; i < x.count(); i++) {
      double wide = exact.applyAsDouble(x.get(i), y.get(i));
      double expected = x.type() == FLOAT32 ? (float) wide : wide;
      String place = "at " + x.get(i) + " and " + y.get(i);
      if (expected == 0 || !Double.isFinite(expected)) {
        assertEquals(expected, result.get(i), place);
      } else {
        double ulp = x.type() == FLOAT32 ? Math.ulp((float) expected) : Math.ulp(expected);
        assertEquals(expected, result.get(i), ulps * ulp, place);
      }
    }
  }

  private void checkIntegers(
      Buffer x, Buffer y, BinaryOperator<Expr> ours, LongBinaryOperator exact) {
    Buffer result = apply(x, y, ours);
    int spare = Long.SIZE - Byte.SIZE * x.type().size();
    for (long i = 0; i < x.count(); i++) {
      long a = x.bits(i) << spare >> spare;
      long b = y.bits(i) << spare >> spare;
      long expected = b == 0 ? 0 : exact.applyAsLong(a, b);
      assertEquals(expected << spare, result.bits(i) << spare, () -> a + " by " + b);
    }
  }

  private Buffer apply(Buffer x, Buffer y, BinaryOperator<Expr> function) {
    Element type = x.type();
    long[] sizes = {x.count()};
    Buffer result = Buffer.dirty(arena, type, x.count());
    Elementwise.of("test", List.of(type, type), type, v -> function.apply(v.get(0), v.get(1)))
        .run(sizes, result.dense(sizes), x.dense(sizes), y.dense(sizes));
    return result;
  }
}
