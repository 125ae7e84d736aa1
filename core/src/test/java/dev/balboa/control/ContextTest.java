package dev.balboa.control;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static org.junit.jupiter.api.Assertions.*;

import dev.balboa.LoopOptions;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.graph.CondContext;
import dev.balboa.graph.Context;
import dev.balboa.graph.GradientLoopState;
import dev.balboa.graph.WhileContext;
import dev.balboa.graph.XlaContext;
import dev.balboa.internal.transform.trace.Recorder;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.testing.Expect;
import dev.balboa.testing.TfSession;
import dev.balboa.testing.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tensorflow.proto.NodeDef;

/** Contexts while tracing and in the dataflow form, and the names that users give. */
class ContextTest {
  private static final Tensor ANY = placeholder("x", FLOAT64, -1);
  private static final List<Tensor> SAMPLES = List.of(tensor(1.0, 2.0), tensor(-1.0, 0.5, -2));

  private final Map<String, Context> seen = new HashMap<>();

  private Tensor note(String key, Tensor x) {
    seen.put(key, Context.current().orElseThrow());
    return x;
  }

  private static Tensor twice(Tensor x, LoopOptions options, UnaryOperator<Tensor> step) {
    return whileLoop(_ -> tensor(true), step, x, options.maxIterations(2));
  }

  private static Tensor twice(Tensor x, UnaryOperator<Tensor> step) {
    return twice(x, LoopOptions.defaults(), step);
  }

  private static Map<String, NodeDef> nodes(Traced<?, ?> traced, ControlFlow form) {
    return TfSession.graphDef(traced, form).getNodeList().stream()
        .collect(Collectors.toMap(NodeDef::getName, node -> node));
  }

  private Tensor nested(Tensor x) {
    return twice(
        x,
        LoopOptions.defaults().name("newton"),
        s ->
            cond(
                note("loop", s).sum().gt(0),
                () -> XlaContext.create("fast").add(() -> note("xla", s.mul(x).add(1))),
                () -> note("else", s.neg())));
  }

  @Test
  void contextsKnowTheirNamesAndWhatIsAroundThem() {
    Traced<Tensor, Tensor> traced = trace(this::nested, ANY);
    Context loop = seen.get("loop");
    Context xla = seen.get("xla");
    CondContext then = xla.condContext().orElseThrow();
    assertEquals("newton/cond/then/fast", xla.name());
    assertEquals(Optional.of(then), xla.outerContext());
    assertEquals(Optional.of(loop), then.outerContext());
    assertEquals(Optional.empty(), loop.outerContext());
    assertTrue(then.branch());
    assertFalse(((CondContext) seen.get("else")).branch());
    assertEquals(Optional.of(xla), xla.xlaContext());
    assertEquals(Optional.of(loop), xla.whileLoopContext());
    assertEquals(Optional.of(loop), loop.whileLoopContext());
    assertEquals(Optional.empty(), then.xlaContext());
    assertEquals(Optional.empty(), loop.condContext());
    assertEquals(
        List.of(loop.name(), then.name(), xla.name(), seen.get("else").name()),
        traced.graph().contexts().stream().map(Context::name).toList());
  }

  @Test
  void aValueFromOutsideGetsOneStandInInEachContext() {
    Traced<Tensor, Tensor> traced =
        trace(
            x ->
                twice(
                    x,
                    s ->
                        cond(
                            s.sum().gt(0),
                            () -> {
                              Context branch = Context.current().orElseThrow();
                              Context loop = branch.outerContext().orElseThrow();
                              Tensor standIn = branch.add(x);
                              assertSame(standIn, branch.add(x));
                              assertSame(standIn, branch.add(standIn));
                              String inLoop = loop.externalValues().get("x:0");
                              assertEquals(Set.of(inLoop), branch.externalValues().keySet());
                              assertTrue(
                                  branch
                                      .values()
                                      .containsAll(
                                          List.of(inLoop, branch.externalValues().get(inLoop))));
                              int before = loop.values().size();
                              Tensor result = standIn.mul(s);
                              branch.exitResult(List.of(result));
                              assertEquals(before + 1, loop.values().size());
                              return result;
                            },
                            () -> s)),
            ANY);
    Expect.exactly(traced.apply(tensor(1.0, 2.0)), FLOAT64, Shape.of(2), 1, 8);
  }

  @Test
  void enteringAnOuterContextMovesCallsThere() {
    Function<Tensor, Tensor> f =
        x ->
            cond(
                x.sum().gt(0),
                () -> {
                  Context branch = Context.current().orElseThrow();
                  return twice(
                      x,
                      s -> {
                        Context loop = Context.current().orElseThrow();
                        branch.enter();
                        branch.enter();
                        branch.exit();
                        assertEquals(Optional.of(branch), Context.current());
                        Errors.mention(loop::exit, "exit", "\"cond/then/while\"");
                        Tensor hoisted = x.exp();
                        branch.exit();
                        assertEquals(Optional.of(loop), Context.current());
                        Errors.mention(loop::exit, "exit");
                        return s.add(hoisted).add(branch.add(x::sin));
                      });
                },
                () -> note("ended", x));
    Traced<Tensor, Tensor> traced = trace(f, ANY);
    Tensor x = SAMPLES.getFirst();
    Expect.close(x.add(x.exp().add(x.sin()).mul(2)), traced.apply(x), "value");
    Set<String> names = nodes(traced, ControlFlow.DATAFLOW).keySet();
    assertTrue(
        names.containsAll(List.of("cond/then/exp/Exp", "cond/then/sin/Sin")), names::toString);
    Errors.mention(seen.get("ended")::enter, "not tracing");
    Errors.mention(() -> seen.get("ended").add(x), "not tracing");
    Errors.mention(() -> XlaContext.create("eager"), "inside trace");
  }

  @Test
  void theDataflowFormHasPivotsAndGuards() {
    Traced<Tensor, Tensor> traced = trace(this::nested, ANY);
    Map<String, NodeDef> nodes = nodes(traced, ControlFlow.DATAFLOW);
    Function<String, NodeDef> node = tensor -> nodes.get(tensor.replaceAll(":\\d+$", ""));
    for (Context context : traced.graph().contexts()) {
      context.values().forEach(value -> assertNotNull(node.apply(value), value));
      switch (context) {
        case CondContext branch -> {
          NodeDef pivot = node.apply(branch.controlPivot().orElseThrow());
          assertEquals("Identity", pivot.getOp());
          assertEquals(branch.branch(), pivot.getInput(0).endsWith(":1"));
          NodeDef guard = node.apply(pivot.getInput(0));
          assertEquals("Switch", guard.getOp());
          NodeDef predicate = node.apply(branch.predicate().orElseThrow());
          assertEquals(
              List.of(predicate, predicate), guard.getInputList().stream().map(node).toList());
          for (String standIn : branch.externalValues().values()) {
            assertEquals("Switch", node.apply(standIn).getOp());
            assertTrue(standIn.endsWith(branch.branch() ? ":1" : ":0"));
          }
        }
        case WhileContext loop -> {
          assertEquals("Identity", node.apply(loop.controlPivot().orElseThrow()).getOp());
          assertEquals("LoopCond", node.apply(loop.loopCondition().orElseThrow()).getOp());
          assertEquals(10, loop.parallelIterations());
          assertEquals(loop.loopEnters().size(), loop.loopExits().size());
          loop.loopExits().forEach(exit -> assertEquals("Exit", node.apply(exit).getOp()));
          NodeDef enter = node.apply(loop.externalValues().get("x:0"));
          assertTrue(enter.getAttrOrThrow("is_constant").getB());
          assertEquals(loop.name(), enter.getAttrOrThrow("frame_name").getS().toStringUtf8());
        }
        case XlaContext xla -> assertEquals(Optional.empty(), xla.controlPivot());
      }
    }
    NodeDef constant = node.apply("newton/cond/then/constant/Const");
    assertEquals(List.of("^newton/cond/then/pivot"), constant.getInputList());
  }

  @Test
  void aGradientLoopKnowsItsForwardLoop() {
    Function<Tensor, Tensor> spy =
        customGradient(x -> note("forward", x), (_, _, g) -> note("backward", g));
    Traced<Tensor, Tensor> traced =
        trace(
            grad((Tensor x) ->
                twice(x, s -> cond(s.sum().gt(0), () -> spy.apply(s.sin()), () -> s)).sum()),
            ANY);
    Context forward = seen.get("forward");
    assertTrue(forward.backPropagate());
    assertEquals(Optional.empty(), forward.gradientLoopState());
    GradientLoopState pair = seen.get("backward").gradientLoopState().orElseThrow();
    assertEquals(forward.whileLoopContext(), Optional.of(pair.forwardContext()));
    assertEquals(seen.get("backward").whileLoopContext(), Optional.of(pair.backwardContext()));
    assertEquals(
        Set.of("while while_grad"),
        traced.graph().contexts().stream()
            .flatMap(context -> context.gradientLoopState().stream())
            .map(state -> state.forwardContext().name() + " " + state.backwardContext().name())
            .collect(Collectors.toSet()));
  }

  @Test
  void onlyLoopsWithAGradientPropagateBack() {
    UnaryOperator<Tensor> branch = s -> cond(s.sum().gt(0), () -> note("branch", s), s::neg);
    var _ = trace(branch, ANY);
    assertFalse(seen.get("branch").backPropagate());
    var traced =
        trace((Tensor x) -> twice(x, LoopOptions.defaults().withoutGradient(), branch), ANY);
    assertFalse(seen.get("branch").backPropagate());
    assertTrue(traced.graph().contexts().stream().noneMatch(Context::backPropagate));
  }

  @Test
  @Tag("full")
  void tensorFlowAcceptsTheCompileMarks() {
    Function<Tensor, Tensor> inner =
        x -> twice(x, s -> cond(s.sum().gt(0), s::sin, () -> s.mul(x)));
    Function<Tensor, List<Tensor>> f =
        x ->
            List.of(
                compiled(() -> x.exp().mul(2)).cos(),
                grad(y -> compiled(() -> inner.apply(y)).sum(), x),
                twice(x, s -> compiled(() -> s.mul(x).tanh())));
    Forms.agree("XLA", f, ANY, SAMPLES);
    for (ControlFlow form : ControlFlow.values()) {
      Map<String, NodeDef> nodes = nodes(trace(f, ANY), form);
      assertTrue(nodes.get("exp/Exp").getAttrOrThrow("_XlaCompile").getB());
      assertEquals("xla", nodes.get("exp/Exp").getAttrOrThrow("_XlaScope").getS().toStringUtf8());
      assertFalse(nodes.get("cos/Cos").containsAttr("_XlaCompile"));
    }
  }

  private static Tensor compiled(Supplier<Tensor> code) {
    return Recorder.isOpen() ? XlaContext.create("xla").add(code) : code.get();
  }

  @Test
  @Tag("full")
  void namedTensorsCanBeFedAndFetched() {
    Function<Tensor, Tensor> f =
        x ->
            nameScope("outer", () -> nameScope("inner", () -> named("h", x.mul(2))))
                .add(named("x", x.neg()))
                .mul(named("scale", tensor(3L)));
    Tensor x = SAMPLES.getFirst();
    Expect.close(x.mul(3), f.apply(x), "eager");
    Traced<Tensor, Tensor> direct = trace(f, ANY);
    for (Traced<Tensor, Tensor> traced : List.of(direct, trace(direct, ANY))) {
      List<String> names = List.of("outer/inner/h:0", "x_1:0");
      List<Tensor> expected = List.of(x.mul(2), x.neg());
      Forms.same(
          expected,
          traced.graph().run(Map.of("x", x), names).stream().map(Values::of).toList(),
          "run");
      try (TfSession session = new TfSession(traced, ControlFlow.FUNCTIONAL)) {
        Forms.same(expected, session.fetch(List.of(x), names), "TensorFlow");
      }
      Map<String, Tensor> feeds = Map.of("outer/inner/h", x, "x_1", x, "scale", tensor(5L));
      Expect.close(x.mul(10), traced.graph().run(feeds, List.of("output")).getFirst(), "fed");
      assertTrue(nodes(traced, ControlFlow.DATAFLOW).containsKey("outer/inner/mul/Mul"));
    }
    Errors.mention(() -> named("a b", x), "named", "\"a b\"");
    Errors.mention(() -> nameScope("_a", () -> x), "nameScope", "\"_a\"");
  }

  @Test
  @Tag("full")
  void namesThatAnExportUsesItselfDoNoHarm() {
    for (String name : List.of("result0", "argument", "cond", "while/Enter", "0.a-b/", "output")) {
      UnaryOperator<Tensor> step =
          s -> nameScope(name, () -> cond(s.sum().gt(0), () -> named(name, s.sin()), s::exp));
      Function<Tensor, Tensor> f =
          x ->
              twice(
                  named(name, x),
                  LoopOptions.defaults().name(name),
                  s -> named(name, step.apply(s)));
      Forms.agree(name, x -> List.of(grad(y -> f.apply(y).sum(), x)), ANY, SAMPLES);
    }
  }
}
