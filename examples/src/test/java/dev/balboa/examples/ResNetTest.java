package dev.balboa.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResNetTest {
  @Test
  void itResumesToTheSameBitsAndExportsTheTunedModel(@TempDir Path straight, @TempDir Path stopped)
      throws IOException {
    double[] accuracies =
        Run.of("resnet", "--out=" + straight, "--epochs=2").numbersAfter("accuracy");
    assertThat(accuracies[0]).isGreaterThan(0.9);
    assertThat(accuracies[1]).isGreaterThan(0.85);
    assertThat(Run.of("resnet", "--out=" + stopped, "--epochs=1").status()).isZero();
    assertThat(Run.of("resnet", "--out=" + stopped, "--epochs=2").status()).isZero();
    for (String file : List.of("resnet.safetensors", "tuned-2.safetensors", "resnet.pb")) {
      assertThat(stopped.resolve(file)).hasSameBinaryContentAs(straight.resolve(file));
    }
    var graph = GraphFiles.read(straight.resolve("resnet.pb"));
    assertThat(
            DigitsData.load()
                .heldOutFifth()
                .mirrored()
                .accuracy(x -> graph.run(Map.of("images", x), List.of("output")).getFirst()))
        .isGreaterThan(0.85);
  }
}
