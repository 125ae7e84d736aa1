package dev.balboa.kernels.formula;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    return new Formula(List.copyOf(inputs), output, output.encode(function.apply(values(inputs))));
  }

  /** Returns the value of each of some inputs. */
  static List<Expr> values(List<Element> inputs) {
    List<Expr> values = new ArrayList<>();
    for (Expr stored : storedInputs(inputs)) {
      values.add(inputs.get(values.size()).decode(stored));
    }
    return values;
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
    Expr result = substituted(stored);
    return body.primitive() == PrimitiveOp.INPUT && inputs.get((int) body.detail()) == output
        ? result
        : output.reloaded(result);
  }

  private Expr substituted(List<Expr> stored) {
    Map<Expr, Expr> rebuilt = new HashMap<>();
    for (Expr step : codelet().steps()) {
      rebuilt.put(
          step,
          step.primitive() == PrimitiveOp.INPUT
              ? stored.get((int) step.detail()).as(step.lane())
              : step.withArguments(step.arguments().stream().map(rebuilt::get).toList()));
    }
    return requireNonNull(rebuilt.get(body));
  }

  /** Returns roughly how many operations an element takes. */
  public int cost() {
    return codelet().cost();
  }

  /** Returns the formula as the code generators take it. */
  public Codelet codelet() {
    return new Codelet(inputs, List.of(output), List.of(body));
  }

  /** Returns the positions of the inputs that the body reads, in order. */
  public List<Integer> usedInputs() {
    return codelet().steps().stream()
        .filter(step -> step.primitive() == PrimitiveOp.INPUT)
        .map(step -> (Integer) step.detail())
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns the same formula of only some inputs, among which are all that it reads. */
  public Formula ofOnly(List<Integer> kept) {
    List<Expr> stored = new ArrayList<>();
    for (Element input : inputs) {
      stored.add(Expr.input(kept.indexOf(stored.size()), input.stored()));
    }
    return new Formula(kept.stream().map(inputs::get).toList(), output, substituted(stored));
  }
}
