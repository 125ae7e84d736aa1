package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.fullLike;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Order;
import dev.balboa.Tensor;
import dev.balboa.TopK;
import dev.balboa.Unique;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.image.NonMaxSuppression;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.tensor.Size;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators that pick elements by their values. */
final class SelectionOps {
  private SelectionOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "TopK" -> SelectionOps::topK;
      case "NonZero" -> single(call -> stack(Shapes.withRank(call.x(), 1).nonzero(), 0));
      case "Compress" -> single(SelectionOps::compressed);
      case "Unique" -> SelectionOps::unique;
      case "NonMaxSuppression" -> single(SelectionOps::suppressed);
      default -> null;
    };
  }

  private static List<Tensor> topK(Call call) {
    int axis = call.axisOr(-1);
    Size k = call.isSince(10) ? Inputs.count("TopK", call.input(1)) : Size.of(call.axis("k"));
    boolean isLargest = call.integer("largest", 1) != 0;
    if (isLargest && k.isKnown()) {
      TopK best = call.x().topK(k.value(), axis);
      return List.of(best.values(), best.indices());
    }
    Tensor indices =
        DynamicSlice.along(
            call.x().argsort(axis, isLargest ? Order.DESCENDING : Order.ASCENDING),
            axis,
            Size.of(0),
            k);
    return List.of(call.x().takeAlongAxis(indices, axis), indices);
  }

  private static Tensor compressed(Call call) {
    Tensor kept = NonZero.of("Compress", call.input(1));
    return call.has("axis")
        ? call.x().take(kept, call.axisOr(0))
        : call.x().flatten().take(kept, 0);
  }

  private static List<Tensor> unique(Call call) {
    int axis = call.has("axis") ? call.axisOr(0) : 0;
    Tensor x = call.has("axis") ? call.x() : call.x().flatten();
    Unique found = (x.rank() == 1 ? x : ranks(Shapes.joinFrom(x.moveAxis(axis, 0), 1))).uniqueAll();
    if (call.integer("sorted", 1) != 0) {
      return List.of(
          x.take(found.indices(), axis), found.indices(), found.inverseIndices(), found.counts());
    }
    Tensor order = found.indices().argsort();
    Tensor firsts = found.indices().take(order);
    return List.of(
        x.take(firsts, axis),
        firsts,
        order.argsort().take(found.inverseIndices()),
        found.counts().take(order));
  }

  /** Returns a number for each row, which orders and equates rows as their elements do in turn. */
  private static Tensor ranks(Tensor rows) {
    Tensor count = Size.of(rows, 0).tensor();
    Tensor ranks = zeros(INT64, count.reshape(1));
    for (Tensor column : rows.unstack(1)) {
      ranks =
          ranks.mul(count).add(column.uniqueAll().inverseIndices()).uniqueAll().inverseIndices();
    }
    return ranks;
  }

  /** Returns the image, the class and the box of each pick. */
  private static Tensor suppressed(Call call) {
    Tensor scores = Inputs.ranked(call.input(1), 3, 3);
    Tensor limit =
        (call.has(2) ? Inputs.single(call.input(2)) : tensor(0L))
            .clip(0, Integer.MAX_VALUE)
            .cast(INT32);
    Tensor overlap = call.has(3) ? Inputs.single(call.input(3)) : tensor(0f);
    Tensor least = call.has(4) ? Inputs.single(call.input(4)) : tensor(Float.NEGATIVE_INFINITY);
    Tensor boxes = call.flag("center_point_box") ? corners(call.x()) : call.x();
    List<Tensor> picks = new ArrayList<>(List.of(zeros(INT64, 0, 3)));
    for (long image = 0; image < scores.size(0); image++) {
      for (long kind = 0; kind < scores.size(1); kind++) {
        Tensor kept =
            new NonMaxSuppression("NonMaxSuppression")
                    .apply(
                        boxes.get(image),
                        scores.get(image, kind),
                        limit,
                        overlap,
                        least,
                        tensor(0f))[0]
                    .cast(INT64);
        picks.add(stack(List.of(fullLike(kept, image), fullLike(kept, kind), kept), 1));
      }
    }
    return concat(picks, 0);
  }

  private static Tensor corners(Tensor boxes) {
    List<Tensor> centresAndSizes = boxes.split(2, -1);
    Tensor half = centresAndSizes.get(1).div(2);
    return concat(
        List.of(centresAndSizes.getFirst().sub(half), centresAndSizes.getFirst().add(half)), -1);
  }
}
