package dev.balboa.internal.transform.control;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Stops;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Runs or records a {@code whileLoop}. */
public final class WhileLoops {
  private static final String OP = "whileLoop";

  private WhileLoops() {}

  /**
   * See {@link Balboa#whileLoop}. It runs as a plain Java loop while the predicate has a concrete
   * value. If the predicate becomes traced or batched, the remaining iterations are recorded.
   */
  public static <S> S run(
      Function<S, Tensor> condition, UnaryOperator<S> step, S initial, LoopSettings settings) {
    LoopState<S> shape = new LoopState<>(OP, initial, settings);
    S state = initial;
    long left = settings.limit();
    while (true) {
      Stops.beforeIteration();
      Tensor goesOn = Predicates.checked(OP, condition.apply(state));
      if (!Predicates.isPlain(goesOn)) {
        return shape.released(record(shape, condition, step, goesOn, state, left));
      }
      if (left == 0 || !Predicates.holds(goesOn)) {
        return shape.released(state);
      }
      state = step.apply(state);
      var _ = shape.leaves(state);
      left--;
    }
  }

  /** The predicate is part of the state, so that the step alone makes assignments and draws. */
  private static <S> S record(
      LoopState<S> shape,
      Function<S, Tensor> condition,
      UnaryOperator<S> step,
      Tensor goesOn,
      S state,
      long limit) {
    LoopRecording.Step recorded =
        (now, _) -> {
          List<Tensor> next = shape.leaves(step.apply(shape.with(Lists.from(now, 1))));
          Tensor again = Predicates.checked(OP, condition.apply(shape.with(next)));
          return new LoopRecording.Next(Lists.concat(List.of(again), next));
        };
    List<Tensor> start = Lists.concat(List.of(goesOn), shape.leaves(state));
    LoopRecording.Results last =
        shape
            .recording(LoopForm.Kind.CONDITIONAL, "while", List.of(Carry.HIDDEN))
            .call(Balboa.tensor(limit), start, List.of(), recorded);
    return shape.with(Lists.from(last.state(), 1));
  }
}
