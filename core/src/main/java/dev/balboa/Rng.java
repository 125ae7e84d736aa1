package dev.balboa;

import dev.balboa.internal.random.Draw;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.trace.Recorder;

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
 * half of the counter numbers the draws. Drawing inside {@code trace} throws.
 */
public final class Rng {
  private static final Draw BITS = new Draw(Draw.Kind.BITS, DType.INT64);

  /** The key, and the number of the next draw. */
  private final Variable state;

  Rng(long key, long draw) {
    this.state = new Variable(Sizes.vector(key, draw));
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
    long[] bits = BITS.call(next("split"), Sizes.vector(2)).toLongArray();
    return new Rng(bits[0], bits[1]);
  }

  /** Draws float32 numbers from 0 up to, but without, 1. */
  public Tensor random(long... sizes) {
    return random(DType.FLOAT32, Sizes.vector(sizes));
  }

  /** Draws float32 numbers from 0 up to, but without, 1. */
  public Tensor random(Shape shape) {
    return random(shape.toArray());
  }

  /** Draws float32 numbers from 0 up to, but without, 1, in the sizes that a vector holds. */
  public Tensor random(Tensor sizes) {
    return random(DType.FLOAT32, sizes);
  }

  /** Draws numbers of a float type from 0 up to, but without, 1. */
  public Tensor random(DType dtype, long... sizes) {
    return random(dtype, Sizes.vector(sizes));
  }

  /**
   * Draws numbers of a float type from 0 up to, but without, 1, in the sizes that a vector holds.
   */
  public Tensor random(DType dtype, Tensor sizes) {
    Tensor drawn = draw("random", Draw.Kind.UNIFORM, dtype, sizes);
    if (drawn.dtype() == dtype) {
      return drawn;
    }
    // Rounding to 16 bits could reach 1, so the numbers are cut to steps that the type holds.
    long steps = dtype == DType.FLOAT16 ? 1 << 11 : 1 << 8;
    return drawn.mul(steps).cast(DType.INT32).div(steps).cast(dtype);
  }

  /** Draws float32 numbers evenly between two bounds. Rounding may give the upper one. */
  public Tensor uniform(double low, double high, Shape shape) {
    return uniform(low, high, Sizes.vector(shape.toArray()));
  }

  /** Draws float32 numbers evenly between two bounds, in the sizes that a vector holds. */
  public Tensor uniform(double low, double high, Tensor sizes) {
    if (!(low <= high && Float.isFinite((float) (high - low)))) {
      throw new IllegalArgumentException(
          "uniform: the bounds %s and %s must be finite and in order.".formatted(low, high));
    }
    return random(sizes).mul(high - low).add(low);
  }

  /** Draws float32 numbers with mean 0 and standard deviation 1. */
  public Tensor standardNormal(long... sizes) {
    return standardNormal(DType.FLOAT32, Sizes.vector(sizes));
  }

  /** Draws float32 numbers with mean 0 and standard deviation 1. */
  public Tensor standardNormal(Shape shape) {
    return standardNormal(shape.toArray());
  }

  /** Draws standard normal float32 numbers, in the sizes that a vector holds. */
  public Tensor standardNormal(Tensor sizes) {
    return standardNormal(DType.FLOAT32, sizes);
  }

  /** Draws standard normal numbers of a float type. */
  public Tensor standardNormal(DType dtype, long... sizes) {
    return standardNormal(dtype, Sizes.vector(sizes));
  }

  /** Draws standard normal numbers of a float type, in the sizes that a vector holds. */
  public Tensor standardNormal(DType dtype, Tensor sizes) {
    return draw("standardNormal", Draw.Kind.NORMAL, dtype, sizes).cast(dtype);
  }

  /** Draws normal float32 numbers with some mean and standard deviation. */
  public Tensor normal(double mean, double deviation, Shape shape) {
    return normal(mean, deviation, Sizes.vector(shape.toArray()));
  }

  /** Draws normal float32 numbers, in the sizes that a vector holds. */
  public Tensor normal(double mean, double deviation, Tensor sizes) {
    if (!(deviation >= 0)) {
      throw new IllegalArgumentException(
          "normal: the standard deviation must be 0 or more, not " + deviation + ".");
    }
    return standardNormal(sizes).mul(deviation).add(mean);
  }

  private Tensor draw(String op, Draw.Kind kind, DType dtype, Tensor sizes) {
    if (!dtype.isFloating()) {
      throw new IllegalArgumentException(op + ": " + dtype + " is not a float type.");
    }
    Recorder.refuseEffect(op);
    Tensor checked = Sizes.checked(op, sizes);
    Sizes.shape(op, checked);
    return new Draw(kind, Types.working(dtype)).call(next(op), checked);
  }

  private Tensor next(String op) {
    Recorder.refuseEffect(op);
    return state.getAndUpdate(now -> now.add(Sizes.vector(0, 1)));
  }

  @Override
  public String toString() {
    return "Rng(Philox)";
  }
}
