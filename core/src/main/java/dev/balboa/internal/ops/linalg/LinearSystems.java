package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.linalg.Matrices.batch;
import static dev.balboa.internal.ops.linalg.Matrices.differ;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.elementwise.ComplexArithmetic;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;

/** Lines up matrices with their right sides, for the ops that solve. */
public final class LinearSystems {
  private LinearSystems() {}

  /** Solves general systems. */
  public static Tensor solve(Tensor a, Tensor b) {
    return solve(new Solve("solve"), a, b);
  }

  /** Solves systems of which one triangle is read. */
  public static Tensor solveTriangular(Tensor a, Tensor b, boolean lower) {
    TriangularSolve solver = new TriangularSolve("solveTriangular", lower);
    if (!(a instanceof ComplexTensor)) {
      return solve(solver, a, b);
    }
    // The real form is triangular only if the diagonal is real, so each column is turned first.
    Tensor diagonal = Matrices.requireSquare(solver.name(), a).diagonal();
    Tensor turns = where(diagonal.eq(0), 1, diagonal.sign().conj());
    Tensor turned = (lower ? a.tril() : a.triu()).mul(turns.expandDims(-2));
    return solve(solver, turned, b).mul(b.rank() == 1 ? turns : turns.expandDims(-1));
  }

  /** Solves systems whose matrices are given by their lower or upper Cholesky factors. */
  public static Tensor choSolve(Tensor factor, Tensor b, boolean lower) {
    DType _ = resultType("choSolve", Matrices.requireSquare("choSolve", factor), b);
    Tensor l = lower ? factor : Matrices.adjoint(factor);
    Tensor x = solveTriangular(Matrices.adjoint(l), solveTriangular(l, asColumns(b), true), false);
    return b.rank() == 1 ? x.squeeze(-1) : x;
  }

  /** Returns the inverses of square matrices, in the working type. */
  public static Tensor inverse(String op, Tensor a) {
    Tensor square = Matrices.working(Matrices.requireSquare(op, a));
    return a instanceof ComplexTensor
        ? solve(new Solve(op), square, Matrices.identityLike(square))
        : Solve.inverse(op, square);
  }

  /**
   * Promotes and checks the operands, and calls a solver with right sides that are matrices.
   *
   * @param b a vector, or a stack of matrices whose batch axes broadcast with those of {@code a}
   */
  private static Tensor solve(Solver solver, Tensor a, Tensor b) {
    DType type = resultType(solver.name(), Matrices.requireSquare(solver.name(), a), b);
    DType working = Types.working(type);
    Tensor sides = asColumns(b.cast(working));
    Tensor x =
        type.isComplex()
            ? RealForms.solve(
                ComplexArithmetic.inPrecisionOf(type, a),
                sides,
                (form, columns) -> aligned(solver, form, columns))
            : aligned(solver, a.cast(working), sides);
    return (b.rank() == 1 ? x.squeeze(-1) : x).cast(type);
  }

  /** Checks that the right sides fit the matrices, and returns the solution's type. */
  static DType resultType(String op, Tensor a, Tensor b) {
    Matrices.require(op, a);
    if (Dispatch.usable(op, b).rank() == 0
        || differ(a.shape().size(-2), b.shape().size(b.rank() == 1 ? 0 : -2))) {
      throw new InvalidShapeException(
          "%s: the right side %s must be a vector or matrices with as many rows as %s. For a stack of vectors, pass b.expandDims(-1)."
              .formatted(op, Spec.of(b), Spec.of(a)));
    }
    if (b.rank() > 2) {
      Axes.broadcast(op, batch(a), batch(b), a, b);
    }
    return Types.floating(Types.promote(a.dtype(), b.dtype()));
  }

  static Tensor asColumns(Tensor b) {
    return b.rank() == 1 ? b.expandDims(1) : b;
  }

  /** The shape rule of a solver. Sizes that a trace did not know are checked here when it runs. */
  static Spec infer(String op, Tensor a, Tensor b) {
    resultType(op, Matrices.requireSquare(op, a), b);
    return new Spec(b.dtype(), b.shape().mergeWith(batch(a).append(-1).append(-1)));
  }

  private static Tensor aligned(Solver solver, Tensor a, Tensor b) {
    if (batch(a).equals(batch(b)) && batch(a).isFullyDefined()) {
      return solver.call(a, b);
    }
    if (a.rank() == 2) {
      return sideBySide(solver, a, b);
    }
    List<Size> batch = commonBatch(a, b);
    return solver.call(stretched(a, batch), stretched(b, batch));
  }

  /** One matrix is factorised once, for the columns of all right sides. */
  private static Tensor sideBySide(Solver solver, Tensor a, Tensor b) {
    Tensor rowsFirst = Permute.move(solver.name(), b, b.rank() - 2, 0);
    List<Size> sizes = Sizes.of(rowsFirst);
    List<Size> flat = List.of(sizes.getFirst(), Sizes.product(sizes.subList(1, sizes.size())));
    Tensor x = solver.call(a, Reshape.to(rowsFirst, flat));
    return Permute.move(solver.name(), Reshape.to(x, sizes), 0, b.rank() - 2);
  }

  static List<Size> commonBatch(Tensor a, Tensor b) {
    List<Size> sizes = new ArrayList<>();
    for (int back = Math.max(a.rank(), b.rank()); back > 2; back--) {
      Size one = back > a.rank() ? Size.of(1) : Size.of(a, a.rank() - back);
      Size other = back > b.rank() ? Size.of(1) : Size.of(b, b.rank() - back);
      if (!one.isKnown() && !other.isKnown()) {
        sizes.add(Size.of(Balboa.where(one.tensor().eq(1), other.tensor(), one.tensor())));
      } else {
        sizes.add(one.value() == 1 || (!one.isKnown() && other.value() != 1) ? other : one);
      }
    }
    return sizes;
  }

  static Tensor stretched(Tensor matrices, List<Size> batch) {
    List<Size> sizes = new ArrayList<>(batch);
    sizes.add(Matrices.rows(matrices));
    sizes.add(Matrices.columns(matrices));
    return Broadcast.to(matrices, Sizes.vector(sizes));
  }
}
