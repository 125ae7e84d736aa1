package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;
import static dev.balboa.tensorflow.nodes.Operation.binary;
import static dev.balboa.tensorflow.nodes.Operation.unary;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.functions.Grids;
import dev.balboa.internal.ops.linalg.Matrices;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.linalg.Eig;
import dev.balboa.linalg.Eigh;
import dev.balboa.linalg.Extent;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Lu;
import dev.balboa.linalg.Qr;
import dev.balboa.linalg.Slogdet;
import dev.balboa.linalg.Svd;
import dev.balboa.linalg.Triangle;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Factorisations and linear systems. The signs of the vectors that Qr, Svd and SelfAdjointEigV2
 * give are not defined, and are those of {@link Linalg}.
 */
final class LinalgLoaders {
  private LinalgLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "MatrixInverse" ->
          node -> unary(a -> Linalg.inv(ProductLoaders.adjointIf(isAdjoint(node), a)));
      case "MatrixSolve" ->
          node ->
              binary((a, b) ->
                  Linalg.solve(ProductLoaders.adjointIf(isAdjoint(node), a), Inputs.ranked(b, 2)));
      case "MatrixTriangularSolve" ->
          node -> {
            Triangle triangle =
                node.bool("lower", true) != isAdjoint(node) ? Triangle.LOWER : Triangle.UPPER;
            return binary((a, b) ->
                Linalg.solveTriangular(
                    ProductLoaders.adjointIf(isAdjoint(node), a), Inputs.ranked(b, 2), triangle));
          };
      case "MatrixSolveLs" -> node -> leastSquares(node);
      case "TridiagonalSolve" ->
          node -> {
            // Pivoting gives the same solution wherever there is one without it.
            if (node.bool("perturb_singular", false)) {
              throw node.unsupported("perturb_singular");
            }
            return binary((diagonals, b) ->
                Linalg.solveTridiagonal(
                    diagonals.get("..., 2, 1:"),
                    diagonals.get("..., 1, :"),
                    diagonals.get("..., 0, :-1"),
                    Inputs.ranked(b, 2)));
          };
      case "MatrixDeterminant" -> _ -> unary(Linalg::det);
      case "LogMatrixDeterminant" ->
          node ->
              takingAll(
                  node,
                  1,
                  in -> {
                    Slogdet parts = Linalg.slogdet(in.getFirst());
                    return List.of(parts.sign(), parts.logAbsDet().cast(parts.sign().dtype()));
                  });
      case "Cholesky" -> _ -> unary(Linalg::cholesky);
      case "Lu" -> node -> lu(node);
      case "Qr" ->
          node ->
              takingAll(
                  node,
                  1,
                  in -> {
                    Qr factors = Linalg.qr(in.getFirst(), extent(node));
                    return List.of(factors.q(), factors.r());
                  });
      case "Svd" -> node -> svd(node, extent(node));
      case "SelfAdjointEigV2" -> node -> eigh(node);
      case "Eig" -> node -> eig(node);
      default -> null;
    };
  }

  private static boolean isAdjoint(NodeView node) {
    return node.bool("adjoint", false);
  }

  private static Extent extent(NodeView node) {
    return node.bool("full_matrices", false) ? Extent.FULL : Extent.REDUCED;
  }

  private static Operation leastSquares(NodeView node) {
    // Without "fast", TensorFlow ignores the regulariser.
    return node.bool("fast", true)
        ? taking(
            node,
            3,
            in ->
                ridge(in.get(0).cast(FLOAT64), in.get(1).cast(FLOAT64), Inputs.single(in.get(2)))
                    .cast(in.get(0).dtype()))
        : taking(node, 3, in -> Linalg.lstsq(in.get(0), Inputs.ranked(in.get(1), 2)).solution());
  }

  /** Solves the normal equations, in the smaller of their two forms. */
  private static Tensor ridge(Tensor a, Tensor b, Tensor penalty) {
    Tensor at = a.matrixTranspose();
    boolean isTall = a.size(-2) >= a.size(-1);
    Tensor gram = isTall ? at.matmul(a) : a.matmul(at);
    Tensor damped = gram.add(Balboa.eye(FLOAT64, gram.size(-1)).mul(penalty.maximum(0)));
    return isTall
        ? Linalg.solve(damped, at.matmul(Inputs.ranked(b, 2)))
        : at.matmul(Linalg.solve(damped, Inputs.ranked(b, 2)));
  }

  private static Operation lu(NodeView node) {
    DType type = node.type("output_idx_type", INT32);
    return takingAll(
        node,
        1,
        in -> {
          Lu factors = Linalg.lu(Matrices.requireSquare("Lu", in.getFirst()));
          Tensor packed = where(Grids.offsets(factors.u()).lt(0), factors.l(), factors.u());
          return List.of(packed, factors.permutation().cast(type));
        });
  }

  private static Operation svd(NodeView node, Extent extent) {
    boolean hasVectors = node.bool("compute_uv", true);
    return takingAll(
        node,
        1,
        in -> {
          Tensor a = in.getFirst();
          if (!hasVectors) {
            return List.of(Linalg.svdvals(a).cast(a.dtype()), unused(a), unused(a));
          }
          Svd factors = Linalg.svd(a, extent);
          return List.of(
              factors.s().cast(a.dtype()),
              factors.u(),
              ProductLoaders.adjointIf(true, factors.vh()));
        });
  }

  private static Operation eigh(NodeView node) {
    boolean hasVectors = node.bool("compute_v", true);
    return takingAll(
        node,
        1,
        in -> {
          Tensor a = in.getFirst();
          if (!hasVectors) {
            return List.of(Linalg.eigvalsh(a).cast(a.dtype()), unused(a));
          }
          Eigh factors = Linalg.eigh(a);
          return List.of(factors.eigenvalues().cast(a.dtype()), factors.eigenvectors());
        });
  }

  private static Operation eig(NodeView node) {
    boolean hasVectors = node.bool("compute_v", true);
    DType type = node.type("Tout");
    return takingAll(
        node,
        1,
        in -> {
          if (!hasVectors) {
            return List.of(Linalg.eigvals(in.getFirst()).cast(type), Scalars.zero(type));
          }
          Eig factors = Linalg.eig(in.getFirst());
          return List.of(factors.eigenvalues().cast(type), factors.eigenvectors().cast(type));
        });
  }

  /** Stands for an output that was not asked for, and whose value TensorFlow leaves undefined. */
  private static Tensor unused(Tensor like) {
    return Scalars.zero(like.dtype());
  }
}
