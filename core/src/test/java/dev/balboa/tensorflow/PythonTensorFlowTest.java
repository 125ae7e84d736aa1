package dev.balboa.tensorflow;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.Context;
import dev.balboa.graph.GraphKeys;
import dev.balboa.graph.XlaContext;
import dev.balboa.io.Npz;
import dev.balboa.metrics.Metrics;
import dev.balboa.metrics.StreamingMetric;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Hands our files to {@code load_exports.py}, since only Python's TensorFlow reads contexts and
 * collections. It runs when {@code -Dtensorflow=PATH} names a Python that has TensorFlow.
 */
@EnabledIfSystemProperty(named = "tensorflow", matches = ".+")
@Tag("full")
class PythonTensorFlowTest {
  private final Variable w = variable("w", tensor(new double[][] {{2, 1}, {0, 3}}));
  private final Rng rng = rng(7);
  private final StreamingMetric<Tensor> mean = Metrics.mean().streaming();

  private static Tensor grow(Tensor x) {
    return named("grown", whileLoop(y -> y.sum().lt(100), y -> step(y, x), x.add(1)));
  }

  private static Tensor step(Tensor y, Tensor x) {
    Supplier<Tensor> next = () -> cond(y.sum().lt(40), () -> y.mul(2), () -> y.add(x));
    return Context.current().isPresent() ? XlaContext.create("xla").add(next) : next.get();
  }

  private Map<String, Map<String, Tensor>> model(Tensor x) {
    Tensor product = named("product", x.matmul(w.value()));
    Tensor grown = nameScope("grow", () -> grow(product));
    Tensor size = cond(x.sum().gt(5), grown::sum, () -> grown.max().neg());
    GraphKeys.LOSSES.add("loss", size);
    return Map.of("out", Map.of("noisy", grown.add(rng.random()), "mean", mean.update(grown)));
  }

  @Test
  void importsOurMetaGraphsAndServesOurSavedModels(@TempDir Path folder)
      throws IOException, InterruptedException {
    var traced = trace(this::model, placeholder("x", FLOAT64, -1, 2));
    for (ControlFlow form : ControlFlow.values()) {
      String name = form.name().toLowerCase(Locale.ROOT);
      GraphFiles.write(traced.graph(), folder.resolve(name + ".meta"), form);
      GraphFiles.write(traced.graph(), folder.resolve(name + "_grow.meta"), form, "grow");
      GraphFiles.writeSavedModel(traced.graph(), folder.resolve(name), form);
    }
    Map<String, Tensor> eager = new HashMap<>();
    for (int i = 0; i < 3; i++) {
      Tensor x = arange(2 * i + 2).reshape(-1, 2).cast(FLOAT64);
      eager.put("x" + i, x);
      eager.put("grown" + i, grow(x));
      for (Map.Entry<String, Tensor> result : model(x).get("out").entrySet()) {
        eager.put(result.getKey() + i, result.getValue());
      }
    }
    Npz.write(folder.resolve("eager.npz"), eager);

    run("load_exports.py", folder);
  }

  /** Runs one of the tests' scripts on a folder, and checks that it succeeds. */
  static void run(String script, Path folder) throws IOException, InterruptedException {
    Process python =
        new ProcessBuilder(
                System.getProperty("tensorflow"), "src/test/python/" + script, folder.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(python.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(python.waitFor()).as(output).isZero();
  }
}
