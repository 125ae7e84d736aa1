package dev.balboa.tensorflow.loaders;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.image.NonMaxSuppression;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Loads non-maximum suppression. Each version has one more input or output than the last. */
final class NonMaxSuppressionLoaders {
  private NonMaxSuppressionLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "NonMaxSuppression",
          "NonMaxSuppressionV2",
          "NonMaxSuppressionV3",
          "NonMaxSuppressionV4",
          "NonMaxSuppressionV5" ->
          NonMaxSuppressionLoaders::load;
      case "CombinedNonMaxSuppression" -> CombinedSuppression::new;
      default -> null;
    };
  }

  private static Operation load(NodeView node) {
    String op = node.op();
    float overlap = node.real("iou_threshold", 0.5f);
    boolean isPadded = node.bool("pad_to_max_output_size", false);
    return in -> {
      Tensor[] picks =
          new NonMaxSuppression(op)
              .apply(
                  in.get(0),
                  in.get(1),
                  in.get(2),
                  inputOr(in, 3, overlap),
                  inputOr(in, 4, -Float.MAX_VALUE),
                  inputOr(in, 5, 0));
      UnaryOperator<Tensor> finish = x -> isPadded ? padded(x, in.get(2)) : x;
      return switch (op) {
        case "NonMaxSuppressionV4" -> List.of(finish.apply(picks[0]), count(picks[0]));
        case "NonMaxSuppressionV5" ->
            List.of(finish.apply(picks[0]), finish.apply(picks[1]), count(picks[0]));
        default -> List.of(picks[0]);
      };
    };
  }

  private static Tensor inputOr(List<Tensor> in, int position, float orElse) {
    return position < in.size() ? in.get(position) : Balboa.tensor(orElse);
  }

  private static Tensor count(Tensor picks) {
    return Size.of(picks, 0).tensor().cast(DType.INT32);
  }

  private static Tensor padded(Tensor picks, Tensor length) {
    Tensor sizes = length.cast(DType.INT64).reshape(1);
    return Pad.into(picks, Sizes.vector(0), sizes, Scalars.ofBits(picks.dtype(), 0));
  }
}
