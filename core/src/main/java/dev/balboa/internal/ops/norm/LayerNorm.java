package dev.balboa.internal.ops.norm;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.internal.ops.elementwise.ChainRule.times;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.norm.LayerNormKernel;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.elementwise.ScaledDistance;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.tensor.Decomposable;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Layer or RMS normalisation along the last axis. The inputs are the rows, and the vectors of their
 * scale and offset, all float32 or all float64.
 *
 * @param centred whether each row's mean is taken off first, which makes it layer normalisation
 * @param epsilon what is added to the mean square
 */
public record LayerNorm(boolean centred, double epsilon) implements Decomposable {
  /** With more elements, oneDNN makes up for its setting up. */
  private static final int MOST_DECOMPOSED = 1024;

  private static final Fused AFFINE = new Fused("scaleAndOffset", x -> x[0].mul(x[1]).add(x[2]));

  /** Takes a gradient, its component along the standard rows, those rows, and their factor. */
  private static final Fused GRADIENT =
      new Fused("normGradient", x -> times(x[0].sub(times(x[1], x[2])), x[3]));

  /** Takes the gradient's mean too. */
  private static final Fused CENTRED_GRADIENT =
      new Fused("normGradient", x -> GRADIENT.apply(x[0].sub(x[4]), x[1], x[2], x[3]));

  /** Rows before their scale and offset, and the factor that gave each a mean square of 1. */
  private record Standard(Tensor rows, Tensor factor) {}

  /** Calls the op. */
  public Tensor call(Tensor x, Tensor scale, Tensor offset) {
    return Dispatch.callAll(this, x, scale, offset)[0];
  }

  @Override
  public String name() {
    return centred ? "layerNorm" : "rmsNorm";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Channels.require(name(), inputs[0], "scale", inputs[1]);
    Channels.require(name(), inputs[0], "offset", inputs[2]);
    return new Spec[] {Spec.of(inputs[0])};
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] results) {
    Dense result = new LayerNormKernel(centred, epsilon).tryRun(inputs[0], inputs[1], inputs[2]);
    return new Dense[] {result != null ? result : (Dense) decomposed(inputs)};
  }

  @Override
  public boolean decomposes(Tensor[] inputs) {
    return inputs[0].dtype() != DType.FLOAT32 || inputs[0].shape().numElements() <= MOST_DECOMPOSED;
  }

  /**
   * Centring twice takes off what rounding the mean has left. The first time also halves the
   * distances, which could overflow, and a quarter of the epsilon makes up for that.
   */
  @Override
  public Tensor decomposed(Tensor[] inputs) {
    Tensor x = inputs[0];
    Standard standard =
        centred ? new LayerNorm(true, epsilon / 4).standardise(halfDistances(x)) : standardise(x);
    return AFFINE.apply(standard.rows(), inputs[1], inputs[2]);
  }

  private static Tensor halfDistances(Tensor x) {
    return ScaledDistance.of(x, x.mean(keepDims(-1)), Balboa.tensor(0.5));
  }

  private Standard standardise(Tensor x) {
    boolean[] last = Reduce.mark(name(), x, new int[] {-1});
    Tensor mean = centred ? x.mean(keepDims(-1)) : Scalars.ofBits(x.dtype(), 0);
    Tensor wide = div(1, Variance.rootMeanSquare(x, mean, last, Size.of(x, -1).tensor(), epsilon));
    Tensor factor = Cast.forGuardDigits(x.dtype(), wide);
    return new Standard(centred ? ScaledDistance.of(x, mean, wide) : x.mul(factor), factor);
  }

  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    Tensor g = Objects.requireNonNull(upstream[0]);
    Standard standard = standardise(inputs[0]);
    @Nullable Tensor[] gradients = new Tensor[inputs.length];
    if (wanted[0]) {
      Tensor scaled = times(g, inputs[1]);
      Tensor along = times(scaled, standard.rows()).mean(keepDims(-1));
      gradients[0] =
          centred
              ? CENTRED_GRADIENT.apply(
                  scaled, along, standard.rows(), standard.factor(), scaled.mean(keepDims(-1)))
              : GRADIENT.apply(scaled, along, standard.rows(), standard.factor());
    }
    if (wanted[1]) {
      gradients[1] = Channels.sum(times(g, standard.rows()));
    }
    if (wanted[2]) {
      gradients[2] = Channels.sum(g);
    }
    return gradients;
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    Mapped result =
        inputs[1].hasRows() || inputs[2].hasRows()
            ? Stacks.composed(inputs, x -> decomposed(x.toArray(Tensor[]::new)))
            : Mapped.rows(call(inputs[0].value(), inputs[1].value(), inputs[2].value()));
    return new Mapped[] {result};
  }
}
