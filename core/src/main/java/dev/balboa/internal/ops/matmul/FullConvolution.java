package dev.balboa.internal.ops.matmul;

import dev.balboa.Balboa;
import dev.balboa.ConvolveMode;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.matmul.MatrixProducts;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;

/**
 * A run of the full convolution of two vectors: {@code y[k] = sum of a[i] v[start + k - i]}. The
 * inputs are the two vectors, and the start and the length of the run as int64 scalars. The run may
 * reach outside the convolution, which is 0 there, so that the gradients are of this same form.
 *
 * <p>Both operands may have the same further axes, whose entries are convolved independently.
 *
 * @param ofGradient whether the first operand is a gradient, whose zeros {@linkplain SumsOfProducts
 *     skip their terms}
 */
public record FullConvolution(boolean ofGradient) implements SimpleOp {
  /** Returns a part of the convolution of two vectors. */
  public static Tensor apply(Tensor a, Tensor v, ConvolveMode mode) {
    Axes.requireVectors("convolve", a, v);
    DType type = Types.promote(a.dtype(), v.dtype());
    Tensor n = Size.of(a, 0).tensor();
    Tensor m = Size.of(v, 0).tensor();
    Tensor margin = n.minimum(m).sub(1);
    Tensor longer = n.maximum(m);
    Tensor start =
        mode == ConvolveMode.FULL
            ? Balboa.tensor(0L)
            : mode == ConvolveMode.SAME ? margin.floorDivide(2) : margin;
    Tensor length =
        mode == ConvolveMode.FULL
            ? longer.add(margin)
            : mode == ConvolveMode.SAME ? longer : longer.sub(margin);
    Tensor checked =
        RuntimeCheck.that("convolve", margin.ge(0), "neither vector may be empty", length);
    return new FullConvolution(false).call(a.cast(type), v.cast(type), start, checked);
  }

  @Override
  public String name() {
    return "convolve";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long[] sizes = inputs[0].shape().toArray();
    sizes[0] = Math.max(-1, Sizes.entries(inputs[3])[0]);
    return new Spec(inputs[0].dtype(), Shape.of(sizes));
  }

  @Override
  public Tensor[] onComplex(Tensor[] inputs) {
    return new Tensor[] {
      ComplexTensor.bilinear(inputs[0], inputs[1], (a, v) -> call(a, v, inputs[2], inputs[3]))
    };
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    return ofGradient
        ? SumsOfProducts.skippingZeros(
            (g, v) -> new FullConvolution(false).call(g, v, inputs[2], inputs[3]),
            inputs[0],
            inputs[1])
        : convolve(inputs, spec);
  }

  private static Dense convolve(Dense[] inputs, Spec spec) {
    boolean swap = inputs[0].size(0) < inputs[1].size(0);
    Dense longer = inputs[swap ? 1 : 0];
    Dense shorter = (Dense) inputs[swap ? 0 : 1].flip(0);
    Dense result = Dense.allocate(spec);
    DType type = MatrixProducts.computeType(spec.dtype());
    long lines = spec.shape().slice(1, result.rank()).numElements();
    try (Workspace work = new Workspace()) {
      Slider slider =
          new Slider(
              type,
              lines,
              work.contiguous(longer, type),
              longer.size(0),
              work.contiguous(shorter, type),
              shorter.size(0));
      long start = inputs[2].bitsAt(0);
      long output = work.output(result, type);
      for (long k = 0; k < result.size(0); ) {
        k += slider.compute(start + k, result.size(0) - k, output + k * lines * type.byteSize());
      }
    }
    return result;
  }

  /**
   * Slides the reversed shorter vector along the longer. No padding is read: 0 times inf is NaN.
   */
  private record Slider(DType type, long lines, long longer, long n, long reversed, long m) {
    /** Computes up to so many outputs that overlap alike, and returns how many that was. */
    long compute(long position, long most, long output) {
      long first = Math.max(0, position - m + 1);
      long overlap = Math.max(0, Math.min(n - 1, position) - first + 1);
      long count = overlap == m ? Math.clamp(n - position, 1, most) : 1;
      int size = type.byteSize();
      long step = lines * size;
      Operand windows = new Operand(longer + first * step, new long[] {step, step, size});
      Operand weights =
          new Operand(reversed + (first - position + m - 1) * step, new long[] {0, step, size});
      long[] sizes = {count, overlap, lines};
      MatrixProducts.dot(type, type)
          .run(sizes, new boolean[] {false, true, false}, output, windows, weights);
      return count;
    }
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor other = inputs[1 - input];
    Size start = Size.of(other, 0).minus(Size.of(1)).minus(Size.of(inputs[2]));
    return new FullConvolution(true)
        .call(upstream, other.flip(0), start.tensor(), Size.of(inputs[input], 0).tensor());
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor result =
        call(
            inputs[0].stacked(count).moveAxis(0, -1),
            inputs[1].stacked(count).moveAxis(0, -1),
            Stacks.sharedSizes(name(), inputs[2]),
            Stacks.sharedSizes(name(), inputs[3]));
    return Mapped.rows(result.moveAxis(-1, 0));
  }
}
