package dev.balboa.jmh;

import static dev.balboa.jmh.Call.call;
import static dev.balboa.jmh.Call.f32;
import static dev.balboa.jmh.Call.f64;
import static dev.balboa.jmh.Call.ints;
import static dev.balboa.jmh.Call.positiveDefinite;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.PadMode;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.linalg.Extent;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Activations;
import dev.balboa.nn.AttentionOptions;
import dev.balboa.nn.BatchStats;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Images;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.nn.Padding;
import dev.balboa.nn.Resampling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The table of everyday calls. */
final class Calls {
  private static final int M = 1 << 20;
  private static final long[][] BORDER = {{1, 1}, {1, 1}};
  private static final Rng RANDOM = Balboa.rng(0);

  private Calls() {}

  /** Returns the calls of each kind. */
  static Map<String, List<Call>> byKind() {
    Map<String, List<Call>> kinds = new LinkedHashMap<>();
    kinds.put("Element-wise", elementwise());
    kinds.put("Reductions", reductions());
    kinds.put("Sorting and counting", sorting());
    kinds.put("Moving and drawing", moving());
    kinds.put("Products, factorisations, FFT", algebra());
    kinds.put("Layers", layers());
    return kinds;
  }

  /** Returns those whose names hold a match of a regular expression. */
  static List<Call> matching(String pattern) {
    Predicate<String> matches = Pattern.compile(pattern).asPredicate();
    return byKind().values().stream()
        .flatMap(List::stream)
        .filter(call -> matches.test(call.name()))
        .toList();
  }

  private static List<Call> elementwise() {
    return List.of(
        call("add, 3 x 3", (a, b, _) -> a.add(b), "a + b", f64(3, 3), f64(3, 3)),
        call("add, 10^4", (a, b, _) -> a.add(b), "a + b", f64(10_000), f64(10_000)),
        call("add, 10^5", (a, b, _) -> a.add(b), "a + b", f64(100_000), f64(100_000)),
        call("add a column", (a, b, _) -> a.add(b), "a + b", f64(M / 4, 3), f64(M / 4, 1)),
        call(
            "add, strided",
            (a, _, _) -> a.get("::2").add(a.get("1::2")),
            "a[::2] + a[1::2]",
            f32(2 * M)),
        call("add, mixed types", (a, b, _) -> a.add(b), "a + b", f32(M), f64(M)),
        call(
            "add, float16",
            (a, b, _) -> a.add(b),
            "a + b",
            f32(M).then(x -> x.cast(DType.FLOAT16)),
            f32(M).then(x -> x.cast(DType.FLOAT16))),
        call(
            "add, uint8",
            (a, b, _) -> a.add(b),
            "a + b",
            ints(100, 4 * M).then(x -> x.cast(DType.UINT8)),
            ints(100, 4 * M).then(x -> x.cast(DType.UINT8))),
        call("mul, int64", (a, b, _) -> a.mul(b), "a * b", ints(1000, M), ints(1000, M)),
        call(
            "scale part of short rows",
            (a, _, _) -> a.get(":, :3").mul(2),
            "a[:, :3] * 2",
            f32(M / 4, 5)),
        call("remainder, int64", (a, _, _) -> a.remainder(97), "a % 97", ints(1_000_000_000, M)),
        call(
            "floorDivide, int32",
            (a, _, _) -> a.floorDivide(7),
            "a // 7",
            ints(1_000_000, M).then(x -> x.cast(DType.INT32))),
        call("exp", (a, _, _) -> a.exp(), "xp.exp(a)", f64(M)),
        call("log", (a, _, _) -> a.log(), "xp.log(a)", f64(M).then(Tensor::abs)),
        call("log10, float32", (a, _, _) -> a.log10(), "xp.log10(a)", f32(M).then(Tensor::exp)),
        call("tanh", (a, _, _) -> a.tanh(), "xp.tanh(a)", f64(M)),
        call("erf", (a, _, _) -> a.erf(), "special.erf(a) | a.erf()", f64(M)),
        call(
            "erfinv, float32",
            (a, _, _) -> a.erfinv(),
            "special.erfinv(a) | a.erfinv()",
            f32(M).then(Tensor::tanh)),
        call(
            "lgamma",
            (a, _, _) -> a.lgamma(),
            "special.gammaln(a) | a.lgamma()",
            f64(M).then(Tensor::abs)),
        call("sin, float32", (a, _, _) -> a.sin(), "xp.sin(a)", f32(M)),
        call("cos", (a, _, _) -> a.cos(), "xp.cos(a)", f64(M)),
        call("asin", (a, _, _) -> a.asin(), "xp.asin(a)", f64(M).then(Tensor::tanh)),
        call("sinh, float32", (a, _, _) -> a.sinh(), "xp.sinh(a)", f32(M)),
        call("atan2, float32", (a, b, _) -> a.atan2(b), "xp.atan2(a, b)", f32(M), f32(M)),
        call("hypot", (a, b, _) -> a.hypot(b), "xp.hypot(a, b)", f64(M), f64(M)),
        call("pow, float32", (a, _, _) -> a.pow(1.7), "a ** 1.7", f32(M).then(Tensor::abs)),
        call("pow of 2", (a, _, _) -> a.pow(2), "a ** 2", f64(M)),
        call("pow of a half", (a, _, _) -> a.pow(0.5), "a ** 0.5", f64(M).then(Tensor::abs)),
        call("floor, float32", (a, _, _) -> a.floor(), "xp.floor(a)", f32(M).then(x -> x.mul(100))),
        call("gt, float32", (a, b, _) -> a.gt(b), "a > b", f32(M), f32(M)),
        call(
            "logicalAnd",
            (a, b, _) -> a.logicalAnd(b),
            "a & b",
            f32(4 * M).then(x -> x.gt(0)),
            f32(4 * M).then(x -> x.gt(0))),
        call("maximum, float32", (a, b, _) -> a.maximum(b), "xp.maximum(a, b)", f32(M), f32(M)),
        call(
            "where, float32",
            (a, b, c) -> Balboa.where(a, b, c),
            "xp.where(a, b, c)",
            f32(M).then(x -> x.gt(0)),
            f32(M),
            f32(M)),
        call("clip", (a, _, _) -> a.clip(-1, 1), "a.clip(-1, 1)", f64(M)),
        call("isClose", (a, b, _) -> a.isClose(b), "xp.isclose(a, b)", f64(M), f64(M)),
        call(
            "cast uint8 to float32",
            (a, _, _) -> a.cast(DType.FLOAT32),
            "a.astype('f') | a.float()",
            ints(256, 4 * M).then(x -> x.cast(DType.UINT8))),
        call(
            "cast to int64",
            (a, _, _) -> a.cast(DType.INT64),
            "a.astype('l') | a.long()",
            f64(M).then(x -> x.mul(100))));
  }

  private static List<Call> reductions() {
    return List.of(
        call("sum of 100", (a, _, _) -> a.sum(), "a.sum()", f64(100)),
        call("sum of short rows", (a, _, _) -> a.sum(1), "a.sum(1)", f64(M / 4, 3)),
        call("sum of a middle axis", (a, _, _) -> a.sum(1), "a.sum(1)", f32(256, 1024, 4)),
        call(
            "sum, int32",
            (a, _, _) -> a.sum(),
            "a.sum()",
            ints(1000, M).then(x -> x.cast(DType.INT32))),
        call("mean of short columns", (a, _, _) -> a.mean(0), "a.mean(0)", f64(M / 4, 3)),
        call("nanMean", (a, _, _) -> a.nanMean(1), "xp.nanmean(a, 1)", f64(1000, 1000)),
        call("max of short rows", (a, _, _) -> a.max(1), "xp.amax(a, 1)", f32(M / 16, 16)),
        call("max of columns", (a, _, _) -> a.max(0), "xp.amax(a, 0)", f64(1000, 1000)),
        call("any", (a, _, _) -> a.any(1), "a.any(1)", f32(4096, 1024).then(x -> x.gt(4))),
        call("argmax of all", (a, _, _) -> a.argmax(), "a.argmax()", f32(4 * M)),
        call("argmin of short rows", (a, _, _) -> a.argmin(1), "a.argmin(1)", f32(M / 32, 32)),
        call("argmax of long rows", (a, _, _) -> a.argmax(1), "a.argmax(1)", f32(256, 8000)),
        call(
            "std of columns",
            (a, _, _) -> a.std(0),
            "a.std(0) | a.std(0, correction=0)",
            f64(2000, 500)),
        call("var of 100", (a, _, _) -> a.var(), "a.var() | a.var(correction=0)", f64(100)),
        call(
            "countNonzero",
            (a, _, _) -> a.countNonzero(),
            "xp.count_nonzero(a)",
            f32(4 * M).then(x -> x.gt(0))),
        call("cumulativeSum", (a, _, _) -> a.cumulativeSum(), "a.cumsum(0)", f64(M)),
        call(
            "cumulativeSum of columns",
            (a, _, _) -> a.cumulativeSum(0),
            "a.cumsum(0)",
            f32(1000, 1000)),
        call("logSumExp", (a, _, _) -> a.logSumExp(1), "| a.logsumexp(1)", f32(1024, 1000)),
        call(
            "softmax of 10",
            (a, _, _) -> a.softmax(1),
            "special.softmax(a, 1) | a.softmax(1)",
            f32(100_000, 10)),
        call(
            "norms of rows",
            (a, _, _) -> Linalg.vectorNorm(a, 2, 1),
            "np.linalg.norm(a, axis=1) | a.norm(dim=1)",
            f32(10_000, 128)),
        call("cov", (a, _, _) -> Balboa.cov(a), "xp.cov(a)", f64(50, 20_000)));
  }

  private static List<Call> sorting() {
    return List.of(
        call("sort", (a, _, _) -> a.sort(), "np.sort(a) | a.sort()", f64(M)),
        call(
            "sort, int32",
            (a, _, _) -> a.sort(),
            "np.sort(a) | a.sort()",
            ints(1 << 30, M).then(x -> x.cast(DType.INT32))),
        call("sort of 1,000", (a, _, _) -> a.sort(), "np.sort(a) | a.sort()", f64(1000)),
        call("sort of rows", (a, _, _) -> a.sort(), "np.sort(a) | a.sort()", f32(4096, 256)),
        call("argsort", (a, _, _) -> a.argsort(), "xp.argsort(a)", f64(M)),
        call(
            "argsort of rows",
            (a, _, _) -> a.argsort(),
            "np.argsort(a, stable=True) | a.argsort(stable=True)",
            f32(8192, 100)),
        call("topK", (a, _, _) -> a.topK(10), "| a.topk(10)", f32(64, 50_000)),
        call("topK of short rows", (a, _, _) -> a.topK(5), "| a.topk(5)", f32(4096, 100)),
        call("median", (a, _, _) -> a.median(), "xp.median(a)", f64(M + 1)),
        call(
            "quantile of columns",
            (a, _, _) -> a.quantile(0.9, 0),
            "xp.quantile(a, 0.9, 0)",
            f64(10_000, 100)),
        call("uniqueValues", (a, _, _) -> a.uniqueValues(), "xp.unique(a)", ints(1000, M)),
        call(
            "searchSorted",
            (a, b, _) -> a.searchSorted(b),
            "xp.searchsorted(a, b)",
            f64(10_000).then(Tensor::sort),
            f64(M / 4)),
        call(
            "interp",
            (a, b, c) -> Balboa.interp(a, b, c),
            "np.interp(a, b, c) |",
            f64(M / 4),
            f64(1000).then(Tensor::sort),
            f64(1000)),
        call("histogram", (a, _, _) -> a.histogram(100), "xp.histogram(a, 100)", f64(M)),
        call("bincount", (a, _, _) -> a.bincount(), "xp.bincount(a)", ints(1000, M)),
        call(
            "segmentSum",
            (a, b, _) -> a.segmentSum(b, 1000),
            "np.bincount(b, a) | torch.bincount(b, a)",
            f64(M),
            ints(1000, M)));
  }

  private static List<Call> moving() {
    return List.of(
        call("gather", (a, b, _) -> a.get(b), "a[b]", f32(M), ints(M, M)),
        call(
            "gather rows",
            (a, b, _) -> a.take(b, 0),
            "a.take(b, 0) | a.index_select(0, b)",
            f32(50_000, 128),
            ints(50_000, 8192)),
        call(
            "gather columns",
            (a, b, _) -> a.take(b, 1),
            "a.take(b, 1) | a.index_select(1, b)",
            f32(20_000, 100),
            ints(100, 10)),
        call(
            "takeAlongAxis",
            (a, b, _) -> a.takeAlongAxis(b, 1),
            "np.take_along_axis(a, b, 1) | a.gather(1, b)",
            f32(1000, 1000),
            ints(1000, 1000, 1000)),
        call("mask", (a, b, _) -> a.get(b), "a[b]", f64(M), f64(M).then(x -> x.gt(0))),
        call(
            "nonzero",
            (a, _, _) -> a.nonzero(),
            "np.nonzero(a) | a.nonzero(as_tuple=True)",
            f32(M).then(x -> x.gt(1))),
        call(
            "scatter and add rows",
            (a, b, _) -> Balboa.zeros(10_000, 32).at(b).add(a),
            "| torch.zeros(10_000, 32).index_add(0, b, a)",
            f32(50_000, 32),
            ints(10_000, 50_000)),
        call("slice of 3", (a, _, _) -> a.get("2:5, 1").mul(2), "a[2:5, 1] * 2", f64(10, 10)),
        call(
            "concat columns",
            (a, b, _) -> Balboa.concat(List.of(a, b), 1),
            "xp.concatenate([a, b], 1)",
            f32(100_000, 4),
            f32(100_000, 6)),
        call(
            "stack columns",
            (a, b, c) -> Balboa.stack(List.of(a, b, c), 1),
            "xp.stack([a, b, c], 1)",
            f32(M / 4),
            f32(M / 4),
            f32(M / 4)),
        call(
            "channels first",
            (a, _, _) -> a.permuteDims(0, 3, 1, 2).copy(),
            "a.transpose(0, 3, 1, 2).copy() | nchw(a).contiguous()",
            f32(8, 224, 224, 3)),
        call(
            "transpose, uint8",
            (a, _, _) -> a.transpose().copy(),
            "a.T.copy() | a.T.contiguous()",
            ints(256, 2000, 2000).then(x -> x.cast(DType.UINT8))),
        call(
            "flip",
            (a, _, _) -> a.flip(1).copy(),
            "a[:, ::-1].copy() | a.flip(1)",
            f32(1000, 1000)),
        call(
            "pad",
            (a, _, _) -> a.pad(BORDER),
            "np.pad(a, 1) | F.pad(a, (1, 1, 1, 1))",
            f64(1000, 1000)),
        call(
            "pad by reflection",
            (a, _, _) -> a.pad(BORDER, PadMode.REFLECT),
            "np.pad(a, 1, 'reflect') |",
            f32(1000, 1000)),
        call("roll", (a, _, _) -> a.roll(1, 1), "xp.roll(a, 1, 1)", f64(1000, 1000)),
        call(
            "repeat",
            (a, _, _) -> a.repeat(3, 0),
            "a.repeat(3) | a.repeat_interleave(3)",
            f32(M / 4)),
        call("tile", (a, _, _) -> a.tile(20, 20), "xp.tile(a, (20, 20))", f32(50, 50)),
        call("tril", (a, _, _) -> a.tril(), "xp.tril(a)", f32(1000, 1000)),
        call("oneHot", (a, _, _) -> a.oneHot(10), "| F.one_hot(a, 10).float()", ints(10, 100_000)),
        call(
            "linspace",
            (_, _, _) -> Balboa.linspace(DType.FLOAT64, 0, 1, M),
            "xp.linspace(0, 1, 1 << 20, dtype=xp.float64)",
            f32(1)),
        call(
            "draw normals, float32",
            (a, _, _) -> RANDOM.standardNormal(a.shape()),
            "rng.standard_normal(a.shape, 'f') | torch.randn_like(a)",
            f32(M)),
        call(
            "draw normals",
            (a, _, _) -> RANDOM.standardNormal(DType.FLOAT64, a.shape()),
            "rng.standard_normal(a.shape) | torch.randn_like(a)",
            f64(M)),
        call(
            "draw uniforms",
            (a, _, _) -> RANDOM.random(DType.FLOAT64, a.shape()),
            "rng.random(a.shape) | torch.rand_like(a)",
            f64(M)),
        call(
            "draw integers",
            (a, _, _) -> RANDOM.integers(0, 1000, a.shape()),
            "rng.integers(0, 1000, a.shape) | torch.randint(1000, a.shape)",
            f32(M)),
        call(
            "draw a permutation",
            (a, _, _) -> RANDOM.permutation(a.size(0)),
            "rng.permutation(len(a)) | torch.randperm(len(a))",
            f32(M)));
  }

  private static List<Call> algebra() {
    return List.of(
        call("dot", (a, b, _) -> a.matmul(b), "a @ b", f64(M), f64(M)),
        call("matrix times vector", (a, b, _) -> a.matmul(b), "a @ b", f64(2000, 2000), f64(2000)),
        call("matmul, n = 4", (a, b, _) -> a.matmul(b), "a @ b", f64(4, 4), f64(4, 4)),
        call("matmul, n = 200", (a, b, _) -> a.matmul(b), "a @ b", f64(200, 200), f64(200, 200)),
        call(
            "matmul, n = 1,000",
            (a, b, _) -> a.matmul(b),
            "a @ b",
            f64(1000, 1000),
            f64(1000, 1000)),
        call("matmul of 4 rows", (a, b, _) -> a.matmul(b), "a @ b", f32(4, 1024), f32(1024, 4096)),
        call(
            "matmul, tall by 3 x 3", (a, b, _) -> a.matmul(b), "a @ b", f64(200_000, 3), f64(3, 3)),
        call(
            "matmul, batch of 4 x 4",
            (a, b, _) -> a.matmul(b),
            "a @ b",
            f32(50_000, 4, 4),
            f32(50_000, 4, 4)),
        call(
            "matmul, batch of 16 x 16",
            (a, b, _) -> a.matmul(b),
            "a @ b",
            f32(4000, 16, 16),
            f32(4000, 16, 16)),
        call(
            "matmul, batch of 128 x 64",
            (a, b, _) -> a.matmul(b),
            "a @ b",
            f32(96, 128, 64),
            f32(96, 64, 128)),
        call("Gram matrix", (a, _, _) -> a.transpose().matmul(a), "a.T @ a", f64(50_000, 50)),
        call(
            "einsum of rows",
            (a, b, _) -> Balboa.einsum("ij,ij->i", a, b),
            "xp.einsum('ij,ij->i', a, b)",
            f32(20_000, 50),
            f32(20_000, 50)),
        call(
            "cross",
            (a, b, _) -> Linalg.cross(a, b),
            "xp.linalg.cross(a, b)",
            f64(100_000, 3),
            f64(100_000, 3)),
        call(
            "solve, n = 6",
            (a, b, _) -> Linalg.solve(a, b),
            "xp.linalg.solve(a, b)",
            positiveDefinite(6, 6),
            f64(6, 1)),
        call(
            "solve, n = 500",
            (a, b, _) -> Linalg.solve(a, b),
            "xp.linalg.solve(a, b)",
            positiveDefinite(500, 500),
            f64(500, 1)),
        call(
            "inv, n = 100",
            (a, _, _) -> Linalg.inv(a),
            "xp.linalg.inv(a)",
            positiveDefinite(100, 100)),
        call(
            "inv, batch of 3 x 3",
            (a, _, _) -> Linalg.inv(a),
            "xp.linalg.inv(a)",
            positiveDefinite(20_000, 3, 3)),
        call(
            "det, batch of 4 x 4",
            (a, _, _) -> Linalg.det(a),
            "xp.linalg.det(a)",
            f64(20_000, 4, 4)),
        call(
            "cholesky, n = 500",
            (a, _, _) -> Linalg.cholesky(a),
            "xp.linalg.cholesky(a)",
            positiveDefinite(500, 500)),
        call(
            "qr, n = 500",
            (a, _, _) -> Linalg.qr(a).r().abs(),
            "abs(xp.linalg.qr(a)[1])",
            f64(500, 500)),
        call(
            "lstsq",
            (a, b, _) -> Linalg.lstsq(a, b),
            "xp.linalg.lstsq(a, b)",
            f64(20_000, 50),
            f64(20_000, 1)),
        call(
            "eigh, n = 500",
            (a, _, _) -> Linalg.eigh(a),
            "xp.linalg.eigh(a)",
            positiveDefinite(500, 500)),
        call(
            "eigh, n = 1,000",
            (a, _, _) -> Linalg.eigh(a),
            "xp.linalg.eigh(a)",
            positiveDefinite(1000, 1000)),
        call(
            "eigh, batch of 3 x 3",
            (a, _, _) -> Linalg.eigh(a),
            "xp.linalg.eigh(a)",
            positiveDefinite(5000, 3, 3)),
        call("svd, n = 500", (a, _, _) -> Linalg.svd(a).s(), "xp.linalg.svd(a)[1]", f64(500, 500)),
        call(
            "svd, n = 1,000",
            (a, _, _) -> Linalg.svd(a).s(),
            "xp.linalg.svd(a)[1]",
            f64(1000, 1000)),
        call(
            "svd, tall float32",
            (a, _, _) -> Linalg.svd(a, Extent.REDUCED).s(),
            "xp.linalg.svd(a, False)[1]",
            f32(5000, 200)),
        call(
            "rfft of rows",
            (a, _, _) -> Fft.rfft(a).real(),
            "xp.fft.rfft(a).real",
            f32(1000, 1024)),
        call("rfft of 1,024", (a, _, _) -> Fft.rfft(a).real(), "xp.fft.rfft(a).real", f64(1024)),
        call("fft of 2^20", (a, _, _) -> Fft.fft(a).real(), "xp.fft.fft(a).real", f64(M)),
        call(
            "rfft of a prime length",
            (a, _, _) -> Fft.rfft(a).real(),
            "xp.fft.rfft(a).real",
            f32(100_003)),
        call("fft2", (a, _, _) -> Fft.fft2(a).real(), "xp.fft.fft2(a).real", f64(512, 512)),
        call(
            "convolve",
            (a, b, _) -> Balboa.convolve(a, b),
            "np.convolve(a, b) |",
            f64(200_000),
            f64(101)));
  }

  private static List<Call> layers() {
    return List.of(
        call(
            "causal attention",
            (a, b, c) -> Nn.attention(a, b, c, AttentionOptions.defaults().causal()),
            "| F.scaled_dot_product_attention(a, b, c, is_causal=True)",
            f32(1, 8, 1024, 64),
            f32(1, 8, 1024, 64),
            f32(1, 8, 1024, 64)),
        call(
            "layerNorm",
            (a, b, c) -> Norms.layerNorm(a, b, c),
            "| F.layer_norm(a, (768,), b, c)",
            f32(2048, 768),
            f32(768),
            f32(768)),
        call(
            "batchNormTraining",
            (a, b, c) -> Norms.batchNormTraining(a, b, c, BatchStats.initial(64)),
            "| nhwc(F.batch_norm(nchw(a), None, None, b, c, True))",
            f32(32, 32, 32, 64),
            f32(64),
            f32(64)),
        call("gelu", (a, _, _) -> Activations.gelu(a), "| F.gelu(a)", f32(M)),
        call(
            "gradient of silu",
            (a, _, _) -> Balboa.grad((Tensor x) -> Activations.silu(x).sum(), a),
            "| grad(lambda x: F.silu(x).sum(), a)",
            f32(M)),
        call(
            "draw a dropout",
            (a, _, _) -> Nn.dropout(a, 0.1, RANDOM),
            "| F.dropout(a, 0.1)",
            f32(M)),
        call(
            "depthwise convolution",
            (a, b, _) -> Nn.conv2d(a, b, ConvOptions.of(Padding.SAME).groups(96)),
            "| nhwc(F.conv2d(nchw(a), b.permute(3, 2, 0, 1), padding=1, groups=96))",
            f32(8, 56, 56, 96),
            f32(3, 3, 1, 96)),
        call(
            "maxPool2d",
            (a, _, _) -> Nn.maxPool2d(a, 2),
            "| nhwc(F.max_pool2d(nchw(a), 2))",
            f32(8, 112, 112, 64)),
        call(
            "resize",
            (a, _, _) -> Images.resize(a, 224, 224, Resampling.BILINEAR),
            "| nhwc(F.interpolate(nchw(a), (224, 224), mode='bilinear'))",
            f32(4, 480, 640, 3)),
        call(
            "crossEntropy",
            (a, b, _) -> Losses.crossEntropy(a, b),
            "| F.cross_entropy(a, b)",
            f32(512, 8000),
            ints(8000, 512)),
        call(
            "gradient of crossEntropy",
            (a, b, _) -> Balboa.grad((Tensor x) -> Losses.crossEntropy(x, b), a),
            "| grad(lambda x: F.cross_entropy(x, b), a)",
            f32(512, 2000),
            ints(2000, 512)),
        call(
            "meanSquaredError",
            (a, b, _) -> Losses.meanSquaredError(a, b),
            "| F.mse_loss(a, b)",
            f32(M),
            f32(M)));
  }
}
