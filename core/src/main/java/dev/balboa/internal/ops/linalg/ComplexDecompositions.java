package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.customGradient;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.vjp;
import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.linalg.Matrices.adjoint;
import static dev.balboa.internal.ops.linalg.Matrices.onDiagonal;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.linalg.ComplexFactorisation.Kind;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.function.Function;

/**
 * The factorisations that have complex factors, with their gradients. A vector's phase is settled
 * afterwards, in tensor calls, so each rule may assume that nothing depends on it.
 */
public final class ComplexDecompositions {
  private ComplexDecompositions() {}

  /**
   * Returns the eigenvalues, and the right eigenvectors of length 1, of real or complex matrices.
   */
  public static List<Tensor> eig(Tensor a) {
    Tensor z = asComplex(Matrices.requireSquare("eig", a));
    List<Tensor> found =
        withGradient(
            z,
            x -> unitVectors(new ComplexFactorisation(Kind.EIG, true).call(x)),
            ComplexDecompositions::eigGradient);
    return List.of(found.get(0), found.get(1).mul(straightening(found.get(1))));
  }

  private static List<Tensor> unitVectors(List<Tensor> found) {
    Tensor vectors = found.get(1);
    return List.of(
        found.get(0), vectors.div(MatrixNorms.vector("eig", vectors, 2, new int[] {-2}, true)));
  }

  /** Returns the eigenvalues of real or complex matrices. */
  public static Tensor eigvals(Tensor a) {
    return valuesAlone(
        Kind.EIG, asComplex(Matrices.requireSquare("eigvals", a)), ComplexDecompositions::eig);
  }

  /** Takes the Hermitian matrices that lower triangles define. */
  static List<Tensor> eigh(Tensor lower) {
    List<Tensor> found =
        factorised(Kind.EIGH, Matrices.hermitian(lower), ComplexDecompositions::eighGradient);
    return List.of(found.get(0).real(), found.get(1).mul(straightening(found.get(1))));
  }

  static Tensor eigvalsh(Tensor lower) {
    return valuesAlone(Kind.EIGH, Matrices.hermitian(lower), ComplexDecompositions::eigh).real();
  }

  /** Returns U, the singular values and V^H. */
  static List<Tensor> svd(Tensor a, boolean full) {
    List<Tensor> found = factorised(Kind.SVD, a, ComplexDecompositions::svdGradient);
    Tensor phases = straightening(found.get(1));
    Tensor u = found.get(1).mul(phases);
    Tensor v = found.get(2).mul(phases);
    return List.of(full ? completed(u) : u, found.get(0).real(), adjoint(full ? completed(v) : v));
  }

  static Tensor singularValues(Tensor a) {
    return valuesAlone(
            Kind.SVD, a, x -> factorised(Kind.SVD, x, ComplexDecompositions::svdGradient))
        .real();
  }

  /**
   * Returns Q and R, whose diagonal is real and not negative. The matrices' sizes must be known.
   */
  static List<Tensor> qr(Tensor a, boolean full) {
    if (a.size(-2) < a.size(-1)) {
      Tensor q = qr(Matrices.left(a, Matrices.rows(a)), false).getFirst();
      return List.of(q, adjoint(q).matmul(a).triu());
    }
    List<Tensor> found =
        withGradient(
            a,
            x -> withRealDiagonal(new ComplexFactorisation(Kind.QR, true).call(x)),
            ComplexDecompositions::qrGradient);
    if (!full) {
      return found;
    }
    return List.of(
        completed(found.get(0)),
        concat(
            List.of(found.get(1), Matrices.below(Creation.zerosView(a), Matrices.columns(a))), -2));
  }

  private static List<Tensor> withRealDiagonal(List<Tensor> factors) {
    Tensor diagonal = factors.get(1).diagonal();
    Tensor phases = where(diagonal.eq(0), 1, diagonal.sign());
    return List.of(
        factors.get(0).mul(phases.expandDims(-2)),
        factors.get(1).mul(phases.conj().expandDims(-1)));
  }

  /**
   * Adds orthonormal columns up to a square. Projecting them again gives their span its gradient.
   */
  private static Tensor completed(Tensor columns) {
    long missing = columns.size(-2) - columns.size(-1);
    if (missing == 0) {
      return columns;
    }
    long[][] widths = new long[columns.rank()][2];
    widths[columns.rank() - 1][1] = missing;
    Tensor square =
        new ComplexFactorisation(Kind.QR, true).call(stopGradient(columns).pad(widths)).getFirst();
    Tensor added = Matrices.right(square, Matrices.columns(columns));
    return concat(List.of(columns, added.sub(columns.matmul(adjoint(columns).matmul(added)))), -1);
  }

  /** Returns the determinants' phases, and the logarithms of their magnitudes. */
  static List<Tensor> slogdet(Tensor a) {
    List<Tensor> found =
        factorised(
            Kind.SLOGDET,
            a,
            (x, results, g) -> {
              Tensor weight = complex(g.get(1).real(), results.get(0).conj().mul(g.get(0)).imag());
              return adjoint(LinearSystems.inverse("slogdet", x))
                  .mul(weight.expandDims(-1).expandDims(-1));
            });
    return List.of(found.get(0), found.get(1).real());
  }

  private static Tensor asComplex(Tensor a) {
    return a.cast(Types.complexOf(a.dtype()));
  }

  /** The gradient of the values needs the vectors, which take most of the time. */
  private static Tensor valuesAlone(
      Kind kind, Tensor a, Function<Tensor, List<Tensor>> withVectors) {
    return customGradient(
            (Tensor x) -> new ComplexFactorisation(kind, false).call(x).getFirst(),
            (x, values, g) ->
                vjp((Tensor y) -> withVectors.apply(y).getFirst().cast(values.dtype()), x)
                    .pullback()
                    .apply(g))
        .apply(a);
  }

  /** The gradient of the matrices, given them, their factors and the factors' gradients. */
  @FunctionalInterface
  private interface Rule {
    Tensor of(Tensor a, List<Tensor> factors, List<Tensor> upstream);
  }

  private static List<Tensor> factorised(Kind kind, Tensor a, Rule rule) {
    return withGradient(a, new ComplexFactorisation(kind, true)::call, rule);
  }

  private static List<Tensor> withGradient(
      Tensor a, Function<Tensor, List<Tensor>> function, Rule rule) {
    return customGradient(function, rule::of).apply(a);
  }

  /**
   * Returns the row of phases that makes the first of each column's largest entries real and
   * positive.
   */
  private static Tensor straightening(Tensor vectors) {
    return Decompositions.leadingEntries(vectors).sign().conj();
  }

  private static Tensor eigGradient(Tensor a, List<Tensor> factors, List<Tensor> upstream) {
    Tensor v = factors.get(1);
    Tensor vh = adjoint(v);
    Tensor projected = vh.matmul(upstream.get(1));
    Tensor across = projected.sub(vh.matmul(v.mul(projected.diagonal().real().expandDims(-2))));
    Tensor values = factors.get(0);
    Tensor gaps = where(onDiagonal(a), 1, values.expandDims(-2).sub(values.expandDims(-1)));
    // To divide by the conjugate gap is to turn by its phase, and to divide by its length.
    Tensor inner = over(across.mul(where(gaps.eq(0), 1, gaps.sign())), gaps.abs());
    return LinearSystems.solve(vh, withDiagonal(inner, upstream.get(0)).matmul(vh));
  }

  private static Tensor eighGradient(Tensor a, List<Tensor> factors, List<Tensor> upstream) {
    Tensor v = factors.get(1);
    Tensor skew = skew(adjoint(v).matmul(upstream.get(1))).mul(0.5);
    Tensor inner = ComplexTensor.map(skew, part -> Matrices.overGaps(part, factors.get(0).real()));
    return v.matmul(withDiagonal(inner, upstream.get(0).real())).matmul(adjoint(v));
  }

  private static Tensor svdGradient(Tensor a, List<Tensor> factors, List<Tensor> upstream) {
    Tensor s = factors.get(0).real();
    Tensor u = factors.get(1);
    Tensor v = factors.get(2);
    Tensor ofU = adjoint(u).matmul(upstream.get(1));
    Tensor ofV = adjoint(v).matmul(upstream.get(2));
    Tensor mixed = skew(ofU).mul(s.expandDims(-2)).add(skew(ofV).mul(s.expandDims(-1)));
    Tensor inner = ComplexTensor.map(mixed, part -> Matrices.overGaps(part, s.square()));
    Tensor diagonal = complex(upstream.get(0).real(), ChainRule.over(ofU.diagonal().imag(), s));
    Tensor left =
        u.matmul(withDiagonal(inner, diagonal))
            .add(over(upstream.get(1).sub(u.matmul(ofU)), s.expandDims(-2)));
    Tensor right = over(upstream.get(2).sub(v.matmul(ofV)), s.expandDims(-2));
    return left.matmul(adjoint(v)).add(u.matmul(adjoint(right)));
  }

  private static Tensor qrGradient(Tensor a, List<Tensor> factors, List<Tensor> upstream) {
    Tensor q = factors.get(0);
    Tensor r = factors.get(1);
    Tensor inner =
        Matrices.hermitian(
            r.matmul(adjoint(upstream.get(1))).sub(adjoint(upstream.get(0)).matmul(q)));
    return adjoint(
        LinearSystems.solveTriangular(r, adjoint(upstream.get(0).add(q.matmul(inner))), false));
  }

  private static Tensor skew(Tensor x) {
    return x.sub(adjoint(x));
  }

  private static Tensor withDiagonal(Tensor x, Tensor diagonal) {
    return where(onDiagonal(x), diagonal.expandDims(-1), x);
  }

  private static Tensor over(Tensor gradient, Tensor divisor) {
    return ComplexTensor.map(gradient, part -> ChainRule.over(part, divisor));
  }
}
