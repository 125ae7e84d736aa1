package dev.balboa.control;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.LoopOptions;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Programs with branches and loops, under every transform. Run eagerly they are plain Java, whose
 * gradients are checked against finite differences; all else must equal that.
 */
@Tag("broad")
@Tag("full")
class ProgramsTest {
  private static final Tensor WEIGHTS = rng(1).standardNormal(FLOAT64, 3, 3).mul(0.5);
  private static final Tensor TABLE = rng(2).standardNormal(FLOAT64, 50, 3);

  /** Takes a float64 [?, 3]. */
  record Program(String name, Function<Tensor, Tensor> function) {
    Tensor loss(Tensor x) {
      return function.apply(x).mul(0.3).sin().sum();
    }

    Tensor slope(Tensor x) {
      return grad(this::loss, x).mul(x.cos()).sum();
    }

    @Override
    public String toString() {
      return name;
    }
  }

  record Counted(Tensor count, Tensor x) {}

  static List<Program> programs() {
    return List.of(
        new Program("a loop", ProgramsTest::grow),
        new Program("zero trips", x -> whileLoop(s -> s.abs().sum().lt(0), s -> s.mul(x), x)),
        new Program("a cond", ProgramsTest::fold),
        new Program("a cond in a loop", x -> repeat(3, x, s -> fold(s.sub(x.mul(0.7))))),
        new Program("a loop in a cond", x -> cond(x.sum().gt(0), () -> grow(x), () -> x.sin())),
        new Program("nested loops", x -> repeat(2, x, s -> grow(s.mul(x).tanh()).mul(0.1))),
        new Program(
            "only constants",
            x -> cond(x.sum().gt(0), () -> tensor(2.0), () -> tensor(-3.0)).mul(x)),
        new Program("a constant state", x -> repeat(2, tensor(1.0), _ -> tensor(4.0)).mul(x)),
        new Program("a state from outside", x -> repeat(2, x.sin(), _ -> x)),
        new Program(
            "a predicate from outside the loop",
            x -> {
              Tensor positive = x.sum().gt(0);
              return repeat(2, x, s -> cond(positive, () -> x.cos(), () -> s.mul(x)));
            }),
        new Program("an untaken branch that would fail", ProgramsTest::guardedLookup),
        new Program(
            "an untaken branch with a NaN",
            x -> cond(x.sum().gt(0), () -> x.sum().sqrt(), () -> x.sum().neg().log())),
        new Program("scan", x -> recur(x, zeros(FLOAT64, 3))),
        new Program("scan of a batch", x -> recur(stack(List.of(x, x.sin()), 0), zerosLike(x))),
        new Program("scan in a loop", x -> repeat(2, x, s -> recur(s, x.mean(0)))),
        new Program(
            "a loop in a scan",
            x ->
                scan((s, row) -> new Scanned<>(s.add(row), grow(s.add(row))), x.sum(0), x)
                    .output()),
        new Program(
            "a limit", x -> whileLoop(s -> s.sum().lt(1e9), s -> s.sin().add(x), x, limit(3))),
        new Program(
            "a state that grows",
            x ->
                whileLoop(
                    s -> s.shapeTensor().get("0").lt(7),
                    s -> concat(List.of(s, s.get("-1:").mul(x.mean(0)).cos()), 0),
                    x,
                    LoopOptions.defaults().varyingSize("", 0))));
  }

  private static LoopOptions limit(long most) {
    return LoopOptions.defaults().maxIterations(most);
  }

  private static Tensor grow(Tensor x) {
    return whileLoop(s -> s.abs().sum().lt(20), s -> s.mul(1.5).add(x.mul(s.cos()).mul(0.1)), x);
  }

  private static Tensor fold(Tensor x) {
    return cond(x.sum().gt(0), () -> x.matmul(WEIGHTS).tanh(), () -> x.neg().mul(x.cos()));
  }

  private static Tensor repeat(long times, Tensor first, UnaryOperator<Tensor> step) {
    return whileLoop(
            s -> s.count().lt(times),
            s -> new Counted(s.count().add(1), step.apply(s.x())),
            new Counted(tensor(0L), first))
        .x();
  }

  private static Tensor guardedLookup(Tensor x) {
    Tensor row = where(x.sum().gt(0), 7, 1000).cast(INT64);
    return cond(row.lt(50), () -> TABLE.take(row, 0).mul(x), () -> x.square());
  }

  private static Tensor recur(Tensor steps, Tensor first) {
    Scanned<Tensor, Tensor> last =
        scan(
            (h, row) -> new Scanned<>(h.matmul(WEIGHTS).add(row).tanh(), h.mul(row)), first, steps);
    return last.output().add(last.state());
  }

  /** Three batch sizes, with sums of either sign. */
  private static List<Tensor> samples() {
    List<Tensor> samples = new ArrayList<>();
    for (long batch : new long[] {1, 2, 5}) {
      Tensor x = rng(batch).standardNormal(FLOAT64, batch, 3);
      samples.addAll(List.of(x, x.neg()));
    }
    return samples;
  }

  @ParameterizedTest
  @MethodSource("programs")
  @Execution(ExecutionMode.CONCURRENT)
  void bothExportsGiveTheEagerValuesAndGradients(Program program) {
    Forms.agree(
        program.name(),
        x -> List.of(program.function().apply(x), grad(program::loss, x), grad(program::slope, x)),
        placeholder("x", FLOAT64, -1, 3),
        samples());
  }

  @ParameterizedTest
  @MethodSource("programs")
  void gradientsMatchFiniteDifferencesEagerlyAndThroughAGraph(Program program) {
    for (Function<Tensor, Tensor> scalar :
        List.<Function<Tensor, Tensor>>of(program::loss, program::slope)) {
      Traced<Tensor, Tensor> traced = trace(scalar, placeholder("x", FLOAT64, -1, 3));
      for (Tensor x : samples()) {
        Tensor direction = rng(9).standardNormal(FLOAT64, x.shapeTensor());
        Tensor step = direction.mul(1e-6);
        double slope = scalar.apply(x.add(step)).sub(scalar.apply(x.sub(step))).item() / 2e-6;
        double allowed = 1e-5 * (1 + Math.abs(slope));
        assertEquals(slope, grad(scalar, x).mul(direction).sum().item(), allowed);
        assertEquals(slope, grad(traced, x).mul(direction).sum().item(), allowed);
        assertEquals(slope, jvp(traced, x, direction).tangent().item(), allowed);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("programs")
  @Execution(ExecutionMode.CONCURRENT)
  void vmapEqualsALoopInEveryOrderWithGradAndTrace(Program program) {
    Function<Tensor, Tensor> f = program.function();
    Function<Tensor, Tensor> traced = trace(f, placeholder("x", FLOAT64, -1, 3));
    Function<Tensor, List<Tensor>> mapped =
        x ->
            List.of(
                vmap(f).apply(x),
                vmap(traced).apply(x),
                vmap(grad(program::loss)).apply(x),
                grad(rows -> vmap(program::loss).apply(rows).sum(), x),
                vmap(grad(program::slope)).apply(x));
    Tensor mixed =
        rng(3).standardNormal(FLOAT64, 5, 2, 3).mul(tensor(1.0, 0.1, 3, 1, 9).reshape(5, 1, 1));
    List<Tensor> batches = List.of(mixed, mixed.abs().get(":2"), mixed.abs().neg().get(":1"));
    for (Tensor x : batches) {
      Function<Function<Tensor, Tensor>, Tensor> loop =
          g -> stack(x.unstack(0).stream().map(g).toList(), 0);
      Tensor gradients = loop.apply(grad(program::loss));
      Forms.same(
          List.of(
              loop.apply(f), loop.apply(f), gradients, gradients, loop.apply(grad(program::slope))),
          mapped.apply(x).stream().map(Values::of).toList(),
          "vmap");
    }
    Tensor nested = stack(List.of(mixed, mixed.flip(0).neg()), 0);
    Expect.close(
        stack(nested.unstack(0).stream().map(vmap(grad(program::loss))).toList(), 0),
        vmap(vmap(grad(program::loss))).apply(nested),
        "nested vmap");
    Forms.agree(
        "vmap of " + program.name(),
        x -> List.of(vmap(f).apply(x), vmap(grad(program::loss)).apply(x)),
        placeholder("x", FLOAT64, -1, 2, 3),
        batches);
  }
}
