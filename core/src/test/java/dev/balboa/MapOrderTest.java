package dev.balboa;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.whileLoop;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.io.Checkpoints;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.Sgd;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A map that has an order keeps it through everything that takes a tree apart. */
class MapOrderTest {
  private final Map<String, Tensor> forwards = ordered("z", 1, "a", 2);
  private final Map<String, Tensor> backwards = ordered("a", 2, "z", 1);

  private static Map<String, Tensor> ordered(String first, double x, String second, double y) {
    Map<String, Tensor> map = new LinkedHashMap<>();
    map.put(first, tensor(x));
    map.put(second, tensor(y));
    return map;
  }

  /** Reads the values as the digits of a number. */
  private static Tensor digits(Map<String, Tensor> map) {
    return map.values().stream().reduce((sum, next) -> sum.mul(10).add(next)).orElseThrow();
  }

  @Test
  void transformsAndControlFlowKeepIt() {
    List<Map<String, Tensor>> copies =
        List.of(
            Trees.map(Tensor::copy, forwards),
            scope(() -> forwards),
            jit((Map<String, Tensor> map) -> map).apply(forwards),
            jit((Tensor x) -> cond(x.gt(0), () -> forwards, () -> forwards)).apply(tensor(1)),
            jit((Map<String, Tensor> map) -> whileLoop(s -> digits(s).lt(0), s -> s, map))
                .apply(forwards));
    assertThat(copies).allMatch(copy -> digits(copy).item() == 12);
    assertThat(vmap(MapOrderTest::digits).apply(Trees.map(Tensor::flatten, forwards)).item())
        .isEqualTo(12);
    assertThat(digits(grad(MapOrderTest::digits, forwards)).item()).isEqualTo(101);
  }

  @Test
  void jitCompilesEachOrderByItself() {
    Function<Map<String, Tensor>, Tensor> compiled = jit(MapOrderTest::digits);
    assertThat(compiled.apply(forwards).item()).isEqualTo(12);
    assertThat(compiled.apply(backwards).item()).isEqualTo(21);
  }

  @Test
  void aSortedMapKeepsItsComparator() {
    Map<String, Tensor> reversed = new TreeMap<>(Comparator.reverseOrder());
    reversed.putAll(backwards);
    assertThat(jit(MapOrderTest::digits).apply(reversed).item()).isEqualTo(12);
  }

  @Test
  void twoTreesArePairedByKey() {
    assertThat(digits(Trees.map(Tensor::add, forwards, backwards)).item()).isEqualTo(24);
    assertThat(digits(Trees.map(Tensor::add, forwards, new HashMap<>(forwards))).item())
        .isEqualTo(24);
    Optimizer sgd = Sgd.of(0.5);
    assertThat(digits(sgd.update(sgd.init(forwards), backwards).params()).item()).isEqualTo(6);
  }

  @Test
  void aTraceRefusesAnotherOrder() {
    Map<String, Tensor> inputs = new LinkedHashMap<>();
    forwards.keySet().forEach(key -> inputs.put(key, placeholder(key, DType.FLOAT64)));
    Traced<Map<String, Tensor>, Tensor> traced = trace(MapOrderTest::digits, inputs);
    assertThat(traced.apply(forwards).item()).isEqualTo(12);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> traced.apply(backwards))
        .withMessageContainingAll("[z, a]", "[a, z]");
  }

  @Test
  void aRestoreHasTheOrderOfItsTemplate(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("layers");
    Checkpoints.save(file, forwards);
    assertThat(digits(Checkpoints.restore(file, ordered("z", 0, "a", 0))).item()).isEqualTo(12);
    assertThat(digits(Checkpoints.restore(file, ordered("a", 0, "z", 0))).item()).isEqualTo(21);
  }
}
