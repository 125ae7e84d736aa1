package dev.balboa.internal.jit;

import dev.balboa.Shape;
import dev.balboa.internal.ops.linalg.CholeskyOp;
import dev.balboa.internal.ops.linalg.Determinant;
import dev.balboa.internal.ops.linalg.GradientSolve;
import dev.balboa.internal.ops.linalg.TriangularSolve;
import dev.balboa.internal.ops.matmul.FullConvolution;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Logarithms;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Products and solvers of float32 or float64, unrolled. Each returns null, or no results, for
 * inputs that it does not take.
 *
 * @param checks gets masks that fail where a matrix is close to singular or out of range
 */
record ScalarAlgebra(List<Expr> checks) {
  static @Nullable ScalarTensor multiply(Matmul op, ScalarTensor a, ScalarTensor b, Spec spec) {
    if (!arePlain(List.of(a, b), spec)) {
      return null;
    }
    int m = a.size(-2);
    int k = a.size(-1);
    int n = b.size(-1);
    Shape stack = spec.shape().slice(0, spec.shape().rank() - 2);
    return ScalarTensor.of(
        spec,
        at -> {
          List<Expr> left = a.matrix(stack, at / n / m);
          List<Expr> right = b.matrix(stack, at / n / m);
          Expr sum = a.get(0).like(0);
          for (int i = 0; i < k; i++) {
            sum =
                addTerm(
                    op.gradient(), sum, left.get(at / n % m * k + i), right.get(i * n + at % n));
          }
          return sum;
        });
  }

  static @Nullable ScalarTensor convolve(
      FullConvolution op, ScalarTensor a, ScalarTensor v, Value start, Spec spec) {
    if (spec.shape().rank() != 1 || !arePlain(List.of(a, v), spec) || !start.isConstant()) {
      return null;
    }
    Matmul.Gradient gradient = op.ofGradient() ? Matmul.Gradient.LEFT : Matmul.Gradient.NONE;
    return ScalarTensor.of(
        spec,
        k -> {
          long position = start.constant().bitsAt(0) + k;
          Expr sum = a.get(0).like(0);
          for (int i = 0; i < a.count(); i++) {
            if (position - i >= 0 && position - i < v.count()) {
              sum = addTerm(gradient, sum, a.get(i), v.get((int) (position - i)));
            }
          }
          return sum;
        });
  }

  /** A term whose gradient is 0 adds nothing, whatever its other factor is. */
  private static Expr addTerm(Matmul.Gradient gradient, Expr sum, Expr left, Expr right) {
    Expr next = left.mulAdd(right, sum);
    return gradient == Matmul.Gradient.NONE
        ? next
        : (gradient == Matmul.Gradient.LEFT ? left : right).eq(0).select(sum, next);
  }

  /** Takes a solver or a Cholesky factorisation. */
  @Nullable ScalarTensor solve(Op op, List<ScalarTensor> inputs, Spec spec) {
    return spec.shape().rank() == 2 && arePlain(inputs, spec)
        ? new ScalarTensor(spec, solved(op, new ScalarSystem(inputs, checks)))
        : null;
  }

  private static List<Expr> solved(Op op, ScalarSystem system) {
    return switch (op) {
      case GradientSolve gradient -> solved(gradient.solver(), system);
      case TriangularSolve triangular -> system.substitute(triangular.lower());
      case CholeskyOp _ -> system.cholesky();
      default -> system.solve();
    };
  }

  List<ScalarTensor> determinant(Determinant op, ScalarTensor x, Spec spec) {
    if (x.spec().shape().rank() != 2 || !x.isPlainFloat()) {
      return List.of();
    }
    Expr value = new ScalarSystem(List.of(x), checks).determinant();
    Stream<Expr> results =
        op.logarithm()
            ? Stream.of(
                value.lt(0).select(value.like(-1), value.like(1)), Logarithms.log(value.abs()))
            : Stream.of(value);
    return results.map(y -> new ScalarTensor(spec, List.of(y.to(x.element().lane())))).toList();
  }

  private static boolean arePlain(List<ScalarTensor> inputs, Spec result) {
    return inputs.stream().allMatch(x -> x.isPlainFloat() && x.dtype() == result.dtype());
  }
}
