package dev.balboa.kernels.formula;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Several output elements that follow from the input elements at one position, such as the two
 * results of a butterfly. A {@link Formula} is the case of one output.
 *
 * @param inputs the types of the inputs
 * @param outputs the types of the outputs
 * @param results each output's stored form, in terms of the inputs' stored forms
 */
public record Codelet(List<Element> inputs, List<Element> outputs, List<Expr> results) {
  private static final int CALL_COST = 60;

  /** Makes a codelet from a function on values, whose results all get one type. */
  public static Codelet of(
      List<Element> inputs, Element output, UnaryOperator<List<Expr>> function) {
    List<Expr> results = new ArrayList<>();
    for (Expr value : function.apply(Formula.values(inputs))) {
      results.add(output.encode(value));
    }
    return new Codelet(inputs, Collections.nCopies(results.size(), output), results);
  }

  /** Returns the types of a loop's operands: the outputs, and then the inputs. */
  public List<Element> operands() {
    List<Element> operands = new ArrayList<>(outputs);
    operands.addAll(inputs);
    return operands;
  }

  /** Returns roughly how many operations a position takes. */
  public int cost() {
    int cost = 0;
    for (Expr step : steps()) {
      cost += step.primitive() == PrimitiveOp.CALL ? CALL_COST : step.arguments().isEmpty() ? 0 : 1;
    }
    return cost;
  }

  /** Returns whether some step is this operation. */
  public boolean uses(PrimitiveOp primitive) {
    for (Expr step : steps()) {
      if (step.primitive() == primitive) {
        return true;
      }
    }
    return false;
  }

  /** Returns a value that two codelets have in common if they take the same steps. */
  public List<Object> structure() {
    List<Object> parts = new ArrayList<>(List.of(inputs, outputs));
    Map<Expr, Integer> numbers = new HashMap<>();
    for (Expr step : steps()) {
      numbers.put(step, numbers.size());
      parts.add(step.primitive());
      parts.add(step.lane());
      parts.add(step.detail() instanceof Call call ? call.function() : step.detail());
      for (Expr argument : step.arguments()) {
        parts.add(numbers.get(argument));
      }
    }
    for (Expr result : results) {
      parts.add(numbers.get(result));
    }
    return parts;
  }

  /** Returns every expression of the results once, each after its arguments. */
  public List<Expr> steps() {
    return stepsOf(results);
  }

  /** Returns every expression of some results once, each after its arguments. */
  public static List<Expr> stepsOf(List<Expr> results) {
    List<Expr> steps = new ArrayList<>();
    Set<Expr> done = new HashSet<>();
    // An unrolled loop's chains are too long for recursion.
    Deque<Expr> waiting = new ArrayDeque<>(results);
    while (!waiting.isEmpty()) {
      Expr missing = firstMissing(waiting.getFirst().arguments(), done);
      if (missing != null) {
        waiting.addFirst(missing);
        continue;
      }
      Expr step = waiting.removeFirst();
      if (done.add(step)) {
        steps.add(step);
      }
    }
    return steps;
  }

  private static @Nullable Expr firstMissing(List<Expr> arguments, Set<Expr> done) {
    for (Expr argument : arguments) {
      if (!done.contains(argument)) {
        return argument;
      }
    }
    return null;
  }
}
