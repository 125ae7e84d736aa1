package dev.balboa.control;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static org.junit.jupiter.api.Assertions.*;

import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Forward mode, pullbacks, Jacobians and custom gradients, against closed forms. */
class DerivativesTest {
  private static final Tensor X = tensor(0.5, -1.5, 2.0);
  private static final Tensor V = tensor(1.0, 2.0, -3.0);
  private static final Tensor ANY = placeholder("x", FLOAT64, -1);

  record Pair(Tensor a, Tensor b) {}

  /** A way to take the derivative of a function that acts on each element by itself. */
  record Way(String name, UnaryOperator<Function<Tensor, Tensor>> apply, int order) {
    @Override
    public String toString() {
      return name;
    }
  }

  static List<Way> ways() {
    return List.of(
        new Way("grad", f -> grad(x -> f.apply(x).sum()), 1),
        new Way("jvp", f -> x -> jvp(f, x, onesLike(x)).tangent(), 1),
        new Way("vjp", f -> x -> vjp(f, x).pullback().apply(onesLike(x)), 1),
        new Way("jacobian", f -> x -> jacobian(f, x).sum(0), 1),
        new Way("hessian", f -> x -> hessian(y -> f.apply(y).sum(), x).sum(1), 2),
        new Way("vmap", f -> x -> vmap(f).apply(x.expandDims(1)).squeeze(1), 0),
        new Way("trace", f -> trace(f, ANY), 0),
        new Way("scope", f -> x -> scope(x, f), 0),
        new Way("cond", f -> x -> cond(x.sum().gt(0), () -> f.apply(x), () -> f.apply(x)), 0),
        new Way("loop", f -> x -> once(f, x), 0),
        new Way(
            "scan",
            f ->
                x ->
                    scan((s, row) -> new Scanned<>(s, f.apply(row)), 0, x.expandDims(0))
                        .output()
                        .squeeze(0),
            0),
        new Way("custom", f -> customGradient(f, (x, _, g) -> vjp(f, x).pullback().apply(g)), 0));
  }

  private static Tensor once(Function<Tensor, Tensor> f, Tensor x) {
    return whileLoop(
            s -> s.a().lt(x.sum().mul(0).add(1)),
            s -> new Pair(s.a().add(1), f.apply(s.b())),
            new Pair(tensor(0.0), x))
        .b();
  }

  /** Derivative n of sin 2x is 2^n sin(2x + n pi / 2). */
  private static void checkNesting(Way... outermostFirst) {
    Function<Tensor, Tensor> f = x -> x.mul(2).sin();
    int order = 0;
    for (Way way : List.of(outermostFirst).reversed()) {
      f = way.apply().apply(f);
      order += way.order();
    }
    Tensor expected = X.mul(2).add(order * Math.PI / 2).sin().mul(1 << order);
    String context = Arrays.toString(outermostFirst);
    Expect.close(expected, f.apply(X), context);
    Expect.close(expected, trace(f, ANY).apply(X), "traced " + context);
  }

  @ParameterizedTest
  @MethodSource("ways")
  @Execution(ExecutionMode.CONCURRENT)
  void transformsNestInAnyOrder(Way outer) {
    List<Way> ways = ways();
    Random random = new Random(outer.name().hashCode());
    for (Way middle : ways) {
      checkNesting(outer, middle);
      for (Way inner : ways) {
        if (Boolean.getBoolean("allNestings") || random.nextInt(6) == 0) {
          checkNesting(outer, middle, inner);
        }
      }
    }
  }

  @Test
  void jvpAndVjpTakeTrees() {
    Function<Pair, List<Tensor>> f = p -> List.of(p.a().mul(p.b()), p.a(), V, p.b().argmax());
    var forward = jvp(f, new Pair(X, V), new Pair(V, X));
    Forms.same(List.of(X.mul(V), X, V, tensor(1L)), values(forward.value()), "value");
    Forms.same(
        List.of(V.square().add(X.square()), V, zerosLike(V), tensor(0L)),
        values(forward.tangent()),
        "tangent");
    var pullback = vjp(f, new Pair(X, V)).pullback();
    for (double scale : new double[] {1, -2}) {
      Pair gradient = pullback.apply(List.of(X.mul(scale), V, V, tensor(0L)));
      Expect.close(X.mul(V).mul(scale).add(V), gradient.a(), "a");
      Expect.close(X.square().mul(scale), gradient.b(), "b");
    }
  }

  private static List<Values> values(List<Tensor> tensors) {
    return tensors.stream().map(Values::of).toList();
  }

  @Test
  void aPullbackOutlivesItsScopeAndServesOtherThreadsAndTransforms() {
    List<Function<Tensor, Tensor>> kept = new ArrayList<>();
    scope(() -> {
      kept.add(vjp((Tensor x) -> x.exp().mul(V.add(1)), X.mul(2)).pullback());
    });
    Function<Tensor, Tensor> pullback = kept.getFirst();
    Tensor slope = X.mul(2).exp().mul(V.add(1));
    Expect.close(slope.mul(V), CompletableFuture.supplyAsync(() -> pullback.apply(V)).join(), "");
    Expect.close(slope.mul(V), trace(pullback, ANY).apply(V), "traced");
    Expect.close(slope, grad(g -> pullback.apply(g).sum(), V), "differentiated");
  }

  @Test
  void aJacobianHasTheResultsAxesAndThenTheInputs() {
    Tensor m = tensor(1.0, 2, 3, 4, 5, 6).reshape(2, 3);
    Pair blocks = jacobian(p -> p.a().matmul(p.b()), new Pair(m, V));
    Expect.close(m, blocks.b(), "by the vector");
    Expect.close(
        tensor(1.0, 2, -3, 0, 0, 0, 0, 0, 0, 1, 2, -3).reshape(2, 2, 3),
        blocks.a(),
        "by the matrix");
    Expect.close(X.cos(), jacobian(x -> x.sin().sum(), X), "of a scalar");
    Expect.close(zeros(FLOAT64, 2, 3, 3), jacobian(_ -> m, X), "of a constant");
    Expect.close(zeros(FLOAT64, 0, 3), jacobian(x -> x.get(":0").exp(), X), "of nothing");
    Expect.exactly(jacobian(x -> x.cast(FLOAT64).mul(3), tensor(1f)), FLOAT32, Shape.scalar(), 3);
  }

  @Test
  @Tag("full")
  void derivativesOfALoopExport() {
    Function<Tensor, Tensor> fourth = x -> once(Tensor::square, once(Tensor::square, x));
    Expect.exactly(
        hessian(x -> fourth.apply(x).sum().add(x.prod()), X),
        FLOAT64,
        Shape.of(3, 3),
        3,
        2,
        -1.5,
        2,
        27,
        0.5,
        -1.5,
        0.5,
        48);
    Forms.agree(
        "derivatives",
        x ->
            List.of(
                jvp(fourth, x, x.cos()).tangent(),
                jacobian(fourth, x),
                hessian(y -> fourth.apply(y).sum().sin(), x)),
        ANY,
        List.of(X, X.get(":1"), V.get(":2").mul(0.3)));
  }

  @Test
  void badArgumentsAreNamed() {
    Pair p = new Pair(X, V);
    Errors.mention(() -> jvp(Pair::a, p, new Pair(X, V.get(":2"))), "jvp", "\"b\"", "[2]");
    Errors.mention(() -> jvp(Pair::a, p, new Pair(X.cast(FLOAT32), V)), "\"a\"", "float32");
    Errors.mention(() -> jvp(x -> x, arange(2), arange(2)), "jvp", "int64");
    Errors.mention(() -> vjp(q -> q, p).pullback().apply(new Pair(X, X.sum())), "vjp", "\"b\"");
    Errors.mention(() -> jacobian((Tensor x) -> x.argmax(), X), "jacobian", "floats");
    Errors.mention(() -> hessian(Tensor::sin, X), "hessian", "scalar");
    Errors.mention(() -> hessian(Tensor::sum, arange(2)), "hessian", "int64");
    Function<Pair, Tensor> wrong = customGradient(Pair::a, (_, _, g) -> new Pair(g, g.sum()));
    Errors.mention(() -> grad(q -> wrong.apply(q).sum(), p), "customGradient", "\"b\"");
  }

  /** Its value is 3 round(x), and its rule says that the slope is x squared. */
  private static Tensor bent(Tensor input) {
    return customGradient((Tensor x) -> x.round().mul(3), (x, _, g) -> g.mul(x.square()))
        .apply(input);
  }

  @ParameterizedTest
  @MethodSource("ways")
  void aCustomRuleHoldsUnderEveryTransformAndToSecondOrder(Way way) {
    Function<Tensor, Tensor> f = way.apply().apply(DerivativesTest::bent);
    List<Tensor> orders = List.of(X.round().mul(3), X.square(), X.mul(2), onesLike(X).mul(2));
    for (Function<Tensor, Tensor> form : List.of(f, trace(f, ANY))) {
      Expect.close(orders.get(way.order()), form.apply(X), "value");
      Expect.close(orders.get(way.order() + 1), grad(x -> form.apply(x).sum(), X), "slope");
    }
  }

  @Test
  void aRuleThatReadsTheResultIsUsedAgainForTheSecondOrder() {
    Function<Tensor, Tensor> f = customGradient(Tensor::exp, (_, y, g) -> g.mul(y).mul(3));
    assertEquals(9 * Math.E, grad(grad(f)).apply(tensor(1.0)).item(), 1e-13);
  }

  @Test
  void aRuleMayClipAndIgnoreIntegers() {
    Function<Pair, Tensor> take =
        customGradient(
            p -> p.a().take(p.b(), 0), (p, _, g) -> new Pair(g.flip(0).clip(-1, 1.5), p.b()));
    Tensor gradient = grad(x -> take.apply(new Pair(x, tensor(2L, 1L, 0L))).mul(V).sum(), X);
    Expect.exactly(gradient, FLOAT64, Shape.of(3), -1, 1.5, 1);
  }

  /** The rule doubles the slope for the input; the captured factor keeps its own. */
  @ParameterizedTest
  @MethodSource("ways")
  void aRuleMayCaptureWhatIsBeingDifferentiated(Way way) {
    Function<Tensor, Tensor> f =
        x -> {
          Tensor factor = x.sin();
          return customGradient((Tensor y) -> y.mul(factor), (_, _, g) -> g.mul(factor).mul(2))
              .apply(x);
        };
    Function<Tensor, Tensor> transformed = way.apply().apply(f);
    if (way.order() == 2) {
      Errors.mention(() -> transformed.apply(X), "customGradient", "captured");
      return;
    }
    Tensor expected = way.order() == 0 ? X.mul(X.sin()) : X.sin().mul(2).add(X.mul(X.cos()));
    Expect.close(expected, transformed.apply(X), "eager");
    Expect.close(expected, trace(transformed, ANY).apply(X), "traced");
    if (way.order() == 1) {
      Errors.mention(() -> grad(x -> transformed.apply(x).sum(), X), "customGradient", "captured");
    }
  }

  @Test
  void aRuleInALoopMayCaptureWhatIsOutsideIt() {
    Function<Tensor, Tensor> f =
        x -> once(customGradient(y -> y.mul(x), (_, _, g) -> g.mul(x).mul(2)), x);
    Expect.close(X.mul(3), trace(grad((Tensor x) -> f.apply(x).sum()), ANY).apply(X), "grad");
    Expect.close(
        X.mul(3), trace((Tensor x) -> jvp(f, x, onesLike(x)).tangent(), ANY).apply(X), "jvp");
  }

  @Test
  void stateThatNoGradientReachesMakesNoNaN() {
    // The last error is 0, where the square root's slope is infinite.
    UnaryOperator<Pair> step =
        s -> {
          Tensor next = s.a().mul(0.5).maximum(0.3);
          return new Pair(next, next.sub(s.a()).square().sum().sqrt());
        };
    UnaryOperator<Pair> inBranch = s -> cond(s.b().gt(0), () -> step.apply(s), () -> s);
    for (UnaryOperator<Pair> body : List.of(step, inBranch)) {
      Function<Tensor, Tensor> f =
          x ->
              whileLoop(s -> s.b().gt(0), body, new Pair(x, x.sub(x).sum().sqrt().add(1)))
                  .a()
                  .mul(x);
      Tensor slope = fullLike(X, 0.3);
      Expect.close(slope, trace(grad((Tensor x) -> f.apply(x).sum()), ANY).apply(X), "grad");
      Expect.close(slope, jvp(trace(f, ANY), X, onesLike(X)).tangent(), "jvp");
      Expect.close(slope, grad(x -> vmap(f).apply(x.expandDims(1)).sum(), X), "vmap");
    }
  }

  @Test
  void deepNestingTakesNoExponentialWork() {
    Tensor rows = stack(List.of(X, V), 0);
    Function<Tensor, Tensor> f = x -> jacobian(y -> nest(y, x.sum().gt(0), 30), x);
    Expect.close(jacobian(x -> x.mul(2), X), trace(f, ANY).apply(X), "jacobian");
    Function<Tensor, Tensor> traced = trace(x -> nest(x, x.sum().gt(-9), 30), ANY);
    Expect.close(rows.mul(2), vmap(traced).apply(rows), "vmap");
    Function<Tensor, Tensor> scans = x -> x.mul(2);
    for (int i = 0; i < 30; i++) {
      Function<Tensor, Tensor> inner = scans;
      scans = x -> scan((s, _) -> new Scanned<>(inner.apply(s), 0), x, arange(1)).state();
    }
    Expect.close(rows.mul(2), vmap(trace(scans, ANY)).apply(rows), "scans");
  }

  private static Tensor nest(Tensor x, Tensor test, int depth) {
    return depth == 0 ? x.mul(2) : cond(test, () -> nest(x, test, depth - 1), x::neg);
  }
}
