package dev.balboa.examples;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.balboa.Tensor;
import dev.balboa.nn.Losses;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.zip.GZIPInputStream;

/**
 * Handwritten digits, from "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak
 * (1998, UCI Machine Learning Repository).
 *
 * @param images float32 {@code [count, 8, 8, 1]}, from 0 to 1
 * @param labels int64 {@code [count]}
 */
record DigitsData(Tensor images, Tensor labels) {
  static DigitsData load() throws IOException {
    InputStream packed =
        Objects.requireNonNull(DigitsData.class.getResourceAsStream("digits.csv.gz"));
    try (InputStream csv = new GZIPInputStream(packed)) {
      Tensor table =
          tensor(
              new String(csv.readAllBytes(), UTF_8)
                  .lines()
                  .map(line -> Arrays.stream(line.split(",")).mapToInt(Integer::parseInt).toArray())
                  .toArray(int[][]::new));
      return new DigitsData(
          table.get(":, :64").cast(FLOAT32).div(16).reshape(-1, 8, 8, 1),
          table.get(":, 64").cast(INT64));
    }
  }

  DigitsData heldOutFifth() {
    return rows(arange(0, labels.size(0), 5));
  }

  DigitsData otherFourFifths() {
    return rows(tensor(LongStream.range(0, labels.size(0)).filter(i -> i % 5 != 0).toArray()));
  }

  Tensor loss(UnaryOperator<Tensor> classifier) {
    return Losses.crossEntropy(classifier.apply(images), labels);
  }

  double accuracy(UnaryOperator<Tensor> classifier) {
    return classifier.apply(images).argmax(1).eq(labels).mean().item();
  }

  DigitsData mirrored() {
    return new DigitsData(images.flip(2), labels);
  }

  private DigitsData rows(Tensor indices) {
    return new DigitsData(images.take(indices, 0), labels.take(indices, 0));
  }
}
