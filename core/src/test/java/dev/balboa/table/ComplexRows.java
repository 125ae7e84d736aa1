package dev.balboa.table;

import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.einsum;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;

import dev.balboa.Tensor;
import dev.balboa.linalg.Eig;
import dev.balboa.linalg.Eigh;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Svd;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Calls on {@code z = a + bi}. A complex result is checked as its two parts, stacked. */
final class ComplexRows {
  private static final String SQUARE = "[3,3] [3,3]";
  private static final String TALL = "[3,2] [3,2]";

  private ComplexRows() {}

  static List<Row> rows() {
    return Stream.of(elementwise(), arrays(), linalg()).flatMap(List::stream).toList();
  }

  private static List<Row> elementwise() {
    return List.of(
        ofComplex(
                "complex arithmetic",
                z ->
                    all(
                        z.add(z.get("::-1")),
                        sub(2, z),
                        z.mul(z.get("::-1")),
                        z.div(z.get("::-1")),
                        z.div(z.real()),
                        z.imag().div(z)),
                "np.stack([z + z[::-1], 2 - z, z * z[::-1], z / z[::-1], z / a, b / z])")
            .shapes("[6] [6]"),
        ofComplex(
            "complex parts",
            z -> all(z.conj(), z.sign(), z.neg(), complex(z.abs(), z.angle())),
            "np.stack([z.conj(), z / abs(z), -z, abs(z) + 1j * np.angle(z)])"),
        ofComplex(
                "complex powers",
                z ->
                    all(z.pow(3), z.pow(-2), z.pow(0.7), z.pow(z.conj()), z.sqrt(), z.reciprocal()),
                "np.stack([z**3, z**-2, z**0.7, z**z.conj(), np.sqrt(z), 1 / z])")
            .between(-1.5, 1.5),
        ofComplex(
            "complex exp and log",
            z -> all(z.exp(), z.expm1(), z.log(), z.log1p(), z.log2(), z.log10()),
            "np.stack([f(z) for f in (np.exp, np.expm1, np.log, np.log1p, np.log2, np.log10)])"),
        ofComplex(
            "complex circular",
            z -> all(z.sin(), z.cos(), z.tan(), z.asin(), z.acos(), z.atan()),
            "np.stack([f(z) for f in (np.sin, np.cos, np.tan, np.asin, np.acos, np.atan)])"),
        ofComplex(
            "complex hyperbolic",
            z -> all(z.sinh(), z.cosh(), z.tanh(), z.asinh(), z.acosh(), z.atanh()),
            "np.stack([f(z) for f in (np.sinh, np.cosh, np.tanh, np.asinh, np.acosh, np.atanh)])"));
  }

  private static List<Row> arrays() {
    return List.of(
        ofComplex(
                "complex reductions",
                z ->
                    all(
                        z.sum(0),
                        z.mean(0),
                        z.prod(0),
                        z.cumulativeSum(0).get("-1"),
                        z.cumulativeProd(0).get("-2")),
                "np.stack([z.sum(0), z.mean(0), z.prod(0), z.cumsum(0)[-1], z.cumprod(0)[-2]])")
            .shapes(TALL),
        ofComplex("complex variance", z -> z.var(0).add(z.std(0)), "z.var(0) + z.std(0)")
            .shapes(TALL),
        ofComplex(
                "complex moves",
                z ->
                    concat(
                            List.of(
                                z.transpose(),
                                z.real().reshape(2, 3),
                                where(z.real().gt(0), z, 1).reshape(2, 3)),
                            0)
                        .get("::-1, 1:"),
                "np.concatenate([z.T, a.reshape(2, 3), np.where(a > 0, z, 1).reshape(2, 3)])[::-1, 1:]")
            .shapes(TALL)
            .knownSizes(),
        ofComplex(
                "complex products",
                z -> all(z.matmul(z), z.matmul(z.real()), einsum("ij,kj->ik", z, z.conj())),
                "np.stack([z @ z, z @ a, z @ z.conj().T])")
            .shapes(SQUARE)
            .knownSizes());
  }

  private static List<Row> linalg() {
    return List.of(
        matrix(
            "complex solve",
            z -> Linalg.solve(z, z.conj().transpose()),
            "np.linalg.solve(z, z.conj().T)"),
        matrix(
            "complex inv and det",
            z -> Linalg.inv(z).mul(Linalg.det(z)),
            "np.linalg.inv(z) * np.linalg.det(z)"),
        matrix(
            "complex cholesky",
            z -> Linalg.cholesky(gram(z)),
            "np.linalg.cholesky(z @ z.conj().T)"),
        matrix(
            "complex eigh",
            z -> {
              Eigh eigh = Linalg.eigh(gram(z));
              return eigh.eigenvectors().abs().mul(eigh.eigenvalues());
            },
            "(lambda w, v: abs(v) * w)(*np.linalg.eigh(z @ z.conj().T))"),
        matrix(
            "complex svd",
            z -> {
              Svd svd = Linalg.svd(z);
              return svd.u().mul(svd.s().sqrt()).matmul(svd.vh());
            },
            "(lambda u, s, vh: u * np.sqrt(s) @ vh)(*np.linalg.svd(z))"),
        matrix(
            "complex lu",
            z -> Linalg.lu(z).u().add(Linalg.lu(z).l()).abs(),
            "abs(sum(scipy.linalg.lu(z)[1:]))"),
        matrix("complex qr", z -> Linalg.qr(z).r().abs(), "abs(np.linalg.qr(z)[1])"),
        matrix("complex pinv", z -> Linalg.pinv(z.get(":, :2")), "np.linalg.pinv(z[:, :2])"),
        matrix("complex norm", Linalg::norm, "np.linalg.norm(z)"),
        matrix("complex eig", ComplexRows::squareRootByEig, "scipy.linalg.sqrtm(z)"),
        ofComplex("complex expm", Linalg::expm, "scipy.linalg.expm(z)")
            .shapes(SQUARE)
            .between(-1, 1)
            .knownSizes());
  }

  /** Depends on neither the order nor the phases of the eigenvectors. */
  static Tensor squareRootByEig(Tensor a) {
    Eig eig = Linalg.eig(a);
    return eig.eigenvectors().mul(eig.eigenvalues().sqrt()).matmul(Linalg.inv(eig.eigenvectors()));
  }

  /** A row on a matrix with 4, 8, 12 added to its diagonal, which keeps it well conditioned. */
  private static Row matrix(String name, UnaryOperator<Tensor> call, String numpy) {
    return ofComplex(
            name,
            z -> call.apply(z.add(eye(FLOAT32, 3).mul(tensor(4f, 8f, 12f)))),
            "(lambda z: " + numpy + ")(z + np.diag([4, 8, 12]))")
        .shapes(SQUARE)
        .between(-1, 1)
        .knownSizes();
  }

  private static Tensor gram(Tensor z) {
    return z.matmul(z.conj().transpose());
  }

  private static Tensor all(Tensor... results) {
    return stack(List.of(results), 0);
  }

  /** A row on a real tensor {@code a}, whose result may be complex. */
  static Row ofReal(String name, UnaryOperator<Tensor> call, String numpy) {
    return finite(unary(name, x -> parts(call.apply(x))), numpy);
  }

  static Row ofComplex(String name, UnaryOperator<Tensor> call, String numpy) {
    return finite(
            binary(name, (a, b) -> parts(call.apply(complex(a, b)))),
            "(lambda z: " + numpy + ")(a + 1j * b)")
        .shapes("[7] [7]");
  }

  private static Row finite(Row row, String numpy) {
    return row.types(type -> type == FLOAT32 || type == FLOAT64)
        .finiteOnly()
        .numpy(
            "(lambda w: np.stack([w.real, w.imag]) if np.iscomplexobj(w) else w)(" + numpy + ")");
  }

  private static Tensor parts(Tensor z) {
    return z.dtype().isComplex() ? all(z.real(), z.imag()) : z;
  }
}
