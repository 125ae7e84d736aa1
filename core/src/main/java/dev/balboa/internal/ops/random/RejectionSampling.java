package dev.balboa.internal.ops.random;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Index;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.tensor.Dense;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Draws that try again until each element is accepted, in a {@code whileLoop}, so that they can be
 * recorded. All are float64. They take a generator of their own, so that the user's moves on by one
 * draw however many tries there were.
 *
 * @param random that generator
 */
public record RejectionSampling(Rng random) {
  /** Below this mean, a Poisson draw walks up the distribution function. */
  private static final double SMALL_MEAN = 10;

  /** It takes so many steps in one pass over memory. */
  private static final int STRIDE = 6;

  private static final Fused GOES_ON = new Fused("goesOn", x -> goesOn(x[0], x[1]));
  private static final Fused WALKED_COUNTS = new Fused("counts", x -> Walk.onwards(x).counts());

  private static final Fused WALKED_TERM = new Fused("term", x -> Walk.onwards(x).term());
  private static final Fused WALKED_LEFT = new Fused("left", x -> Walk.onwards(x).left());
  private static final Fused PROPOSAL = new Fused("proposal", x -> proposal(x[0], x[1], x[2]));
  private static final Fused LOG_HAT = new Fused("logHat", x -> logHat(x[0], x[1], x[2]));
  private static final Fused LOG_LARGE_MASS =
      new Fused("logLargeMass", x -> logLargeMass(x[0], x[1]));
  private static final Fused IS_UNDER =
      new Fused("isUnder", x -> isUnder(x[0], x[1], x[2], x[3], x[4], x[5]));

  private record Try(Tensor values, Tensor isAccepted) {}

  /**
   * One try for some of the elements, which a function picks from any tensor of the whole shape.
   */
  private interface Attempt {
    Try on(UnaryOperator<Tensor> pick);
  }

  private record Walk(Tensor counts, Tensor term, Tensor left, Tensor count) {
    /** Takes the four components and the mean, and returns the walk a stride later. */
    static Walk onwards(Tensor[] x) {
      Walk walk = new Walk(x[0], x[1], x[2], x[3]);
      for (int step = 0; step < STRIDE; step++) {
        walk = walk.next(x[4]);
      }
      return walk;
    }

    private Walk next(Tensor mean) {
      Tensor next = term.mul(mean).mul(count.reciprocal());
      return new Walk(counts.add(goesOn(left, term)), next, left.sub(next), count.add(1));
    }

    Walk stride(Tensor mean) {
      Tensor[] x = {counts, term, left, count, mean};
      return new Walk(
          WALKED_COUNTS.apply(x), WALKED_TERM.apply(x), WALKED_LEFT.apply(x), count.add(STRIDE));
    }
  }

  private static Tensor untilAccepted(Try first, Attempt attempt) {
    return whileLoop(
            now -> now.isAccepted().all().logicalNot(),
            now -> scope(() -> retry(now, attempt)),
            first)
        .values();
  }

  /** An eager call works only on the elements that are left. It draws the same numbers for them. */
  private static Try retry(Try now, Attempt attempt) {
    if (!(now.isAccepted() instanceof Dense)) {
      Try fresh = attempt.on(all -> all);
      return new Try(
          where(now.isAccepted(), now.values(), fresh.values()),
          now.isAccepted().logicalOr(fresh.isAccepted()));
    }
    Tensor left = NonZero.of("draw", now.isAccepted().logicalNot());
    Try fresh = attempt.on(all -> all.flatten().take(left, 0));
    BinaryOperator<Tensor> put =
        (all, some) -> all.flatten().at(Index.at(left)).set(some).reshape(all.shape());
    return new Try(
        put.apply(now.values(), fresh.values()), put.apply(now.isAccepted(), fresh.isAccepted()));
  }

  /** Draws numbers that are neither 0 nor 1. */
  private Tensor uniform(Tensor like) {
    return random.random(FLOAT64, like.shapeTensor()).add(0x1p-53);
  }

  /**
   * Draws the logarithms of gamma variables by Marsaglia and Tsang's method. Those of a small shape
   * often underflow themselves.
   */
  public Tensor logGamma(Tensor shape) {
    Tensor d = where(shape.lt(1), shape.add(1), shape).sub(1.0 / 3);
    Tensor c = d.mul(9).sqrt().reciprocal();
    Attempt attempt =
        pick -> {
          Tensor x = pick.apply(random.standardNormal(FLOAT64, shape.shapeTensor()));
          Tensor logV = x.mul(pick.apply(c)).log1p().mul(3);
          Tensor bound = x.square().mul(0.5).add(pick.apply(d).mul(logV.sub(logV.expm1())));
          return new Try(logV, pick.apply(uniform(shape)).log().lt(bound));
        };
    Tensor logs = untilAccepted(scope(() -> attempt.on(all -> all)), attempt);
    return logs.add(d.log()).add(where(shape.lt(1), uniform(shape).log().div(shape), 0));
  }

  /** Draws Poisson counts. */
  public Tensor poisson(Tensor mean) {
    Tensor isSmall = mean.lt(SMALL_MEAN);
    Try small = new Try(byInversion(where(isSmall, mean, 0)), isSmall);
    Tensor large = mean.maximum(SMALL_MEAN);
    return untilAccepted(
        small,
        pick ->
            byTransformedRejection(
                pick.apply(large), pick.apply(uniform(mean)).sub(0.5), pick.apply(uniform(mean))));
  }

  private Tensor byInversion(Tensor mean) {
    Tensor first = mean.neg().exp();
    return whileLoop(
            now -> GOES_ON.apply(now.left(), now.term()).any(),
            now -> scope(() -> now.stride(mean)),
            new Walk(zerosLike(mean), first, uniform(mean).sub(first), tensor(1.0)))
        .counts();
  }

  /** Rounding may leave a trace that no further term would cover. */
  private static Tensor goesOn(Tensor left, Tensor term) {
    return left.gt(0).logicalAnd(term.gt(0x1p-60));
  }

  /** One try of Hormann's PTRS, whose u is uniform around 0, and whose v from 0 to 1. */
  private static Try byTransformedRejection(Tensor mean, Tensor u, Tensor v) {
    Tensor b = mean.sqrt().mul(2.53).add(0.931);
    Tensor k = PROPOSAL.apply(u, b, mean);
    Tensor logHat = LOG_HAT.apply(u, b, v);
    Tensor logFactorial = k.add(1).lgamma();
    return new Try(
        k,
        IS_UNDER.apply(k, logHat, mean, mean.log(), logFactorial, LOG_LARGE_MASS.apply(k, mean)));
  }

  private static Tensor proposal(Tensor u, Tensor b, Tensor mean) {
    return hatWidth(b).mul(2).div(sub(0.5, u.abs())).add(b).mul(u).add(mean).add(0.43).floor();
  }

  private static Tensor logHat(Tensor u, Tensor b, Tensor v) {
    Tensor inverseAlpha = div(1.1328, b.sub(3.4)).add(1.1239);
    return v.mul(inverseAlpha).div(hatWidth(b).div(sub(0.5, u.abs()).square()).add(b)).log();
  }

  /** Hormann's a, given his b. */
  private static Tensor hatWidth(Tensor b) {
    return b.mul(0.02483).sub(0.059);
  }

  private static Tensor isUnder(
      Tensor k,
      Tensor logHat,
      Tensor mean,
      Tensor logMean,
      Tensor logFactorial,
      Tensor logLargeMass) {
    Tensor logMass = where(k.lt(1e4), k.mul(logMean).sub(mean).sub(logFactorial), logLargeMass);
    return k.ge(0).logicalAnd(logHat.le(logMass));
  }

  /**
   * For a large count, the plain terms would cancel, so Stirling's series takes the place of the
   * factorial.
   */
  private static Tensor logLargeMass(Tensor k, Tensor mean) {
    Tensor excess = k.sub(mean);
    return excess
        .sub(k.mul(excess.div(mean).log1p()))
        .sub(k.mul(2 * Math.PI).log().mul(0.5))
        .sub(div(1.0 / 12, k));
  }
}
