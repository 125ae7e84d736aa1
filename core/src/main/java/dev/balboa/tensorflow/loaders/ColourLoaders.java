package dev.balboa.tensorflow.loaders;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.image.Adjustments;
import dev.balboa.internal.ops.image.BoundingBoxes;
import dev.balboa.internal.ops.image.ColourSpaces;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Size;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Loads the ops that change an image's colours, or draw on it. */
final class ColourLoaders {
  /** Red, green, blue and opacity of the colours that TensorFlow gives boxes by default. */
  private static final float[][] BOX_COLOURS = {
    {1, 1, 0, 1}, {0, 0, 1, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}, {0.5f, 0, 0.5f, 1},
    {0.5f, 0.5f, 0, 1}, {0.5f, 0, 0, 1}, {0, 0, 0.5f, 1}, {0, 1, 1, 1}, {1, 0, 1, 1}
  };

  private ColourLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "RGBToHSV" -> _ -> Layers.widened(0, Operation.unary(x -> ColourSpaces.toHsv(op, x)));
      case "HSVToRGB" -> _ -> Layers.widened(0, Operation.unary(x -> ColourSpaces.toRgb(op, x)));
      case "AdjustHue" ->
          _ -> Layers.widened(0, adjustment((x, turns) -> Adjustments.turnHue(op, x, turns)));
      case "AdjustSaturation" ->
          _ -> Layers.widened(0, adjustment((x, by) -> Adjustments.scaleSaturation(op, x, by)));
      case "AdjustContrastv2" -> _ -> Layers.widened(0, adjustment(Adjustments::scaleContrast));
      case "DrawBoundingBoxes", "DrawBoundingBoxesV2" ->
          _ ->
              Layers.widened(
                  0,
                  Operation.single(
                      in -> BoundingBoxes.draw(op, in.get(0), in.get(1), boxColours(in))));
      default -> null;
    };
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
    Tensor colours = channels == 1 ? Balboa.ones(DType.FLOAT32, 1, 1) : Balboa.tensor(BOX_COLOURS);
    if (in.size() > 2 && Layers.shaped("colours", in.get(2), Shape.unknown(2)).size(0) > 0) {
      colours = in.get(2);
    }
    return DynamicSlice.along(colours, 1, Size.of(0), Size.of(channels));
  }
}
