package dev.balboa.examples;

import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.nn.Nn;
import dev.balboa.onnx.OnnxFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbedTest {
  @Test
  void tuningBringsTheFirstTwoSentencesTogether(@TempDir Path folder) throws IOException {
    Variable table = variable("table", eye(4));
    Path model = folder.resolve("model.onnx");
    Path tuned = folder.resolve("tuned.onnx");
    OnnxFiles.write(
        trace(
                (Tensor ids) -> Nn.embedding(ids, table.value()),
                placeholder("input_ids", INT64, -1, -1))
            .graph(),
        model);
    int status =
        Examples.commandLine()
            .setOut(new PrintWriter(Writer.nullWriter()))
            .execute(
                "embed",
                model.toString(),
                "1",
                "2,2",
                "3",
                "--steps",
                "20",
                "--rate",
                "0.05",
                "--out",
                tuned.toString());
    assertThat(status).isZero();
    Tensor ids = tensor(1L, 2L, 3L).reshape(3, 1);
    Tensor vectors =
        OnnxFiles.read(tuned)
            .run(Map.of("input_ids", ids, "attention_mask", onesLike(ids)), List.of("output"))
            .getFirst();
    assertThat(vectors.get(1).sub(vectors.get(2)).vecdot(vectors.get(0)).item()).isGreaterThan(0.5);
  }
}
