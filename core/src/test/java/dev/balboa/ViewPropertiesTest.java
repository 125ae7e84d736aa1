package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Holds views, broadcasting and indexing against references that work on one index at a time. */
class ViewPropertiesTest {
  /** An array as a function of its index. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Naive(long[] sizes, ToLongFunction<long[]> at) {
    static Naive of(long[] sizes, long[] values) {
      return new Naive(sizes, index -> values[(int) position(sizes, index)]);
    }

    long[] values() {
      return LongStream.range(0, Shape.of(sizes).numElements())
          .map(i -> at.applyAsLong(index(sizes, i)))
          .toArray();
    }

    long broadcastAt(long[] index) {
      long[] own = new long[sizes.length];
      Arrays.setAll(own, axis -> sizes[axis] == 1 ? 0 : index[index.length - sizes.length + axis]);
      return at.applyAsLong(own);
    }
  }

  private record Pair(Tensor ours, Naive naive) {
    static Pair counting(long[] sizes) {
      Tensor ours = arange(Shape.of(sizes).numElements()).reshape(sizes);
      return new Pair(ours, new Naive(sizes, index -> position(sizes, index)));
    }

    void check() {
      assertThat(ours.shape().toArray()).isEqualTo(naive.sizes());
      assertThat(ours.toLongArray()).isEqualTo(naive.values());
    }
  }

  @Property(tries = 500, seed = "1")
  void chainsOfViewsSelectTheRightElements(@ForAll long seed) {
    Random random = new Random(seed);
    Pair pair = Pair.counting(sizes(random, 1 + random.nextInt(4)));
    for (int step = 0; step < 5; step++) {
      pair =
          switch (random.nextInt(4)) {
            case 0 -> swapped(pair, random);
            case 1 -> sliced(pair, random);
            case 2 -> reshaped(pair, random);
            default -> broadcast(pair);
          };
      pair.check();
    }
  }

  @Property(tries = 300, seed = "2")
  void operandsBroadcastFromTheLastAxis(@ForAll long seed) {
    Random random = new Random(seed);
    long[] sizes = sizes(random, random.nextInt(5));
    Pair a = Pair.counting(shrunk(sizes, 0, random));
    Pair b = Pair.counting(shrunk(sizes, random.nextInt(sizes.length + 1), random));
    Tensor result = a.ours().mul(1000).sub(b.ours());
    long[] met = a.naive().sizes().clone();
    long[] other = b.naive().sizes();
    for (int back = 1; back <= other.length; back++) {
      met[met.length - back] =
          other[other.length - back] == 1 ? met[met.length - back] : other[other.length - back];
    }
    new Pair(
            result, new Naive(met, i -> a.naive().broadcastAt(i) * 1000 - b.naive().broadcastAt(i)))
        .check();
  }

  @Property(tries = 500, seed = "3")
  void indexTensorsFollowNumPysRules(@ForAll long seed) {
    Random random = new Random(seed);
    long[] sizes = random.longs(1 + random.nextInt(4), 1, 5).toArray();
    int count = random.nextInt(4);
    long[][] lists = new long[sizes.length][];
    Index[] indices = new Index[sizes.length];
    List<Integer> picked = new ArrayList<>();
    for (int axis = 0; axis < sizes.length; axis++) {
      indices[axis] = Index.all().step(-1);
      if (random.nextBoolean() || (picked.isEmpty() && axis == sizes.length - 1)) {
        boolean scalar = !picked.isEmpty() && random.nextInt(3) == 0;
        lists[axis] = random.longs(scalar ? 1 : count, -sizes[axis], sizes[axis]).toArray();
        indices[axis] = scalar ? Index.at(lists[axis][0]) : Index.at(tensor(lists[axis]));
        picked.add(axis);
      }
    }
    Tensor whole = Pair.counting(sizes).ours();
    Naive expected = picks(sizes, lists, picked, count);
    new Pair(whole.get(indices), expected).check();

    long[] added = whole.toLongArray();
    LongStream.of(expected.values()).forEach(position -> added[(int) position] += position + 1);
    new Pair(whole.at(indices).add(whole.get(indices).add(1)), Naive.of(sizes, added)).check();
  }

  /** The lists' axis takes the place of adjacent indexed axes, and otherwise comes first. */
  private static Naive picks(long[] sizes, long[][] lists, List<Integer> picked, int count) {
    int place = picked.getLast() - picked.getFirst() == picked.size() - 1 ? picked.getFirst() : 0;
    List<Integer> sources =
        new ArrayList<>(
            IntStream.range(0, sizes.length)
                .boxed()
                .filter(axis -> !picked.contains(axis))
                .toList());
    sources.add(place, -1);
    return new Naive(
        sources.stream().mapToLong(axis -> axis < 0 ? count : sizes[axis]).toArray(),
        index -> {
          long[] source = new long[sizes.length];
          Arrays.setAll(
              source,
              axis ->
                  lists[axis] == null
                      ? sizes[axis] - 1 - index[sources.indexOf(axis)]
                      : Math.floorMod(
                          lists[axis][(int) index[place] % lists[axis].length], sizes[axis]));
          return position(sizes, source);
        });
  }

  private static Pair swapped(Pair pair, Random random) {
    int a = random.nextInt(pair.ours().rank());
    int b = random.nextInt(pair.ours().rank());
    return new Pair(
        pair.ours().swapAxes(a, b),
        new Naive(
            swap(pair.naive().sizes(), a, b), i -> pair.naive().at().applyAsLong(swap(i, a, b))));
  }

  private static Pair sliced(Pair pair, Random random) {
    long[] sizes = pair.naive().sizes().clone();
    int axis = random.nextInt(sizes.length);
    long start = random.nextInt(3);
    long step = random.nextBoolean() ? 1 + random.nextInt(2) : -1 - random.nextInt(2);
    long size = sizes[axis];
    long[] taken =
        LongStream.iterate(
                step > 0 ? start : size - 1 - start, i -> i >= 0 && i < size, i -> i + step)
            .toArray();
    sizes[axis] = taken.length;
    Tensor ours =
        pair.ours().get(":,".repeat(axis) + (step > 0 ? start : -1 - start) + "::" + step);
    return new Pair(
        ours,
        new Naive(
            sizes,
            index -> {
              long[] source = index.clone();
              source[axis] = taken[(int) index[axis]];
              return pair.naive().at().applyAsLong(source);
            }));
  }

  private static Pair reshaped(Pair pair, Random random) {
    long[] sizes = new long[1 + random.nextInt(4)];
    Arrays.fill(sizes, 1);
    long rest = pair.ours().shape().numElements();
    for (long factor = 2; rest > 1; factor++) {
      for (; rest % factor == 0; rest /= factor) {
        sizes[random.nextInt(sizes.length)] *= factor;
      }
    }
    sizes[0] *= rest;
    return new Pair(pair.ours().reshape(sizes), Naive.of(sizes, pair.naive().values()));
  }

  private static Pair broadcast(Pair pair) {
    long[] sizes =
        LongStream.concat(LongStream.of(2), LongStream.of(pair.naive().sizes())).toArray();
    return new Pair(pair.ours().broadcastTo(sizes), new Naive(sizes, pair.naive()::broadcastAt));
  }

  private static long[] sizes(Random random, int rank) {
    return random.longs(rank, 0, 20).map(n -> n == 0 ? 0 : 1 + n % 6).toArray();
  }

  private static long[] shrunk(long[] sizes, int dropped, Random random) {
    return LongStream.of(sizes)
        .skip(dropped)
        .map(size -> random.nextInt(3) == 0 ? 1 : size)
        .toArray();
  }

  private static long[] swap(long[] values, int a, int b) {
    long[] swapped = values.clone();
    swapped[a] = values[b];
    swapped[b] = values[a];
    return swapped;
  }

  private static long position(long[] sizes, long[] index) {
    long position = 0;
    for (int axis = 0; axis < sizes.length; axis++) {
      position = position * sizes[axis] + index[axis];
    }
    return position;
  }

  private static long[] index(long[] sizes, long position) {
    long[] index = new long[sizes.length];
    long rest = position;
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      index[axis] = rest % sizes[axis];
      rest /= sizes[axis];
    }
    return index;
  }
}
