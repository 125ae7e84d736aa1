package dev.balboa.stats;

import static dev.balboa.Balboa.broadcastArrays;
import static dev.balboa.Balboa.customGradient;
import static dev.balboa.Balboa.defaultFloat;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.vjp;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.withDefaultFloat;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * A continuous distribution from {@link Stats}. Its functions are computed in float64, keep their
 * digits far into both tails, and give their argument's float type.
 *
 * <p>All have gradients by their argument and by every parameter.
 */
public final class Distribution {
  private final Family family;
  private final List<Tensor> shapes;
  private final Tensor loc;
  private final Tensor scale;

  Distribution(Family family, List<Tensor> shapes) {
    this(
        family,
        shapes.stream().map(shape -> positive(family.name(), "a shape parameter", shape)).toList(),
        tensor(0.0),
        tensor(1.0));
  }

  private Distribution(Family family, List<Tensor> shapes, Tensor loc, Tensor scale) {
    this.family = family;
    this.shapes = shapes;
    this.loc = loc;
    this.scale = scale;
  }

  private static Tensor positive(String op, String subject, Tensor x) {
    return RuntimeCheck.that(
        op,
        x.gt(0).logicalAnd(x.isFinite()),
        subject + " must be finite and above 0",
        x.cast(FLOAT64));
  }

  /** Returns this distribution with its standard form's 0 at some place. */
  public Distribution loc(Tensor place) {
    return new Distribution(family, shapes, place.cast(FLOAT64), scale);
  }

  /** As {@link #loc(Tensor)}. */
  public Distribution loc(double place) {
    return loc(tensor(place));
  }

  /** Returns this distribution with its standard form stretched by some factor. */
  public Distribution scale(Tensor factor) {
    return new Distribution(family, shapes, loc, positive(family.name(), "the scale", factor));
  }

  /** As {@link #scale(Tensor)}. */
  public Distribution scale(double factor) {
    return scale(tensor(factor));
  }

  /** Returns the density. */
  public Tensor pdf(Tensor x) {
    return like(x, family.logDensity(standardised(x), shapes).exp().div(scale));
  }

  /** Returns the logarithm of the density. */
  public Tensor logPdf(Tensor x) {
    return like(x, family.logDensity(standardised(x), shapes).sub(scale.log()));
  }

  /** Returns the probability of a value up to x. */
  public Tensor cdf(Tensor x) {
    return like(x, tail(standardised(x), false));
  }

  /**
   * Returns the probability of a value above x, which keeps its digits where {@code 1 - cdf} has
   * none.
   */
  public Tensor sf(Tensor x) {
    return like(x, tail(standardised(x), true));
  }

  /** Returns the quantile: the inverse of {@link #cdf}. It is NaN unless p is from 0 to 1. */
  public Tensor ppf(Tensor p) {
    return like(p, quantile(p.cast(FLOAT64), false).mul(scale).add(loc));
  }

  /** Returns the inverse of {@link #sf}. */
  public Tensor isf(Tensor p) {
    return like(p, quantile(p.cast(FLOAT64), true).mul(scale).add(loc));
  }

  /** Draws default floats, in sizes to which the parameters broadcast. */
  public Tensor rvs(Rng random, long... sizes) {
    List<Tensor> spread = shapes.stream().map(shape -> shape.broadcastTo(sizes)).toList();
    Tensor drawn = withDefaultFloat(FLOAT64, () -> family.draw(random, spread, Shape.of(sizes)));
    return drawn.mul(scale.broadcastTo(sizes)).add(loc.broadcastTo(sizes)).cast(defaultFloat());
  }

  private Tensor standardised(Tensor x) {
    return x.cast(FLOAT64).sub(loc).div(scale);
  }

  private static Tensor like(Tensor given, Tensor result) {
    return result.cast(Types.floating(given.dtype()));
  }

  private Tensor tail(Tensor z, boolean isUpper) {
    return withRule(
        z,
        (x, parameters) -> tail(x, parameters, isUpper),
        (x, _, parameters, g) ->
            withFirst(
                ChainRule.times(g, family.logDensity(x, parameters).exp().mul(isUpper ? -1 : 1)),
                byShapes(x, parameters, isUpper, g)));
  }

  private Tensor tail(Tensor x, List<Tensor> parameters, boolean isUpper) {
    return isUpper ? family.upperTail(x, parameters) : family.lowerTail(x, parameters);
  }

  /**
   * The tail at a quantile stays the same as a parameter moves, which gives the gradient by that.
   */
  private Tensor quantile(Tensor p, boolean isUpper) {
    return withRule(
        p,
        (share, parameters) -> {
          // The smaller tail has the more digits.
          Tensor isFar = share.gt(0.5);
          Tensor x =
              family.quantile(
                  where(isFar, sub(1, share), share),
                  isUpper ? isFar.logicalNot() : isFar,
                  parameters);
          return where(share.ge(0).logicalAnd(share.le(1)), x, Double.NaN);
        },
        (_, x, parameters, g) -> {
          Tensor byShare =
              ChainRule.times(
                  g, family.logDensity(x, parameters).neg().exp().mul(isUpper ? -1 : 1));
          List<Tensor> slopes = byShapes(x, parameters, isUpper, onesLike(x));
          return withFirst(
              byShare,
              slopes.stream().map(slope -> ChainRule.product(byShare, slope).neg()).toList());
        });
  }

  /** Takes the gradient of a tail back to the shape parameters. */
  private List<Tensor> byShapes(Tensor x, List<Tensor> parameters, boolean isUpper, Tensor g) {
    return vjp((List<Tensor> at) -> tail(x, at, isUpper), parameters).pullback().apply(g);
  }

  private static List<Tensor> withFirst(Tensor first, List<Tensor> rest) {
    return Stream.concat(Stream.of(first), rest.stream()).toList();
  }

  /** Gives the gradients by a function's argument, and then by its shape parameters. */
  @FunctionalInterface
  private interface Rule {
    List<Tensor> at(Tensor argument, Tensor result, List<Tensor> parameters, Tensor upstream);
  }

  /**
   * Calls a function whose formula has cases or a search, and gives it the gradients that are
   * known.
   */
  private Tensor withRule(
      Tensor argument, BiFunction<Tensor, List<Tensor>, Tensor> function, Rule rule) {
    return customGradient(
            (List<Tensor> all) ->
                scope(() -> function.apply(all.getFirst(), all.subList(1, all.size()))),
            (all, y, g) -> rule.at(all.getFirst(), y, all.subList(1, all.size()), g))
        .apply(broadcastArrays(withFirst(argument, shapes).toArray(Tensor[]::new)));
  }

  @Override
  public String toString() {
    return family.name() + " distribution";
  }
}
