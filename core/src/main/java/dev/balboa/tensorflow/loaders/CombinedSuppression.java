package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.image.NonMaxSuppression;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Suppresses the overlapping boxes of each class apart, and then keeps the best of all classes, for
 * each image.
 */
final class CombinedSuppression implements Operation {
  private final String op;
  private final boolean padsPerClass;
  private final boolean clips;

  private record Found(Tensor boxes, Tensor scores, Tensor classes, Tensor count) {}

  CombinedSuppression(NodeView node) {
    op = node.op();
    padsPerClass = node.bool("pad_per_class", false);
    clips = node.bool("clip_boxes", true);
  }

  @Override
  public List<Tensor> apply(List<Tensor> in) {
    Tensor scores = Inputs.ranked(in.get(1), 3, 3);
    Tensor boxes =
        Inputs.ranked(in.getFirst(), 4, 4)
            .broadcastTo(scores.shape().concatenateWith(Shape.vector(4)));
    long total = Inputs.number(in.get(3));
    long kept = padsPerClass ? Math.min(total, Inputs.number(in.get(2)) * scores.size(2)) : total;
    List<Found> all =
        LongStream.range(0, scores.size(0))
            .mapToObj(i -> scope(() -> ofImage(boxes.get(i), scores.get(i), in, kept)))
            .toList();
    if (all.isEmpty()) {
      return List.of(
          zeros(FLOAT32, 0, kept, 4),
          zeros(FLOAT32, 0, kept),
          zeros(FLOAT32, 0, kept),
          zeros(INT32, 0));
    }
    return Stream.<Function<Found, Tensor>>of(
            Found::boxes, Found::scores, Found::classes, Found::count)
        .map(part -> stack(all.stream().map(part).toList(), 0))
        .toList();
  }

  private Found ofImage(Tensor boxes, Tensor scores, List<Tensor> in, long kept) {
    long classes = scores.size(1);
    List<Tensor> cells = new ArrayList<>(List.of(zeros(INT64, 0)));
    for (long kind = 0; kind < classes; kind++) {
      Tensor picks =
          new NonMaxSuppression(op)
              .apply(
                  boxes.take(tensor(kind), 1),
                  scores.take(tensor(kind), 1),
                  in.get(2),
                  in.get(4),
                  in.get(5),
                  tensor(0f))[0];
      cells.add(picks.cast(INT64).mul(classes).add(kind));
    }
    Tensor found = concat(cells, 0);
    Tensor best =
        found.take(scores.flatten().take(found, 0).neg().argsort().get(Index.sliceTo(kept)), 0);
    Tensor corners =
        boxes.get(Index.at(best.floorDivide(classes)), Index.at(best.remainder(classes)));
    long[] rest = {0, kept - best.size(0)};
    return new Found(
        (clips ? corners.clip(0, 1) : corners).pad(new long[][] {rest, {0, 0}}),
        scores.flatten().take(best, 0).pad(new long[][] {rest}),
        best.remainder(classes).cast(FLOAT32).pad(new long[][] {rest}),
        tensor((int) best.size(0)));
  }
}
