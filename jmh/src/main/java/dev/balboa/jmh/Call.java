package dev.balboa.jmh;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * An everyday call, as Balboa, NumPy and PyTorch spell it.
 *
 * @param name its name in the table
 * @param inputs make its operands, which the Python expressions know as a, b and c
 * @param body the call. The first tensor of its result is checked
 * @param numpy the expression for NumPy, or an empty one if it has no such call
 * @param torch likewise for PyTorch
 */
record Call(String name, List<Input> inputs, Body body, String numpy, String torch) {
  /** Draws an operand. */
  interface Input extends Function<Rng, Tensor> {
    default Input then(UnaryOperator<Tensor> change) {
      return random -> change.apply(apply(random));
    }
  }

  /** Takes the operands. Where there are fewer than three, the last is repeated. */
  interface Body {
    Object apply(Tensor a, Tensor b, Tensor c);
  }

  static Input f32(long... sizes) {
    return random -> random.standardNormal(sizes);
  }

  static Input f64(long... sizes) {
    return random -> random.standardNormal(DType.FLOAT64, sizes);
  }

  static Input ints(long limit, long... sizes) {
    return random -> random.integers(0, limit, Shape.of(sizes));
  }

  /** Takes the sizes of a batch of square matrices. */
  static Input positiveDefinite(long... sizes) {
    long side = sizes[sizes.length - 1];
    return f64(sizes)
        .then(a -> a.matmul(a.matrixTranspose()).add(Balboa.eye(DType.FLOAT64, side).mul(side)));
  }

  /**
   * Takes the Python for both peers, in which {@code xp} is the peer, or two with a bar between.
   */
  static Call call(String name, Body body, String python, Input... inputs) {
    String[] forms = python.split("\\|", -1);
    return new Call(name, List.of(inputs), body, forms[0].strip(), forms[forms.length - 1].strip());
  }

  /** Returns whether the peers cannot give the same values, so that only their spreads compare. */
  boolean isRandom() {
    return name.startsWith("draw");
  }

  Object run(List<Tensor> operands) {
    return body.apply(
        operands.getFirst(), operands.get(Math.min(1, operands.size() - 1)), operands.getLast());
  }
}
