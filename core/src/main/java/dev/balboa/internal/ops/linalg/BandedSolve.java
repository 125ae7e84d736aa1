package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.broadcastArrays;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.BandKernel;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Solves banded systems. Its inputs are the bands, in SciPy's layout, and right sides with the same
 * batch axes.
 *
 * @param lower how many diagonals lie below the main one
 * @param upper how many lie above it
 */
public record BandedSolve(int lower, int upper) implements SimpleOp {
  private static final String OP = "solveBanded";

  /** Checks, promotes and broadcasts the operands, and calls the op. */
  public static Tensor apply(int lower, int upper, Tensor bands, Tensor b) {
    Matrices.require(OP, bands);
    if (lower < 0 || upper < 0 || bands.shape().size(-2) != lower + 1L + upper) {
      throw new InvalidShapeException(
          "%s: %s diagonals below and %s above need a row each, and one for the main diagonal, not %s."
              .formatted(OP, lower, upper, Spec.of(bands)));
    }
    DType type = LinearSystems.resultType(OP, Matrices.transposed(bands), b);
    Tensor sides = LinearSystems.asColumns(b.cast(type));
    Tensor x;
    if (bands instanceof ComplexTensor) {
      x =
          RealForms.toColumns(
              apply(
                  2 * lower + 1,
                  2 * upper + 1,
                  realForm(bands.cast(type)),
                  RealForms.ofColumns(sides)));
    } else if (type.isComplex()) {
      x = RealForms.solve(bands, sides, (same, columns) -> apply(lower, upper, same, columns));
    } else {
      List<Size> batch = LinearSystems.commonBatch(bands, sides);
      x =
          new BandedSolve(lower, upper)
              .call(
                  LinearSystems.stretched(bands.cast(type), batch),
                  LinearSystems.stretched(sides, batch));
    }
    return b.rank() == 1 ? x.squeeze(-1) : x;
  }

  /** Solves tridiagonal systems, whose outer diagonals are one shorter than the main one. */
  public static Tensor tridiagonal(Tensor below, Tensor diagonal, Tensor above, Tensor b) {
    String op = "solveTridiagonal";
    for (Tensor outer : List.of(below, above)) {
      if (Dispatch.usable(op, outer).rank() == 0
          || Dispatch.usable(op, diagonal).rank() == 0
          || Matrices.differ(outer.shape().size(-1), diagonal.shape().size(-1) - 1)) {
        throw new InvalidShapeException(
            "%s: the outer diagonals must be one shorter than the main one, not %s."
                .formatted(op, Axes.describe(below, diagonal, above)));
      }
    }
    return apply(
        1,
        1,
        stack(broadcastArrays(padded(above, -1, 1, 0), diagonal, padded(below, -1, 0, 1)), -2),
        b);
  }

  /** Returns the bands of the matrix's {@linkplain RealForms real form}. */
  private static Tensor realForm(Tensor bands) {
    Tensor even = padded(RealForms.ofColumns(bands), -2, 1, 0);
    Tensor odd =
        padded(RealForms.ofColumns(new ComplexTensor(bands.imag().neg(), bands.real())), -2, 0, 1);
    return stack(List.of(even, odd), -1).flatten(-2, -1);
  }

  private static Tensor padded(Tensor x, int axis, long before, long after) {
    long[][] widths = new long[x.rank()][2];
    widths[x.rank() + axis] = new long[] {before, after};
    return x.pad(widths);
  }

  /**
   * Returns the elements that lie so many places further along an axis, with zeros beyond its ends.
   */
  private static Tensor shifted(Tensor x, int axis, long places) {
    int resolved = x.rank() + axis;
    return DynamicSlice.along(
        padded(x, axis, Math.max(0, -places), Math.max(0, places)),
        resolved,
        Size.of(Math.max(0, places)),
        Size.of(x, resolved));
  }

  /** Returns the whole matrices of some bands. */
  public Tensor toMatrices(Tensor bands) {
    Tensor columns = Iota.of(Matrices.columns(bands));
    Tensor rows = columns.expandDims(1).sub(columns).add(upper);
    Tensor inside = rows.clip(0, lower + upper);
    return where(
        rows.eq(inside), bands.get(Index.ellipsis(), Index.at(inside), Index.at(columns)), 0);
  }

  @Override
  public String name() {
    return OP;
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    if (Matrices.differ(inputs[0].shape().size(-1), inputs[1].shape().size(-2))) {
      throw new InvalidShapeException(
          "%s: the lengths of %s differ.".formatted(OP, Axes.describe(inputs)));
    }
    return Spec.of(inputs[1]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    try (Workspace work = new Workspace()) {
      MatrixStack bands = MatrixStack.reading(work, inputs[0], FLOAT64);
      MatrixStack sides = MatrixStack.reading(work, inputs[1], FLOAT64);
      MatrixStack solutions = MatrixStack.writing(work, result, FLOAT64, result.rank() - 2);
      bands.forEach(
          OP,
          at ->
              BandKernel.solve(lower, upper, bands.get(at), sides.get(at), solutions.get(at))
                  ? null
                  : "is singular.");
    }
    return result;
  }

  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    Tensor transposed =
        eachBand(k ->
            shifted(
                inputs[0].get(Index.ellipsis(), Index.at(lower + upper - k), Index.all()),
                -1,
                k - lower));
    Tensor ofSides =
        new BandedSolve(/* lower= */ upper, /* upper= */ lower)
            .call(transposed, Objects.requireNonNull(upstream[0]));
    @Nullable Tensor[] gradients = new Tensor[2];
    gradients[0] =
        wanted[0]
            ? eachBand(k -> ChainRule.times(shifted(ofSides, -2, k - upper), results[0]).sum(-1))
                .neg()
            : null;
    gradients[1] = ofSides;
    return gradients;
  }

  private Tensor eachBand(IntFunction<Tensor> band) {
    return stack(IntStream.rangeClosed(0, lower + upper).mapToObj(band).toList(), -2);
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return gradients(
        new Tensor[] {upstream},
        inputs,
        new Tensor[] {result},
        new boolean[] {input == 0, input == 1})[input];
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(call(Stacks.all(count, inputs)));
  }
}
