package dev.balboa.internal.ops.random;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.random.Distribution;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.tensor.DefaultFloat;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Distributions as tensor calls on the result of one {@link RandomDraw}. None reads a value or
 * loops until it is content, so each can be recorded. The caller has checked the arguments.
 *
 * @param state the key and the number of the draw
 */
public record Distributions(Tensor state) {
  /** The random words that go into a number below a span of 32 bits. */
  private static final int NARROW_WORDS = 3;

  private static final Fused WHOLE_PART = new Fused("integers", Distributions::wholePart);
  private static final Fused GUMBEL = new Fused("gumbel", x -> x[0].log().neg().log().neg());

  /** Draws normal default floats between bounds, by inverting the distribution function. */
  public Tensor truncatedNormal(
      double mean, double deviation, double low, double high, Tensor sizes) {
    double unit = deviation * Math.sqrt(2);
    Tensor from = tensor((low - mean) / unit).erf();
    Tensor to = tensor((high - mean) / unit).erf();
    double belowOne = Math.nextDown(1.0);
    Tensor level = openUniform(sizes).mul(to.sub(from)).add(from).clip(-belowOne, belowOne);
    Tensor values = level.erfinv().mul(unit).add(mean).cast(DefaultFloat.get());
    return FloatBounds.closed("truncatedNormal", values.dtype(), low, high).clip(values);
  }

  /**
   * Draws int64 numbers from 0 up to, but without, a span that is read as unsigned.
   *
   * <p>Each is the whole part of the span times a random fraction with at least 64 more bits than
   * the span has. So the chances of any two numbers differ by less than one part in 2^64.
   */
  public Tensor below(long span, Tensor sizes) {
    long low = span & 0xffff_ffffL;
    long high = span >>> 32;
    int count = high == 0 ? NARROW_WORDS : NARROW_WORDS + 1;
    Tensor words =
        new RandomDraw(Distribution.BITS, INT32)
            .call(state, concat(List.of(Sizes.vector(count), sizes), 0));
    List<Tensor> operands = new ArrayList<>();
    IntStream.range(0, count).forEach(i -> operands.add(words.get(Index.at(i))));
    operands.add(Scalars.ofBits(UINT64, low));
    operands.add(Scalars.ofBits(UINT64, high));
    return WHOLE_PART.apply(operands.toArray(Tensor[]::new));
  }

  /** Long multiplication of some words by a span's two halves, which keeps only the carry. */
  private static Tensor wholePart(Tensor[] operands) {
    int count = operands.length - 2;
    Tensor low = operands[count];
    Tensor carry = Scalars.ofBits(UINT64, 0);
    for (int i = 0; i < count; i++) {
      Tensor word = operands[i].cast(UINT32).cast(UINT64);
      carry =
          count == NARROW_WORDS
              ? upperHalf(word.mul(low).add(carry))
              : upperHalf(word.mul(low).add(carry.cast(UINT32)))
                  .add(upperHalf(carry))
                  .add(word.mul(operands[count + 1]));
    }
    return carry.cast(INT64);
  }

  private static Tensor upperHalf(Tensor x) {
    return x.bitwiseRightShift(32);
  }

  /** Draws truth values, whose chances broadcast to the sizes. */
  public Tensor bernoulli(Tensor probability, Tensor sizes) {
    return openUniform(sizes).lt(probability.cast(FLOAT64));
  }

  /** Draws a position along the last axis: that of the largest logit, after Gumbel noise. */
  public Tensor categorical(Tensor logits) {
    // Without the shift, huge logits would round the noise away.
    Tensor wide = logits.cast(FLOAT64);
    return wide.sub(wide.max(keepDims(-1))).add(gumbel(logits.shapeTensor())).argmax(-1);
  }

  /** Draws an order of so many positions, by sorting 64-bit keys. */
  public Tensor permutation(Size count) {
    return new RandomDraw(Distribution.BITS, INT64)
        .call(state, Sizes.vector(List.of(count)))
        .argsort(0);
  }

  /** Draws so many different positions below a limit, in random order. */
  public Tensor distinct(long limit, long count) {
    if (limit / 8 <= count + 64) {
      return permutation(Size.of(limit)).get(Index.sliceTo(count));
    }
    // Each candidate repeats an earlier one with a chance below 1/8, so these are too few with a
    // chance below 2^-128. Sorting, which is stable, finds the repeats.
    long tries = 2 * count + 64;
    Tensor candidates = below(limit, Sizes.vector(tries));
    Tensor order = candidates.argsort(0);
    Tensor sorted = candidates.take(order, 0);
    Tensor repeats = sorted.get("1:").eq(sorted.get(":-1")).pad(new long[][] {{1, 0}});
    Tensor firsts = Balboa.where(repeats, tries, order).sort(0).get(Index.sliceTo(count));
    return candidates.take(firsts, 0);
  }

  /** Draws positions in a float64 vector of weights. */
  public Tensor weighted(Tensor weights, Tensor sizes) {
    Tensor totals = weights.div(weights.max()).cumulativeSum(0);
    return totals.div(totals.get("-1")).searchSorted(openUniform(sizes));
  }

  /**
   * Draws so many different positions in a float64 vector of weights. Ranking by Gumbel noise gives
   * what drawing one after another from those left would.
   */
  public Tensor weightedDistinct(Tensor weights, long count) {
    Tensor keys = weights.log().add(gumbel(weights.shapeTensor()));
    return keys.topK(count).indices();
  }

  private Tensor gumbel(Tensor sizes) {
    return GUMBEL.apply(openUniform(sizes));
  }

  /** Draws float64 numbers that are neither 0 nor 1: the middles of the uniform draw's steps. */
  private Tensor openUniform(Tensor sizes) {
    return new RandomDraw(Distribution.UNIFORM, FLOAT64).call(state, sizes).add(0x1p-53);
  }
}
