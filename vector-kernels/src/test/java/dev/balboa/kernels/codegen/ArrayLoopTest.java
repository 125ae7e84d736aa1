package dev.balboa.kernels.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.formula.Trigonometry;
import dev.balboa.kernels.machine.Memory;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The stand-in must give the bits of the scalar twin, which other tests compare with exact values.
 */
class ArrayLoopTest {
  private static final int BYTES = 1 << 18;
  private static final int[] WIDTHS = {4, 48, 512, 1040};

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BOOL")
  void mapsAgreeWithTheTwin(Element type) {
    Codelet codelet =
        Codelet.of(
            List.of(type, type),
            type,
            x -> List.of(mixed(x.get(0), x.get(1)), x.get(0).add(x.get(1))));
    compare(FormulaLoops.scalarMap("map", codelet), ArrayLoop.map(codelet), type.size(), 2, 4);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BOOL")
  void foldsAgreeWithTheTwin(Element type) {
    Codelet step =
        Formula.of(List.of(type, type, type), type, x -> x.get(0).add(x.get(1).mul(x.get(2))))
            .codelet();
    compare(FormulaLoops.fold("fold", step, 1, 1, 0), ArrayLoop.fold(step), type.size(), 1, 3);
  }

  private static Expr mixed(Expr a, Expr b) {
    Expr chosen = a.lt(b).select(a.mul(a), b.sub(3));
    return a.lane().isFloating() ? Trigonometry.sin(chosen.mul(1e30)) : chosen.xor(a);
  }

  private static void compare(Loop twin, Loop standIn, int size, int outputs, int operands) {
    long memory = Memory.permanent((long) operands * BYTES);
    SplittableRandom random = new SplittableRandom(size);
    for (int trial = 0; trial < 24; trial++) {
      int columns = WIDTHS[trial % WIDTHS.length];
      long[] tile = new long[operands * Loop.FIELDS];
      for (int i = 0; i < operands; i++) {
        tile[i * Loop.FIELDS + Loop.ADDRESS] = memory + (long) i * BYTES;
        tile[i * Loop.FIELDS + Loop.COLUMN] = i >= outputs && random.nextInt(3) == 0 ? 0 : size;
        tile[i * Loop.FIELDS + Loop.ROW] = (long) random.nextInt(3) * columns * size;
        tile[i * Loop.FIELDS + Loop.DEPTH] = (long) random.nextInt(50) * size;
      }
      int rows = 1 + random.nextInt(12);
      byte[] given = new byte[operands * BYTES];
      random.nextBytes(given);
      for (int i = 0; i < given.length; i++) {
        given[i] &= (byte) 0xbf; // No float is then a NaN, whose bits Java leaves open.
      }
      assertThat(after(standIn, given, tile, rows, columns))
          .isEqualTo(after(twin, given, tile, rows, columns));
    }
  }

  private static byte[] after(Loop loop, byte[] given, long[] tile, int rows, int columns) {
    Memory.copy(given, 0, tile[Loop.ADDRESS], given.length);
    loop.run(tile, rows, columns, 3);
    byte[] result = new byte[given.length];
    Memory.copy(tile[Loop.ADDRESS], result);
    return result;
  }
}
