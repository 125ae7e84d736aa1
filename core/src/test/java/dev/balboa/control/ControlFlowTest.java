package dev.balboa.control;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static org.junit.jupiter.api.Assertions.*;

import dev.balboa.Balboa;
import dev.balboa.LoopOptions;
import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Variable;
import dev.balboa.graph.Context;
import dev.balboa.graph.XlaContext;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.testing.Expect;
import dev.balboa.testing.TfSession;
import dev.balboa.testing.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The edges of cond, whileLoop and scan: errors, limits, sizes and scopes. */
class ControlFlowTest {
  private static final Tensor ANY = placeholder("x", FLOAT64, -1);
  private static final Tensor X = tensor(1.0, 2.0, 3.0);
  private static final List<Tensor> SAMPLES = List.of(X, X.get(":1"), tensor(-1.0, 0.5));

  record Pair(Tensor count, List<Tensor> parts) {
    Pair(Tensor part) {
      this(tensor(0L), List.of(X, part));
    }
  }

  /** Checks a message eagerly, under a trace and under vmap. */
  private static void refusedEverywhere(Function<Tensor, Object> f, String... words) {
    Errors.mention(() -> f.apply(X), words);
    refusedWhenRecorded(f, words);
  }

  private static void refusedWhenRecorded(Function<Tensor, Object> f, String... words) {
    Errors.mention(() -> trace(f, placeholder("x", FLOAT64, 3)), words);
    Errors.mention(() -> vmap(f).apply(stack(List.of(X, X.neg()), 0)), words);
  }

  private static Function<Tensor, Object> branches(UnaryOperator<Pair> other) {
    return x -> cond(x.sum().gt(0), () -> new Pair(x), () -> other.apply(new Pair(x)));
  }

  private static Function<Tensor, Object> loop(UnaryOperator<Pair> step) {
    return x -> whileLoop(_ -> x.sum().gt(0), step, new Pair(x));
  }

  private static Function<Tensor, Object> scanned(UnaryOperator<Pair> step) {
    return x -> scan((s, row) -> new Scanned<>(step.apply(s), row), new Pair(x), x);
  }

  @Test
  void aDifferenceIsNamedByItsLeaf() {
    Map<String, UnaryOperator<Pair>> changes =
        Map.of(
            "float32", p -> new Pair(p.parts().get(1).cast(FLOAT32)),
            "[2]", p -> new Pair(p.parts().get(1).get(":2")),
            "[3, 1]", p -> new Pair(p.parts().get(1).expandDims(1)));
    changes.forEach((word, change) -> {
      refusedWhenRecorded(branches(change), "cond", "\"parts/1\"", word);
      refusedEverywhere(loop(change), "whileLoop", "\"parts/1\"", word);
      refusedEverywhere(scanned(change), "scan", "\"parts/1\"", word);
    });
    UnaryOperator<Pair> shorter = p -> new Pair(p.count(), List.of(X));
    refusedWhenRecorded(branches(shorter), "cond", "parts");
    refusedEverywhere(loop(shorter), "whileLoop", "parts");
    refusedEverywhere(scanned(shorter), "scan", "parts");
  }

  @Test
  void badPredicatesSequencesAndOptionsAreRefused() {
    refusedEverywhere(x -> cond(x.gt(0), () -> x, () -> x), "cond", "scalar");
    refusedEverywhere(x -> whileLoop(Tensor::sum, s -> s, x), "whileLoop", "bool");
    refusedEverywhere(
        x -> scan(Scanned::new, x, List.of(x, x.get(":2"))), "scan", "\"1\"", "length");
    refusedEverywhere(x -> scan(Scanned::new, x, x.sum()), "scan", "scalar");
    refusedEverywhere(x -> scan(Scanned::new, x, List.of()), "scan", "no tensor");
    refusedEverywhere(
        x -> scan(Scanned::new, x, x, LoopOptions.defaults().varyingSize("y", 0)), "\"y\"");
    refusedEverywhere(
        x -> scan(Scanned::new, x, x, LoopOptions.defaults().varyingSize("", 1)), "axis");
    Errors.mention(() -> LoopOptions.defaults().maxIterations(-1), "maxIterations");
  }

  @Test
  void whatATraceCannotKnowIsCheckedInEachRun() {
    var grows = trace(x -> whileLoop(s -> s.sum().lt(9), s -> concat(List.of(s, s), 0), x), ANY);
    Errors.mention(() -> grows.apply(X), "whileLoop", "varyingSize");
    var unequal = trace(x -> scan(Scanned::new, 0, List.of(x, X)).output(), ANY);
    Errors.mention(() -> unequal.apply(X.get(":2")), "scan", "length");
    Function<Tensor, Tensor> ragged =
        x -> scan((Integer s, Tensor n) -> new Scanned<>(s, arange(n)), 0, x.cast(INT64)).output();
    Errors.mention(() -> ragged.apply(X), "scan", "cannot be stacked");
    Errors.mention(() -> trace(ragged, ANY).apply(X), "scan", "cannot be stacked");
  }

  @Test
  @Tag("full")
  void aLimitEndsLoopsAndScans() {
    for (long most : new long[] {0, 2, 5}) {
      LoopOptions limit = LoopOptions.defaults().maxIterations(most);
      Function<Tensor, Tensor> doubled = x -> whileLoop(_ -> tensor(true), s -> s.mul(2), x, limit);
      Function<Tensor, Tensor> squares =
          x ->
              scan((Integer s, Tensor row) -> new Scanned<>(s, row.square()), 0, x, limit).output();
      Expect.close(X.mul(1 << most), doubled.apply(X), "whileLoop");
      Expect.close(X.square().get(":" + most), squares.apply(X), "scan");
      Forms.agree(
          "at most " + most,
          x ->
              List.of(
                  doubled.apply(x),
                  squares.apply(x),
                  grad(y -> doubled.apply(y).sum().add(squares.apply(y).sum()), x)),
          ANY,
          SAMPLES);
    }
  }

  @Test
  void aLimitCountsTheTripsBeforeRowsPart() {
    Function<Tensor, Tensor> f =
        x ->
            whileLoop(
                s -> s.lt(7), s -> s.add(x), tensor(0.0), LoopOptions.defaults().maxIterations(5));
    Expect.exactly(vmap(f).apply(X), FLOAT64, Shape.of(3), 5, 8, 9);
  }

  @Test
  void noGradientFlowsWhereThatIsAsked() {
    Function<Tensor, Tensor> f =
        x ->
            whileLoop(
                    s -> s.abs().sum().lt(9),
                    s -> s.mul(2),
                    x,
                    LoopOptions.defaults().withoutGradient())
                .mul(x)
                .sum();
    Expect.close(X.mul(2), grad(f, X), "eager");
    Expect.close(X.mul(2), grad(trace(f, ANY), X), "traced");
  }

  /** Each step drops the first element, and multiplies the rest by it. */
  private static Tensor product(Tensor x) {
    return whileLoop(
            s -> s.shapeTensor().get("0").gt(1),
            s -> concat(List.of(s.get("1:2").mul(s.get("0")), s.get("2:")), 0),
            x,
            LoopOptions.defaults().varyingSize("", 0))
        .sum();
  }

  @Test
  @Tag("full")
  void aStateMayShrinkUnderEveryTransform() {
    Function<Tensor, Tensor> traced = trace(ControlFlowTest::product, ANY);
    Expect.exactly(grad(traced, X), FLOAT64, Shape.of(3), 6, 3, 2);
    Expect.exactly(hessian(traced, X), FLOAT64, Shape.of(3, 3), 0, 3, 2, 3, 0, 1, 2, 1, 0);
    assertEquals(18, jvp(traced, X, X).tangent().item());
    Expect.exactly(vmap(traced).apply(stack(List.of(X, X.neg()), 0)), FLOAT64, Shape.of(2), 6, -6);
    Forms.agree(
        "product", x -> List.of(product(x), hessian(ControlFlowTest::product, x)), ANY, SAMPLES);
  }

  @Test
  @Tag("full")
  void aScanMayGrowItsState() {
    Function<Tensor, Tensor> f =
        x ->
            scan(
                    (Tensor s, Tensor row) ->
                        new Scanned<>(concat(List.of(row.reshape(1), s), 0), s.sum()),
                    zeros(FLOAT64, 0),
                    x,
                    LoopOptions.defaults().varyingSize("", 0))
                .output();
    Expect.exactly(f.apply(X), FLOAT64, Shape.of(3), 0, 1, 3);
    Forms.agree("sums", x -> List.of(f.apply(x), jacobian(f, x)), ANY, SAMPLES);
  }

  @Test
  void rowsThatEndApartCannotChangeSize() {
    Function<Tensor, Tensor> f =
        x ->
            whileLoop(
                s -> s.sum().lt(9),
                s -> concat(List.of(s, s), 0),
                x,
                LoopOptions.defaults().varyingSize("", 0));
    Errors.mention(() -> vmap(f).apply(X.expandDims(1)), "vmap", "one trip count");
  }

  private static List<Tensor> recur(Tensor x) {
    Function<Tensor, Scanned<Tensor, Tensor>> f =
        y -> scan((s, row) -> new Scanned<>(s.add(row), s.mul(row)), y.sum(0).add(1), y);
    Scanned<Tensor, Tensor> last = f.apply(x);
    return List.of(last.state(), last.output(), grad(y -> f.apply(y).state().square().sum(), x));
  }

  @Test
  @Tag("full")
  void aScanOfNoRowsGivesItsFirstStateAndEmptyStacks() {
    Tensor none = zeros(FLOAT64, 0, 2);
    List<Tensor> expected = List.of(tensor(1.0, 1.0), none, none);
    Traced<Tensor, List<Tensor>> unknown =
        trace(ControlFlowTest::recur, placeholder("x", FLOAT64, -1, -1));
    for (List<Tensor> results : List.of(recur(none), unknown.apply(none))) {
      Forms.same(expected, results.stream().map(Values::of).toList(), "no rows");
    }
    Forms.agree("no rows", ControlFlowTest::recur, placeholder("x", FLOAT64, -1, 2), List.of(none));
    for (ControlFlow form : ControlFlow.values()) {
      try (TfSession session = new TfSession(unknown, form)) {
        Errors.mention(() -> session.apply(List.of(none)), "empty list");
      }
    }
  }

  @Test
  @Tag("full")
  void derivativesOfALoopThatMakesNoTripsExport() {
    Function<Tensor, Tensor> curved =
        x -> whileLoop(s -> s.sum().gt(2), s -> s.sin().mul(x).tanh().mul(0.5), x).square().sum();
    Function<Tensor, Tensor> linear = x -> whileLoop(s -> s.sum().gt(2), s -> s.mul(0.5), x).sum();
    for (Function<Tensor, Tensor> f : List.of(curved, linear)) {
      Forms.agree(
          "hessian",
          x -> List.of(hessian(f, x), vmap(hessian(f)).apply(stack(List.of(x, x.neg()), 0))),
          ANY,
          SAMPLES);
    }
  }

  /**
   * TensorFlow's optimiser makes 2x of x + x, with a constant that it may tie to the wrong branch.
   */
  @Test
  @Tag("full")
  void aSumOfEqualTermsSurvivesTensorFlowsOptimiser() {
    List<UnaryOperator<Tensor>> sums =
        List.of(
            s -> s.add(s),
            s -> s.add(s.mul(1)),
            s -> s.add(s.neg().neg()),
            s -> s.add(s.sum().mul(0).add(s)));
    LoopOptions twice = LoopOptions.defaults().maxIterations(2);
    for (UnaryOperator<Tensor> sum : sums) {
      UnaryOperator<Tensor> f = s -> sum.apply(s).sin();
      Forms.agree(
          "branch " + sums.indexOf(sum),
          x -> List.of(cond(x.sum().gt(0), () -> f.apply(x), x::cos)),
          ANY,
          SAMPLES);
      Forms.agree(
          "loop " + sums.indexOf(sum),
          x -> List.of(whileLoop(s -> s.sum().gt(0), f, x, twice)),
          ANY,
          SAMPLES);
    }
  }

  @Test
  @Tag("full")
  void nestedRowsOfUnknownSizeTakeTheirOwnBranches() {
    Function<Tensor, Tensor> f = x -> cond(x.sum().gt(0), x::square, x::neg);
    // In the first group no row takes the second branch.
    Tensor x = tensor(1.0, 2, 3, 4, 5, 6, -7, -8).reshape(2, 2, 2, 1).mul(X);
    Function<Tensor, Tensor> nested = vmap(vmap(vmap(trace(f, ANY))));
    Expect.close(where(x.gt(0), x.square(), x.neg()), nested.apply(x), "values");
    Expect.close(where(x.gt(0), x.mul(2), -1.0), grad(y -> nested.apply(y).sum(), x), "gradient");
    Forms.agree(
        "nested rows",
        y ->
            List.of(
                vmap(vmap(f)).apply(y), vmap(grad((Tensor z) -> vmap(f).apply(z).sum())).apply(y)),
        placeholder("x", FLOAT64, -1, -1, -1),
        List.of(x.reshape(2, 4, 3), x.reshape(4, 2, 3)));
  }

  @Test
  @Tag("full")
  void vmapTakesNoRows() {
    Function<Tensor, Tensor> f =
        x -> whileLoop(s -> s.sum().lt(9), s -> cond(s.sum().gt(0), () -> s.mul(2), s::exp), x);
    Tensor none = zeros(FLOAT64, 0, 2);
    Forms.agree(
        "no rows",
        x -> List.of(vmap(f).apply(x), vmap(grad((Tensor y) -> f.apply(y).sum())).apply(x)),
        placeholder("x", FLOAT64, -1, 2),
        List.of(none));
    Expect.close(none, vmap(f).apply(none), "shape");
  }

  /** Large tensors have native blocks, which a scope hands out again as soon as it ends. */
  @Test
  void scopesMayLieInsideAndOutside() {
    for (long size : new long[] {3, 40_000}) {
      Tensor x = linspace(0.1, 1, size).cast(FLOAT64);
      Function<Tensor, Tensor> plain = y -> scoped(y, Supplier::get);
      Function<Tensor, Tensor> scoped = y -> scoped(y, Balboa::scope);
      List<Function<Tensor, Tensor>> forms = new ArrayList<>(List.of(scoped));
      scope(() -> {
        forms.add(trace(scoped, ANY));
      });
      for (Function<Tensor, Tensor> f : forms) {
        Expect.close(plain.apply(x), scope(x, f), "value");
        Expect.close(grad(plain, x), scope(x, grad(f)), "grad in a scope");
        Expect.close(grad(plain, x), grad(y -> scope(y, f), x), "a scope in grad");
        Expect.close(grad(plain, x), scope(x.expandDims(0), vmap(grad(f))).squeeze(0), "vmap");
        Expect.close(jvp(plain, x, x).tangent(), scope(() -> jvp(f, x, x)).tangent(), "jvp");
      }
    }
  }

  private static Tensor scoped(Tensor x, Function<Supplier<Tensor>, Tensor> scope) {
    UnaryOperator<Tensor> step =
        s ->
            scope.apply(() -> cond(s.mean().gt(1), () -> s.mul(tensor(1.5)), () -> s.add(x.sin())));
    Tensor grown = scope.apply(() -> whileLoop(s -> s.mean().lt(2), step, x.cos()));
    return scan(
            (Tensor s, Tensor row) -> new Scanned<>(step.apply(s), scope.apply(() -> s.mul(row))),
            grown,
            tensor(1.0, 2.0))
        .output()
        .mean();
  }

  @Test
  void anExceptionLeavesNothingBehind() {
    Variable count = variable(tensor(0.0));
    List<Tensor> leaked = new ArrayList<>();
    UnaryOperator<Tensor> failing =
        x ->
            nameScope(
                "doomed",
                () -> {
                  XlaContext.create("xla").enter();
                  count.assignAdd(tensor(1.0));
                  leaked.add(x.sin());
                  throw new ArithmeticException("on purpose");
                });
    List<UnaryOperator<Tensor>> places =
        List.of(
            x -> cond(x.sum().gt(0), () -> x, () -> failing.apply(x)),
            x ->
                whileLoop(
                    s -> s.sum().lt(9),
                    s -> cond(s.sum().gt(0), () -> failing.apply(s), () -> s),
                    x),
            x -> scan((s, row) -> new Scanned<>(s, grad(failing, row)), x, x).state());
    for (UnaryOperator<Tensor> place : places) {
      Errors.mention(() -> trace(place, ANY), "on purpose");
      Errors.mention(() -> trace(vmap(place), placeholder("x", FLOAT64, -1, 2)), "on purpose");
      Traced<Tensor, Tensor> recovered =
          trace(
              x -> {
                Errors.mention(() -> place.apply(x), "on purpose");
                Errors.mention(() -> leaked.getLast().neg(), "has ended");
                assertEquals(Optional.empty(), Context.current());
                return named("after", x.add(count.value()));
              },
              ANY);
      Expect.close(X, recovered.graph().run(Map.of("x", X), List.of("after")).getFirst(), "");
      assertEquals(Optional.empty(), Context.current());
      assertEquals(0, count.value().item());
      assertEquals(6, cond(tensor(true), X::sum, () -> X).item());
    }
  }
}
