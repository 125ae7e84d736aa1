package dev.balboa.table;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.linalg.Extent.FULL;
import static dev.balboa.linalg.Extent.REDUCED;
import static dev.balboa.linalg.Triangle.LOWER;
import static dev.balboa.linalg.Triangle.UPPER;
import static dev.balboa.table.Row.FLOAT;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.linalg.Matrices;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Lu;
import dev.balboa.linalg.MatrixNorm;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Linear algebra, on random matrices with a heavy diagonal, which keeps them well conditioned. */
final class LinalgRows {
  private static final String[] SQUARE = {"[3,3]", "[2,2,2]", "[0,0]"};
  private static final String[] ANY = {"[3,2]", "[2,2,3]", "[3,3]", "[0,2]"};
  private static final String[] SYSTEMS = {
    "[3,3] [3]", "[2,2] [2,2,3]", "[2,1,2,2] [3,2,1]", "[1,2,2] [2,2,1]", "[0,0] [0,2]"
  };

  /** The signs that make the largest entry of each column of v positive. */
  private static final String SIGNS =
      "(np.sign(np.take_along_axis(v, abs(v).argmax(-2)[..., None, :], -2)) if v.size else 1)";

  private static final String QR_SIGNS = "np.sign(np.linalg.diagonal(r))";

  private LinalgRows() {}

  static List<Row> rows() {
    return Stream.of(systems(), factors(), spectral(), norms(), products())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Row> systems() {
    return List.of(
        system(
                "solve",
                (a, b) -> Linalg.solve(upsideDown(a), b),
                "np.linalg.solve(a[..., ::-1, :], b)")
            .shapes(SYSTEMS),
        system(
                "solveTriangular lower",
                (a, b) -> Linalg.solveTriangular(a, b, LOWER),
                "np.linalg.solve(np.tril(a), b)")
            .shapes("[3,3] [3]", "[2,1,2,2] [3,2,1]"),
        system(
                "solveTriangular upper",
                (a, b) -> Linalg.solveTriangular(a, b, UPPER),
                "np.linalg.solve(np.triu(a), b)")
            .shapes("[3,3] [3,2]"),
        system("lstsq", (a, b) -> Linalg.lstsq(a, b).solution(), "np.linalg.lstsq(a, b)[0]")
            .shapes("[3,2] [3]", "[2,3] [2,2]", "[0,2] [0]"),
        system(
                "lstsq residuals",
                (a, b) -> Linalg.lstsq(a, b).residuals(),
                "np.linalg.lstsq(a, b)[1]")
            .shapes("[4,2] [4,2]"),
        matrix("inv", Linalg::inv, "np.linalg.inv(a)").shapes(SQUARE),
        matrix("pinv", Linalg::pinv, "np.linalg.pinv(a)").shapes("[3,2]", "[2,2,3]"),
        matrix("matrixRank", a -> Linalg.matrixRank(a, 0.45), "np.linalg.matrix_rank(a, rtol=0.45)")
            .shapes("[3,3]", "[2,2,3]")
            .gives(DType.INT64)
            .finiteOnly());
  }

  private static List<Row> factors() {
    return List.of(
        matrix("det", a -> Linalg.det(upsideDown(a).div(8)), "np.linalg.det(a[..., ::-1, :] / 8)")
            .shapes(SQUARE),
        matrix(
                "slogdet sign",
                a -> Linalg.slogdet(upsideDown(a)).sign(),
                "np.linalg.slogdet(a[..., ::-1, :])[0]")
            .shapes("[3,3]", "[2,2,2]")
            .noGradient(),
        matrix("slogdet", a -> Linalg.slogdet(a).logAbsDet(), "np.linalg.slogdet(a)[1]")
            .shapes(SQUARE),
        matrix("cholesky", Linalg::cholesky, "np.linalg.cholesky(a)").shapes(SQUARE),
        matrix(
                "cholesky upper",
                a -> Linalg.cholesky(a, UPPER),
                "np.linalg.cholesky(a, upper=True)")
            .shapes("[3,3]"),
        matrix(
                "lu",
                a -> packed(Linalg.lu(rotated(a))),
                "np.concat(scipy.linalg.lu(np.roll(a, -1, -2)), -1)")
            .shapes("[3,3]", "[2,2,2]"),
        matrix("lu tall", a -> Linalg.lu(rotated(a)).l(), "scipy.linalg.lu(np.roll(a, -1, -2))[1]")
            .shapes("[4,2]")
            .knownSizes()
            .refusesExport("square"),
        matrix("lu wide", a -> Linalg.lu(rotated(a)).u(), "scipy.linalg.lu(np.roll(a, -1, -2))[2]")
            .shapes("[2,3,4]")
            .refusesExport("square"),
        matrix(
                "qr q",
                a -> Linalg.qr(a).q(),
                "(lambda q, r: q * " + QR_SIGNS + "[..., None, :])(*np.linalg.qr(a))")
            .shapes(ANY),
        matrix(
                "qr r",
                a -> Linalg.qr(a).r(),
                "(lambda q, r: r * " + QR_SIGNS + "[..., None])(*np.linalg.qr(a))")
            .shapes("[3,2]", "[2,3]"),
        matrix(
                "qr full",
                a -> Linalg.qr(a, FULL).q().get("..., 2:"),
                "np.linalg.qr(a, 'complete')[0][..., 2:]")
            .shapes("[4,2]", "[2,3,2]", "[3,0]")
            .noGradient());
  }

  private static List<Row> spectral() {
    String svd = "(lambda v, s, vh: %s)(*np.linalg.svd(a, full_matrices=False))";
    return List.of(
        matrix("svdvals", Linalg::svdvals, "np.linalg.svdvals(a)").shapes(ANY),
        matrix("svd u", a -> Linalg.svd(a, REDUCED).u(), svd.formatted("v * " + SIGNS)).shapes(ANY),
        matrix(
                "svd vh",
                a -> Linalg.svd(a, REDUCED).vh(),
                svd.formatted("(vh.mT * " + SIGNS + ").mT"))
            .shapes("[2,3]"),
        matrix(
                "svd full",
                a -> Linalg.svd(a).u().get("..., 2:"),
                svd.formatted("np.linalg.qr(v, 'complete')[0][..., 2:]"))
            .shapes("[4,2]")
            .noGradient(),
        matrix("eigvalsh", a -> Linalg.eigvalsh(a, UPPER), "np.linalg.eigvalsh(a, 'U')")
            .shapes(SQUARE),
        matrix(
                "eigh",
                a -> Linalg.eigh(a).eigenvectors(),
                "(lambda w, v: v * " + SIGNS + ")(*np.linalg.eigh(a))")
            .shapes(SQUARE));
  }

  private static List<Row> norms() {
    double infinity = Double.POSITIVE_INFINITY;
    return List.of(
        unary("vectorNorm", Linalg::vectorNorm)
            .shapes("[]", "[0]", "[3,11]")
            .gives(FLOAT)
            .numpy("np.linalg.vector_norm(a)"),
        vectorNorm(0, "0"),
        vectorNorm(1, "1"),
        vectorNorm(3, "3"),
        vectorNorm(0.5, "0.5"),
        vectorNorm(-2, "-2"),
        vectorNorm(infinity, "np.inf"),
        vectorNorm(-infinity, "-np.inf"),
        matrixNorm(MatrixNorm.FROBENIUS, "'fro'"),
        matrixNorm(MatrixNorm.NUCLEAR, "'nuc'"),
        matrixNorm(MatrixNorm.ONE, "1"),
        matrixNorm(MatrixNorm.MINUS_ONE, "-1"),
        matrixNorm(MatrixNorm.TWO, "2"),
        matrixNorm(MatrixNorm.MINUS_TWO, "-2"),
        matrixNorm(MatrixNorm.INFINITY, "np.inf"),
        matrixNorm(MatrixNorm.MINUS_INFINITY, "-np.inf"),
        matrix("norm", a -> Linalg.norm(a, 2), "np.linalg.norm(a, 2)").shapes("[3,2]"),
        matrix(
                "norm over two axes",
                a -> Linalg.norm(a, 2, keepDims(2, 0)),
                "np.linalg.norm(a, 2, (2, 0), True)")
            .shapes("[2,3,2]"));
  }

  private static List<Row> products() {
    return List.of(
        binary("cross", Linalg::cross)
            .shapes("[3] [2,3]", "[2,1,3] [2,3]")
            .knownSizes()
            .numbers()
            .numpy("np.cross(a, b)"),
        binary("cross along an axis", (a, b) -> Linalg.cross(a, b, 1))
            .shapes("[2,3,2] [2,3,1]")
            .floats()
            .numpy("np.cross(a, b, axis=1)"),
        binary("outer", Linalg::outer).shapes("[2] [3]", "[0] [2]").numpy("np.outer(a, b)"),
        unary("matrixPower", a -> Linalg.matrixPower(a, 3))
            .shapes(SQUARE)
            .between(-1, 1)
            .numbers()
            .finiteOnly()
            .numpy("np.linalg.matrix_power(a, 3)"),
        matrix("matrixPower 0", a -> Linalg.matrixPower(a, 0), "np.linalg.matrix_power(a, 0)")
            .shapes("[2,2,2]"),
        matrix(
                "matrixPower -2",
                a -> Linalg.matrixPower(a.div(8), -2),
                "np.linalg.matrix_power(a / 8, -2)")
            .shapes("[2,2]"),
        unary("matrixTrace", a -> Linalg.matrixTrace(a, 1))
            .shapes(ANY)
            .gives(Row.TOTAL)
            .numpy("np.linalg.trace(a, offset=1)"));
  }

  private static Row vectorNorm(double order, String numpy) {
    return unary(
            "vectorNorm " + numpy.replace("-", "minus "),
            x -> Linalg.vectorNorm(x, order, keepDims(0)))
        .shapes("[5,2]")
        .floats()
        .numpy("np.linalg.vector_norm(a, ord=" + numpy + ", axis=0, keepdims=True)");
  }

  private static Row matrixNorm(MatrixNorm norm, String numpy) {
    return matrix(
            "matrixNorm " + norm,
            a -> Linalg.matrixNorm(a, norm),
            "np.linalg.matrix_norm(a, ord=" + numpy + ")")
        .shapes("[2,3,2]");
  }

  /** NumPy has no one answer to NaN, but the export must give ours. */
  private static Row matrix(String name, UnaryOperator<Tensor> call, String numpy) {
    return onHeavyDiagonal(unary(name, a -> call.apply(heavy(a))), numpy).oracleIsFiniteOnly();
  }

  private static Row system(String name, BinaryOperator<Tensor> call, String numpy) {
    return onHeavyDiagonal(binary(name, (a, b) -> call.apply(heavy(a), b)), numpy).finiteOnly();
  }

  private static Row onHeavyDiagonal(Row row, String numpy) {
    return row.floats()
        .between(-1, 1)
        .numpy(
            "(lambda a: "
                + numpy
                + ")(a + np.eye(*a.shape[-2:]) * 4 * (np.arange(a.shape[-1]) + 1))");
  }

  /** Adds 4, 8, 12 to the diagonal, which even bfloat16 does exactly for sixteenths. */
  private static Tensor heavy(Tensor a) {
    Tensor weights = arange(a.shapeTensor().get("-1")).add(1).mul(4);
    return a.add(Matrices.identityLike(a).mul(weights));
  }

  private static Tensor upsideDown(Tensor a) {
    return a.get("..., ::-1, :");
  }

  /** Calls for a permutation that is not its own inverse. */
  private static Tensor rotated(Tensor a) {
    return concat(List.of(a.get("..., 1:, :"), a.get("..., :1, :")), -2);
  }

  private static Tensor packed(Lu lu) {
    return concat(List.of(lu.p(), lu.l(), lu.u()), -1);
  }
}
