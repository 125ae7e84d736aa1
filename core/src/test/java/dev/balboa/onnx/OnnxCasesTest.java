package dev.balboa.onnx;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.graph.Graph;
import dev.balboa.io.Npz;
import dev.balboa.linalg.Linalg;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The models that {@code make_onnx.py} writes, against what ONNX Runtime gave. */
class OnnxCasesTest {
  private static final Path CASES = Path.of("src/test/resources/dev/balboa/onnx/cases.zip");

  /** Their ops need the sizes of the image or the signal. */
  private static final Set<String> NEED_SIZES =
      Set.of(
          "opset_9",
          "opset_10_resize",
          "pools",
          "resizes",
          "regions",
          "odd_regions",
          "image_layouts",
          "attention",
          "signals");

  @TempDir Path folder;

  private record Case(Graph model, Map<String, Tensor> feeds, Map<String, Tensor> expected) {
    Map<String, Tensor> run(Map<String, Tensor> inputs) {
      return model.signature("serving_default").apply(inputs);
    }

    void check(String how, Map<String, Tensor> results) {
      assertThat(results).containsOnlyKeys(expected.keySet());
      expected.forEach((name, value) -> {
        Tensor actual = results.get(name);
        assertThat(List.of(actual.dtype(), actual.shape()))
            .as("%s %s", how, name)
            .containsExactly(value.dtype(), value.shape());
        assertThat(
                value.dtype().isFloating()
                    ? actual.allClose(value, 1e-4, 1e-5)
                    : actual.arrayEqual(value))
            .as("%s %s is %s, not %s", how, name, actual, value)
            .isTrue();
      });
    }
  }

  static List<String> names() throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(CASES);
        Stream<Path> folders = Files.list(zip.getPath("/"))) {
      return folders.map(each -> each.getFileName().toString()).sorted().toList();
    }
  }

  private Case load(String name) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(CASES)) {
      for (String file : List.of("model.onnx", "in.npz", "out.npz")) {
        Files.copy(zip.getPath(name, file), folder.resolve(file));
      }
    }
    return new Case(
        OnnxFiles.read(folder.resolve("model.onnx")),
        Npz.read(folder.resolve("in.npz")),
        Npz.read(folder.resolve("out.npz")));
  }

  @ParameterizedTest
  @MethodSource("names")
  void itRunsInterpretedAndCompiled(String name) throws IOException {
    Case each = load(name);
    for (int run = 0; run < 4; run++) {
      each.check("run " + run, each.run(each.feeds()));
    }
    each.check("jit", jit(each::run).apply(each.feeds()));
  }

  @ParameterizedTest
  @MethodSource("names")
  void itIsTracedAndWrittenAgain(String name) throws IOException {
    Case each = load(name);
    Map<String, Tensor> placeholders = new TreeMap<>();
    each.feeds()
        .forEach((key, feed) ->
            placeholders.put(
                key,
                placeholder(
                    key,
                    feed.dtype(),
                    NEED_SIZES.contains(name) || feed.rank() == 0
                        ? feed.shape()
                        : Shape.unknown(1).concatenateWith(feed.shape().slice(1, feed.rank())))));
    Traced<Map<String, Tensor>, Map<String, Tensor>> traced = trace(each::run, placeholders);
    each.check("traced", traced.apply(new TreeMap<>(each.feeds())));
    List<Tensor> results =
        OnnxFiles.read(OnnxFiles.toBytes(traced.graph()))
            .run(
                each.feeds(),
                traced.outputNames().stream().map(output -> output.replace(":0", "")).toList());
    Map<String, Tensor> byName = new HashMap<>();
    new TreeSet<>(each.expected().keySet())
        .forEach(key -> byName.put(key, results.get(byName.size())));
    each.check("written", byName);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"spelt_layers", "convolutions", "recurrent", "resizes", "pools", "functions"})
  void aGradientIsTheSlope(String name) throws IOException {
    Case each = load(name);
    Function<Tensor, Tensor> loss =
        x -> {
          Map<String, Tensor> feeds = new HashMap<>(each.feeds());
          feeds.put("x", x);
          return each.run(feeds).values().stream()
              .map(y -> y.cast(FLOAT64).sin().sum())
              .reduce(Tensor::add)
              .orElseThrow();
        };
    Tensor x = each.feeds().get("x");
    Tensor slopes = grad(loss, x);
    Tensor step = slopes.div(Linalg.vectorNorm(slopes)).mul(1e-3);
    double rise = loss.apply(x.add(step)).sub(loss.apply(x.sub(step))).item();
    assertThat(rise).isPositive();
    assertEquals(rise, 2 * slopes.mul(step).sum().item(), 0.02 * rise);
  }

  @Test
  void gradAndVmapSeeThroughLoops() throws IOException {
    Graph model = load("control").model();
    Function<Tensor, Tensor> sixthPower =
        x -> model.run(Map.of("x", x, "n", tensor(5L)), List.of("y1")).getFirst();
    Tensor x = tensor(1f, 2f);
    assertThat(grad(each -> sixthPower.apply(each).sum(), x).toFloatArray())
        .containsExactly(6, 192);
    assertThat(vmap(sixthPower).apply(x.reshape(2, 1)).toFloatArray()).containsExactly(1, 64);
  }

  @Test
  void aValueInsideAFusedLayerCanBeFed() throws IOException {
    Case each = load("spelt_layers");
    Tensor zeros = zerosLike(each.feeds().get("x"));
    Tensor bias = OnnxFiles.weights(each.model()).get("S");
    assertThat(
            each.model()
                .run(Map.of("n", zeros), List.of("y0"))
                .getFirst()
                .arrayEqual(zeros.add(bias)))
        .isTrue();
  }
}
