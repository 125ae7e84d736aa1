package dev.balboa.internal.ops.elementwise;

import static dev.balboa.internal.ops.elementwise.ChainRule.times;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.ParameterDerivatives;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A derivative of a special function by its parameters. Its inputs are the function's own: the
 * parameters, and then a position.
 */
public final class ParameterDerivative extends TypeKeeping {
  /** The functions that have parameters. */
  public enum Of {
    /** The lower incomplete gamma function. */
    GAMMA_INC("gammaInc"),
    /** The incomplete beta function. */
    BETA_INC("betaInc"),
    /** Hurwitz's zeta function. */
    ZETA("zeta");

    private final String op;

    Of(String op) {
      this.op = op;
    }

    /** Returns the first derivative by the parameter at some position. */
    Tensor by(int parameter, Tensor... inputs) {
      return new Orders(this, 0, 0).next(parameter).call(inputs);
    }

    /** Returns the function's derivative by its position. */
    Tensor slope(List<Tensor> x) {
      return switch (this) {
        case GAMMA_INC -> SpecialOps.gammaDensity(x.get(0), x.get(1));
        case BETA_INC -> BetaInc.density(x.get(0), x.get(1), x.get(2));
        case ZETA -> SpecialOps.zetaSlope(x.get(0), x.get(1));
      };
    }
  }

  private record Orders(Of function, int first, int second) {
    ParameterDerivative next(int parameter) {
      return OPS.computeIfAbsent(
          new Orders(function, first + 1 - parameter, second + parameter),
          ParameterDerivative::new);
    }
  }

  private static final Map<Orders, ParameterDerivative> OPS = new ConcurrentHashMap<>();

  private final Orders orders;

  private ParameterDerivative(Orders orders) {
    super(orders.function().op + "Derivative");
    this.orders = orders;
  }

  /** Returns whether this is the first derivative of some function by its first parameter. */
  public boolean isFirstOf(Of function) {
    return orders.equals(new Orders(function, 1, 0));
  }

  @Override
  protected Elementwise newKernel(DType type) {
    Element element = Types.element(type);
    int arity = orders.function() == Of.BETA_INC ? 3 : 2;
    return Elementwise.of(name(), Collections.nCopies(arity, element), element, this::formula);
  }

  private Expr formula(List<Expr> in) {
    int first = orders.first();
    int second = orders.second();
    return switch (orders.function()) {
      case GAMMA_INC ->
          in.get(0).call((a, x) -> ParameterDerivatives.lowerGamma(first, a, x), in.get(1));
      case BETA_INC ->
          in.get(0)
              .call(
                  (a, b, x) -> ParameterDerivatives.beta(first, second, a, b, x),
                  in.get(1),
                  in.get(2));
      case ZETA -> in.get(0).call((s, q) -> ParameterDerivatives.zeta(first, s, q), in.get(1));
    };
  }

  /** Derivatives commute, so the one by the position is the slope's by the parameters. */
  @Override
  protected Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    if (input < inputs.length - 1) {
      return times(upstream, orders.next(input).call(inputs));
    }
    Function<List<Tensor>, Tensor> slope = orders.function()::slope;
    for (int i = 0; i < orders.first() + orders.second(); i++) {
      slope = derivative(slope, i < orders.first() ? 0 : 1);
    }
    return times(upstream, slope.apply(Balboa.broadcastArrays(inputs)));
  }

  @Override
  protected @Nullable Tensor fusedGradient(
      int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return localGradient(input, upstream, inputs, result);
  }

  private static Function<List<Tensor>, Tensor> derivative(
      Function<List<Tensor>, Tensor> function, int by) {
    return inputs ->
        Balboa.grad(
            (Tensor parameter) -> {
              List<Tensor> all = new ArrayList<>(inputs);
              all.set(by, parameter);
              return function.apply(all).sum();
            },
            inputs.get(by));
  }
}
