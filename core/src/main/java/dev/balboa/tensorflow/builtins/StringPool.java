package dev.balboa.tensorflow.builtins;

import static dev.balboa.DType.INT32;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Numbers the strings of one run. On a graph's edges a string is its int32 number, so every op that
 * only moves or compares elements takes strings as it is, and can be compiled. Equal strings have
 * equal numbers, and 0 is the empty one.
 */
public final class StringPool {
  /** The strings of a graph's constants and tables, whose numbers all runs share. */
  public static final class Lasting {
    private final Map<String, Integer> numbers = new ConcurrentHashMap<>(Map.of("", 0));
    private volatile String[] strings = {""};
    private volatile int count = 1;

    /** Starts with the empty string. */
    public Lasting() {}

    /** Returns the numbers of some strings, which only the runs that start from now on know. */
    Tensor add(ByteStrings added) {
      return Dense.ofBits(INT32, added.shape(), i -> add(added.elements().get((int) i))).keep();
    }

    private synchronized int add(String string) {
      return numbers.computeIfAbsent(
          string,
          _ -> {
            String[] room = count < strings.length ? strings : Arrays.copyOf(strings, 2 * count);
            room[count] = string;
            strings = room;
            int number = count;
            count = number + 1;
            return number;
          });
    }
  }

  private final Lasting lasting;
  private final int lastingCount;
  private final Map<String, Integer> numbers = new HashMap<>();
  private final List<String> strings = new ArrayList<>();

  /** Starts a run's pool. */
  public StringPool(Lasting lasting) {
    this.lasting = lasting;
    this.lastingCount = lasting.count;
  }

  /** Returns the numbers of some strings. */
  public Tensor encode(ByteStrings encoded) {
    return Dense.ofBits(INT32, encoded.shape(), i -> numberOf(encoded.elements().get((int) i)));
  }

  private int numberOf(String string) {
    int known = lasting.numbers.getOrDefault(string, lastingCount);
    return known < lastingCount
        ? known
        : numbers.computeIfAbsent(
            string,
            _ -> {
              strings.add(string);
              return lastingCount + strings.size() - 1;
            });
  }

  /** Returns the strings of some numbers. */
  public ByteStrings decode(Tensor encoded) {
    if (!(encoded instanceof Dense)) {
      throw new IllegalStateException(
          "its strings depend on a traced tensor. Run the graph outside jit, trace and vmap.");
    } else if (encoded.dtype() != INT32) {
      throw new IllegalArgumentException("it needs strings, but has " + Spec.of(encoded) + ".");
    }
    return new ByteStrings(encoded.shape(), encoded.longs().mapToObj(this::stringOf).toList());
  }

  private String stringOf(long number) {
    if (number < 0 || number >= (long) lastingCount + strings.size()) {
      throw new IllegalArgumentException("it needs strings, but has numbers.");
    }
    return number < lastingCount
        ? lasting.strings[(int) number]
        : strings.get((int) number - lastingCount);
  }

  /** Returns whether the run has strings of its own, whose numbers mean nothing to another. */
  public boolean hasOwnStrings() {
    return !strings.isEmpty();
  }
}
