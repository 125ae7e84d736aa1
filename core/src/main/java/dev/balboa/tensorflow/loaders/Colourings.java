package dev.balboa.tensorflow.loaders;

import dev.balboa.Balboa;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.image.Adjustments;
import dev.balboa.internal.image.Colours;
import dev.balboa.internal.image.Outlines;
import dev.balboa.internal.ops.Narrow;
import dev.balboa.internal.tensor.Size;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.BinaryOperator;

/** Loads the ops that change an image's colours, or draw on it. */
final class Colourings {
  /** Red, green, blue and opacity of the colours that TensorFlow gives boxes by default. */
  private static final float[][] BOX_COLOURS = {
    {1, 1, 0, 1}, {0, 0, 1, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}, {0.5f, 0, 0.5f, 1},
    {0.5f, 0.5f, 0, 1}, {0.5f, 0, 0, 1}, {0, 0, 0.5f, 1}, {0, 1, 1, 1}, {1, 0, 1, 1}
  };

  private Colourings() {}

  static Operation load(NodeView node) {
    String op = node.op();
    return Layers.widened(
        0,
        switch (op) {
          case "RGBToHSV" -> Operation.unary(x -> Colours.toHsv(op, x));
          case "HSVToRGB" -> Operation.unary(x -> Colours.toRgb(op, x));
          case "AdjustHue" -> adjustment((x, turns) -> Adjustments.turnHue(op, x, turns));
          case "AdjustSaturation" -> adjustment((x, by) -> Adjustments.scaleSaturation(op, x, by));
          case "AdjustContrastv2" -> adjustment(Adjustments::scaleContrast);
          case "DrawBoundingBoxes", "DrawBoundingBoxesV2" ->
              Operation.single(in -> Outlines.draw(op, in.get(0), in.get(1), boxColours(in)));
          default -> throw Registry.notInFamily(node);
        });
  }

  private static Operation adjustment(BinaryOperator<Tensor> change) {
    return Operation.binary((images, amount) ->
        change.apply(
            Layers.rankAtLeast(3, images), Layers.shaped("amount", amount, Shape.scalar())));
  }

  private static Tensor boxColours(List<Tensor> in) {
    long channels = in.getFirst().size(-1);
    if (channels != 1 && channels != 3 && channels != 4) {
      throw new InvalidShapeException(
          "the images have %s channels, not 1, 3 or 4.".formatted(channels));
    }
    Tensor colours = channels == 1 ? Balboa.ones(1, 1) : Balboa.tensor(BOX_COLOURS);
    if (in.size() > 2 && Layers.shaped("colours", in.get(2), Shape.unknown(2)).size(0) > 0) {
      colours = in.get(2);
    }
    return Narrow.along(colours, 1, Size.of(0), Size.of(channels));
  }
}
