package dev.balboa.table;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.polyfit;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.table.ComplexRows.ofComplex;
import static dev.balboa.table.ComplexRows.ofReal;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.integrate.Integrate;
import dev.balboa.linalg.Linalg;
import dev.balboa.signal.Band;
import dev.balboa.signal.Segments;
import dev.balboa.signal.Signal;
import dev.balboa.signal.Window;
import dev.balboa.sparse.SparseMatrix;
import dev.balboa.stats.Distribution;
import dev.balboa.stats.Stats;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** What SciPy has and is computed directly. Solvers that iterate have tests of their own. */
final class ScienceRows {
  private ScienceRows() {}

  static List<Row> rows() {
    return Stream.of(arrays(), matrices(), signals(), distributions())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Row> arrays() {
    return List.of(
        unary("cumulativeMax", x -> x.cumulativeMax(0))
            .shapes("[1]", "[7,2]", "[0]")
            .numpy("np.maximum.accumulate(a)"),
        unary("cumulativeMin", x -> x.cumulativeMin(-1))
            .shapes("[2,6]")
            .floats()
            .numpy("np.minimum.accumulate(a, -1)"),
        unary("slidingWindowView", x -> x.slidingWindowView(3, 0))
            .shapes("[3]", "[6,2]")
            .numpy("np.lib.stride_tricks.sliding_window_view(a, 3, 0)"),
        ofReal(
                "round to decimals",
                x -> x.round(2).add(x.mul(100).round(-1)),
                "a.round(2) + (a * 100).round(-1)")
            .shapes("[7]"),
        unary("argpartition", x -> x.takeAlongAxis(x.argpartition(2), -1).get("..., 2"))
            .shapes("[2,7]")
            .floats()
            .finiteOnly()
            .numpy("np.sort(a)[..., 2]"),
        segments("segmentMean", (x, ids) -> x.segmentMean(ids, 2), "mean"),
        segments("segmentMax", (x, ids) -> x.segmentMax(ids, 2), "max"),
        segments("segmentMin", (x, ids) -> x.segmentMin(ids, 2), "min"),
        pair(
                "polyfit",
                (x, y) -> polyfit(x.div(8).add(arange(FLOAT32, 0, x.size(0), 1)), y, 2),
                "np.polyfit(a / 8 + np.arange(len(a)), b, 2)")
            .shapes("[9] [9]", "[8] [8,2]")
            .knownSizes(),
        pair("polyval", Balboa::polyval, "np.polyval(a, b)")
            .shapes("[1] [2]", "[4] [2,3]")
            .knownSizes(),
        pair("trapezoid", Integrate::trapezoid, "np.trapezoid(a, b)")
            .shapes("[5] [5]", "[2,4] [4]"),
        pair(
                "cumulativeTrapezoid",
                Integrate::cumulativeTrapezoid,
                "scipy.integrate.cumulative_trapezoid(a, b, initial=0)")
            .shapes("[2,4] [4]"));
  }

  private static Row segments(String name, BinaryOperator<Tensor> call, String reduction) {
    return ofReal(
            name,
            x -> call.apply(x, tensor(1L, 0L, 1L, 1L, 0L)),
            "np.stack([a[[1, 4]].%1$s(0), a[[0, 2, 3]].%1$s(0)])".formatted(reduction))
        .shapes("[5]", "[5,2]")
        .knownSizes();
  }

  private static List<Row> matrices() {
    return List.of(
        pair("kron", Linalg::kron, "np.kron(a, b)").shapes("[2,3] [3,2]", "[2] [2,2]"),
        ofReal("expm", Linalg::expm, "scipy.linalg.expm(a)")
            .shapes("[3,3]", "[2,2,2]")
            .knownSizes(),
        ofReal(
                "eig",
                x -> ComplexRows.squareRootByEig(x.add(eye(FLOAT32, 4).mul(5))).real(),
                "scipy.linalg.sqrtm(a + 5 * np.eye(4)).real")
            .shapes("[4,4]")
            .between(-1, 1)
            .knownSizes(),
        ofReal(
                "eigvals",
                x -> Linalg.eigvals(x).exp().sum(-1).real(),
                "np.exp(np.linalg.eigvals(a)).sum(-1).real")
            .shapes("[2,3,3]")
            .between(-1, 1),
        pair(
                "choSolve",
                (a, b) -> Linalg.choSolve(a.add(eye(FLOAT32, 3).mul(4)), b),
                "scipy.linalg.cho_solve((a + 4 * np.eye(3), True), b)")
            .shapes("[3,3] [3]", "[3,3] [3,2]")
            .between(-1, 1)
            .knownSizes(),
        pair(
                "solveBanded",
                (a, b) -> Linalg.solveBanded(2, 1, a.add(tensor(0f, 4f, 0f, 0f).expandDims(1)), b),
                "scipy.linalg.solve_banded((2, 1), a + [[0], [4], [0], [0]], b)")
            .shapes("[4,6] [6]", "[4,5] [5,2]")
            .between(-1, 1)
            .knownSizes(),
        pair(
                "solveTridiagonal",
                (a, b) ->
                    Linalg.solveTridiagonal(a.get("0, 1:"), a.get("1").add(4), a.get("2, 1:"), b),
                "np.linalg.solve(np.diag(a[0, 1:], -1) + np.diag(a[1] + 4) + np.diag(a[2, 1:], 1), b)")
            .shapes("[3,5] [5]")
            .between(-1, 1)
            .knownSizes(),
        pair(
                "sparse product",
                (values, x) ->
                    SparseMatrix.fromTriplets(
                            tensor(2L, 0L, 2L, 0L, 2L), tensor(1L, 3L, 0L, 0L, 1L), values, 3, 4)
                        .matmul(x),
                "updated(np.zeros((3, 4)), ([2, 0, 2, 0, 2], [1, 3, 0, 0, 1]), 'add', a) @ b")
            .shapes("[5] [4]", "[5] [4,3]", "[5] [4,6]")
            .knownSizes());
  }

  private static List<Row> signals() {
    Segments segments = Segments.of(6).overlap(4).window(Window.hamming()).sampleRate(10);
    String same = "fs=10, window='hamming', nperseg=6, noverlap=4";
    Tensor sections = Signal.butter(3, Band.lowPass(2, 10));
    String butter = "scipy.signal.butter(3, 2, fs=10, output='sos')";
    return List.of(
        ofReal(
                "stft",
                x -> Signal.stft(x, segments).values(),
                "scipy.signal.stft(a, " + same + ")[2]")
            .shapes("[2,11]"),
        ofComplex("istft", z -> Signal.istft(z, segments), "scipy.signal.istft(z, " + same + ")[1]")
            .shapes("[4,5] [4,5]")
            .knownSizes(),
        ofReal(
                "welch",
                x -> Signal.welch(x, segments).density(),
                "scipy.signal.welch(a, " + same + ")[1]")
            .shapes("[2,15]"),
        pair(
                "sosfilt",
                (s, x) ->
                    Signal.sosfilt(
                        s.mul(tensor(1f, 1f, 1f, 0f, 0.5f, 0.25f))
                            .add(tensor(0f, 0f, 0f, 1f, 0f, 0f)),
                        x),
                "scipy.signal.sosfilt(a * [1, 1, 1, 0, 0.5, 0.25] + [0, 0, 0, 1, 0, 0], b)")
            .shapes("[2,6] [2,9]")
            .between(-1, 1)
            .knownSizes(),
        ofReal(
                "sosfiltfilt",
                x -> Signal.sosfiltfilt(sections, x),
                "scipy.signal.sosfiltfilt(" + butter + ", a)")
            .shapes("[2,17]"),
        ofReal(
                "freqzSos",
                f -> Signal.freqzSos(sections, f, 10),
                "scipy.signal.freqz_sos(" + butter + ", a, fs=10)[1]")
            .shapes("[5]")
            .gives(DType.FLOAT64));
  }

  private static List<Row> distributions() {
    return List.of(
        distribution("norm", Stats.norm().loc(0.25).scale(2), "norm(0.25, 2)"),
        distribution("t", Stats.t(3.5), "t(3.5)"),
        distribution("gamma", Stats.gamma(2.5).scale(0.5), "gamma(2.5, scale=0.5)"),
        distribution("beta", Stats.beta(2, 0.75), "beta(2, 0.75)"));
  }

  private static Row distribution(String name, Distribution d, String scipy) {
    return ofReal(
            name + " distribution",
            x -> stack(List.of(d.pdf(x), d.logPdf(x), d.cdf(x), d.sf(x), d.ppf(x), d.isf(x)), 0),
            "(lambda d: np.stack([f(a) for f in (d.pdf, d.logpdf, d.cdf, d.sf, d.ppf, d.isf)]))(scipy.stats."
                + scipy
                + ")")
        .shapes("[5]")
        .between(0.05, 0.95);
  }

  private static Row pair(String name, BinaryOperator<Tensor> call, String numpy) {
    return binary(name, call)
        .types(type -> type.isFloating() && type.byteSize() >= 4)
        .finiteOnly()
        .numpy(numpy);
  }
}
