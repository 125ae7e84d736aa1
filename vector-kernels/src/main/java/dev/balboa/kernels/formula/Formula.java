package dev.balboa.kernels.formula;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * How one output element follows from the input elements at its position.
 *
 * @param inputs the types of the inputs
 * @param output the type of the output
 * @param body the output's stored form, in terms of the inputs' stored forms
 */
public record Formula(List<Element> inputs, Element output, Expr body) {
  private static final int CALL_COST = 60;

  /** Makes a formula from a function on values, whose result is converted to the output's type. */
  public static Formula of(
      List<Element> inputs, Element output, Function<List<Expr>, Expr> function) {
    List<Expr> values = new ArrayList<>();
    for (Expr stored : storedInputs(inputs)) {
      values.add(inputs.get(values.size()).decode(stored));
    }
    return new Formula(List.copyOf(inputs), output, output.encode(function.apply(values)));
  }

  /** Returns the formula that gives its one input, bit for bit. */
  public static Formula identity(Element type) {
    return new Formula(List.of(type), type, Expr.input(0, type.stored()));
  }

  /** Returns the stored form of each of some inputs. */
  public static List<Expr> storedInputs(List<Element> inputs) {
    List<Expr> stored = new ArrayList<>();
    for (Element input : inputs) {
      stored.add(Expr.input(stored.size(), input.stored()));
    }
    return stored;
  }

  /**
   * Returns the output as a load would give it after a store, for inputs in their stored forms. So
   * formulas can be chained, and give the same bits as with memory between them.
   */
  public Expr on(List<Expr> stored) {
    Map<Expr, Expr> rebuilt = new HashMap<>();
    for (Expr step : steps()) {
      rebuilt.put(
          step,
          step.primitive() == PrimitiveOp.INPUT
              ? stored.get((int) step.detail()).as(step.lane())
              : step.withArguments(step.arguments().stream().map(rebuilt::get).toList()));
    }
    Expr result = requireNonNull(rebuilt.get(body));
    return body.primitive() == PrimitiveOp.INPUT && inputs.get((int) body.detail()) == output
        ? result
        : output.reloaded(result);
  }

  /** Returns roughly how many operations an element takes. */
  public int cost() {
    int cost = 0;
    for (Expr step : steps()) {
      cost += step.primitive() == PrimitiveOp.CALL ? CALL_COST : step.arguments().isEmpty() ? 0 : 1;
    }
    return cost;
  }

  /** Returns every expression of the body once, each after its arguments. */
  public List<Expr> steps() {
    List<Expr> steps = new ArrayList<>();
    visit(body, new HashSet<>(), steps);
    return steps;
  }

  private static void visit(Expr expr, Set<Expr> seen, List<Expr> steps) {
    if (seen.add(expr)) {
      for (Expr argument : expr.arguments()) {
        visit(argument, seen, steps);
      }
      steps.add(expr);
    }
  }
}
