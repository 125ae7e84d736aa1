package dev.balboa.internal.transform.solving;

import static dev.balboa.Balboa.customGradient;
import static dev.balboa.Balboa.jacobian;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.linalg.LinearSystems;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.transform.autodiff.Pullback;
import dev.balboa.internal.transform.trace.Recorder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An equation {@code residual(x) = 0}, and a way to solve it. The solution gets its gradient from
 * the implicit function theorem, so no transform follows the iterations, and their number costs it
 * nothing.
 */
public interface Equation {
  /**
   * What an equation depends on.
   *
   * @param functions the user's functions, which may have captured tensors
   * @param data some tensors, of which the first is like the functions' argument
   */
  record Given(List<UnaryOperator<Tensor>> functions, List<Tensor> data) {
    /** Returns the first function. */
    public UnaryOperator<Tensor> function() {
      return functions.getFirst();
    }
  }

  /** Returns the user's op. */
  String name();

  /** Returns the solution, and then any integers that describe the search. */
  List<Tensor> search(Given given);

  /** Returns what is 0 at the solution. */
  Tensor residual(Given given, Tensor x);

  /**
   * Solves {@code J^T y = b} for the residual's Jacobian at x, in calls that have gradients
   * themselves.
   */
  default Tensor solveTransposed(Given given, Tensor x, Tensor b) {
    return LinearSystems.solve(jacobian((Tensor at) -> residual(given, at), x).transpose(), b);
  }

  /**
   * Returns what {@link #search} does. With no transform in sight, the functions are called as they
   * are. Otherwise they are recorded once, to find out what they captured.
   */
  default List<Tensor> solve(Given given) {
    Tensor sample = given.data().getFirst();
    if (!Recorder.isOpen()
        && given.data().stream().allMatch(Dense.class::isInstance)
        && given.functions().stream()
            .allMatch(function -> function.apply(sample) instanceof Dense)) {
      return search(given);
    }
    List<Closure> closures =
        given.functions().stream()
            .map(
                function -> new Closure(name(), x -> function.apply(x.getFirst()), List.of(sample)))
            .toList();
    List<Tensor> operands = new ArrayList<>(given.data());
    closures.forEach(closure -> operands.addAll(closure.captured()));
    int count = given.data().size();
    Function<List<Tensor>, Given> bind =
        all -> {
          Iterator<Tensor> captured = all.listIterator(count);
          return new Given(
              closures.stream().map(closure -> unary(closure.with(captured))).toList(),
              all.subList(0, count));
        };
    return customGradient(
            (List<Tensor> all) -> search(bind.apply(all)),
            (all, results, upstream) ->
                gradients(bind, all, results.getFirst(), upstream.getFirst()))
        .apply(operands);
  }

  private List<Tensor> gradients(
      Function<List<Tensor>, Given> bind, List<Tensor> operands, Tensor x, Tensor upstream) {
    Tensor adjoint = solveTransposed(bind.apply(operands), x, upstream);
    List<@Nullable Tensor> found =
        Pullback.of(name(), all -> List.of(residual(bind.apply(all), x)), operands, _ -> true)
            .apply(List.of(adjoint.neg()));
    return Pullback.orZeros(found, operands);
  }

  private static UnaryOperator<Tensor> unary(Function<List<Tensor>, Tensor> function) {
    return x -> function.apply(List.of(x));
  }
}
