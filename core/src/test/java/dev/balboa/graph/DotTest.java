package dev.balboa.graph;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Variable;
import dev.balboa.internal.transform.listing.Drawing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DotTest {
  /** Reads a drawing back: each node as its boxes and its first line, and each arrow by those. */
  private record Picture(List<String> nodes, List<String> arrows) {
    private static final Pattern LABEL =
        Pattern.compile("(?:(n\\d+) \\[)?label=\"(?:[^\"]*? = )?([^\"\\\\]*).*");
    private static final Pattern ARROW =
        Pattern.compile("(n\\d+) -> (n\\d+)(?: \\[style=(\\w+).*)?;");

    static Picture of(Function<Tensor, Tensor> function) {
      String dot = trace(function, placeholder("x", FLOAT32)).graph().toDot();
      List<String> boxes = new ArrayList<>(List.of(""));
      Map<String, String> nodes = new HashMap<>();
      List<String> arrows = new ArrayList<>();
      for (String line : dot.lines().map(String::strip).toList()) {
        Matcher label = LABEL.matcher(line);
        Matcher arrow = ARROW.matcher(line);
        if (line.equals("}")) {
          boxes.removeLast();
        } else if (arrow.matches()) {
          assertThat(List.of(nodes.containsKey(arrow.group(1)), nodes.containsKey(arrow.group(2))))
              .containsOnly(true);
          arrows.add(
              nodes.get(arrow.group(1))
                  + " -> "
                  + nodes.get(arrow.group(2))
                  + (arrow.group(3) == null ? "" : " " + arrow.group(3)));
        } else if (label.matches() && label.group(1) == null) {
          boxes.add(boxes.getLast() + label.group(2) + "/");
        } else if (label.matches()) {
          assertThat(
                  nodes.put(
                      label.group(1), boxes.getLast() + label.group(2).replaceAll("[( ,].*", "")))
              .isNull();
        }
      }
      assertThat(boxes).isEmpty();
      return new Picture(List.copyOf(nodes.values()), arrows);
    }
  }

  @Test
  void contextsAreNestedBoxesThatArrowsCross() {
    Picture picture =
        Picture.of(x ->
            XlaContext.create("fast")
                .add(() ->
                    whileLoop(
                        s -> s.lt(9),
                        s -> cond(s.gt(0), () -> s.add(x), () -> tensor(1f)),
                        x.abs())));
    assertThat(picture.arrows())
        .contains(
            "input -> XLA fast/abs",
            "XLA fast/abs -> XLA fast/while/state",
            "XLA fast/while/gt -> XLA fast/while/cond",
            "input -> XLA fast/while/then/add",
            "XLA fast/while/state -> XLA fast/while/then/add",
            "XLA fast/while/then/add -> XLA fast/while/then/yield",
            "XLA fast/while/else/yield -> XLA fast/while/cond",
            "XLA fast/while/yield -> XLA fast/while/state dashed",
            "XLA fast/while/yield -> XLA fast/whileLoop");
  }

  @Test
  void anXlaContextThatIsEnteredTwiceIsOneBox() {
    Function<Tensor, Tensor> function =
        x -> {
          XlaContext fast = XlaContext.create("fast");
          Tensor between = fast.add(() -> x.abs()).neg();
          return fast.add(() -> between.exp());
        };
    assertThat(Picture.of(function).nodes()).contains("XLA fast/abs", "neg", "XLA fast/exp");
    assertThat(trace(function, placeholder("x", FLOAT32)).graph().toDot())
        .containsOnlyOnce("subgraph");
  }

  @Test
  void aBodyThatIsCalledTwiceIsDrawnTwice() {
    Traced<Tensor, Tensor> inner =
        trace(x -> cond(x.gt(0), x::exp, x::neg), placeholder("x", FLOAT32));
    assertThat(Picture.of(x -> inner.apply(inner.apply(x))).arrows())
        .contains("input -> then/exp", "cond -> then/exp");
  }

  @Test
  void theOrderOfAssignmentsIsDotted() {
    Variable last = variable("last", tensor(0f));
    Picture picture =
        Picture.of(x -> {
          Tensor before = last.value();
          last.assign(x);
          return before.neg();
        });
    assertThat(picture.arrows()).contains("read -> assign dotted", "assign -> target dotted");
  }

  @Test
  void everyNodeOfALongChainIsDrawn() {
    String dot =
        trace(x -> ListingTest.chain(x, 100_000), placeholder("x", FLOAT32)).graph().toDot();
    assertThat(dot.lines().filter(line -> line.contains(" -> ")).count()).isEqualTo(100_001);
  }

  @Test
  void boxesMayNestDeeply() {
    Drawing drawing = new Drawing();
    Drawing.Box box = drawing.whole();
    for (int i = 0; i < 50_000; i++) {
      box = box.box("inner");
    }
    assertThat(drawing.toDot().lines().filter(line -> line.endsWith("}")).count())
        .isEqualTo(50_001);
  }

  @Test
  void labelsStayText() {
    Drawing drawing = new Drawing();
    drawing
        .whole()
        .box("\"]; a -> b\n")
        .node(1, Drawing.Look.OP, List.of("<b>&lt; \\N é", "x".repeat(20_000), "end\\"));
    assertThat(drawing.toDot())
        .contains(
            "label=\"\\\"]; a -> b\\\\u000a\";",
            "label=\"<b>&amp;lt; \\\\N é\\nxxx",
            "...\\nend\\\\\", ")
        .hasSizeLessThan(1000);
  }
}
