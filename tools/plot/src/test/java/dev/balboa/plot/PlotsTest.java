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
import static org.assertj.core.api.Assertions.within;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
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
  @EnumSource(value = DType.class, mode = EnumSource.Mode.MATCH_NONE, names = "COMPLEX.*")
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
    Plot all =
        plot(values)
            .and(scatter(values, values))
            .and(hist(values))
            .and(Plots.bar(values))
            .and(Plots.errorbar(values, values, values.abs()));
    for (Plot plot :
        List.of(
            all,
            all.logX().logY(),
            all.xDates(),
            Plots.contour(values.expandDims(0).mul(values.expandDims(1))),
            imshow(values.expandDims(0)))) {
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

  @Test
  void limitsCutALineAndDoNotBendIt() {
    Plot cut = plot(tensor(-100, 100), tensor(-100, 100)).xLimits(0, 1).yLimits(0, 1);
    assertThat(cut).hasToString(plot(tensor(0, 1), tensor(0, 1)).toString());
    assertThat(scatter(tensor(5, 6), tensor(5, 6)).xLimits(0, 1).toString())
        .doesNotContainPattern("[⠁-⣿]");
    assertThat(cut.yLimits(1, 0).toString()).startsWith("0 ┤");
  }

  @Test
  void aPowerLawIsStraightOnLogarithmicAxes() {
    Tensor x = tensor(1, 10, 100, 1000);
    assertThat(dots(plot(x, x.square()).logX().logY())).isEqualTo(dots(plot(arange(4))));
    assertThat(plot(x.sub(1), x).logX().toString()).contains("1 left out");
  }

  @Test
  void datesAreLabelledInUtc() throws Exception {
    Tensor days = Plots.dates(List.of(LocalDate.of(2024, 2, 1), LocalDate.of(2024, 3, 31)));
    Plot plot = plot(days, tensor(1, 2)).xDates();

    assertThat(days.toDoubleArray()).containsExactly(1_706_745_600, 1_711_843_200);
    assertThat(plot.toString()).containsPattern("2024-02-01 +2024-03-31");
    assertThat(svgTexts(plot)).anyMatch(text -> text.matches("2024-03-\\d\\d"));
  }

  @Test
  void errorBarsAndNegativeBarsWidenTheAxis() {
    assertThat(Plots.errorbar(arange(2), tensor(1, 2), tensor(3)).toString())
        .startsWith(" 5 ┤")
        .contains("\n-2 ┤");
    List<String> bars = Plots.bar(tensor(1, -1)).toString().lines().toList();
    assertThat(bars.getFirst()).matches(" 1 ┤⣿{28}.?");
    assertThat(bars.get(13)).matches("-1 ┤ {35}.⣿+.");
  }

  @Test
  void aContourOfAParaboloidIsACircle() {
    double[] axis = Balboa.linspace(DType.FLOAT64, -2, 2, 81).toDoubleArray();
    Tensor squares = tensor(axis).square();
    Series line =
        new Contours(axis, axis, squares.add(squares.expandDims(1)).toDoubleArray()).at(2, 0);

    assertThat(line.shown().mapToDouble(i -> Math.hypot(line.x()[i], line.y()[i])))
        .isNotEmpty()
        .allMatch(radius -> Math.abs(radius - Math.sqrt(2)) < 1e-3);
    double length =
        line.shown()
            .filter(i -> line.isShown(i - 1))
            .mapToDouble(
                i -> Math.hypot(line.x()[i] - line.x()[i - 1], line.y()[i] - line.y()[i - 1]))
            .sum();
    assertThat(length).isCloseTo(2 * Math.PI * Math.sqrt(2), within(1e-2));
  }

  @Test
  void aSaddlesLinesCutOffItsLowCorners() {
    Series line =
        new Contours(new double[] {0, 1}, new double[] {0, 1}, new double[] {1, 0, 0, 1})
            .at(0.25, 0);
    assertThat(line.x()).startsWith(0.75, 1);
    assertThat(line.y()).startsWith(0, 0.25);
  }

  @Test
  void aSpectrogramIsLabelledInHertzFromTheBottom() throws Exception {
    Plot plot =
        imshow(tensor(new double[][] {{1}, {0}}))
            .origin(ImageOrigin.LOWER)
            .extent(0, 2, 0, 4000)
            .colorBar("dB");
    List<String> lines = plot.toString().lines().toList();

    assertThat(lines.getFirst()).isEqualTo("4000 ┤");
    assertThat(lines.get(13)).isEqualTo("   0 ┤" + "█".repeat(64));
    assertThat(plot.yLimits(0, 1000).toString()).startsWith("1000 ┤█");
    assertThat(svgTexts(plot)).contains("4000", "dB");
  }

  @Test
  void subplotsKeepTheirOwnLabels() throws Exception {
    Plot grid =
        Plots.subplots(
                2,
                plot(arange(3)).title("a"),
                imshow(ones(2, 2)).title("b"),
                hist(ones(2)).title("c"))
            .title("all");
    BufferedImage image = ImageIO.read(new ByteArrayInputStream(grid.size(900, 700).toPng()));

    assertThat(List.of(image.getWidth(), image.getHeight())).containsExactly(900, 700);
    assertThat(svgTexts(grid)).contains("all", "a", "b", "c");
    assertThat(grid.toString()).startsWith("all\n\na\n");
  }

  @Test
  void severalLinesKeepTheirDotsAndGetMarks() {
    Plot both = plot(arange(2)).and(plot(tensor(1, 0))).legend("up", "down");
    assertThat(both.toString()).endsWith("o up   + down");
    assertThat(both.toString().chars().filter(c -> c == '+').count()).isBetween(5L, 10L);
  }

  @Test
  void refusesSettingsThatCannotHold() {
    refuses(() -> plot(ones(3)).xLimits(1, 1), "must be finite and differ");
    refuses(() -> plot(ones(3)).yLimits(0, 1).logY(), "above 0");
    refuses(() -> imshow(ones(2, 2)).logY(), "not on imshow");
    refuses(() -> plot(ones(3)).extent(0, 1, 0, 1), "only on imshow");
    refuses(() -> Plots.subplots(1, plot(ones(3))).logX(), "before subplots");
    refuses(() -> Plots.contour(ones(3), ones(2), ones(3, 2)), "a row for each y");
    refuses(() -> Plots.errorbar(ones(2), ones(2), tensor(-1)), "negative");
  }

  private static List<String> dots(Plot plot) {
    return plot.toString().lines().limit(14).map(line -> line.replaceFirst(".*[│┤]", "")).toList();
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
