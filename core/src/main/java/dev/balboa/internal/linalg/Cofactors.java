package dev.balboa.internal.linalg;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.internal.linalg.Matrices.transposed;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.ops.Cumulative;
import dev.balboa.internal.tensor.Spec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The matrix of cofactors, which is the gradient of the determinant. Unlike the determinant times
 * the inverse, it exists at a singular matrix, and is in range wherever its own entries are.
 */
record Cofactors() implements Factorisation {
  @Override
  public String name() {
    return "det/gradient";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    return new Spec[] {Spec.of(Matrices.requireSquare(name(), inputs[0]))};
  }

  @Override
  public DType kernelType(DType type) {
    return DType.FLOAT64;
  }

  @Override
  public @Nullable String factorise(Block a, Block[] results) {
    boolean found = a.rows() == 0 || CofactorKernel.write(a, results[0]);
    return found ? null : "has singular values that did not converge.";
  }

  /**
   * The determinant's Hessian times the upstream gradient. The formula with the inverse can itself
   * be differentiated where singular values repeat, but cancels near a singular matrix.
   */
  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor h = Objects.requireNonNull(upstream[0]);
    Tensor[] svd = new SvdOp(name(), true).call(a);
    Tensor s = stopGradient(svd[0]);
    Tensor least = Matrices.largest(s, -1).mul(Math.cbrt(a.dtype().finfo().eps()));
    Tensor isRegular = Matrices.smallest(s, -1).gt(least).expandDims(-1);
    Tensor regular = where(isRegular, a, Matrices.identityLike(a));
    return where(isRegular, byInverse(h, regular, results[0]), bySvd(h, svd[0], svd[1], svd[2]));
  }

  private Tensor byInverse(Tensor h, Tensor a, Tensor cofactors) {
    Tensor inverse = Solve.inverse(name(), transposed(a));
    Tensor along = cofactors.mul(h).sum(keepDims(-2, -1));
    return inverse.mul(along).sub(cofactors.matmul(transposed(h)).matmul(inverse));
  }

  /** At a diagonal matrix, each second derivative is the product of all but two of its entries. */
  private static Tensor bySvd(Tensor h, Tensor s, Tensor u, Tensor v) {
    Tensor inner = transposed(u).matmul(h).matmul(v);
    Tensor diagonal = Matrices.onDiagonal(inner);
    Tensor allButTwo =
        where(diagonal, 0, Cumulative.productOfOthers(where(diagonal, 1, s.expandDims(-2))));
    Tensor onDiagonal = allButTwo.matmul(inner.diagonal().expandDims(-1));
    Tensor change = where(diagonal, onDiagonal, transposed(inner).mul(allButTwo).neg());
    Tensor sign = new Determinant(true).call(stopGradient(u.matmul(transposed(v))))[0];
    return u.matmul(change).matmul(transposed(v)).mul(sign.expandDims(-1).expandDims(-1));
  }

  /**
   * Writes {@code det(U) det(V) U P V^T}, where P has the products of the other singular values.
   */
  @Override
  public Port[] exportAll(GraphWriter graph, Port[] inputs, Spec[] results) {
    Port[] svd = new SvdOp(name(), true).exportAll(graph, inputs, results);
    Port others =
        graph.op("Mul", writeProducts(graph, svd[0], false), writeProducts(graph, svd[0], true));
    Port signs =
        graph.op(
            "Mul", graph.op("MatrixDeterminant", svd[1]), graph.op("MatrixDeterminant", svd[2]));
    Port weights = graph.op("Mul", others, graph.expandDims(graph.op("Sign", signs), -1));
    Port scaled = graph.op("Mul", svd[1], graph.expandDims(weights, -2));
    return graph.typed("BatchMatMulV2", scaled, svd[2]).attr("adj_y", true).outputs(scaled.dtype());
  }

  private static Port writeProducts(GraphWriter graph, Port values, boolean fromTheEnd) {
    return graph
        .typed("Cumprod", values, graph.int32(-1))
        .attr("Tidx", DType.INT32)
        .attr("exclusive", true)
        .attr("reverse", fromTheEnd)
        .output(values.dtype());
  }
}
