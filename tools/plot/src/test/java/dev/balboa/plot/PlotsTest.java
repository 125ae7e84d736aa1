package dev.balboa.plot;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.plot.Plots.hist;
import static dev.balboa.plot.Plots.imshow;
import static dev.balboa.plot.Plots.plot;
import static dev.balboa.plot.Plots.scatter;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.DType;
import dev.balboa.Tensor;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.w3c.dom.NodeList;

class PlotsTest {
  @TempDir Path folder;

  @Test
  void pointsLandInTheCornersOfTheirAxes() {
    List<String> lines = scatter(tensor(2, 8), tensor(-1, 5)).toString().lines().toList();

    assertThat(lines.getFirst()).isEqualTo(" 5 ┤" + " ".repeat(63) + "⠈");
    assertThat(lines.get(13)).isEqualTo("-1 ┤⡀");
    assertThat(lines.getLast()).isEqualTo("    2" + " ".repeat(62) + "8");
  }

  @Test
  void barsAreAsHighAsTheirCounts() {
    List<String> lines = hist(tensor(0, 0, 0, 0, 1, 1), 2).toString().lines().toList();

    assertThat(lines.getFirst()).isEqualTo("4 ┤" + "⣿".repeat(32));
    assertThat(lines.get(7)).startsWith("  │" + "⣿".repeat(63));
    assertThat(lines.get(5)).isEqualTo("  │" + "⣿".repeat(32));
  }

  @Test
  void anImageHasRowZeroAtTheTop() {
    assertThat(imshow(tensor(new double[][] {{4, 0}, {NaN, 2}})).toString())
        .isEqualTo(
            """
            0 ┤██
            1 ┤??▒▒
              └────
               0  1
            0 [ ░▒▓█] 4
            1 left out: not finite, or off the scale\
            """);
  }

  @Test
  void colourChannelsKeepTheirOrder() throws IOException {
    Path file = folder.resolve("colours.PNG");
    imshow(tensor(new int[][][] {{{255, 0, 0}}, {{0, 10, 200}}})).save(file);

    BufferedImage image = ImageIO.read(file.toFile());
    int middle = image.getWidth() / 2;
    assertThat(image.getRGB(middle, image.getHeight() / 4)).isEqualTo(0xffff0000);
    assertThat(image.getRGB(middle, image.getHeight() * 3 / 4)).isEqualTo(0xff000ac8);
  }

  @ParameterizedTest
  @EnumSource(DType.class)
  void everyTypeDrawsItsValues(DType dtype) {
    Tensor values = tensor(0, 1, 1, 0);
    Tensor typed = values.cast(dtype);

    assertThat(plot(typed)).hasToString(plot(values).toString());
    assertThat(hist(typed)).hasToString(hist(values).toString());
    assertThat(imshow(typed.reshape(2, 2))).hasToString(imshow(values.reshape(2, 2)).toString());
  }

  static List<Tensor> awkward() {
    return List.of(
        zeros(0),
        zeros(3),
        tensor(new double[] {1e20}),
        tensor(NaN, POSITIVE_INFINITY),
        tensor(-1e300, 1e300, Double.MAX_VALUE),
        tensor(Double.MIN_VALUE, 3 * Double.MIN_VALUE),
        tensor(1, Math.nextUp(1.0)),
        tensor(1, 1 + 1e-11));
  }

  @ParameterizedTest
  @MethodSource("awkward")
  void awkwardValuesStillGetAxes(Tensor values) throws Exception {
    Plot all = plot(values).and(scatter(values, values)).and(hist(values));
    for (Plot plot : List.of(all, plot(values).logY(), imshow(values.expandDims(0)))) {
      assertThat(plot.toString()).contains("└").doesNotContain("NaN", "Infinity");
      assertThat(svgTexts(plot)).hasSizeGreaterThan(3);
    }
  }

  @Test
  void saysHowManyPointsAreLeftOut() throws Exception {
    Plot plot = plot(tensor(1, NaN, -POSITIVE_INFINITY, 0, 10));

    assertThat(plot.toString()).contains("2 left out");
    assertThat(svgTexts(plot.logY())).anyMatch(text -> text.startsWith("3 left out"));
  }

  @Test
  void labelsStayText() throws Exception {
    String markup = "</text><b>&amp; ]]> é😀";
    Plot plot = plot(arange(3)).title(markup).xLabel("a\u001b[2J\nb").yLabel("$y$").legend("\"<\"");

    assertThat(svgTexts(plot)).contains(markup, "a\\u001b[2J\\u000ab", "$y$", "\"<\"", "1.5");
    assertThat(plot.toString()).contains(markup).doesNotContain("\u001b");
  }

  @Test
  void aMillionPointsMakeASmallFileThatKeepsAnOutlier() throws Exception {
    Tensor y = rng(1).random(1_000_000).at("123456").set(50);
    Plot plot = plot(y);

    assertThat(plot.toString()).startsWith("50 ┤");
    assertThat(svgTexts(plot)).contains("50");
    assertThat(Files.size(folder.resolve("plot.svg"))).isLessThan(100_000);
  }

  @Test
  void outlivesTheScopeOfItsValues() {
    List<Plot> plots = new ArrayList<>();
    scope(() -> plots.add(plot(arange(5))));

    assertThat(plots.getFirst()).hasToString(plot(arange(5)).toString());
  }

  @Test
  void refusesWhatItCannotDraw() {
    refuses(() -> plot(ones(3), ones(4)), "x is [3] and y is [4]");
    refuses(() -> plot(ones(2, 500)), "Transpose");
    refuses(() -> imshow(ones(5)), "imshow: needs shape");
    refuses(() -> hist(ones(5), 0), "bins must be");
    refuses(() -> hist(ones(1).broadcastTo(1L << 40)), "Draw a slice");
    refuses(() -> plot(ones(3, 2)).legend("a"), "1 names for 2 series");
    refuses(() -> plot(ones(3)).and(imshow(ones(2, 2))), "not on imshow");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> plot(ones(3)).save(folder.resolve("plot.jpg")))
        .withMessageContaining(".png or .svg");
  }

  private static void refuses(Runnable call, String message) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message);
  }

  private List<String> svgTexts(Plot plot) throws Exception {
    Path file = folder.resolve("plot.svg");
    plot.save(file);
    DocumentBuilderFactory parsers = DocumentBuilderFactory.newDefaultInstance();
    parsers.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
    NodeList texts = parsers.newDocumentBuilder().parse(file.toFile()).getElementsByTagName("text");
    return IntStream.range(0, texts.getLength())
        .mapToObj(i -> texts.item(i).getTextContent())
        .toList();
  }
}
