package dev.balboa.internal.cpu;

import dev.balboa.DType;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Average;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Extreme;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.TrueCount;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.formula.Lane;
import java.util.List;
import java.util.Locale;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** The kernels that combine the elements along some axes, for each way of combining them. */
public enum ReductionKernels {
  /** The sum. */
  SUM(Expr::add, _ -> 0),
  /** The mean, whose total is float32 or float64. */
  MEAN(Expr::add, _ -> 0),
  /** The product. */
  PRODUCT(Expr::mul, _ -> 1),
  /** The largest element, or the type's lowest value if there is none. */
  MAX(Expr::max, ReductionKernels::lowest),
  /** The smallest element, or the type's highest value if there is none. */
  MIN(Expr::min, ReductionKernels::highest);

  @SuppressWarnings("ImmutableEnumChecker")
  private final BinaryOperator<Expr> combine;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Function<Element, Number> identity;

  @SuppressWarnings("ImmutableEnumChecker") // It is only a cache.
  private final PerType<PerType<AxisKernel>> kernels =
      new PerType<>(input -> new PerType<>(total -> newKernel(input, total)));

  ReductionKernels(BinaryOperator<Expr> combine, Function<Element, Number> identity) {
    this.combine = combine;
    this.identity = identity;
  }

  /** Returns the kernel that reads one type and combines in another. */
  public AxisKernel kernel(DType input, DType total) {
    return kernels.get(input).get(total);
  }

  /** Returns what some values combine to, in order. For a mean that is their sum. */
  public Expr fold(List<Expr> terms, Element type) {
    // A narrow type's identity is right only once it has been stored.
    Expr start = type.decode(Expr.constant(type.stored(), identity.apply(type)));
    return terms.stream().reduce(start, combine);
  }

  private AxisKernel newKernel(DType input, DType total) {
    return this == SUM && input == DType.BOOL && total == DType.INT64
        ? new TrueCount()
        : kernel(Formula.identity(element(input)), total);
  }

  /** Returns a new kernel that combines the values of a formula. */
  public AxisKernel kernel(Formula terms, DType total) {
    Element term = terms.output() == Element.BOOL ? Element.UINT8 : terms.output();
    Formula numbers = new Formula(terms.inputs(), term, terms.body());
    if ((this == MAX || this == MIN) && total.isFloating()) {
      return new Extreme(numbers, element(total), this == MAX);
    }
    return this == MEAN
        ? new Average(numbers, element(total))
        : ReductionKernel.of(
            name().toLowerCase(Locale.ROOT),
            numbers,
            element(total),
            combine,
            identity.apply(Types.element(total)));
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
}
