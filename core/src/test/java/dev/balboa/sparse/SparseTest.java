package dev.balboa.sparse;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Expect.near;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.ConvergenceException;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds sparse matrices and their solvers against dense linear algebra. */
class SparseTest {
  private static final IterationOptions TIGHT = IterationOptions.defaults().rtol(1e-12);

  private static SparseMatrix band(long n, double below, double above) {
    return SparseMatrix.fromDiagonals(
        List.of(tensor(below), tensor(2.0), tensor(above)), new long[] {-1, 0, 1}, n, n);
  }

  private static SparseMatrix poisson(long n) {
    SparseMatrix one = SparseMatrix.eye(FLOAT64, n);
    return band(n, -1, -1).kron(one).add(one.kron(band(n, -1, -1)));
  }

  private static Tensor thinned(long seed, long... sizes) {
    Tensor dense = rng(seed).standardNormal(FLOAT64, sizes);
    return where(dense.abs().gt(1), dense, 0);
  }

  @Test
  void arithmeticIsThatOfTheDenseMatrix() {
    Tensor a = thinned(1, 5, 7);
    Tensor b = thinned(2, 5, 7);
    within(0, a.transpose(), SparseMatrix.of(a).transpose().toDense());
    within(0, a.add(b.mul(2)), SparseMatrix.of(a).add(SparseMatrix.of(b).mul(2)).toDense());
    within(0, Linalg.kron(a, b), SparseMatrix.of(a).kron(SparseMatrix.of(b)).toDense());
    within(0, a.diagonal(), SparseMatrix.of(a).diagonal());
    near(band(3, 1, 5).toDense(), 0, 2, 5, 0, 1, 2, 5, 0, 1, 2);
    within(
        1e-14,
        complex(a, b).matmul(b.transpose()),
        SparseMatrix.of(complex(a, b)).matmul(b.transpose()));
  }

  @Tag("kernels")
  @Test
  void aLargeProductIsSplitAmongThreads() {
    int n = 300;
    Tensor grid = rng(0).standardNormal(FLOAT64, n, n);
    Tensor around = grid.pad(new long[][] {{1, 1}, {1, 1}});
    Tensor expected =
        grid.mul(4)
            .sub(around.get("2:, 1:-1"))
            .sub(around.get(":-2, 1:-1"))
            .sub(around.get("1:-1, 2:"))
            .sub(around.get("1:-1, :-2"));
    within(1e-13, expected.flatten(), poisson(n).matmul(grid.flatten()));
  }

  static Stream<BiFunction<SparseMatrix, Tensor, Tensor>> solvers() {
    return Stream.of(
        SparseLinalg::spsolve,
        (a, b) -> SparseLinalg.gmres(a, b, TIGHT.restart(7)),
        (a, b) -> SparseLinalg.cg(a, b, TIGHT));
  }

  @ParameterizedTest
  @MethodSource("solvers")
  void solutionsAndTheirGradientsAreTheDenseOnes(BiFunction<SparseMatrix, Tensor, Tensor> solver) {
    SparseMatrix a = poisson(4);
    Tensor sides = rng(0).standardNormal(FLOAT64, 3, 16);
    within(
        1e-10,
        Linalg.solve(a.toDense(), sides.transpose()).transpose(),
        jit(vmap((Tensor b) -> solver.apply(a, b))).apply(sides));
    List<Tensor> inputs = List.of(a.values(), sides.get(0));
    List<Tensor> expected =
        grad(x -> Linalg.solve(a.withValues(x.get(0)).toDense(), x.get(1)).sin().sum(), inputs);
    List<Tensor> actual =
        grad(x -> solver.apply(a.withValues(x.get(0)), x.get(1)).sin().sum(), inputs);
    within(1e-9, concat(expected, 0), concat(actual, 0));
  }

  @ParameterizedTest
  @MethodSource("solvers")
  void hermitianSystemsAreSolved(BiFunction<SparseMatrix, Tensor, Tensor> solver) {
    Tensor skew = thinned(3, 6, 6).mul(0.1);
    Tensor a = complex(band(6, -0.5, -0.5).toDense(), skew.sub(skew.transpose()));
    Tensor b = complex(thinned(4, 6), tensor(1.0));
    within(1e-10, Linalg.solve(a, b), solver.apply(SparseMatrix.of(a), b));
  }

  @Test
  void anUnsymmetricSystemHasTheTransposedGradient() {
    SparseMatrix a = band(9, -1.5, 0.25);
    Tensor b = ones(FLOAT64, 9);
    Tensor expected = Linalg.solve(a.toDense().transpose(), b);
    within(1e-10, expected, grad((Tensor x) -> SparseLinalg.gmres(a, x, TIGHT).sum(), b));
    within(1e-10, expected, grad((Tensor x) -> SparseLinalg.spsolve(a, x).sum(), b));
  }

  @Test
  void anyLinearFunctionAndAPreconditionerServe() {
    Tensor scales = linspace(FLOAT64, 0, 18, 12).exp().reshape(3, 4);
    IterationOptions exact = TIGHT.preconditioner(r -> r.div(scales)).maxIterations(2);
    within(
        1e-12, scales.reciprocal(), SparseLinalg.cg(x -> x.mul(scales), onesLike(scales), exact));
    within(
        1e-12,
        scales.reciprocal(),
        SparseLinalg.gmres(x -> x.mul(scales), onesLike(scales), exact));
  }

  @Test
  void aSolveThatFailsThrows() {
    Tensor b = arange(FLOAT64, 0, 64, 1);
    assertThatExceptionOfType(ConvergenceException.class)
        .isThrownBy(() -> SparseLinalg.cg(poisson(8), b, TIGHT.maxIterations(2)))
        .withMessageContaining("after 2 iterations");
    SparseMatrix singular = SparseMatrix.of(ones(FLOAT64, 64, 64));
    assertThatExceptionOfType(ConvergenceException.class)
        .isThrownBy(() -> SparseLinalg.gmres(singular, b));
    assertThatExceptionOfType(ConvergenceException.class)
        .isThrownBy(() -> SparseLinalg.cg(singular, b));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparseLinalg.spsolve(singular, b))
        .withMessageContaining("singular");
  }

  @Test
  void anEntryOutsideIsRefused() {
    assertThatExceptionOfType(IndexOutOfBoundsException.class)
        .isThrownBy(() ->
            SparseMatrix.fromTriplets(tensor(0L, 2L), tensor(0L, 0L), tensor(1.0, 1.0), 2, 2));
  }
}
