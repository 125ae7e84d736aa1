package dev.balboa;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT16;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;
import static dev.balboa.DType.UINT8;
import static dev.balboa.testing.Expect.exactly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.math.BigInteger;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Promotion, weak scalars, and values at the limits of each type. */
@Tag("kernels")
class TypesTest {
  @ParameterizedTest
  @CsvSource({
    "BOOL, UINT8, UINT8",
    "INT8, UINT8, INT16",
    "INT8, UINT16, INT32",
    "INT32, UINT16, INT32",
    "INT16, UINT32, INT64",
    "INT8, UINT64, FLOAT64",
    "UINT8, UINT32, UINT32",
    "INT64, FLOAT16, FLOAT16",
    "UINT64, FLOAT32, FLOAT32",
    "FLOAT16, BFLOAT16, FLOAT32",
    "BFLOAT16, FLOAT64, FLOAT64"
  })
  void pairsPromote(DType a, DType b, DType expected) {
    assertThat(ones(a, 2).add(ones(b)).dtype()).isEqualTo(expected);
    assertThat(ones(b, 2).mul(ones(a)).dtype()).isEqualTo(expected);
    assertThat(concat(List.of(ones(a, 1), ones(b, 1)), 0).dtype()).isEqualTo(expected);
  }

  @Test
  void javaScalarsAreWeak() {
    assertThat(ones(FLOAT16, 2).mul(0.5).dtype()).isEqualTo(FLOAT16);
    assertThat(ones(INT8, 2).add(1).dtype()).isEqualTo(INT8);
    assertThat(ones(DType.INT16, 2).mul(0.5).dtype()).isEqualTo(FLOAT32);
    assertThat(ones(INT32, 2).mul(0.5).dtype()).isEqualTo(FLOAT64);
    assertThat(ones(INT64, 2).mul(0.5).dtype()).isEqualTo(FLOAT64);
    assertThat(ones(BOOL, 2).add(1).dtype()).isEqualTo(INT64);
    exactly(ones(UINT8).div(1024), FLOAT32, Shape.scalar(), 0x1p-10);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ones(INT8).add(128))
        .withMessageContainingAll("add", "128", "int8");
    assertThatIllegalArgumentException().isThrownBy(() -> ones(UINT64).maximum(-1));
  }

  @Test
  void longsThatNoDoubleHoldsStayExact() {
    long odd = (1L << 53) + 1;
    Tensor x = tensor(odd, odd - 1);
    assertThat(x.add(2).toLongArray()).containsExactly(odd + 2, odd + 1);
    assertThat(x.sum().toLongArray()).containsExactly(2 * odd - 1);
    assertThat(x.eq(odd).toBooleanArray()).containsExactly(true, false);
    assertThat(x.argmin().item()).isEqualTo(1);
    assertThat(x.sort().toLongArray()).containsExactly(odd - 1, odd);
    assertThat(x.matmul(tensor(1L, 0L)).toLongArray()).containsExactly(odd);
    assertThat(tensor((1 << 24) + 1).gt(0x1p24 + 0.5).item()).isEqualTo(1);
  }

  @Test
  void unsignedValuesPastTheSignBitKeepTheirOrder() {
    Tensor x = tensor(-1L, 1L, Long.MIN_VALUE).cast(UINT64).tile(6);
    assertThat(x.max().toLongArray()).containsExactly(-1);
    assertThat(x.min().toLongArray()).containsExactly(1);
    assertThat(x.gt(1).sum().item()).isEqualTo(12);
    assertThat(x.uniqueValues().toDoubleArray()).containsExactly(1, 0x1p63, 0x1p64);
    assertThat(x.floorDivide(2).getLong(0)).isEqualTo(Long.MAX_VALUE);
    assertThat(x.eq(tensor(-1L)).any().item()).isZero();
    assertThat(x.gt(tensor(Long.MAX_VALUE)).sum().item()).isEqualTo(12);
    assertThat(tensor(-1).cast(UINT32).add(tensor(1).cast(UINT32)).item()).isZero();
    assertThat(tensor(-1).cast(UINT32).item()).isEqualTo(0x1p32 - 1);
  }

  @Test
  void longSumsOfNarrowFloatsKeepCounting() {
    assertThat(ones(FLOAT16, 60_000).sum().item()).isEqualTo(60_000);
    assertThat(ones(FLOAT16, 100_000, 2).mean(0).toDoubleArray()).containsOnly(1);
    assertThat(ones(BFLOAT16, 1, 4096).matmul(ones(BFLOAT16, 4096, 2)).toDoubleArray())
        .containsOnly(4096);
    assertThat(ones().broadcastTo(1 << 25).sum().item()).isEqualTo(0x1p25);
    Tensor tenths = full(Shape.of(2, 1 << 21), 0.1);
    assertThat(tenths.matmul(tenths.transpose()).getDouble(0, 1) / (0x1p21 * 0.1f * 0.1f))
        .isCloseTo(1, within(1e-4));
    assertThat(tenths.cumulativeSum(1).getDouble(1, -1) / (0x1p21 * 0.1f))
        .isCloseTo(1, within(1e-7));
  }

  @Test
  void floatsFloorDivideThroughTheExactRemainder() {
    assertThat(tensor(1.0).floorDivide(0.1).item()).isEqualTo(9);
    assertThat(tensor(Long.MIN_VALUE).floorDivide(-1).toLongArray())
        .containsExactly(Long.MIN_VALUE);
  }

  @Test
  void nextAfterStepsInTheTensorsOwnType() {
    assertThat(tensor(1f, 0f, -1f, Float.POSITIVE_INFINITY).nextAfter(-1).toFloatArray())
        .containsExactly(Math.nextDown(1f), -Float.MIN_VALUE, -1f, Float.MAX_VALUE);
    assertThat(tensor(-1.0).nextAfter(0).item()).isEqualTo(Math.nextUp(-1.0));
    assertThat(tensor(1f, 0f).cast(FLOAT16).nextAfter(2).toDoubleArray())
        .containsExactly(1 + 0x1p-10, 0x1p-24);
    assertThat(ones(BFLOAT16).nextAfter(2).item()).isEqualTo(1 + 0x1p-7);
    assertThat(tensor(-0.0, 0.0).signBit().toBooleanArray()).containsExactly(true, false);
  }

  @Test
  void typesKnowTheirLimits() {
    assertThat(UINT64.iinfo().max()).isEqualTo(new BigInteger("18446744073709551615"));
    assertThat(INT8.iinfo().min()).isEqualTo(-128);
    assertThat(FLOAT32.finfo().eps()).isEqualTo(Math.ulp(1f));
    assertThat(List.of(INT32.canCast(FLOAT64), UINT8.canCast(FLOAT16), UINT8.canCast(INT16)))
        .containsOnly(true);
    assertThat(List.of(INT32.canCast(FLOAT32), FLOAT16.canCast(BFLOAT16), INT8.canCast(UINT64)))
        .containsOnly(false);
  }
}
