package dev.balboa.cli;

import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.io.Npy;
import dev.balboa.onnx.OnnxFiles;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
  @TempDir Path folder;

  private static String balboa(int status, Object... args) {
    StringWriter text = new StringWriter();
    PrintWriter writer = new PrintWriter(text);
    int actual =
        Main.commandLine()
            .setOut(writer)
            .setErr(writer)
            .execute(Stream.of(args).map(String::valueOf).toArray(String[]::new));
    assertThat(actual).as(text.toString()).isEqualTo(status);
    return text.toString();
  }

  private static Graph scaling() {
    Variable factor = variable("factor", tensor(3f));
    return trace((Tensor x) -> x.mul(factor.value()), placeholder("x", FLOAT32, -1)).graph();
  }

  @Test
  void infoSaysWhatIsInUse() {
    assertThat(balboa(0, "info")).contains("Vectors", "Threads", "oneDNN", "MB in use");
  }

  @Test
  void inspectListsWhatAModelHoldsAndLacks() throws IOException {
    GraphFiles.writeSavedModel(scaling(), folder.resolve("model"));
    assertThat(balboa(0, "inspect", folder.resolve("model"), "--dot", folder.resolve("model.dot")))
        .contains(
            "Signature serving_default runs", "in  x = x:0 float32 [?]", "1 Mul", "fail): none");
    assertThat(folder.resolve("model.dot")).content().startsWith("digraph");
  }

  @Test
  void runReadsAndWritesNpyFiles() throws IOException {
    Path input = folder.resolve("x.npy");
    Npy.write(input, tensor(1f, 2f));
    GraphFiles.writeSavedModel(scaling(), folder.resolve("model"));
    GraphFiles.write(scaling(), folder.resolve("model.pb"));
    balboa(0, "run", folder.resolve("model"), "--feed", "x=" + input, "--out", folder.resolve("a"));
    balboa(
        0,
        "run",
        folder.resolve("model.pb"),
        "--feed",
        "x:0=" + input,
        "--init",
        "init",
        "--fetch",
        "output:0",
        "--out",
        folder.resolve("b"));
    for (String result : List.of("a/output.npy", "b/output.npy")) {
      assertThat(Npy.read(folder.resolve(result)).toFloatArray()).containsExactly(3, 6);
    }
  }

  @Test
  void anOnnxModelIsInspectedAndRun() throws IOException {
    Path model = folder.resolve("model.ONNX");
    OnnxFiles.write(scaling(), model);
    Npy.write(folder.resolve("x.npy"), tensor(1f, 2f));
    assertThat(balboa(0, "inspect", model))
        .contains("serving_default runs", "x float32 [?]", "1 Mul");
    balboa(0, "run", model, "--feed", "x=" + folder.resolve("x.npy"), "--out", folder);
    assertThat(Npy.read(folder.resolve("output.npy")).toFloatArray()).containsExactly(3, 6);
  }

  @Test
  void aMistakeGetsAMessageAndNoStackTrace() throws IOException {
    GraphFiles.write(scaling(), folder.resolve("model.pb"));
    assertThat(balboa(1, "run", folder.resolve("model.pb"), "--fetch", "output"))
        .contains("must be fed", "\"x\"")
        .doesNotContain("Exception");
    assertThat(balboa(1, "inspect", folder.resolve("gone.pb"))).contains("no such file");
    assertThat(balboa(2, "run")).contains("MODEL");
  }
}
