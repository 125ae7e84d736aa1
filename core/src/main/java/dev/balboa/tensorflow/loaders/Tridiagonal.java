package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/** Solves tridiagonal systems in linear time, by elimination with partial pivoting. */
final class Tridiagonal {
  private Tridiagonal() {}

  /**
   * Returns the solutions.
   *
   * @param diagonals the upper, main and lower diagonal of each matrix, as {@code [..., 3, n]}
   * @param sides its right sides, as {@code [..., n, count]}
   */
  static Tensor solve(Tensor diagonals, Tensor sides) {
    int rank = Inputs.ranked(sides, 2).rank();
    Shape wanted = sides.shape().slice(0, rank - 2).append(3).append(sides.shape().size(-2));
    Tensor checked =
        EnsureShape.to(
            "TridiagonalSolve", "the diagonals", diagonals, new Spec(sides.dtype(), wanted));
    // An equation is its three coefficients from left to right, and then its right sides.
    Tensor coefficients = checked.matrixTranspose().flip(-1);
    Tensor columns = Iota.along(coefficients, rank - 2).add(Balboa.arange(-1, 2));
    Tensor exists = columns.ge(0).logicalAnd(columns.lt(Size.of(sides, -2).tensor()));
    Tensor equations = concat(List.of(where(exists, coefficients, 0), sides), -1).moveAxis(-2, 0);

    // The equation x = 0 before and after the others spares the first and last a case of their own.
    Tensor zeros = FlatAxes.zeros(equations, Size.of(1));
    Tensor first = zeros.squeeze(0).at("..., 0").set(1);
    Tensor all = concat(List.of(equations, zeros.at("..., 1").set(1)), 0);
    Tensor pivots = Balboa.scan(Tridiagonal::eliminate, first, all).output();
    Tensor none = first.get("..., 3:");
    Tensor backwards =
        Balboa.scan(Tridiagonal::substitute, List.of(none, none), pivots.get(":0:-1")).output();
    return backwards.flip(0).moveAxis(0, -2);
  }

  /** Gives the better of two equations as a pivot, and the other without its first unknown. */
  private static Scanned<Tensor, Tensor> eliminate(Tensor current, Tensor next) {
    Tensor swaps = next.get("..., :1").abs().gt(current.get("..., :1").abs());
    Tensor pivot = where(swaps, next, current);
    Tensor other = where(swaps, current, next);
    Tensor rest = other.sub(other.get("..., :1").div(pivot.get("..., :1")).mul(pivot));
    List<Tensor> shifted =
        List.of(rest.get("..., 1:3"), Balboa.zerosLike(rest.get("..., :1")), rest.get("..., 3:"));
    return new Scanned<>(concat(shifted, -1), pivot);
  }

  private static Scanned<List<Tensor>, Tensor> substitute(List<Tensor> later, Tensor pivot) {
    Tensor known =
        pivot.get("..., 1:2").mul(later.get(0)).add(pivot.get("..., 2:3").mul(later.get(1)));
    Tensor x = pivot.get("..., 3:").sub(known).div(pivot.get("..., :1"));
    return new Scanned<>(List.of(x, later.get(0)), x);
  }
}
