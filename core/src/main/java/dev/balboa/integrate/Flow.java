package dev.balboa.integrate;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.jvp;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Tensor;
import dev.balboa.ValueAndTangent;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.transform.autodiff.CustomGradient;
import dev.balboa.internal.transform.autodiff.Pullback;
import dev.balboa.internal.transform.solving.Ravel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The solution of a differential equation, as a function of the times, the first state and the
 * parameters, in that order. Its derivatives solve equations of their own, each with its own steps:
 * steps that suit the state need not suit them, as at an equilibrium.
 *
 * @param field the equation
 * @param options the method and the tolerances, for the derivatives too
 */
record Flow(Field field, OdeOptions options) {
  private static final String OP = "solveIvp";
  private static final int TIMES = 0;
  private static final int STATE = 1;
  private static final int PARAMETERS = 2;

  /** Returns a row for each time, with a gradient. */
  Tensor solve(List<Tensor> operands) {
    int count = operands.size();
    return CustomGradient.attach(
            all -> List.of(follow(all.get(TIMES), all.get(STATE), parameters(all))),
            (all, wanted) -> gradients(all.subList(0, count), all.getLast(), wanted),
            operands)
        .getFirst();
  }

  /** Returns a row for each time. */
  Tensor follow(Tensor times, Tensor y, List<Tensor> parameters) {
    return follow(field.method(options, parameters), times, y, parameters);
  }

  private Tensor follow(StepMethod method, Tensor times, Tensor y, List<Tensor> parameters) {
    Tensor slope = field.with(stopGradient(parameters)).apply(times.get(0), stopGradient(y));
    return new AdaptiveSteps(method, options).run(times, y, slope);
  }

  /**
   * Returns the adjoint equation's result. That is the transpose of {@link #tangent}, from which
   * its own derivatives therefore follow.
   */
  private List<Tensor> gradients(List<Tensor> operands, Tensor upstream, IntPredicate wanted) {
    int count = operands.size();
    return CustomGradient.attach(
        all -> adjoint(all.subList(0, count), all.getLast(), wanted),
        (all, again) -> {
          List<Tensor> directions = all.subList(all.size() - count, all.size());
          return gradientsOfAdjoint(
              all.subList(0, count), all.get(count), directions, wanted, again);
        },
        Stream.concat(operands.stream(), Stream.of(upstream)).toList());
  }

  private List<Tensor> gradientsOfAdjoint(
      List<Tensor> operands,
      Tensor upstream,
      List<Tensor> directions,
      IntPredicate moves,
      IntPredicate wanted) {
    Pullback tangent =
        Pullback.of(OP, at -> List.of(tangent(at, directions, moves)), operands, wanted);
    List<Tensor> gradients = Pullback.orZeros(tangent.apply(List.of(upstream)), operands);
    return Stream.concat(gradients.stream(), tangent.results().stream()).toList();
  }

  /** Solves the equation again, keeping the state at each step, and goes back across each. */
  private List<Tensor> adjoint(List<Tensor> operands, Tensor upstream, IntPredicate wanted) {
    Tensor times = operands.get(TIMES);
    Pullback steps =
        Pullback.of(
            OP,
            at -> {
              StepMethod method = new AdjointEquation.Forward(field, options, parameters(at));
              return List.of(follow(method, times, at.get(STATE), parameters(at)));
            },
            operands,
            i -> i == STATE || (i != TIMES && wanted.test(i)));
    List<Tensor> gradients =
        new ArrayList<>(Pullback.orZeros(steps.apply(List.of(upstream)), operands));
    if (wanted.test(TIMES)) {
      // A later start is as an earlier state at the same start.
      Tensor atStart = upstream.get(0).sub(gradients.get(STATE)).expandDims(0);
      Tensor weights = concat(List.of(atStart, upstream.get("1:")), 0);
      Tensor slopes = slopes(times, steps.results().getFirst(), parameters(operands));
      gradients.set(TIMES, ChainRule.times(weights, slopes).sum(1).cast(FLOAT64));
    }
    return gradients;
  }

  /** Returns how the solution changes as some of the operands move in some directions. */
  private Tensor tangent(List<Tensor> operands, List<Tensor> directions, IntPredicate moves) {
    Tensor times = operands.get(TIMES);
    Tensor y = operands.get(STATE);
    List<Tensor> parameters = parameters(operands);
    Tensor change = moves.test(STATE) ? directions.get(STATE) : zerosLike(y);
    Tensor shifts = directions.get(TIMES).cast(y.dtype());
    if (moves.test(TIMES)) {
      change = change.sub(field.with(parameters).apply(times.get(0), y).mul(shifts.get(0)));
    }
    List<Integer> moving =
        IntStream.range(0, parameters.size())
            .filter(i -> moves.test(PARAMETERS + i))
            .boxed()
            .toList();
    List<Tensor> changes = new ArrayList<>(List.of(change));
    moving.forEach(i -> changes.add(directions.get(PARAMETERS + i)));
    // The tolerances suit a direction of about unit length.
    Tensor unit = AdjointEquation.magnitude(Ravel.joined(OP, changes, y.dtype()));
    changes.replaceAll(part -> part.div(unit).cast(part.dtype()));

    List<Tensor> joint =
        new ArrayList<>(List.of(times, concat(List.of(y, changes.removeFirst()), 0)));
    joint.addAll(parameters);
    joint.addAll(changes);
    List<Tensor> halves = new Flow(withTangent(moving), options).solve(joint).split(2, 1);
    Tensor tangent = halves.getLast().mul(unit);
    return moves.test(TIMES)
        ? tangent.add(slopes(times, halves.getFirst(), parameters).mul(shifts.expandDims(1)))
        : tangent;
  }

  /**
   * Returns the field of a state and its tangent. The directions of some parameters follow them
   * all.
   */
  private Field withTangent(List<Integer> moving) {
    return all ->
        (t, both) -> {
          int count = all.size() - moving.size();
          List<Tensor> halves = both.split(2, 0);
          List<Tensor> point = new ArrayList<>(List.of(halves.getFirst()));
          List<Tensor> direction = new ArrayList<>(List.of(halves.getLast()));
          moving.forEach(i -> point.add(all.get(i)));
          direction.addAll(all.subList(count, all.size()));
          Function<List<Tensor>, Tensor> f =
              at ->
                  field
                      .with(
                          AdjointEquation.replaced(
                              all.subList(0, count), moving, at.subList(1, at.size())))
                      .apply(t, at.getFirst());
          ValueAndTangent<Tensor> slope = jvp(f, point, direction);
          return concat(List.of(slope.value(), slope.tangent()), 0);
        };
  }

  /** Returns the derivative at each row of a solution. */
  private Tensor slopes(Tensor times, Tensor rows, List<Tensor> parameters) {
    BinaryOperator<Tensor> f = field.with(parameters);
    return vmap((List<Tensor> at) -> f.apply(at.getFirst(), at.getLast()))
        .apply(List.of(times, rows));
  }

  private static List<Tensor> parameters(List<Tensor> operands) {
    return operands.subList(PARAMETERS, operands.size());
  }
}
