package dev.balboa.stress.views;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.convolve;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Images;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.nn.Padding;
import dev.balboa.nn.Resampling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Calls that between them reach every kind of kernel, for a matrix of whole numbers below 8. */
final class Calls {
  static final int ROWS = 259;
  static final int COLUMNS = 133;

  private final Map<String, UnaryOperator<Tensor>> calls = new LinkedHashMap<>();

  private Calls() {}

  static Map<String, UnaryOperator<Tensor>> of(DType type) {
    Calls all = new Calls();
    all.addArithmetic();
    all.addMoves();
    if (type.isFloating()) {
      all.addFloating();
    }
    return all.calls;
  }

  private void addArithmetic() {
    calls.put("add", x -> x.add(x.get("0")));
    calls.put("remainder", x -> x.remainder(3));
    calls.put("where", x -> where(x.gt(3), x, x.flip(0)));
    calls.put("cast", x -> x.cast(DType.INT16));
    calls.put("sum", Tensor::sum);
    calls.put("max", x -> x.max(0));
    calls.put("mean", x -> x.mean(1));
    calls.put("var", x -> x.var(0));
    calls.put("std", x -> x.std(1));
    calls.put("argmin", x -> x.argmin(0));
    calls.put("cumulativeSum", x -> x.cumulativeSum(1));
    calls.put("matmul", x -> x.transpose().matmul(x));
    calls.put("batched matmul", x -> x.reshape(7, -1, COLUMNS).matmul(x.get(":" + COLUMNS)));
    calls.put("matrix times vector", x -> x.matmul(x.get("0")));
    calls.put("convolve", x -> convolve(x.get(":, 0"), x.get("0")));
    calls.put("fused map", jit((Tensor x) -> x.mul(x).add(x.flip(1)))::apply);
    calls.put("fused sum", jit((Tensor x) -> x.add(x.flip(0)).maximum(x.get("3")).sum(0))::apply);
    calls.put("vmap", vmap((Tensor x) -> x.cumulativeSum(0))::apply);
  }

  private void addMoves() {
    calls.put("bitCast", x -> x.bitCast(DType.UINT8));
    calls.put("sort", x -> x.sort(0));
    calls.put("argsort", x -> x.argsort(0));
    calls.put("searchSorted", x -> arange(8).searchSorted(x));
    calls.put("nonzero", x -> x.nonzero().get(1));
    calls.put("take", x -> x.take(arange(COLUMNS).flip(), 1));
    calls.put("takeAlongAxis", x -> x.takeAlongAxis(x.cast(INT64), 1));
    calls.put("indices", x -> arange(8).take(x.cast(INT64)));
    calls.put("mask", x -> x.get(x.gt(3)));
    calls.put("scatter", x -> x.at(arange(ROWS).floorDivide(ROWS - 1)).add(x));
    calls.put("set", x -> x.at("::-1, 1:").set(x.get(":, :-1")));
    calls.put("concat", x -> concat(List.of(x, x), 1).roll(5));
    calls.put("pad", x -> x.pad(new long[][] {{1, 0}, {0, 2}}));
  }

  private void addFloating() {
    calls.put("exp", Tensor::exp);
    calls.put("logSoftmax", x -> x.logSoftmax(0));
    calls.put("layerNorm", x -> Norms.layerNorm(x, x.get("1"), x.get("2")));
    calls.put("gradient", x -> grad(p -> p.mul(x).softmax(1).mul(x).var(0).sum(), x));
    calls.put(
        "conv",
        x -> Nn.conv2d(image(x), x.get(":3, :3").expandDims(2).expandDims(3), Padding.SAME));
    calls.put("maxPool", x -> Nn.maxPool1d(x.expandDims(0), 3));
    calls.put("resize", x -> Images.resize(image(x), 100, 200, Resampling.BILINEAR));
    calls.put("svdvals", Linalg::svdvals);
    calls.put("qr", x -> Linalg.qr(x).r());
    calls.put("solve", x -> Linalg.solve(eye(x.dtype(), ROWS).mul(2), x));
    calls.put("fft", x -> Fft.rfft(x).real());
  }

  private static Tensor image(Tensor x) {
    return x.expandDims(0).expandDims(3);
  }
}
