package dev.balboa.kernels.formula;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns a formula that treats all bits of narrow elements alike into one on whole words of them.
 */
public final class Bitwise {
  /** The lowest bit of each byte. */
  private static final int ALL_TRUE = 0x0101_0101;

  private Bitwise() {}

  /**
   * Returns the formula on ints, or null if the elements are not narrow or the steps not bitwise.
   */
  public static @Nullable Formula onWords(Formula formula) {
    Element type = formula.output();
    if (type.size() >= Integer.BYTES || !formula.inputs().stream().allMatch(type::equals)) {
      return null;
    }
    List<Element> words = Collections.nCopies(formula.inputs().size(), Element.INT32);
    List<Expr> inputs = Formula.storedInputs(words);
    Map<Expr, Expr> translated = new HashMap<>();
    for (Expr step : formula.codelet().steps()) {
      Expr word =
          step.primitive() == PrimitiveOp.INPUT
              ? inputs.get((Integer) step.detail())
              : translate(step, translated, type);
      if (word != null) {
        translated.put(step, word);
      }
    }
    Expr body = translated.get(formula.body());
    return body == null ? null : new Formula(words, Element.INT32, body);
  }

  /** A mask becomes bytes of 0 and 1, which is how truth values are stored. */
  private static @Nullable Expr translate(Expr step, Map<Expr, Expr> translated, Element type) {
    List<Expr> given = step.arguments();
    Expr first = given.isEmpty() ? null : translated.get(given.getFirst());
    Expr last = given.isEmpty() ? null : translated.get(given.getLast());
    if (first == null) {
      return null;
    }
    return switch (step.primitive()) {
      case AND -> last == null ? null : first.and(last);
      case OR -> last == null ? null : first.or(last);
      case XOR -> last == null ? null : first.xor(last);
      case NOT -> first.xor(first.like(ALL_TRUE));
      case NE -> type == Element.BOOL && isConstant(given.getLast(), 0) ? first : null;
      case SELECT -> isConstant(given.get(1), 1) && isConstant(given.get(2), 0) ? first : null;
      default -> null;
    };
  }

  private static boolean isConstant(Expr x, int value) {
    return x.primitive() == PrimitiveOp.CONSTANT
        && x.lane() == Lane.INT
        && ((Number) x.detail()).intValue() == value;
  }
}
