package dev.balboa.table;

import static dev.balboa.Balboa.convolve;
import static dev.balboa.Balboa.corrcoef;
import static dev.balboa.Balboa.correction;
import static dev.balboa.Balboa.cov;
import static dev.balboa.Balboa.einsum;
import static dev.balboa.Balboa.interp;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.table.Row.FLOAT;
import static dev.balboa.table.Row.TOTAL;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;

import dev.balboa.Balboa;
import dev.balboa.ConvolveMode;
import dev.balboa.DType;
import dev.balboa.Order;
import dev.balboa.Side;
import dev.balboa.Tensor;
import dev.balboa.Unique;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Statistics, sorting, counting and contractions. */
final class StatisticsRows {
  private static final String[] FILLED = {"[1,2]", "[4,3]", "[3,9]"};
  private static final String[] ANY_SIZE = {"[0,2]", "[1,2]", "[4,3]", "[3,9]"};

  private StatisticsRows() {}

  static List<Row> rows() {
    return Stream.of(statistics(), sorting(), counting(), contractions())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Row> statistics() {
    return List.of(
        matrix("prod", x -> x.prod(0)).between(-1.5, 1.5).gives(TOTAL).tensorFlow("Prod", 0),
        unary("prod of all", Tensor::prod)
            .shapes("[]", "[0]", "[2,3]")
            .gives(TOTAL)
            .numpy("np.prod(a)"),
        matrix("cumulativeSum", x -> x.cumulativeSum(0)).gives(TOTAL).tensorFlow("Cumsum", 0),
        matrix("cumulativeProd", x -> x.cumulativeProd(-1))
            .between(-1.5, 1.5)
            .gives(TOTAL)
            .tensorFlow("Cumprod", 1),
        matrix("countNonzero", x -> x.countNonzero(0)).gives(INT64).numpy("np.count_nonzero(a, 0)"),
        matrix("diff", x -> x.diff(2, 0))
            .types(type -> type.isFloating() || type == INT32)
            .numpy("np.diff(a, 2, 0)"),
        matrix("var", x -> x.var(0)).gives(FLOAT).numpy("np.var(a, 0)"),
        matrix("std", x -> x.std(correction(1), keepDims(1)))
            .gives(FLOAT)
            .numpy("np.std(a, 1, ddof=1, keepdims=True)"),
        matrix("logSumExp", x -> x.logSumExp(0))
            .gives(FLOAT)
            .numpy("torch.logsumexp(t(a).double(), 0)"),
        matrix("median", x -> x.median(0)).gives(FLOAT).numpy("np.median(a, 0)"),
        unary("median of all", Tensor::median)
            .shapes("[]", "[4]", "[3,3]")
            .gives(FLOAT)
            .numpy("np.median(a)"),
        filled("quantile", x -> x.quantile(tensor(0, 0.3, 1), keepDims(1)))
            .gives(FLOAT)
            .oracleIsFiniteOnly()
            .numpy("np.quantile(a, [0, 0.3, 1], 1, keepdims=True)"),
        matrix("nanSum", x -> x.nanSum(0)).gives(TOTAL).exportsEdges().numpy("np.nansum(a, 0)"),
        matrix("nanProd", x -> x.nanProd(0)).gives(TOTAL).exportsEdges().numpy("np.nanprod(a, 0)"),
        matrix("nanMean", x -> x.nanMean(0)).gives(FLOAT).exportsEdges().numpy("np.nanmean(a, 0)"),
        matrix("nanVar", x -> x.nanVar(0)).gives(FLOAT).exportsEdges().numpy("np.nanvar(a, 0)"),
        filled("nanStd", x -> x.nanStd(correction(1), 1))
            .gives(FLOAT)
            .exportsEdges()
            .numpy("np.nanstd(a, 1, ddof=1)"),
        filled("nanMax", x -> x.nanMax(0)).exportsEdges().numpy("np.nanmax(a, 0)"),
        filled("nanMin", x -> x.nanMin(keepDims(1)))
            .exportsEdges()
            .numpy("np.nanmin(a, 1, keepdims=True)"),
        filled("nanMedian", x -> x.nanMedian(0))
            .gives(FLOAT)
            .exportsEdges()
            .numpy("np.nanmedian(a, 0)"),
        filled("nanQuantile", x -> x.nanQuantile(0.4))
            .gives(FLOAT)
            .oracleIsFiniteOnly()
            .exportsEdges()
            .numpy("np.nanquantile(a, 0.4)"),
        unary("nanArgmax", x -> x.nanArgmax(1))
            .shapes("[3,9]")
            .gives(INT64)
            .exportsEdges()
            .numpy("np.nanargmax(a, 1)"),
        unary("nanArgmin", Tensor::nanArgmin)
            .shapes("[3,9]")
            .gives(INT64)
            .exportsEdges()
            .numpy("np.nanargmin(a)"),
        unary("cov", x -> cov(x)).shapes("[5]", "[3,9]").gives(FLOAT).numpy("np.cov(a)"),
        unary("corrcoef", x -> corrcoef(x)).shapes("[3,9]").gives(FLOAT).numpy("np.corrcoef(a)"),
        Row.of("interp", x -> interp(x.get(0), x.get(1).sort(), x.get(2)))
            .shapes("[] [1] [1]", "[0] [2] [2]", "[2,9] [5] [5]")
            .finiteOnly()
            .gives(FLOAT)
            .numpy("np.interp(a, np.sort(b), c)"));
  }

  private static List<Row> sorting() {
    return List.of(
        matrix("sort", Tensor::sort).numpy("np.sort(a)"),
        matrix("sort descending", x -> x.sort(0, Order.DESCENDING)).numpy("np.sort(a, 0)[::-1]"),
        matrix("argsort", x -> x.argsort(0)).gives(INT64).numpy("np.argsort(a, 0, kind='stable')"),
        matrix("argsort descending", x -> x.argsort(1, Order.DESCENDING))
            .gives(INT64)
            .numpy("torch.argsort(t(a), dim=1, descending=True, stable=True)"),
        matrix("topK", x -> x.topK(2).values()).numpy("torch.topk(t(a), 2).values"),
        search(Side.LEFT),
        search(Side.RIGHT),
        matrix("nonzero", x -> Balboa.stack(x.nonzero(), 0))
            .gives(INT64)
            .shapeDependsOn(0, "nonzero")
            .numpy("np.stack(np.nonzero(a))"),
        matrix("uniqueValues", Tensor::uniqueValues)
            .shapeDependsOn(0, "uniqueValues")
            .numpy("np.sort(np.unique_values(a))"),
        unique("values", Unique::values).gives(type -> type),
        unique("indices", Unique::indices),
        unique("inverse_indices", Unique::inverseIndices),
        unique("counts", Unique::counts));
  }

  private static List<Row> counting() {
    return List.of(
        unary("histogram", x -> x.histogram(4).counts())
            .finiteOnly()
            .gives(INT64)
            .numpy("np.histogram(a, 4)[0]"),
        unary("histogram edges", x -> x.histogram(4).edges())
            .finiteOnly()
            .noGradient()
            .gives(type -> type.isFloating() && type.byteSize() < 8 ? FLOAT32 : DType.FLOAT64)
            .numpy("np.histogram(a, 4)[1]"),
        unary("histogram of a range", x -> x.histogram(3, -1, 2).counts())
            .gives(INT64)
            .numpy("np.histogram(a, 3, (-1, 2))[0]"),
        unary("bincount", Tensor::bincount)
            .shapes("[0]", "[17]")
            .between(0, 6)
            .types(type -> !type.isFloating())
            .gives(INT64)
            .shapeDependsOn(0, "bincount")
            .numpy("np.bincount(a)"),
        binary("bincount with weights", (w, x) -> x.bincount(w, 4))
            .shapes("[0] [0]", "[2] [2]", "[17] [17]")
            .input(1, INT32, 0, 6)
            .gives(TOTAL)
            .shapeDependsOn(1, "bincount")
            .numpy("np.bincount(b, a, 4)"),
        binary("segmentSum", (x, ids) -> x.segmentSum(ids, 4))
            .shapes("[0] [0]", "[9] [9]", "[5,9] [5]")
            .input(1, INT64, 0, 3)
            .gives(TOTAL)
            .tensorFlow("UnsortedSegmentSum", 4),
        unary("oneHot", x -> x.oneHot(4))
            .types(DType::isInteger)
            .between(0, 3)
            .gives(FLOAT32)
            .tensorFlow("OneHot", 4, 1.0, 0.0));
  }

  private static List<Row> contractions() {
    return List.of(
        convolution(ConvolveMode.FULL),
        convolution(ConvolveMode.SAME),
        convolution(ConvolveMode.VALID),
        binary("vecdot", Tensor::vecdot)
            .shapes("[3] [3]", "[0] [0]", "[2,1,9] [3,9]")
            .numpy("np.vecdot(a, b)"),
        binary("tensordot", (a, b) -> a.tensordot(b, 2))
            .shapes("[2,3] [2,3]", "[2,3,4] [3,4,2]")
            .numpy("np.tensordot(a, b)"),
        binary("tensordot of pairs", (a, b) -> a.tensordot(b, new int[] {0, -1}, new int[] {2, 0}))
            .shapes("[2,3,4] [4,5,2]")
            .numpy("np.tensordot(a, b, ([0, -1], [2, 0]))"),
        sum("attention", "bqd,bkd->bqk", "[2,3,4] [2,5,4]", "[0,3,4] [0,5,4]", "[1,3,4] [2,5,1]"),
        sum("trace", "...ii", "[3,3]", "[2,3,3]"),
        sum("diagonal", "iji->ij", "[3,2,3]"),
        sum("implicit", "cA,b", "[2,3] [4]"),
        sum("ellipses", "...ij,j...->i...", "[2,1,3,4] [4,5]"),
        sum("scalars", ",i->", "[] [3]"),
        sum("chain", "ij,kl,jk,lm->mi", "[2,3] [4,2] [3,4] [2,3]").between(-1, 1),
        sum("hyperedge", "ia,ib,ic->abc", "[3,2] [3,2] [3,2]"));
  }

  private static Row matrix(String name, UnaryOperator<Tensor> call) {
    return unary(name, call).shapes(ANY_SIZE);
  }

  private static Row filled(String name, UnaryOperator<Tensor> call) {
    return unary(name, call).shapes(FILLED);
  }

  private static Row search(Side side) {
    return binary("searchSorted " + side, (a, b) -> a.sort().searchSorted(b, side))
        .shapes("[0] [2]", "[1] []", "[9] [2,7]", "[3] [0]")
        .gives(INT64)
        .numpy("np.searchsorted(np.sort(a), b, '" + side.name().toLowerCase(Locale.ROOT) + "')");
  }

  private static Row unique(String part, Function<Unique, Tensor> pick) {
    return matrix("uniqueAll " + part, x -> pick.apply(x.uniqueAll()))
        .gives(INT64)
        .shapeDependsOn(0, "uniqueAll")
        .numpy("np.unique_all(a)." + part);
  }

  private static Row convolution(ConvolveMode mode) {
    return binary("convolve " + mode, (a, b) -> convolve(a, b, mode))
        .shapes("[1] [1]", "[17] [4]", "[3] [9]", "[4] [4]")
        .numpy("np.convolve(a, b, '" + mode.name().toLowerCase(Locale.ROOT) + "')");
  }

  /** The order of a sum decides whether infinities meet, so NumPy's is no oracle for those. */
  private static Row sum(String name, String subscripts, String... shapes) {
    return Row.of("einsum " + name, x -> einsum(subscripts, x.toArray(Tensor[]::new)))
        .shapes(shapes)
        .oracleIsFiniteOnly()
        .numpy("np.einsum('" + subscripts + "', *inputs)");
  }
}
