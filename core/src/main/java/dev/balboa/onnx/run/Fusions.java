package dev.balboa.onnx.run;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.onnx.run.Pattern.any;
import static dev.balboa.onnx.run.Pattern.commuting;
import static dev.balboa.onnx.run.Pattern.either;
import static dev.balboa.onnx.run.Pattern.near;
import static dev.balboa.onnx.run.Pattern.node;
import static dev.balboa.onnx.run.Pattern.scalar;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.ops.Operators;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the layers that exporters spell out. Only the last node of one is replaced, so the
 * others still run if something else reads them.
 */
final class Fusions {
  private static final Pattern X = any("x");
  private static final Pattern HALF = near(0.5);
  private static final Pattern ERF_PLUS_ONE =
      commuting(
          "Add",
          node(
              "Erf",
              either(
                  node("Div", X, near(Math.sqrt(2))), commuting("Mul", X, near(Math.sqrt(0.5))))),
          near(1));
  private static final Pattern GELU =
      either(
          commuting("Mul", commuting("Mul", X, ERF_PLUS_ONE), HALF),
          commuting("Mul", commuting("Mul", X, HALF), ERF_PLUS_ONE),
          commuting("Mul", commuting("Mul", ERF_PLUS_ONE, HALF), X));

  private static final Pattern CENTRED = node("Sub", X, rowMean(X));
  private static final Pattern LAYER_NORM =
      commuting("Add", commuting("Mul", normalised(CENTRED), any("scale")), any("bias"));
  private static final Pattern RMS_NORM = commuting("Mul", normalised(X), any("scale"));

  /** PyTorch scales each operand by the root of the factor. */
  private static final Pattern PRODUCTS =
      either(
          node(
              "MatMul",
              node("Mul", any("query"), scalar("ofQuery")),
              node("Mul", any("keys"), scalar("ofKeys"))),
          node("MatMul", any("query"), any("keys")));

  private static final Pattern SCORES =
      either(
          node("Div", PRODUCTS, scalar("divisor")),
          commuting("Mul", PRODUCTS, scalar("factor")),
          PRODUCTS);
  private static final Pattern SHARES =
      node("Softmax", either(commuting("Add", SCORES, any("mask")), SCORES)).as("softmax");

  /** A scalar, or a vector of one, which broadcasts to a matrix alike. */
  private static final Pattern ZERO =
      (graph, value, bound) -> graph.isZero(value) ? Stream.of(bound) : Stream.empty();

  /** PyTorch gives zeros to a query that sees no key, as Balboa does. */
  private static final Pattern ATTENTION =
      node(
          "MatMul",
          either(SHARES, node("Where", node("IsNaN", SHARES), ZERO, SHARES).as("guard")),
          any("values"));

  private final Block block;
  private final Set<String> fed;
  private final Map<String, OnnxNode> sources = new HashMap<>();

  Fusions(Block block, Set<String> fed) {
    this.block = block;
    this.fed = fed;
    block.nodes().forEach(node -> node.outputs().forEach(output -> sources.put(output, node)));
  }

  private static Pattern rowMean(Pattern rows) {
    return node("ReduceMean", rows).when(Fusions::keepsAllButLastAxis);
  }

  private static Pattern normalised(Pattern rows) {
    Pattern meanSquare = rowMean(either(node("Pow", rows, near(2)), node("Mul", rows, rows)));
    Pattern root = node("Sqrt", commuting("Add", meanSquare, scalar("epsilon")));
    return either(
        node("Div", rows, root),
        commuting("Mul", rows, either(node("Reciprocal", root), node("Div", near(1), root))));
  }

  /** Returns the node that gives a value, unless that is fed. */
  @Nullable OnnxNode source(String value) {
    return fed.contains(value) || value.isEmpty() ? null : sources.get(value);
  }

  /** Returns the value of a constant float scalar, or else NaN. */
  double number(String value) {
    Tensor constant = constant(value);
    return constant != null && constant.rank() == 0 && constant.dtype().isFloating()
        ? constant.item()
        : Double.NaN;
  }

  private boolean isZero(String value) {
    Tensor constant = constant(value);
    return constant != null
        && constant.rank() <= 1
        && constant.shape().numElements() == 1
        && constant.item() == 0;
  }

  private double factor(Map<String, String> found, String label) {
    return found.containsKey(label) ? number(found.get(label)) : 1;
  }

  private @Nullable Tensor constant(String value) {
    return !fed.contains(value) && block.constants().get(value) instanceof Tensor constant
        ? constant
        : null;
  }

  private boolean keepsAllButLastAxis(OnnxNode mean) {
    Tensor given = mean.inputs().size() > 1 ? constant(mean.inputs().get(1)) : null;
    boolean isLast =
        given != null
            ? given.arrayEqual(Sizes.vector(-1))
            : mean.attributes().get("axes") instanceof long[] axes
                && Arrays.equals(axes, new long[] {-1});
    return isLast && mean.attributes().getOrDefault("keepdims", 1L).equals(1L);
  }

  /** Returns a node, or one that computes the whole layer which it ends. */
  OnnxNode apply(OnnxNode node) {
    Optional<OnnxNode> fused =
        switch (node.op()) {
          case "Add" ->
              find(LAYER_NORM, node)
                  .map(found -> norm(node, "LayerNormalization", found, "x", "scale", "bias"));
          case "Mul" ->
              find(GELU, node)
                  .map(found -> node.replacedBy("Gelu", values(found, "x"), Map.of()))
                  .or(() ->
                      find(RMS_NORM, node)
                          .map(found -> norm(node, "RMSNormalization", found, "x", "scale")));
          case "MatMul" -> find(ATTENTION, node).map(found -> attention(node, found));
          default -> Optional.empty();
        };
    return fused.orElse(node);
  }

  private Optional<Map<String, String>> find(Pattern pattern, OnnxNode node) {
    return pattern.match(this, node.outputs().getFirst(), Map.of()).findFirst();
  }

  private OnnxNode norm(OnnxNode node, String op, Map<String, String> found, String... operands) {
    return node.replacedBy(
        op,
        values(found, operands),
        Map.of("epsilon", (float) number(found.getOrDefault("epsilon", ""))));
  }

  private OnnxNode attention(OnnxNode node, Map<String, String> found) {
    OnnxNode softmax = Objects.requireNonNull(source(found.getOrDefault("softmax", "")));
    double scale =
        factor(found, "factor")
            * factor(found, "ofQuery")
            * factor(found, "ofKeys")
            / factor(found, "divisor");
    Map<String, Object> attributes = new HashMap<>(softmax.attributes());
    attributes.put("guarded", found.containsKey("guard") ? 1L : 0L);
    attributes.put("scale", tensor(scale).keep());
    return node.replacedBy(
        Operators.SPELT_ATTENTION, values(found, "query", "keys", "values", "mask"), attributes);
  }

  private static List<String> values(Map<String, String> found, String... labels) {
    return Stream.of(labels).map(label -> found.getOrDefault(label, "")).toList();
  }
}
