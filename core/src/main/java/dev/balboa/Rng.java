package dev.balboa;

import dev.balboa.internal.cpu.random.Distribution;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.random.CovarianceRoot;
import dev.balboa.internal.ops.random.Distributions;
import dev.balboa.internal.ops.random.FloatBounds;
import dev.balboa.internal.ops.random.GammaDraws;
import dev.balboa.internal.ops.random.Probabilities;
import dev.balboa.internal.ops.random.RandomDraw;
import dev.balboa.internal.ops.random.RejectionSampling;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.transform.state.VariableCell;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/**
 * A generator of random numbers. A seed gives the same numbers at any thread count and vector
 * width. Threads may share one: each draw gets numbers of its own.
 *
 * {@snippet :
 * Rng random = rng(42);
 * Tensor noise = random.standardNormal(2, 3);
 * Tensor weights = random.uniform(-0.1, 0.1, Shape.of(784, 256));
 * }
 *
 * <p>It is Philox 4x32-10, as in TensorFlow's stateless ops: the seed is the key, and the upper
 * half of the counter numbers the draws. A trace records its draws, so each run of the graph gets
 * new numbers. Under {@code vmap} each row draws its own.
 */
public final class Rng {

  /** Further out, float64 has too few values of the distribution function to draw from. */
  private static final double FARTHEST_TRUNCATION = 6;

  /** Whether {@code choice} may pick an item again. */
  public enum Replacement {
    /** Each pick is from all items. */
    WITH,
    /** Each pick is from the items not picked yet. */
    WITHOUT
  }

  /** The key, and the number of the next draw. */
  private final VariableCell state;

  Rng(Tensor state) {
    this.state = VariableCell.of("rng", VariableCell.Role.GENERATOR, state);
  }

  /**
   * Returns the variable that holds all of this generator's state: an int64 vector of the key and
   * the number of the next draw. Assigning an earlier value repeats the draws made since then.
   *
   * {@snippet :
   * Tensor saved = random.state().value();
   * Tensor first = random.standardNormal(3);
   * random.state().assign(saved);
   * random.standardNormal(3).arrayEqual(first)   // true
   * }
   */
  public Variable state() {
    return state;
  }

  /** Returns a generator whose numbers are independent of this one's. It counts as one draw. */
  public Rng split() {
    return new Rng(RandomDraw.states(next("split"), List.of()));
  }

  /** Draws default floats from 0 up to, but without, 1. */
  public Tensor random(long... sizes) {
    return random(Balboa.defaultFloat(), Sizes.vector(sizes));
  }

  /** Draws default floats from 0 up to, but without, 1. */
  public Tensor random(Shape shape) {
    return random(shape.toArray());
  }

  /** Draws default floats from 0 up to, but without, 1, in the sizes that a vector holds. */
  public Tensor random(Tensor sizes) {
    return random(Balboa.defaultFloat(), sizes);
  }

  /** Draws numbers of a float type from 0 up to, but without, 1. */
  public Tensor random(DType dtype, long... sizes) {
    return random(dtype, Sizes.vector(sizes));
  }

  /** Draws numbers of a float type from 0 up to, but without, 1. */
  public Tensor random(DType dtype, Shape shape) {
    return random(dtype, shape.toArray());
  }

  /**
   * Draws numbers of a float type from 0 up to, but without, 1, in the sizes that a vector holds.
   */
  public Tensor random(DType dtype, Tensor sizes) {
    Tensor drawn = draw("random", Distribution.UNIFORM, dtype, sizes);
    if (drawn.dtype() == dtype) {
      return drawn;
    }
    // Rounding to 16 bits could reach 1, so the numbers are cut to steps that the type holds.
    long steps = dtype == DType.FLOAT16 ? 1 << 11 : 1 << 8;
    return drawn.mul(steps).cast(DType.INT32).div(steps).cast(dtype);
  }

  /** Draws default floats evenly from one bound up to, but without, another. */
  public Tensor uniform(double low, double high, Shape shape) {
    return uniform(low, high, Sizes.vector(shape.toArray()));
  }

  /** Draws default floats evenly between two bounds, in the sizes that a vector holds. */
  public Tensor uniform(double low, double high, Tensor sizes) {
    DType type = Balboa.defaultFloat();
    DoubleUnaryOperator rounded = type == DType.FLOAT32 ? x -> (float) x : x -> x;
    if (!(low <= high && Double.isFinite(rounded.applyAsDouble(high - low)))) {
      throw new IllegalArgumentException(
          "uniform: the bounds %s and %s must be finite and in order.".formatted(low, high));
    }
    FloatBounds bounds = FloatBounds.halfOpen("uniform", type, low, high);
    Tensor values = random(sizes).mul(high - low).add(low);
    // Rounding is monotonic, so the extreme draws show whether any can cross a bound.
    double top =
        type == DType.FLOAT32
            ? Math.nextDown(1f) * (float) (high - low) + (float) low
            : Math.nextDown(1.0) * (high - low) + low;
    return bounds.holds(rounded.applyAsDouble(low)) && bounds.holds(top)
        ? values
        : bounds.clip(values);
  }

  /** Draws default floats with mean 0 and standard deviation 1. */
  public Tensor standardNormal(long... sizes) {
    return standardNormal(Balboa.defaultFloat(), Sizes.vector(sizes));
  }

  /** Draws default floats with mean 0 and standard deviation 1. */
  public Tensor standardNormal(Shape shape) {
    return standardNormal(shape.toArray());
  }

  /** Draws standard normal default floats, in the sizes that a vector holds. */
  public Tensor standardNormal(Tensor sizes) {
    return standardNormal(Balboa.defaultFloat(), sizes);
  }

  /** Draws standard normal numbers of a float type. */
  public Tensor standardNormal(DType dtype, long... sizes) {
    return standardNormal(dtype, Sizes.vector(sizes));
  }

  /** Draws standard normal numbers of a float type. */
  public Tensor standardNormal(DType dtype, Shape shape) {
    return standardNormal(dtype, shape.toArray());
  }

  /** Draws standard normal numbers of a float type, in the sizes that a vector holds. */
  public Tensor standardNormal(DType dtype, Tensor sizes) {
    return draw("standardNormal", Distribution.NORMAL, dtype, sizes).cast(dtype);
  }

  /** Draws normal default floats with some mean and standard deviation. */
  public Tensor normal(double mean, double deviation, Shape shape) {
    return normal(mean, deviation, Sizes.vector(shape.toArray()));
  }

  /** Draws normal default floats, in the sizes that a vector holds. */
  public Tensor normal(double mean, double deviation, Tensor sizes) {
    if (!(deviation >= 0)) {
      throw new IllegalArgumentException(
          "normal: the standard deviation must be 0 or more, not " + deviation + ".");
    }
    return standardNormal(sizes).mul(deviation).add(mean);
  }

  /** Draws normal default floats that lie within two standard deviations of the mean. */
  public Tensor truncatedNormal(double mean, double deviation, Shape shape) {
    return truncatedNormal(mean, deviation, Sizes.vector(shape.toArray()));
  }

  /** Draws normal default floats within two deviations, in the sizes that a vector holds. */
  public Tensor truncatedNormal(double mean, double deviation, Tensor sizes) {
    return truncatedNormal(mean, deviation, mean - 2 * deviation, mean + 2 * deviation, sizes);
  }

  /**
   * Draws normal default floats that lie between two bounds, which may be infinite. The mean and
   * the deviation are those before truncation.
   *
   * @throws IllegalArgumentException if all between the bounds is over 6 deviations from the mean
   */
  public Tensor truncatedNormal(
      double mean, double deviation, double low, double high, Shape shape) {
    return truncatedNormal(mean, deviation, low, high, Sizes.vector(shape.toArray()));
  }

  /** Draws normal default floats between two bounds, in the sizes that a vector holds. */
  public Tensor truncatedNormal(
      double mean, double deviation, double low, double high, Tensor sizes) {
    String op = "truncatedNormal";
    if (!(Double.isFinite(mean) && Double.isFinite(deviation) && deviation > 0)) {
      throw new IllegalArgumentException(
          "%s: the mean %s and the deviation %s must be finite, and the deviation above 0."
              .formatted(op, mean, deviation));
    }
    if (!(low <= high && Math.max(low - mean, mean - high) <= FARTHEST_TRUNCATION * deviation)) {
      throw new IllegalArgumentException(
          "%s: the bounds %s and %s must be in order, and come within 6 deviations of the mean."
              .formatted(op, low, high));
    }
    Tensor checked = checked(op, sizes);
    return distributions(op).truncatedNormal(mean, deviation, low, high, checked);
  }

  /**
   * Draws int64 numbers from {@code low} up to, but without, {@code high}. Whatever the range, the
   * chances of any two differ by less than one part in 2^64.
   */
  public Tensor integers(long low, long high, Shape shape) {
    return integers(low, high, Sizes.vector(shape.toArray()));
  }

  /** Draws int64 numbers from low up to, but without, high, in the sizes that a vector holds. */
  public Tensor integers(long low, long high, Tensor sizes) {
    if (low >= high) {
      throw new IllegalArgumentException(
          "integers: low must be below high, but they are %s and %s.".formatted(low, high));
    }
    Tensor checked = checked("integers", sizes);
    return distributions("integers").below(high - low, checked).add(low);
  }

  /** Draws bools that are true with some probability. */
  public Tensor bernoulli(double probability, Shape shape) {
    return bernoulli(probability, Sizes.vector(shape.toArray()));
  }

  /** Draws bools that are true with some probability, in the sizes that a vector holds. */
  public Tensor bernoulli(double probability, Tensor sizes) {
    if (!(probability >= 0 && probability <= 1)) {
      throw new IllegalArgumentException(
          "bernoulli: the probability must be from 0 to 1, not %s.".formatted(probability));
    }
    Tensor checked = checked("bernoulli", sizes);
    return distributions("bernoulli").bernoulli(Balboa.tensor(probability), checked);
  }

  /** Draws a bool for each element of a tensor, which is its probability of being true. */
  public Tensor bernoulli(Tensor probabilities) {
    Tensor checked = Probabilities.checkedProbabilities("bernoulli", probabilities);
    return distributions("bernoulli").bernoulli(checked, checked.shapeTensor());
  }

  /**
   * Draws an int64 class for each row of logits, with the chances of their softmax along the last
   * axis. A logit of -inf is never drawn.
   *
   * {@snippet :
   * Tensor tokens = random.categorical(logits.div(temperature));   // [batch, classes] to [batch]
   * }
   *
   * @throws IllegalArgumentException if a row holds NaN or +inf, or nothing but -inf
   */
  public Tensor categorical(Tensor logits) {
    Tensor checked = Probabilities.checkedLogits("categorical", logits);
    return distributions("categorical").categorical(checked);
  }

  /** Draws default floats from the exponential distribution of some mean. */
  public Tensor exponential(double mean, Shape shape) {
    if (!(mean >= 0)) {
      throw new IllegalArgumentException(
          "exponential: the mean must be 0 or more, not " + mean + ".");
    }
    return random(DType.FLOAT64, shape).neg().log1p().mul(-mean).cast(Balboa.defaultFloat());
  }

  /**
   * Draws a default float from the gamma distribution of each shape parameter, with a scale of 1.
   * It has a gradient by them, as the quantile that was drawn has.
   */
  public Tensor standardGamma(Tensor shapes) {
    return logGamma("standardGamma", shapes).exp().cast(Balboa.defaultFloat());
  }

  /**
   * Draws a default float from the beta distribution of each pair of parameters, which broadcast.
   */
  public Tensor beta(Tensor a, Tensor b) {
    List<Tensor> both = Balboa.broadcastArrays(a, b);
    return logGamma("beta", both.get(0))
        .sub(logGamma("beta", both.get(1)))
        .sigmoid()
        .cast(Balboa.defaultFloat());
  }

  /** Draws a default float from Student's t distribution of each number of degrees of freedom. */
  public Tensor standardT(Tensor freedom) {
    Tensor half = freedom.cast(DType.FLOAT64).mul(0.5);
    Tensor spread = half.log().sub(logGamma("standardT", half)).mul(0.5).exp();
    return standardNormal(DType.FLOAT64, freedom.shapeTensor())
        .mul(spread)
        .cast(Balboa.defaultFloat());
  }

  private Tensor logGamma(String op, Tensor shapes) {
    Tensor wide = shapes.cast(DType.FLOAT64);
    Tensor checked =
        RuntimeCheck.that(
            op,
            wide.gt(0).logicalAnd(wide.isFinite()),
            "a parameter must be finite and above 0",
            wide);
    Tensor drawn = new RejectionSampling(split()).logGamma(Balboa.stopGradient(checked));
    return GammaDraws.withGradient(checked, drawn);
  }

  /** Draws an int64 count from the Poisson distribution of each mean. */
  public Tensor poisson(Tensor means) {
    Tensor plain = Balboa.stopGradient(means).cast(DType.FLOAT64);
    Tensor checked =
        RuntimeCheck.that(
            "poisson",
            plain.ge(0).logicalAnd(plain.le(1e15)),
            "a mean must be from 0 to 1e15",
            plain);
    return new RejectionSampling(split()).poisson(checked).cast(DType.INT64);
  }

  /** Draws int64 counts from the Poisson distribution of one mean. */
  public Tensor poisson(double mean, Shape shape) {
    return poisson(Balboa.tensor(mean).broadcastTo(shape));
  }

  /**
   * Draws normal vectors, along a new last axis, in the float type of the mean and the covariance.
   * It has a gradient by both, where the covariance is definite.
   *
   * @throws IllegalArgumentException unless the covariance is symmetric, with no negative
   *     eigenvalue
   */
  public Tensor multivariateNormal(Tensor mean, Tensor covariance, Shape shape) {
    DType type = Types.floating(mean.dtype().promote(covariance.dtype()));
    Tensor root = CovarianceRoot.of("multivariateNormal", mean, covariance);
    return standardNormal(DType.FLOAT64, shape.append(mean.size(0)))
        .matmul(root.transpose())
        .add(mean)
        .cast(type);
  }

  /** Draws the int64 numbers from 0 up to, but without, a count, in random order. */
  public Tensor permutation(long count) {
    if (count < 0) {
      throw new IllegalArgumentException(
          "permutation: the count must be 0 or more, not %s.".formatted(count));
    }
    return distributions("permutation").permutation(Size.of(count));
  }

  /** Returns a tensor with its first axis in random order. */
  public Tensor permutation(Tensor items) {
    Size count = population("permutation", items);
    return items.take(distributions("permutation").permutation(count), 0);
  }

  /** Picks int64 numbers from 0 up to, but without, a count, with replacement. */
  public Tensor choice(long count, Shape shape) {
    return choice(count, shape, Replacement.WITH);
  }

  /**
   * Picks int64 numbers from 0 up to, but without, a count. Time and memory go with the number of
   * picks, however large the count.
   *
   * {@snippet :
   * Tensor batch = random.choice(60_000, Shape.of(128), Rng.Replacement.WITHOUT);
   * }
   */
  public Tensor choice(long count, Shape shape, Replacement replacement) {
    Tensor sizes = checkedPicks(count, shape, replacement);
    return switch (replacement) {
      case WITH -> distributions("choice").below(count, sizes);
      case WITHOUT -> distributions("choice").distinct(count, shape.numElements()).reshape(sizes);
    };
  }

  /**
   * Picks int64 numbers from 0 up to, but without, a count, each with its own probability.
   *
   * @param probabilities a vector of that length. It is divided by its sum, so weights will do.
   */
  public Tensor choice(long count, Shape shape, Replacement replacement, Tensor probabilities) {
    Tensor sizes = checkedPicks(count, shape, replacement);
    long picks = shape.numElements();
    long needed = replacement == Replacement.WITH ? 1 : picks;
    Tensor weights = Probabilities.checkedWeights("choice", probabilities, count, needed);
    return switch (replacement) {
      case WITH -> distributions("choice").weighted(weights, sizes);
      case WITHOUT -> distributions("choice").weightedDistinct(weights, picks).reshape(sizes);
    };
  }

  /** Picks along a tensor's first axis, with replacement. The shape takes that axis's place. */
  public Tensor choice(Tensor items, Shape shape) {
    return choice(items, shape, Replacement.WITH);
  }

  /** Picks along a tensor's first axis. The shape takes that axis's place. */
  public Tensor choice(Tensor items, Shape shape, Replacement replacement) {
    long count = Dispatch.usable("choice", items).size(Axes.resolve("choice", items, 0));
    return items.take(choice(count, shape, replacement), 0);
  }

  /** Picks along a tensor's first axis, with a probability or weight for each position. */
  public Tensor choice(Tensor items, Shape shape, Replacement replacement, Tensor probabilities) {
    long count = Dispatch.usable("choice", items).size(Axes.resolve("choice", items, 0));
    return items.take(choice(count, shape, replacement, probabilities), 0);
  }

  private static Size population(String op, Tensor items) {
    return Size.of(items, Axes.resolve(op, Dispatch.usable(op, items), 0));
  }

  private static Tensor checkedPicks(long count, Shape shape, Replacement replacement) {
    Tensor sizes = checked("choice", Sizes.vector(shape.toArray()));
    long picks = shape.numElements();
    if (count < (replacement == Replacement.WITH ? Math.min(picks, 1) : picks)) {
      throw new IllegalArgumentException(
          "choice: cannot pick %s from %s items %s replacement."
              .formatted(picks, count, replacement == Replacement.WITH ? "with" : "without"));
    }
    return sizes;
  }

  private Tensor draw(String op, Distribution kind, DType dtype, Tensor sizes) {
    if (!dtype.isFloating()) {
      throw new IllegalArgumentException("%s: %s is not a float type.".formatted(op, dtype));
    }
    Tensor checked = checked(op, sizes);
    return new RandomDraw(kind, Types.working(dtype)).call(next(op), checked);
  }

  /** Checks come before {@link #next}, so that a refused call uses up no draw. */
  private static Tensor checked(String op, Tensor sizes) {
    Tensor checked = Sizes.checked(op, sizes);
    Sizes.shape(op, checked);
    return checked;
  }

  private Distributions distributions(String op) {
    return new Distributions(next(op));
  }

  private Tensor next(String op) {
    return state.getAndUpdate(op, RandomDraw::after);
  }

  @Override
  public String toString() {
    return "Rng(Philox)";
  }
}
