package dev.balboa.numerics;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.convolve;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A view that lies outside the heap and is shared among threads gives what its copy gives. */
class LargeViewsTest {
  private static final int ROWS = 259;
  private static final int COLUMNS = 133;

  private static final Map<String, UnaryOperator<Tensor>> CALLS =
      Map.ofEntries(
          Map.entry("where", x -> where(x.gt(3), x, x.flip(0))),
          Map.entry("cast", x -> x.cast(DType.INT16)),
          Map.entry("sum", x -> x.sum(0)),
          Map.entry("mean", x -> x.mean(1)),
          Map.entry("var", x -> x.var(0)),
          Map.entry("argmax", x -> x.argmax(1)),
          Map.entry("cumulativeSum", x -> x.cumulativeSum(0)),
          Map.entry("softmax", x -> x.softmax(1)),
          Map.entry("sort", x -> x.sort(0)),
          Map.entry("take", x -> x.take(arange(ROWS).mul(7).remainder(ROWS), 0)),
          Map.entry("mask", x -> x.get(x.gt(3))),
          Map.entry("scatter", x -> x.at(arange(ROWS).floorDivide(ROWS - 1)).add(x)),
          Map.entry("set", x -> x.at("::-1, 1:").set(x.get(":, :-1"))),
          Map.entry("concat", x -> concat(List.of(x, x), 1).pad(new long[][] {{1, 0}, {0, 2}})),
          Map.entry("matmul", x -> x.transpose().matmul(x)),
          Map.entry("matvec", x -> x.matmul(x.get("0"))),
          Map.entry("convolve", x -> convolve(x.get(":, 0"), x.get("0"))),
          Map.entry("fft", x -> Fft.rfft(x).real()),
          Map.entry("compiled", jit((Tensor x) -> x.mul(x).add(x.flip(1)).sum(1))::apply));

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "INT8"})
  void everyKernelFollowsTheStrides(DType type) {
    // Small whole numbers, whose sums are the same in any order.
    Tensor base = rng(3).integers(0, 8, Shape.of(2 * ROWS, 2 * ROWS)).cast(type);
    Tensor block = base.get(":259, :133");
    List<Tensor> views =
        List.of(
            base.get("5:138, 1:260").transpose(),
            base.get("::2, 1:400:3"),
            block.flip(),
            block.get("0").broadcastTo(ROWS, COLUMNS),
            block.get(":, :1").broadcastTo(ROWS, COLUMNS));
    for (Tensor view : views) {
      Tensor copy = tensor(view.longs()).cast(type).reshape(view.shape());
      CALLS.forEach(
          (name, call) -> scope(() -> Expect.close(call.apply(copy), call.apply(view), name)));
    }
  }
}
