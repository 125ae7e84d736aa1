package dev.balboa.internal.transform.control;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The flat lists in which bodies take and give their tensors. */
public final class Lists {
  private Lists() {}

  @SafeVarargs
  static <T> List<T> concat(List<? extends T>... parts) {
    List<T> all = new ArrayList<>();
    for (List<? extends T> part : parts) {
      all.addAll(part);
    }
    return all;
  }

  /** Returns a view of a list from some position on. */
  public static <T> List<T> from(List<T> list, int start) {
    return list.subList(start, list.size());
  }

  /** Returns the members at some positions. */
  static <T> List<T> pick(List<T> list, List<Integer> positions) {
    return positions.stream().map(list::get).toList();
  }

  /** Returns the positions in a range that pass a test. */
  static List<Integer> positions(int start, int end, IntPredicate test) {
    return IntStream.range(start, end).filter(test).boxed().toList();
  }

  static <T> List<T> of(int count, IntFunction<T> member) {
    return IntStream.range(0, count).mapToObj(member).toList();
  }
}
