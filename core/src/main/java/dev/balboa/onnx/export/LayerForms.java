package dev.balboa.onnx.export;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.image.BilinearCrop;
import dev.balboa.internal.ops.image.BilinearResize;
import dev.balboa.internal.ops.image.NonMaxSuppression;
import dev.balboa.internal.ops.image.Resize;
import dev.balboa.internal.ops.matmul.Attention;
import dev.balboa.internal.ops.norm.BatchNorm;
import dev.balboa.internal.ops.norm.InferenceBatchNorm;
import dev.balboa.internal.ops.norm.LayerNorm;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.export.AttentionForm;
import java.util.List;
import java.util.Map;

/** The ONNX forms of normalisations, attention and the ops on images. */
final class LayerForms {
  private LayerForms() {}

  static void addTo(FormTable table) {
    table.add(LayerNorm.class, (op, graph, in, _) -> layerNorm(op, graph, in));
    table.add(InferenceBatchNorm.class, LayerForms::batchNorm);
    table.add(
        BatchNorm.class,
        (_, graph, in, _) -> graph.calls(x -> x[0].sub(x[1]).mul(x[2]).add(x[3]), in));
    table.add(Attention.class, (op, graph, in, _) -> graph.calls(new AttentionForm(op)::apply, in));
    table.add(BilinearResize.class, LayerForms::resize);
    table.add(
        BilinearCrop.class,
        (op, graph, in, _) -> graph.calls(x -> op.inTensorCalls(List.of(x)), in));
    table.addAll(NonMaxSuppression.class, (_, graph, in, _) -> suppression(graph, in));
  }

  /** ONNX's own op works in float32. */
  private static Wire layerNorm(LayerNorm op, NodeWriter graph, Wire[] in) {
    if (op.centred() && in[0].dtype() == FLOAT32) {
      return graph.op("LayerNormalization", Map.of("epsilon", (float) op.epsilon()), in);
    }
    boolean hasOffset = !in[2].isAlways(offset -> offset.eq(0));
    return graph.calls(
        x -> {
          Tensor rows = op.centred() ? x[0].sub(x[0].mean(keepDims(-1))) : x[0];
          Tensor scaled =
              rows.div(rows.square().mean(keepDims(-1)).add(op.epsilon()).sqrt()).mul(x[1]);
          return hasOffset ? scaled.add(x[2]) : scaled;
        },
        in);
  }

  private static Wire batchNorm(InferenceBatchNorm op, NodeWriter graph, Wire[] in, Spec result) {
    if (result.dtype() != FLOAT32 || in[0].rank() < 2) {
      return graph.calls(op::expand, in);
    }
    Wire image =
        graph.op(
            "BatchNormalization",
            Map.of("epsilon", (float) op.epsilon()),
            ChannelsFirst.from(graph, in[0]),
            in[1],
            in[2],
            in[3],
            in[4]);
    return ChannelsFirst.back(graph, image, result.shape());
  }

  private static Wire resize(BilinearResize op, NodeWriter graph, Wire[] in, Spec result) {
    Resize.Grid grid = op.composed().grid();
    String transform =
        grid == Resize.Grid.HALF_PIXEL
            ? "half_pixel"
            : grid == Resize.Grid.CORNERS ? "align_corners" : "asymmetric";
    Map<String, Object> attributes =
        Map.of("mode", "linear", "coordinate_transformation_mode", transform);
    Wire image = ChannelsFirst.from(graph, in[0]);
    Wire sizes =
        graph.calls(x -> concat(List.of(x[0].get(":2"), x[1]), 0), graph.shapeOf(image), in[1]);
    return ChannelsFirst.back(
        graph, graph.op("Resize", attributes, image, Wire.NONE, Wire.NONE, sizes), result.shape());
  }

  private static List<Wire> suppression(NodeWriter graph, Wire[] in) {
    if (!in[5].isAlways(sigma -> sigma.eq(0))) {
      throw graph.refuse("it has no soft suppression");
    }
    List<Wire> operands =
        graph.allCalls(
            x ->
                List.of(
                    x[0].cast(FLOAT32).expandDims(0),
                    x[1].cast(FLOAT32).expandDims(0).expandDims(0),
                    x[2].cast(INT64).reshape(1),
                    x[3].cast(FLOAT32).reshape(1),
                    x[4].cast(FLOAT32).reshape(1)),
            in);
    Wire picks = graph.node("NonMaxSuppression", Map.of(), operands, List.of(INT64)).getFirst();
    return graph.allCalls(
        x -> List.of(x[0].get(":, 2"), x[1].take(x[0].get(":, 2"))),
        picks.withShape(Shape.of(-1, 3)),
        in[1]);
  }
}
