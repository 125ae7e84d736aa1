package dev.balboa.stats;

import static dev.balboa.Balboa.broadcastArrays;
import static dev.balboa.Balboa.customGradient;
import static dev.balboa.Balboa.defaultFloat;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.withDefaultFloat;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Balboa;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.elementwise.NoGradient;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * A continuous distribution from {@link Stats}. Its functions are computed in float64, keep their
 * digits far into both tails, and give their argument's float type.
 *
 * <p>All have gradients by their argument, the location and the scale. Only the density has one by
 * a shape parameter.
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
    return like(x, tail("cdf", standardised(x), false));
  }

  /**
   * Returns the probability of a value above x, which keeps its digits where {@code 1 - cdf} has
   * none.
   */
  public Tensor sf(Tensor x) {
    return like(x, tail("sf", standardised(x), true));
  }

  /** Returns the quantile: the inverse of {@link #cdf}. It is NaN unless p is from 0 to 1. */
  public Tensor ppf(Tensor p) {
    return like(p, quantile("ppf", p.cast(FLOAT64), false).mul(scale).add(loc));
  }

  /** Returns the inverse of {@link #sf}. */
  public Tensor isf(Tensor p) {
    return like(p, quantile("isf", p.cast(FLOAT64), true).mul(scale).add(loc));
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

  private Tensor tail(String op, Tensor z, boolean isUpper) {
    return withSlope(
        op,
        z,
        (x, parameters) ->
            isUpper ? family.upperTail(x, parameters) : family.lowerTail(x, parameters),
        (x, _, parameters) -> family.logDensity(x, parameters).exp().mul(isUpper ? -1 : 1));
  }

  private Tensor quantile(String op, Tensor p, boolean isUpper) {
    return withSlope(
        op,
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
        (_, x, parameters) -> family.logDensity(x, parameters).neg().exp().mul(isUpper ? -1 : 1));
  }

  /** The derivative of a function, given its argument, its result and the shape parameters. */
  @FunctionalInterface
  private interface Slope {
    Tensor at(Tensor argument, Tensor result, List<Tensor> parameters);
  }

  /**
   * Calls a function whose formula has cases or a search, and gives it the derivative that is
   * known.
   */
  private Tensor withSlope(
      String op, Tensor argument, BiFunction<Tensor, List<Tensor>, Tensor> function, Slope slope) {
    List<Tensor> operands =
        broadcastArrays(
            Stream.concat(Stream.of(argument), stopGradient(shapes).stream())
                .toArray(Tensor[]::new));
    Tensor result =
        customGradient(
                (List<Tensor> all) ->
                    scope(() -> function.apply(all.getFirst(), all.subList(1, all.size()))),
                (all, y, g) -> {
                  List<Tensor> gradients = new ArrayList<>(Trees.map(Balboa::zerosLike, all));
                  gradients.set(
                      0,
                      ChainRule.times(g, slope.at(all.getFirst(), y, all.subList(1, all.size()))));
                  return gradients;
                })
            .apply(operands);
    for (Tensor shape : shapes) {
      result = NoGradient.by(op, shape, result);
    }
    return result;
  }

  @Override
  public String toString() {
    return family.name() + " distribution";
  }
}
