package dev.balboa.data;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.variable;

import dev.balboa.Rng;
import dev.balboa.Variable;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Goes through data in batches, epoch after epoch. The next batch is prepared on another thread,
 * which ends by itself. A batch depends only on the seed and its {@link #position}, so a run that
 * restores that goes on as if it had never stopped. One thread at a time may take batches.
 *
 * {@snippet :
 * Batches<Data> batches = Batches.of(data, 32).shuffled(0);
 * while (batches.epoch() < 10) {
 *   for (Data batch : batches) {
 *     state = step(state, batch);
 *   }
 *   Checkpoints.save(file, List.of(state, batches.position()));
 * }
 * }
 *
 * <p>The methods that return {@code Batches} give new ones, which start at the beginning.
 *
 * @param <T> a batch's tree
 */
public final class Batches<T> implements Iterable<T> {
  private final Function<Order, Source<T>> sources;
  private final Order order;
  private final Variable position = variable("position", tensor(0L, 0L));
  private final Lookahead<T> lookahead;

  private Batches(Function<Order, Source<T>> sources, Order order) {
    this.sources = sources;
    this.order = order;
    this.lookahead = new Lookahead<>(sources.apply(order));
  }

  /**
   * Returns batches of the rows of a tree's tensors, which all have as many. The last of an epoch
   * may be smaller.
   */
  public static <T> Batches<T> of(T data, int size) {
    return new Batches<>(order -> new Rows<>(data, order), new Order(size));
  }

  /**
   * Returns batches that are stacked from examples, each a tree, which need not fit in memory.
   * Every epoch takes a new iterator, which must give the same examples. A run that resumes reads
   * its epoch again, up to its position.
   *
   * @param buffer among how many examples a shuffle picks each next one
   */
  public static <T> Batches<T> ofExamples(Iterable<T> examples, int size, int buffer) {
    return new Batches<>(order -> new Examples<>(examples, buffer, order), new Order(size));
  }

  /** Gives each epoch an order of its own. */
  public Batches<T> shuffled(long seed) {
    return new Batches<>(
        sources, new Order(order.size(), /* isShuffled= */ true, seed, order.dropsLast()));
  }

  /** Leaves out a last batch that is smaller, so that {@code jit} needs one plan. */
  public Batches<T> dropLast() {
    return new Batches<>(
        sources, new Order(order.size(), order.isShuffled(), order.seed(), /* dropsLast= */ true));
  }

  /**
   * Applies a function to each batch on the other thread, such as to decode or to augment it. Each
   * batch has a generator of its own.
   */
  public <U> Batches<U> map(BiFunction<T, Rng, U> function) {
    return new Batches<>(
        later -> {
          Source<T> source = sources.apply(later);
          return place ->
              source
                  .at(place)
                  .map(batch -> function.apply(batch, later.random(place.epoch(), place.batch())));
        },
        order);
  }

  /**
   * Returns the variable to put in a checkpoint. It holds the epoch and the number of batches taken
   * from it, both from 0.
   */
  public Variable position() {
    return position;
  }

  /** Returns how many epochs have ended. */
  public long epoch() {
    return place().epoch();
  }

  /**
   * Returns the next batch, from the next epoch if this one has ended.
   *
   * @throws NoSuchElementException if a whole epoch has none
   */
  public T next() {
    Iterator<T> rest = iterator();
    return rest.hasNext() ? rest.next() : iterator().next();
  }

  /** Returns the rest of this epoch. Once that is seen to have ended, the next begins. */
  @Override
  public Iterator<T> iterator() {
    return new Iterator<>() {
      private boolean hasEnded;

      @Override
      public boolean hasNext() {
        if (!hasEnded && lookahead.at(place()).isEmpty()) {
          hasEnded = true;
          moveTo(new Place(epoch() + 1, 0));
        }
        return !hasEnded;
      }

      @Override
      public T next() {
        if (!hasNext()) {
          throw new NoSuchElementException("Batches: the epoch has no more batches.");
        }
        Place place = place();
        T batch = lookahead.at(place).orElseThrow();
        moveTo(new Place(place.epoch(), place.batch() + 1));
        return batch;
      }
    };
  }

  private Place place() {
    long[] both = position.value().toLongArray();
    return new Place(both[0], both[1]);
  }

  private void moveTo(Place place) {
    position.assign(tensor(place.epoch(), place.batch()));
    lookahead.prepare(place);
  }

  @Override
  public String toString() {
    return "Batches of %s, at %s".formatted(order.size(), place());
  }
}
