package dev.balboa.internal.ops.linalg;

import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/**
 * An identity op on its second input, the pseudo-inverse of its first, that supplies the gradient.
 * Differentiating the SVD instead would fail where singular values repeat, as in the identity
 * matrix.
 */
public record Pseudoinverse() implements SimpleOp {
  @Override
  public String name() {
    return "pinv";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[1]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    return inputs[1];
  }

  /** Golub and Pereyra's derivative, for a rank that stays the same. */
  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor p) {
    if (input == 1) {
      return null;
    }
    Shape shape = inputs[0].shape();
    // The intermediate squares take the shorter side.
    Tensor gradient =
        shape.size(-2) >= 0 && shape.size(-2) < shape.size(-1)
            ? transposed(ofTall(transposed(upstream), transposed(inputs[0]), transposed(p)))
            : ofTall(upstream, inputs[0], p);
    return Matrices.ifUsed(gradient, upstream);
  }

  private static Tensor ofTall(Tensor g, Tensor a, Tensor p) {
    Tensor pt = transposed(p);
    Tensor left = transposed(g).matmul(p.matmul(pt));
    Tensor right = pt.matmul(p.matmul(transposed(g)));
    return left.sub(a.matmul(p.matmul(left)))
        .add(right.sub(right.matmul(p.matmul(a))))
        .sub(pt.matmul(g.matmul(pt)));
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(call(Stacks.all(count, inputs)));
  }
}
