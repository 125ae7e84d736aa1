package dev.balboa.control;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static dev.balboa.DType.FLOAT64;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.Balboa;
import dev.balboa.LoopOptions;
import dev.balboa.Rng;
import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.testing.Expect;
import dev.balboa.testing.TfSession;
import dev.balboa.testing.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Variables and generators in graphs. */
class StateTest {
  private static final Tensor ANY = placeholder("x", FLOAT64, -1);
  private static final List<Tensor> CALLS =
      List.of(tensor(1.0, 2.0), tensor(-3.0).reshape(1), tensor(0.5, -1, 4), tensor(-0.5, 0.25));

  /** What a program may change. */
  record World(Variable a, Variable b, Rng rng) {
    World() {
      this(variable("a", tensor(1.0)), variable("b", tensor(10.0)), Balboa.rng(7));
    }

    Tensor draw(Tensor like) {
      return rng.standardNormal(FLOAT64, like.shapeTensor());
    }

    /** Returns its argument, so that it can be a step. */
    Tensor bump(Tensor x) {
      a.update(now -> now.mul(0.5).add(x.sum()));
      return x;
    }
  }

  record Program(String name, BiFunction<World, Tensor, Tensor> code) {
    /** Returns the function in a new world, with results that show the world after it. */
    Function<Tensor, List<Tensor>> fresh() {
      World w = new World();
      return x -> List.of(code.apply(w, x), w.a().value(), w.b().value(), w.draw(x));
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static List<Program> programs() {
    return List.of(
        new Program("in order", (w, x) -> w.a().value().mul(w.bump(x)).sub(w.a().value())),
        new Program("a swap", StateTest::swap),
        new Program(
            "draws", (w, x) -> w.draw(x).sub(w.rng().split().random(FLOAT64)).mul(w.draw(x))),
        new Program("one branch", (w, x) -> cond(x.sum().gt(0), () -> w.bump(x), () -> w.draw(x))),
        new Program("a branch with no result", StateTest::onlyAssign),
        new Program(
            "a loop",
            (w, x) -> whileLoop(s -> s.sum().lt(3), s -> w.bump(s.add(w.draw(s).abs())), x)),
        new Program(
            "a predicate that assigns",
            (w, x) ->
                whileLoop(
                    s -> w.bump(s).sum().lt(3),
                    s -> s.add(1),
                    x,
                    LoopOptions.defaults().maxIterations(2))),
        new Program("a loop with no state", StateTest::countDown),
        new Program("a cond in a scan", StateTest::recur),
        new Program("grad", (w, x) -> grad(y -> recur(w, y).mul(w.draw(y)).sum(), x)),
        new Program("jvp", (w, x) -> jvp(y -> recur(w, y), x, x).tangent()),
        new Program("hessian", (w, x) -> hessian(y -> recur(w, y).square().sum(), x)),
        new Program("vmap", (w, x) -> vmap((Tensor y) -> w.draw(y).mul(w.b().value())).apply(x)),
        new Program("vmap of a loop", (w, x) -> vmap((Tensor y) -> walk(w, y)).apply(x)),
        new Program("vmap of grad", (w, x) -> vmap(grad((Tensor y) -> walk(w, y))).apply(x)),
        new Program(
            "grad of vmap", (w, x) -> grad(z -> vmap((Tensor y) -> walk(w, y)).apply(z).sum(), x)),
        new Program("a graph in a loop", StateTest::callInLoop),
        new Program("a local variable", (_, x) -> local(x)),
        new Program("a local variable under vmap", (_, x) -> vmap(StateTest::local).apply(x)),
        new Program("a name", (w, x) -> named("noise", w.draw(x)).add(w.draw(x))),
        new Program("scopes", (w, x) -> scope(() -> recur(w, scope(() -> w.bump(x.sin()))))));
  }

  private static Tensor swap(World w, Tensor x) {
    Tensor before = w.a().value();
    w.a().assign(w.b().value());
    w.b().assign(before);
    return x;
  }

  private static Tensor onlyAssign(World w, Tensor x) {
    cond(
        x.sum().gt(0),
        () -> {
          w.a().assign(tensor(5.0));
          return null;
        },
        () -> null);
    return x;
  }

  private static Tensor countDown(World w, Tensor x) {
    w.a().assignAdd(x.sum());
    whileLoop(
        _ -> w.a().value().gt(0),
        none -> {
          w.a().assignSub(tensor(1.0));
          w.b().assignAdd(w.a().value());
          return none;
        },
        List.of());
    return x;
  }

  private static Tensor recur(World w, Tensor x) {
    return scan(
            (Tensor s, Tensor row) -> {
              Tensor next =
                  cond(row.gt(0), () -> w.bump(s.mul(row)), () -> s.add(w.draw(s).mul(row)));
              return new Scanned<>(next.sin(), next.mul(w.a().value()));
            },
            tensor(1.0),
            x)
        .output();
  }

  private static Tensor walk(World w, Tensor x) {
    return whileLoop(s -> s.lt(2), s -> s.add(w.draw(s).mul(x).abs()), x);
  }

  private static Tensor callInLoop(World w, Tensor x) {
    Traced<Tensor, Tensor> step = trace(y -> w.bump(y.add(w.draw(y).abs())), ANY);
    return whileLoop(s -> s.sum().lt(3), step::apply, x);
  }

  private static Tensor local(Tensor x) {
    Variable total = variable(x.sum());
    whileLoop(
        _ -> total.value().lt(2),
        none -> {
          total.assignAdd(tensor(1.5));
          return none;
        },
        0);
    return x.mul(total.value()).add(rng(3).random(FLOAT64));
  }

  @ParameterizedTest
  @MethodSource("programs")
  @Execution(ExecutionMode.CONCURRENT)
  @Tag("full")
  void aSeriesOfCallsEqualsTheEagerOne(Program program) {
    List<List<Tensor>> eager = CALLS.stream().map(program.fresh()).toList();
    Traced<Tensor, List<Tensor>> traced = trace(program.fresh(), ANY);
    for (ControlFlow form : ControlFlow.values()) {
      try (TfSession session = new TfSession(traced, form)) {
        for (int call : new int[] {0, 1, 2, 3, 0, 1}) {
          if (call == 0) {
            session.target("init");
          }
          Forms.same(eager.get(call), session.apply(List.of(CALLS.get(call))), form + " " + call);
        }
      }
    }
    for (int call = 0; call < CALLS.size(); call++) {
      List<Tensor> results = traced.apply(CALLS.get(call));
      Forms.same(eager.get(call), results.stream().map(Values::of).toList(), "call " + call);
    }
  }

  @Test
  void tracingChangesNothingAndARunKeepsProgramOrder() {
    World w = new World();
    Traced<Tensor, Tensor> f = trace(x -> w.a().value().mul(w.bump(x)).sub(w.a().value()), ANY);
    assertEquals(1, w.a().value().item());
    Expect.exactly(f.apply(tensor(1.0, 2.0)), FLOAT64, Shape.of(2), -2.5, -1.5);
    assertEquals(3.5, w.a().value().item());
    assertEquals(Map.of("a", w.a()), f.graph().variables());
  }

  @Test
  void noGradientFlowsThroughAVariable() {
    World w = new World();
    Function<Tensor, Tensor> f =
        x -> cond(x.sum().gt(0), () -> w.bump(x), () -> x).mul(w.a().value()).sum();
    Expect.exactly(grad(trace(f, ANY), tensor(1.0, 2.0)), FLOAT64, Shape.of(2), 3.5, 3.5);
  }

  @Test
  void rowsDrawApartAndShareVariables() {
    World w = new World();
    Tensor drawn = vmap(w::draw).apply(zeros(FLOAT64, 50));
    assertEquals(50, DoubleStream.of(drawn.toDoubleArray()).distinct().count());
    Errors.mention(() -> vmap(w::bump).apply(CALLS.getFirst()), "vmap", "\"a\"");
    Errors.mention(() -> vmap((Tensor x) -> onlyAssign(w, x)).apply(CALLS.get(2)), "vmap", "\"a\"");
    assertEquals(1, w.a().value().item());
    var _ = vmap((Tensor x) -> x.add(w.bump(tensor(2.0)))).apply(drawn);
    assertEquals(2.5, w.a().value().item());
  }

  @Test
  void aLocalVariableCannotBeUsedOutside() {
    List<Variable> made = new ArrayList<>();
    UnaryOperator<Tensor> make =
        x -> {
          made.add(variable("inner", x.sum()));
          return x;
        };
    assertEquals(Map.of(), trace(make, ANY).graph().variables());
    var _ = vmap(make).apply(CALLS.getFirst());
    for (Variable escaped : made) {
      Errors.mention(escaped::value, "\"inner\"", "made inside");
      Errors.mention(() -> escaped.assign(tensor(1.0)), "\"inner\"", "made inside");
    }
  }

  @Test
  void aFrozenGraphKeepsTheValuesOfThatTime() {
    World w = new World();
    Traced<Tensor, Tensor> f =
        trace(x -> whileLoop(s -> s.sum().lt(15), s -> s.add(w.b().value()), x), ANY);
    Graph frozen = f.graph().freeze();
    w.b().assign(tensor(7.0));
    assertEquals(15, f.apply(tensor(new double[] {1})).item());
    assertEquals(Map.of(), frozen.variables());
    Map<String, Tensor> feeds = Map.of("x", tensor(new double[] {1}));
    assertEquals(21, frozen.run(feeds, List.of("output")).getFirst().item());
    Errors.mention(() -> trace(w::bump, ANY).graph().freeze(), "freeze", "assigns \"a\"");
    Errors.mention(() -> trace(w::draw, ANY).graph().freeze(), "freeze", "draws");
  }

  @Test
  void aRunThatFailsMakesNoAssignments() {
    World w = new World();
    Tensor before = w.rng().state().value();
    Traced<Tensor, Tensor> f =
        trace(x -> named("noise", w.draw(w.bump(x))).take(tensor(9L), 0), ANY);
    assertThrows(IndexOutOfBoundsException.class, () -> f.apply(CALLS.getFirst()));
    assertEquals(1, w.a().value().item());
    assertTrue(arrayEqual(before, w.rng().state().value()));
  }

  @Test
  void threadsLoseNoUpdateAndShareNoDraw() {
    World w = new World();
    Function<Tensor, Tensor> forward = trace(x -> count(w.a(), w.b(), w.draw(x)), ANY);
    Function<Tensor, Tensor> backward = trace(x -> count(w.b(), w.a(), w.draw(x)), ANY);
    Function<Tensor, Tensor> eager = x -> count(w.a(), w.b(), w.draw(x));
    Tensor x = zeros(FLOAT64, 1);
    Set<Double> drawn = ConcurrentHashMap.newKeySet();
    try (ExecutorService threads = Executors.newFixedThreadPool(3)) {
      for (Function<Tensor, Tensor> f : List.of(forward, backward, eager)) {
        threads.execute(() -> IntStream.range(0, 300).forEach(_ -> drawn.add(f.apply(x).item())));
      }
    }
    assertEquals(901, w.a().value().item());
    assertEquals(910, w.b().value().item());
    Rng same = rng(7);
    assertEquals(
        Stream.generate(() -> same.standardNormal(FLOAT64, 1).item())
            .limit(900)
            .collect(Collectors.toSet()),
        drawn);
  }

  private static Tensor count(Variable first, Variable second, Tensor result) {
    first.assignAdd(tensor(1.0));
    second.assignAdd(tensor(1.0));
    return result;
  }

  @Test
  @Tag("full")
  void everyTypeCanBeHeldCarriedAndStacked() {
    List<Variable> held = Values.REAL_TYPES.stream().map(type -> variable(ones(type))).toList();
    Traced<Tensor, List<Tensor>> f =
        trace(
            x -> held.stream().map(v -> delayed(v, x.cast(v.dtype())).cast(FLOAT64)).toList(), ANY);
    for (ControlFlow form : ControlFlow.values()) {
      try (TfSession session = new TfSession(f, form)) {
        session.target("init");
        for (Tensor expected : List.of(tensor(1.0, 1, 0), tensor(0.0, 1, 0))) {
          Forms.same(
              Collections.nCopies(held.size(), expected),
              session.apply(List.of(tensor(1.0, 0, 0))),
              form.toString());
        }
      }
    }
  }

  private static Tensor delayed(Variable last, Tensor sequence) {
    return scan(
            (Integer none, Tensor row) -> {
              Tensor before = last.value();
              last.assign(cond(row.eq(before), () -> before, () -> row));
              return new Scanned<>(none, before);
            },
            0,
            sequence)
        .output();
  }
}
