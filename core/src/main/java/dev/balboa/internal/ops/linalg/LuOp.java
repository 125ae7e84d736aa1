package dev.balboa.internal.ops.linalg;

import static dev.balboa.internal.ops.linalg.Matrices.below;
import static dev.balboa.internal.ops.linalg.Matrices.left;
import static dev.balboa.internal.ops.linalg.Matrices.right;
import static dev.balboa.internal.ops.linalg.Matrices.top;
import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.LuKernel;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The factors of {@code a[permutation] = L U} in one matrix, and the int64 permutation. */
public record LuOp() implements Op {
  /** Returns L from the two factors in one matrix. */
  static Tensor lower(Tensor packed) {
    Tensor part = left(packed, Matrices.diagonalLength(packed));
    return Balboa.where(Matrices.onDiagonal(part), 1, part.tril());
  }

  /** Returns U from the two factors in one matrix. */
  static Tensor upper(Tensor packed) {
    return top(packed, Matrices.diagonalLength(packed)).triu();
  }

  @Override
  public String name() {
    return "lu";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Tensor a = inputs[0];
    return new Spec[] {Spec.of(a), new Spec(DType.INT64, a.shape().slice(0, a.rank() - 1))};
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] specs) {
    Dense[] results = {Dense.allocate(specs[0]), Dense.allocate(specs[1])};
    DType type = inputs[0].dtype();
    long permutationBytes = inputs[0].size(-2) * Long.BYTES;
    try (Workspace work = new Workspace()) {
      MatrixStack a = MatrixStack.reading(work, inputs[0], type);
      MatrixStack packed = MatrixStack.writing(work, results[0], type, inputs[0].rank() - 2);
      long permutations = work.output(results[1]);
      MatrixStack.Task alone =
          i -> {
            factorise(a.get(i), packed.get(i), permutations + i * permutationBytes);
            return null;
          };
      if (a.rows() == a.columns()) {
        a.forEach(
            name(),
            1,
            (lanes, first) -> lanes.factorisePivoted(packed, permutations, first),
            alone);
      } else {
        a.forEach(name(), alone);
      }
    }
    return results;
  }

  private static void factorise(MatrixView a, MatrixView packed, long permutation) {
    if (a.isFinite()) {
      packed.copyFrom(a);
    } else {
      packed.fill(Double.NaN);
    }
    try (Workspace work = new Workspace()) {
      new LuKernel(work, packed).writePermutation(permutation);
    }
  }

  /** Beside the square part there is a block to the right, or one below; the other is empty. */
  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    Tensor packed = results[0];
    Tensor g = Matrices.orZeros(upstream[0], packed);
    Size k = Matrices.diagonalLength(packed);
    Tensor square = left(top(packed, k), k);
    Tensor lt = transposed(lower(square));
    Tensor ut = transposed(upper(withLastPivot(square, packed)));
    Solver byLt = new GradientSolve(new TriangularSolve("lu/gradient", false));
    Solver byUt = byLt.forTranspose();
    Tensor forRight = byLt.call(lt, right(top(g, k), k));
    Tensor forBelow = byUt.callFromRight(ut, left(below(g, k), k));
    Tensor forL = left(top(g, k), k).sub(forRight.matmul(transposed(right(top(packed, k), k))));
    Tensor forU = left(top(g, k), k).sub(transposed(left(below(packed, k), k)).matmul(forBelow));
    Tensor inner = lt.matmul(forL).tril(-1).add(forU.matmul(ut).triu());
    Tensor forSquare = byUt.callFromRight(ut, byLt.call(lt, inner));
    Tensor upperRows = Balboa.concat(List.of(forSquare, forRight), -1);
    Tensor lowerRows = Reshape.to(forBelow, Sizes.of(below(g, k)));
    Tensor places = results[1].argsort(-1).expandDims(-1);
    Tensor gradient = Balboa.concat(List.of(upperRows, lowerRows), -2).takeAlongAxis(places, -2);
    return new Tensor[] {Matrices.ifUsed(gradient, g)};
  }

  /**
   * The derivative does not depend on the last row's pivot, but the formula divides by it. So a
   * last pivot of 0 is replaced by 1.
   */
  private static Tensor withLastPivot(Tensor square, Tensor packed) {
    Tensor isLast =
        Balboa.arange(Matrices.rows(square).tensor()).eq(Matrices.rows(packed).tensor().sub(1));
    Tensor isZero = Matrices.onDiagonal(square).logicalAnd(isLast).logicalAnd(square.eq(0));
    return square.add(isZero.cast(square.dtype()));
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    return Stacks.rows(Dispatch.callAll(this, inputs[0].value()));
  }
}
