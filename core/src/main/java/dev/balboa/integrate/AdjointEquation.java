package dev.balboa.integrate;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zerosLike;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.transform.autodiff.CustomGradient;
import dev.balboa.internal.transform.autodiff.Pullback;
import dev.balboa.internal.transform.solving.Ravel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Solves the adjoint equation back across one step of a solution. Its state is the gradient by the
 * solution, followed by those of some parameters. A step is the transpose of the method's own, and
 * so is its estimate of the error.
 *
 * <p>The solution comes from the start of the step that is crossed, since solving for it backwards
 * would blow up whatever decays.
 */
final class AdjointEquation implements StepMethod {
  private static final String OP = "solveIvp";

  /**
   * Takes the steps of a solution, each of which has the adjoint equation as its gradient.
   *
   * @param field the equation
   * @param options the method and the tolerances
   * @param parameters the field's
   */
  record Forward(Field field, OdeOptions options, List<Tensor> parameters) implements StepMethod {
    private static final int STATE = 3;

    @Override
    public int errorPower() {
      return field.method(options, parameters).errorPower();
    }

    @Override
    public Step step(Tensor t, Tensor y, Tensor slope, Tensor length) {
      List<Tensor> operands = new ArrayList<>(List.of(t, length, slope, y));
      operands.addAll(parameters);
      List<Tensor> end = CustomGradient.attach(this::plainStep, this::gradients, operands);
      return new Step(end.get(0), stopGradient(end.get(1)), stopGradient(end.get(2)));
    }

    private List<Tensor> plainStep(List<Tensor> all) {
      StepMethod method = field.method(options, all.subList(STATE + 1, all.size()));
      Step step = method.step(all.get(0), all.get(STATE), all.get(2), all.get(1));
      return List.of(step.y(), step.slope(), step.error());
    }

    private List<Tensor> gradients(List<Tensor> all, IntPredicate wanted) {
      int count = STATE + 1 + parameters.size();
      List<Tensor> sources = all.subList(STATE, count);
      List<Integer> followed =
          IntStream.range(0, sources.size())
              .filter(i -> i == 0 || wanted.test(STATE + i))
              .boxed()
              .toList();
      List<Tensor> found =
          new AdjointEquation(this, all.get(0), all.get(2), sources, followed)
              .solve(all.get(1), all.get(all.size() - 3));
      List<Tensor> zeros = all.subList(0, count).stream().map(Creation::zerosView).toList();
      return replaced(zeros, followed.stream().map(i -> STATE + i).toList(), found);
    }
  }

  private final Forward forward;
  private final Tensor start;
  private final Tensor startSlope;

  /** The solution at the start, and then the parameters. */
  private final List<Tensor> sources;

  /** The places of the sources that get a gradient, of which the solution is the first. */
  private final List<Integer> followed;

  private AdjointEquation(
      Forward forward,
      Tensor start,
      Tensor startSlope,
      List<Tensor> sources,
      List<Integer> followed) {
    this.forward = forward;
    this.start = start;
    this.startSlope = startSlope;
    this.sources = sources;
    this.followed = followed;
  }

  /** Returns the largest magnitude among some numbers, or 1 where that is no use as a unit. */
  static Tensor magnitude(Tensor x) {
    Tensor largest = stopGradient(x).abs().max();
    return where(largest.gt(0).logicalAnd(largest.isFinite()), largest, 1);
  }

  /** Returns some tensors with others at some places. */
  static List<Tensor> replaced(List<Tensor> all, List<Integer> places, List<Tensor> values) {
    List<Tensor> result = new ArrayList<>(all);
    for (int i = 0; i < places.size(); i++) {
      result.set(places.get(i), values.get(i));
    }
    return result;
  }

  /**
   * Returns the gradients at the start of a step of some length, given the solution's at its end.
   */
  private List<Tensor> solve(Tensor length, Tensor upstream) {
    List<Tensor> like = followed.stream().map(sources::get).toList();
    List<Tensor> first = new ArrayList<>(like.stream().map(Creation::zerosView).toList());
    Tensor unit = magnitude(upstream);
    first.set(0, upstream.div(unit));
    DType type = Types.promote(like);
    // A step that was rejected has no gradient, and perhaps no numbers.
    Tensor isUsed = upstream.ne(0).any();
    Tensor isSound = upstream.isFinite().all();
    Tensor span = where(isUsed.logicalAnd(isSound), length, 0);
    Tensor last =
        new AdaptiveSteps(this, forward.options())
            .across(span, zerosLike(span), Ravel.joined(OP, first, type), tensor(0.0));
    return parted(last.mul(where(isSound, unit, Double.NaN)), like);
  }

  /** Cuts a vector into tensors like some others, whose sizes a trace may not know. */
  private static List<Tensor> parted(Tensor vector, List<Tensor> like) {
    List<Tensor> parts = new ArrayList<>();
    Size start = Size.of(0);
    for (Tensor model : like) {
      Size count = Sizes.product(Sizes.of(model));
      parts.add(
          Reshape.to(DynamicSlice.along(vector, 0, start, count), Sizes.of(model))
              .cast(model.dtype()));
      start = start.plus(count);
    }
    return parts;
  }

  @Override
  public int errorPower() {
    return forward.errorPower();
  }

  /** Its times count from the start of the step that is crossed, and it needs no slope. */
  @Override
  public Step step(Tensor t, Tensor gradients, Tensor slope, Tensor length) {
    Tensor offset = t.add(length);
    Tensor y = sources.getFirst();
    Tensor there =
        cond(offset.eq(0), () -> y, () -> method(sources).step(start, y, startSlope, offset).y());
    List<Tensor> point = replaced(sources, List.of(0), List.of(there));
    Pullback pullback =
        Pullback.of(
            OP, at -> stepFrom(start.add(offset), at, length.neg()), point, followed::contains);
    Tensor adjoint = gradients.get(Index.slice(0, y.size(0))).cast(y.dtype());
    Tensor moved = joined(pullback.apply(Arrays.asList(adjoint, null)), gradients.dtype());
    Tensor error = joined(pullback.apply(Arrays.asList(null, adjoint)), gradients.dtype());
    Tensor sums = gradients.get(Index.sliceFrom(y.size(0))).pad(new long[][] {{y.size(0), 0}});
    return new Step(moved.add(sums), slope, error);
  }

  private List<Tensor> stepFrom(Tensor t, List<Tensor> point, Tensor length) {
    Tensor y = point.getFirst();
    Tensor slope = forward.field().with(point.subList(1, point.size())).apply(t, y);
    Step step = method(point).step(t, y, slope, length);
    return List.of(step.y(), step.error());
  }

  private StepMethod method(List<Tensor> point) {
    return forward.field().method(forward.options(), point.subList(1, point.size()));
  }

  private Tensor joined(List<@Nullable Tensor> gradients, DType type) {
    List<Tensor> all = Pullback.orZeros(gradients, sources);
    return Ravel.joined(OP, followed.stream().map(all::get).toList(), type);
  }
}
