package dev.balboa.tensorflow.builtins;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Branches and loops whose predicate is traced or mapped, as {@code cond} and {@code whileLoop}.
 * Those carry tensors only, so any other value must be the same on every path.
 */
public final class Recorded {
  private Recorded() {}

  /** Computes the values of one side of a branch. */
  @FunctionalInterface
  public interface Branch {
    /** Returns them, with null for a dead one. */
    @Nullable Object[] apply(boolean side);
  }

  /** Computes a loop's next state. */
  @FunctionalInterface
  public interface Body {
    /** Returns it, with null for a dead value. */
    @Nullable Object[] apply(Object[] state);
  }

  /** What a body gives: its tensors, and the scalar that carries its assertions. */
  private record Carried(List<Tensor> tensors, Tensor asserted) {}

  private record State(Carried carried, Tensor goesOn) {}

  /** Returns the values of the side that a predicate picks. */
  public static @Nullable Object[] cond(Run run, Tensor predicate, Branch branch) {
    run.checkMayRecord();
    List<@Nullable Object[]> sides = new ArrayList<>();
    Tensor before = run.asserted;
    Tensor start = run.assertedOrTrue();
    boolean[] asserts = {false};
    Function<Boolean, Carried> side =
        which -> {
          run.asserted = start;
          @Nullable Object[] values = settled(branch.apply(which));
          asserts[0] |= !start.equals(run.asserted);
          sides.add(values);
          checkAlike(sides.getFirst(), values);
          return new Carried(tensors(values, _ -> false), run.assertedOrTrue());
        };
    run.recordings++;
    Carried chosen = Balboa.cond(predicate, () -> side.apply(true), () -> side.apply(false));
    run.recordings--;
    run.asserted = asserts[0] ? chosen.asserted() : before;
    return with(sides.getFirst(), chosen.tensors(), _ -> false);
  }

  /**
   * Returns a loop's last state.
   *
   * @param goesOn what the test gave for the initial state
   * @param isPassedOn tells the positions that the body leaves alone, which thus stay readable
   */
  public static Object[] loop(
      Run run,
      Object[] initial,
      Tensor goesOn,
      IntPredicate isPassedOn,
      Function<Object[], Tensor> test,
      Body body) {
    run.checkMayRecord();
    Object[] first = Stream.of(initial).map(EdgeValues::settled).toArray();
    Tensor before = run.asserted;
    boolean[] asserts = {false};
    UnaryOperator<State> step =
        state -> {
          run.asserted = state.carried().asserted();
          @Nullable Object[] next =
              settled(body.apply(live(with(first, state.carried().tensors(), isPassedOn))));
          checkAlike(first, next);
          Tensor again = test.apply(live(next));
          asserts[0] |= !state.carried().asserted().equals(run.asserted);
          return new State(new Carried(tensors(next, isPassedOn), run.assertedOrTrue()), again);
        };
    State start = new State(new Carried(tensors(first, isPassedOn), run.assertedOrTrue()), goesOn);
    run.recordings++;
    Carried last = Balboa.whileLoop(State::goesOn, step, start).carried();
    run.recordings--;
    run.asserted = asserts[0] ? last.asserted() : before;
    return live(with(first, last.tensors(), isPassedOn));
  }

  /** Returns values of which none may be dead. */
  static Object[] live(@Nullable Object[] values) {
    Object[] checked = new Object[values.length];
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value == null) {
        throw new IllegalArgumentException("its value %s is dead.".formatted(i));
      }
      checked[i] = value;
    }
    return checked;
  }

  private static @Nullable Object[] settled(@Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      values[i] = value == null ? null : EdgeValues.settled(value);
    }
    return values;
  }

  private static List<Tensor> tensors(@Nullable Object[] values, IntPredicate isLeftOut) {
    List<Tensor> tensors = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof Tensor tensor && !isLeftOut.test(i)) {
        tensors.add(tensor);
      }
    }
    return tensors;
  }

  private static @Nullable Object[] with(
      @Nullable Object[] values, List<Tensor> tensors, IntPredicate isLeftOut) {
    @Nullable Object[] copy = values.clone();
    Iterator<Tensor> next = tensors.iterator();
    for (int i = 0; i < copy.length; i++) {
      if (copy[i] instanceof Tensor && !isLeftOut.test(i)) {
        copy[i] = next.next();
      }
    }
    return copy;
  }

  private static void checkAlike(@Nullable Object[] first, @Nullable Object[] second) {
    for (int i = 0; i < Math.max(first.length, second.length); i++) {
      boolean isAlike =
          first.length == second.length
              && (first[i] instanceof Tensor
                  ? second[i] instanceof Tensor
                  : Objects.equals(first[i], second[i]));
      if (!isAlike) {
        throw new IllegalStateException(
            "its predicate has no value here, and it cannot be recorded, since its value %s changes and is no tensor. Run the graph outside jit, trace and vmap."
                .formatted(i));
      }
    }
  }
}
