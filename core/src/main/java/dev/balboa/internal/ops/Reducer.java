package dev.balboa.internal.ops;

import static dev.balboa.Balboa.where;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Average;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Reduction;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.formula.Lane;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** A way to combine the elements along some axes: what {@link Reduce} does with them. */
public final class Reducer {
  /** The gradient rule, given the upstream gradient and the result with their axes kept. */
  @FunctionalInterface
  interface Gradient {
    Tensor of(Tensor upstream, Tensor x, Tensor y, boolean[] axes);
  }

  /** The sum. */
  public static final Reducer SUM =
      new Reducer("Sum", Expr::add, _ -> 0, (g, x, _, _) -> toEach(g, x));

  /** The mean, whose type is float32 or float64. */
  public static final Reducer MEAN =
      new Reducer(
          "Mean",
          Expr::add,
          _ -> 0,
          (g, x, _, axes) -> toEach(g.div(Reduce.count(x, axes).tensor()), x));

  /** Whether any of some truth values holds. */
  public static final Reducer ANY = new Reducer("Any", Expr::max, _ -> 0, Reducer::shareAmongTies);

  /** Whether all of some truth values hold. */
  public static final Reducer ALL = new Reducer("All", Expr::min, _ -> 1, Reducer::shareAmongTies);

  /** The largest element. */
  public static final Reducer MAX =
      new Reducer("Max", Expr::max, Reducer::lowest, Reducer::shareAmongTies);

  /** The largest element, or the type's lowest value if there is none. */
  public static final Reducer MAX_OR_LOWEST =
      new Reducer("Max", Expr::max, Reducer::lowest, Reducer::shareAmongTies);

  /** The product. */
  public static final Reducer PRODUCT =
      new Reducer(
          "Prod",
          Expr::mul,
          _ -> 1,
          (g, x, _, axes) -> ChainRule.times(g, productOfOthers(x, axes)));

  /** The smallest element. */
  public static final Reducer MIN =
      new Reducer("Min", Expr::min, Reducer::highest, Reducer::shareAmongTies);

  /** The smallest element, or the type's highest value if there is none. */
  public static final Reducer MIN_OR_HIGHEST =
      new Reducer("Min", Expr::min, Reducer::highest, Reducer::shareAmongTies);

  private final String tensorFlowName;
  private final BinaryOperator<Expr> combine;
  private final Function<Element, Number> identity;
  private final PerType<PerType<AxisKernel>> kernels;
  private final Gradient gradient;

  private Reducer(
      String tensorFlowName,
      BinaryOperator<Expr> combine,
      Function<Element, Number> identity,
      Gradient gradient) {
    this.tensorFlowName = tensorFlowName;
    this.combine = combine;
    this.identity = identity;
    this.gradient = gradient;
    this.kernels =
        new PerType<>(
            input -> new PerType<>(total -> kernel(Formula.identity(element(input)), total)));
  }

  /** Returns the kernel that reads one type and combines in another. */
  public AxisKernel kernel(DType input, DType total) {
    return kernels.get(input).get(total);
  }

  /** Returns a new kernel that combines the values of a formula. */
  public AxisKernel kernel(Formula terms, DType total) {
    Element term = terms.output() == Element.BOOL ? Element.UINT8 : terms.output();
    Formula numbers = new Formula(terms.inputs(), term, terms.body());
    return this == MEAN
        ? new Average(numbers, element(total))
        : Reduction.of(
            tensorFlowName, numbers, element(total), combine, identity.apply(Types.element(total)));
  }

  Gradient gradient() {
    return gradient;
  }

  Port write(GraphWriter graph, Port x, Port axes, boolean keepDims) {
    return graph.reduce(
        tensorFlowName, this == ANY || this == ALL ? x : graph.widen(x), axes, keepDims);
  }

  /** Returns whether it adds the elements up. */
  boolean adds() {
    return this == SUM || this == MEAN;
  }

  /** Returns whether an empty axis has no result. */
  boolean needsElements() {
    return this == MAX || this == MIN;
  }

  /** A total cannot be a mask, so truth values are combined as the bytes that they are. */
  private static Element element(DType type) {
    return type == DType.BOOL ? Element.UINT8 : Types.element(type);
  }

  private static Number lowest(Element type) {
    if (type.lane().isFloating()) {
      return Double.NEGATIVE_INFINITY;
    }
    return isSigned(type) ? -1L << (type.size() * Byte.SIZE - 1) : 0;
  }

  private static Number highest(Element type) {
    if (type.lane().isFloating()) {
      return Double.POSITIVE_INFINITY;
    }
    return type.lane() == Lane.MASK ? 1 : ~lowest(type).longValue();
  }

  private static boolean isSigned(Element type) {
    return type == Element.ofSize(type.size());
  }

  private static Tensor toEach(Tensor share, Tensor x) {
    return Broadcast.to(share.cast(x.dtype()), x.shapeTensor());
  }

  private static Tensor productOfOthers(Tensor x, boolean[] axes) {
    Tensor others = Cumulative.productOfOthers(Reduce.asLastAxis(x, axes));
    Permute moved = Reduce.movingLast(axes);
    return moved.inverse().call(Reshape.to(others, moved.call(x).shapeTensor()));
  }

  private static Tensor shareAmongTies(Tensor upstream, Tensor x, Tensor y, boolean[] axes) {
    Tensor winners = x.eq(y).logicalOr(x.isNan());
    Tensor count = Reduce.sum(winners, axes, true).cast(Types.working(x.dtype()));
    return where(winners, upstream.div(count).cast(x.dtype()), 0);
  }
}
