package dev.balboa.data;

import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Batches of the rows of some tensors. */
final class Rows<T> implements Source<T> {
  private final Tree data;
  private final Order order;
  private final long count;
  private long shuffledEpoch = -1;
  private @Nullable Tensor permutation;

  Rows(T data, Order order) {
    this.data = Tree.of(Order.OP, data);
    this.order = order;
    List<Tensor> tensors = this.data.leaves();
    if (tensors.isEmpty()
        || tensors.stream()
            .anyMatch(x -> x.rank() == 0 || x.size(0) != tensors.getFirst().size(0))) {
      throw new InvalidShapeException(
          "%s: needs tensors with as many rows each, not %s."
              .formatted(Order.OP, tensors.stream().map(Tensor::shape).toList()));
    }
    tensors.forEach(Tensor::keep);
    this.count = tensors.getFirst().size(0);
  }

  @Override
  public Optional<T> at(Place place) {
    long start = Math.multiplyExact(place.batch(), order.size());
    if (!order.isBatch(count - start)) {
      return Optional.empty();
    }
    Index range = Index.slice(start, start + order.size());
    Index rows = order.isShuffled() ? Index.at(permutation(place.epoch()).get(range)) : range;
    return Optional.of(data.with(data.leaves().stream().map(x -> x.get(rows)).toList()));
  }

  private Tensor permutation(long epoch) {
    if (permutation == null || shuffledEpoch != epoch) {
      permutation = order.random(epoch).permutation(count);
      shuffledEpoch = epoch;
    }
    return permutation;
  }
}
