package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.pow;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.COMPLEX128;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Scalars;
import java.util.List;

/**
 * The exponential of a matrix, by Al-Mohy and Higham's scaling and squaring of the Pade approximant
 * of degree 13.
 */
public final class MatrixExponential {
  private static final double[] PADE = {
    64764752532480000.0,
    32382376266240000.0,
    7771770303897600.0,
    1187353796428800.0,
    129060195264000.0,
    10559470521600.0,
    670442572800.0,
    33522128640.0,
    1323241920.0,
    40840800.0,
    960960.0,
    16380.0,
    182.0,
    1.0
  };

  /** Up to this norm, the approximant's error is below float64's rounding. */
  private static final double THETA = 4.25;

  /** The power at which its error starts, and that term's coefficient over the unit roundoff. */
  private static final int ERROR_POWER = 27;

  private static final double ERROR_FACTOR = 0x1p53 / 1.1325077560602111e35;

  private record Squaring(Tensor matrices, Tensor left) {}

  private MatrixExponential() {}

  /** Returns the exponentials, which are computed in float64 or complex128. */
  public static Tensor of(Tensor a) {
    Tensor wide =
        Matrices.requireSquare("expm", a).cast(a.dtype().isComplex() ? COMPLEX128 : FLOAT64);
    Tensor halvings = halvings(stopGradient(wide));
    Squaring start = new Squaring(approximant(wide.mul(pow(2, halvings.neg()))), halvings);
    Squaring end =
        whileLoop(
            now -> now.left().gt(0).any(),
            now ->
                new Squaring(
                    where(now.left().gt(0), now.matrices().matmul(now.matrices()), now.matrices())
                        .reshape(wide.shapeTensor()),
                    now.left().sub(1)),
            new Squaring(start.matrices().reshape(wide.shapeTensor()), start.left()));
    return Matrices.rounded(end.matrices(), a);
  }

  /**
   * The norms of the powers can be far below the powers of the norm, and each needless squaring
   * loses digits.
   */
  private static Tensor halvings(Tensor a) {
    Tensor norm = norm(a);
    Tensor unit = a.div(where(norm.gt(0), norm, 1));
    Tensor square = unit.matmul(unit);
    Tensor fourth = square.matmul(square);
    Tensor radius =
        norm(fourth).pow(1.0 / 4).maximum(norm(fourth.matmul(square)).pow(1.0 / 6)).mul(norm);
    Tensor count =
        radius.div(THETA).log2().maximum(forRounding(unit.abs(), norm)).ceil().maximum(0);
    return where(count.isFinite(), count, 0);
  }

  /**
   * Returns the halvings after which the leading error term is small, even if none of its products
   * cancel.
   */
  private static Tensor forRounding(Tensor magnitudes, Tensor norm) {
    Tensor sums = magnitudes.sum(keepDims(-2));
    for (int power = 1; power < ERROR_POWER; power++) {
      sums = sums.matmul(magnitudes);
    }
    return Matrices.largest(sums, -1)
        .mul(ERROR_FACTOR)
        .log2()
        .div(ERROR_POWER - 1)
        .add(norm.log2());
  }

  private static Tensor norm(Tensor a) {
    return Matrices.largest(a.abs().sum(keepDims(-2)), -1);
  }

  private static Tensor approximant(Tensor a) {
    Tensor square = a.matmul(a);
    Tensor fourth = square.matmul(square);
    List<Tensor> powers = List.of(Matrices.identityLike(a), square, fourth, fourth.matmul(square));
    Tensor odd = a.matmul(everyOtherTerm(powers, 1));
    Tensor even = everyOtherTerm(powers, 0);
    return LinearSystems.solve(even.sub(odd), even.add(odd));
  }

  private static Tensor everyOtherTerm(List<Tensor> powers, int first) {
    Tensor low = powers.getFirst().mul(PADE[first]);
    Tensor high = Scalars.zero(low.dtype());
    for (int i = 1; i < powers.size(); i++) {
      low = low.add(powers.get(i).mul(PADE[first + 2 * i]));
      high = high.add(powers.get(i).mul(PADE[first + 6 + 2 * i]));
    }
    return powers.getLast().matmul(high).add(low);
  }
}
