package dev.balboa.loading;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Tf.attr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.OpLoader;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A loaded graph under every transform, and under many threads. */
@Tag("full")
class OrdinaryFunctionTest {
  private static Function<Tensor, Tensor> function(Graph graph, String output) {
    return x -> graph.run(Map.of("x", x), List.of(output)).getFirst();
  }

  private static Tensor branching(Tensor x) {
    Tensor positive = x.sum().gt(0);
    Tensor first =
        cond(positive, () -> cond(x.max().gt(2), x::sqrt, x::square), () -> x.neg().exp());
    Tensor grown =
        whileLoop(
            y -> y.sum().lt(50),
            y -> cond(y.sum().lt(9), () -> y.mul(3), () -> y.add(first)),
            first);
    return cond(positive, () -> grown.mul(x), () -> grown.sub(first));
  }

  @ParameterizedTest
  @EnumSource
  void branchesAndLoopsOnTheFeedGoThroughEveryTransform(ControlFlow form) throws IOException {
    Function<Tensor, Tensor> original = OrdinaryFunctionTest::branching;
    Graph exported = trace(original, placeholder("x", FLOAT64, -1)).graph();
    Function<Tensor, Tensor> loaded =
        function(GraphFiles.read(GraphFiles.toBytes(exported, form)), "output");
    Traced<Tensor, Tensor> again = trace(loaded, placeholder("x", FLOAT64, -1));
    Function<Tensor, Tensor> slope = grad((Tensor x) -> loaded.apply(x).sum());
    List<Tensor> samples = List.of(tensor(1.0, 0.5), tensor(4.0, 9.0), tensor(-1.0, -2.0));
    for (Tensor x : samples) {
      Tensor expected = original.apply(x);
      Expect.close(expected, loaded.apply(x), "eager");
      Expect.close(expected, jit(loaded).apply(x), "jit");
      Expect.close(
          Values.of(expected),
          Tf.run(again, List.of(Values.of(x))).getFirst(),
          FLOAT64,
          "traced and exported");
      Tensor gradient = grad(y -> original.apply(y).sum(), x);
      Expect.close(gradient, slope.apply(x), "grad");
      Expect.close(gradient, jit(slope).apply(x), "jit of grad");
    }
    Expect.close(
        stack(samples.stream().map(original).toList(), 0),
        vmap(loaded).apply(stack(samples, 0)),
        "vmap");
  }

  @Test
  void aTraceKeepsTheSizesThatGoThroughInt32() throws IOException {
    Script g = new Script();
    String x = g.placeholder("x", FLOAT32, -1, 2, 3);
    Tensor one = tensor(new int[] {1});
    String batch =
        g.op("StridedSlice", g.op("Shape", x), one.sub(1), one, one, attr("shrink_axis_mask", 1));
    String flat = g.op("Reshape", x, g.op("Pack", List.of(batch, 6)));
    Function<Tensor, Tensor> loaded = function(g.load(), flat);
    Traced<Tensor, Tensor> traced = trace(loaded, placeholder("x", FLOAT32, -1, 2, 3));
    assertThat(traced.graph().signature("serving_default").outputs().get("output").shape())
        .isEqualTo(Shape.of(-1, 6));
    assertThat(traced.apply(ones(5, 2, 3)).shape()).isEqualTo(Shape.of(5, 6));
  }

  @Test
  void aVariableThatIsFedHasAGradient() throws IOException {
    Script g = new Script();
    String weight = g.variable(true, tensor(1f, 2f));
    String y = g.op("Square", g.read(weight, FLOAT32));
    Graph graph = g.load();
    Tensor gradient =
        grad(
            w -> graph.run(Map.of(weight, w), List.of(y)).getFirst().sum(),
            graph.variables().get(weight).value());
    Expect.close(tensor(2f, 4f), gradient, "gradient");
  }

  @Test
  void anAssertionInAnUnreadBranchSurvivesCompiling() throws IOException {
    Script g = new Script();
    String x = g.placeholder("x", FLOAT32);
    String holds = g.op("Greater", x, 0f);
    String guard =
        g.branch(
            holds,
            holds,
            p -> p,
            p -> g.op("Identity", p, "^" + g.named("positive", "Assert", p, List.of(x))));
    String direct = g.named("small", "Assert", g.op("Less", x, 9f), List.of(x));
    String first = g.op("Neg", x, "^" + guard);
    String second = g.op("Neg", x, "^" + direct);
    Graph graph = g.load();
    for (int round = 0; round < 4; round++) {
      assertThat(function(graph, second).apply(tensor(1f)).item()).isEqualTo(-1);
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> function(graph, second).apply(tensor(12f)))
        .withMessageContainingAll("small", "12.0");
    Function<Tensor, Tensor> compiled = jit(function(graph, first));
    assertThat(compiled.apply(tensor(2f)).item()).isEqualTo(-2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> compiled.apply(tensor(-2f)))
        .withMessageContaining("positive");
  }

  @Test
  void threadsShareOneGraphWhoseConstantsOutlastTheirScopes() throws IOException {
    Script g = new Script();
    String total = g.variable(true, tensor(0f));
    String sum = g.op("Sum", g.op("Mul", g.placeholder("x", FLOAT32), ones(2000)), 0);
    String result = g.op("Identity", sum, "^" + g.op("AssignAddVariableOp", total, 1f));
    Function<Tensor, Tensor> loaded = function(g.load(), result);
    Graph graph = g.load();
    try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
      IntStream.range(0, 400)
          .mapToObj(i ->
              CompletableFuture.runAsync(
                  () ->
                      scope(() -> {
                        assertThat(function(graph, result).apply(tensor((float) i)).item())
                            .isEqualTo(2000.0 * i);
                      }),
                  threads))
          .toList()
          .forEach(CompletableFuture::join);
    }
    assertThat(loaded.apply(tensor(1f)).item()).isEqualTo(2000);
    assertThat(graph.variables().get(total).value().item())
        .as("another load has its own")
        .isEqualTo(400);
  }

  @Test
  void aUsersLoaderIsTracedOnceItsShapesRepeat() throws IOException {
    Graph graph =
        GraphFiles.read(
            """
            node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
            node { name: "y" op: "TestScale" input: "x" attr { key: "by" value { f: 3 } } }
            """
                .getBytes(StandardCharsets.UTF_8));
    Function<Tensor, Tensor> loaded = function(graph, "y");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> loaded.apply(tensor(1f)))
        .withMessageContaining("TestScale");
    AtomicInteger calls = new AtomicInteger();
    OpLoader.register(
        "TestScale",
        node -> {
          float factor = node.real("by");
          return OpLoader.Operation.unary(x -> {
            calls.incrementAndGet();
            return x.mul(factor);
          });
        });
    for (int i = 0; i < 10; i++) {
      assertThat(loaded.apply(tensor((float) i)).item()).isEqualTo(3.0 * i);
    }
    assertThat(calls).hasValue(3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> OpLoader.register("Merge", _ -> inputs -> inputs));
  }
}
