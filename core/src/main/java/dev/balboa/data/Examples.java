package dev.balboa.data;

import static dev.balboa.Balboa.stack;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.tree.Matching;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Batches that are stacked from an iterator's examples, through a buffer that shuffles them. */
final class Examples<T> implements Source<T> {
  private final Iterable<T> examples;
  private final int capacity;
  private final Order order;

  /** Null before the first batch, and after a failure, which may have lost examples. */
  private @Nullable Pass pass;

  Examples(Iterable<T> examples, int buffer, Order order) {
    if (buffer < 1) {
      throw new IllegalArgumentException(
          Order.OP + ": the buffer must be 1 or more, not " + buffer + ".");
    }
    this.examples = examples;
    this.capacity = order.isShuffled() ? buffer : 1;
    this.order = order;
  }

  @Override
  public Optional<T> at(Place place) {
    Pass reading =
        pass == null || pass.epoch != place.epoch() || pass.batches > place.batch()
            ? new Pass(place.epoch())
            : pass;
    pass = null;
    while (reading.batches < place.batch() && !reading.nextBatch().isEmpty()) {
      // A run that resumes skips what it had.
    }
    List<T> batch = reading.nextBatch();
    Optional<T> stacked =
        order.isBatch(batch.size()) ? Optional.of(stacked(batch)) : Optional.empty();
    pass = reading;
    return stacked;
  }

  private T stacked(List<T> batch) {
    Tree first = Tree.of(Order.OP, batch.getFirst());
    List<List<Tensor>> all =
        batch.stream()
            .map(example ->
                Matching.BY_KEY.leaves(
                    Order.OP + ": two examples differ",
                    first.structure(),
                    Tree.of(Order.OP, example)))
            .toList();
    return first.with(
        IntStream.range(0, first.leaves().size())
            .mapToObj(i -> stack(all.stream().map(leaves -> leaves.get(i)).toList(), 0))
            .toList());
  }

  /** One reading of the examples. */
  private final class Pass {
    private final long epoch;
    private final Iterator<T> rest = examples.iterator();
    private final List<T> buffer = new ArrayList<>();
    private final Rng random;
    private long batches;

    Pass(long epoch) {
      this.epoch = epoch;
      this.random = order.random(epoch);
    }

    List<T> nextBatch() {
      List<T> batch = new ArrayList<>();
      for (double share : random.random(FLOAT64, order.size()).toDoubleArray()) {
        while (buffer.size() < capacity && rest.hasNext()) {
          buffer.add(rest.next());
        }
        if (!buffer.isEmpty()) {
          Collections.swap(buffer, (int) (share * buffer.size()), buffer.size() - 1);
          batch.add(buffer.removeLast());
        }
      }
      batches++;
      return batch;
    }
  }
}
