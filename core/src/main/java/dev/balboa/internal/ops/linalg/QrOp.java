package dev.balboa.internal.ops.linalg;

import static dev.balboa.internal.ops.linalg.Matrices.left;
import static dev.balboa.internal.ops.linalg.Matrices.right;
import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.HouseholderQr;
import dev.balboa.internal.cpu.linalg.LaneRotations;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reduced QR factorisation. The signs of Q's columns and R's rows are not normalised. */
public record QrOp() implements Factorisation {
  @Override
  public String name() {
    return "qr";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Tensor a = inputs[0];
    long k = Matrices.steps(a.shape());
    return new Spec[] {
      Matrices.each(a, a.shape().size(-2), k), Matrices.each(a, k, a.shape().size(-1))
    };
  }

  @Override
  public @Nullable String factorise(MatrixView a, MatrixView[] results) {
    try (Workspace work = new Workspace()) {
      HouseholderQr reflections = new HouseholderQr(work, a);
      reflections.writeQ(results[0]);
      results[1].copyFrom(reflections.r());
    }
    return null;
  }

  @Override
  public MatrixStack.LanesTask inLanes(MatrixStack[] results) {
    return (lanes, first) -> new LaneRotations(lanes).qr(results[0], results[1], first);
  }

  @Override
  public boolean rotatesInLanes() {
    return true;
  }

  /** A wide matrix's first columns fix Q, and the others are only multiplied by its transpose. */
  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor q = results[0];
    Size k = Matrices.columns(q);
    Tensor r = left(results[1], k);
    Tensor forR = Matrices.orZeros(upstream[1], results[1]);
    Tensor forQ =
        Matrices.orZeros(upstream[0], q).add(right(a, k).matmul(transposed(right(forR, k))));
    Tensor inner = r.matmul(transposed(left(forR, k))).sub(transposed(forQ).matmul(q));
    Tensor mirrored = inner.tril().add(transposed(inner.tril(-1)));
    Tensor forFirst =
        new GradientSolve(new TriangularSolve("qr/gradient", true))
            .callFromRight(transposed(r), forQ.add(q.matmul(mirrored)));
    return Balboa.concat(List.of(forFirst, q.matmul(right(forR, k))), -1);
  }
}
