package dev.balboa.kernels.formula;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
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
  /** Makes a formula from a function on values, whose result is converted to the output's type. */
  public static Formula of(
      List<Element> inputs, Element output, Function<List<Expr>, Expr> function) {
    List<Expr> values = new ArrayList<>();
    for (Element input : inputs) {
      values.add(input.decode(Expr.input(values.size(), input.stored())));
    }
    return new Formula(List.copyOf(inputs), output, output.encode(function.apply(values)));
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
