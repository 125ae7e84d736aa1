package dev.balboa.graph;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.nameScope;
import static dev.balboa.Balboa.named;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.LoopOptions;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ListingTest {
  private static String listing(Function<Tensor, Tensor> function) {
    return trace(function, placeholder("x", FLOAT32, -1, 2)).graph().toString();
  }

  static Tensor chain(Tensor start, int length) {
    Tensor x = start;
    for (int i = 0; i < length; i++) {
      x = x.neg();
    }
    return x;
  }

  @Test
  void valuesAreTypedShortConstantsInlineAndDeadNodesLeftOut() {
    Function<Tensor, Tensor> function =
        x -> {
          var _ = x.exp();
          return named("hidden", x.matmul(ones(2, 3))).mul(0.5).sum(1);
        };
    assertThat(listing(function))
        .isEqualTo(
            """
            Graph (x: float32 [?, 2]) -> (output: float32 [?])
              x: float32 [?, 2] = input
              %1: float32 [2, 3] = constant
              %2: float32 [?, 3] = matmul(x, %1)
              hidden: float32 [?, 3] = %2
              %3: float32 [?, 3] = mul(hidden, 0.5)
              %4: float32 [?] = sum(%3, axes=[1])
              output: float32 [?] = %4\
            """);
  }

  @Test
  void bodiesAreIndentedAndCallCapturesByTheirOuterNames() {
    Function<Tensor, Tensor> function =
        x ->
            whileLoop(
                s -> s.any(),
                s -> cond(s.all(), () -> s.sub(x), () -> x),
                x,
                LoopOptions.defaults().maxIterations(9).name("refine"));
    assertThat(listing(function))
        .contains(
            """
              _, _, %3: float32 [?, 2] = whileLoop(limit=9)
                refine:
                  %4: bool [] = condition, at first %2
                  %5: float32 [?, 2] = state, at first x
                  %6: bool [?, 2] = cast(%5)
                  %7: bool [] = all(%6, axes=[0, 1])
                  %8: float32 [?, 2] = cond(%7)
                    then:
                      %9: float32 [?, 2] = sub(%5, x)
                      yield %9
                    else:
                      yield x
            """);
  }

  @Test
  void aScanShowsItsRowsAndItsGradientRunsBackward() {
    Function<Tensor, Tensor> product =
        x -> scan((Tensor s, Tensor row) -> new Scanned<>(s.mul(row), s), ones(2), x).state().sum();
    assertThat(listing(product))
        .contains("float32 [2] = state, at first [1.0, 1.0]", "float32 [2] = row of x");
    assertThat(listing(grad(product))).containsSubsequence("scan:", "backward)", "scan_grad:");
  }

  @Test
  void variablesScopesAndXlaContextsAreNamed() {
    Variable total = variable("total", tensor(0f));
    Function<Tensor, Tensor> function =
        x -> {
          total.assign(total.value().add(x.sum()));
          return nameScope("layer", () -> XlaContext.create("fused").add(() -> x.relu()));
        };
    assertThat(listing(function))
        .contains(
            "float32 [] = read(total)", "assign(total, %", "relu(x)  # XLA layer/fused in layer/");
  }

  @Test
  void aNameThatLooksLikeAConstantIsQuoted() {
    assertThat(trace((Tensor x) -> x.add(2), placeholder("2.0", FLOAT32)).graph().toString())
        .contains("add(\"2.0\", 2.0)");
  }

  @Test
  void aLongGraphIsCutShortAtEveryLevel() {
    List<String> lines =
        listing(x -> cond(x.all(), () -> chain(x, 100_000), () -> x.abs())).lines().toList();
    assertThat(lines).hasSizeLessThan(60).last().isEqualTo("  ... 1 more");
    long shown = lines.stream().filter(line -> line.contains("neg(")).count();
    assertThat(lines).contains("      ... " + (100_000 - shown) + " more");
    assertThat(lines.getFirst()).endsWith("-> (output: float32 [?, 2])");
  }

  @Test
  void longListsAndNamesAreCutShort() {
    List<Tensor> inputs =
        IntStream.range(0, 1000).mapToObj(i -> placeholder("x" + i, FLOAT32, 1)).toList();
    Graph wide = trace((List<Tensor> xs) -> concat(xs, 0), inputs).graph();
    assertThat(wide.toString()).contains("x7: float32 [1], ... 992 more)").hasSizeLessThan(3000);
    assertThat(listing(x -> named("n".repeat(10_000), x))).hasSizeLessThan(500);
  }
}
