package dev.balboa.internal.ops.linalg;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.ComplexKernels;
import dev.balboa.internal.cpu.linalg.ComplexMatrix;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A factorisation with complex results, computed in complex128. It takes the two parts of a stack
 * of matrices, and gives two parts for each result. {@link ComplexDecompositions} supplies the
 * gradients.
 *
 * @param kind which one
 * @param vectors whether an eigenvalue or singular value problem gives its vectors too
 */
public record ComplexFactorisation(Kind kind, boolean vectors) implements Op {
  /** The factorisations of {@link ComplexKernels}. */
  public enum Kind {
    /** Eigenvalues of any square matrix. */
    EIG,
    /** Those of a Hermitian one. */
    EIGH,
    /** Singular values. */
    SVD,
    /** Q and R. */
    QR,
    /** The determinant's phase and logarithm. */
    SLOGDET
  }

  /** Calls the op, and returns its complex results. */
  List<Tensor> call(Tensor a) {
    Tensor[] parts = Dispatch.callAll(this, a.real(), a.imag());
    return IntStream.range(0, parts.length / 2)
        .<Tensor>mapToObj(i -> new ComplexTensor(parts[2 * i], parts[2 * i + 1]))
        .toList();
  }

  @Override
  public String name() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Tensor a =
        kind == Kind.SVD || kind == Kind.QR ? inputs[0] : Matrices.requireSquare(name(), inputs[0]);
    long m = a.shape().size(-2);
    long n = a.shape().size(-1);
    long k = Matrices.steps(a.shape());
    if (k > 0 && m > ComplexKernels.MOST_ELEMENTS / n) {
      throw new InvalidShapeException(
          "%s: %s is too large: a matrix may have 2^28 elements.".formatted(name(), Spec.of(a)));
    }
    List<Spec> results =
        switch (kind) {
          case EIG, EIGH -> List.of(Matrices.each(a, k), Matrices.each(a, m, n));
          case SVD -> List.of(Matrices.each(a, k), Matrices.each(a, m, k), Matrices.each(a, n, k));
          case QR -> List.of(Matrices.each(a, m, k), Matrices.each(a, k, n));
          case SLOGDET -> List.of(Matrices.each(a), Matrices.each(a));
        };
    return results.stream()
        .limit(vectors ? results.size() : 1)
        .flatMap(spec -> Stream.of(spec, spec))
        .toArray(Spec[]::new);
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] specs) {
    Dense[] results = Arrays.stream(specs).map(Dense::allocate).toArray(Dense[]::new);
    int batchRank = inputs[0].rank() - 2;
    try (Workspace work = new Workspace()) {
      MatrixStack real = MatrixStack.reading(work, inputs[0], FLOAT64);
      MatrixStack imag = MatrixStack.reading(work, inputs[1], FLOAT64);
      List<MatrixStack> targets =
          Arrays.stream(results)
              .map(result -> MatrixStack.writing(work, result, FLOAT64, batchRank))
              .toList();
      real.forEach(
          name(),
          at ->
              runOne(
                  ComplexMatrix.of(real.get(at), imag.get(at)),
                  targets.stream().map(target -> target.get(at)).toList()));
    }
    return results;
  }

  private @Nullable String runOne(ComplexMatrix a, List<MatrixView> targets) {
    if (a.isEmpty() || !a.isFinite()) {
      targets.forEach(target -> target.fill(a.isEmpty() ? 0 : Double.NaN));
      if (a.isEmpty()) {
        targets.getFirst().fill(1); // The phase of an empty product.
      }
      return null;
    }
    List<ComplexMatrix> found = factorise(a);
    for (int i = 0; i < found.size(); i++) {
      found.get(i).copyTo(targets.get(2 * i), targets.get(2 * i + 1));
    }
    return found.isEmpty() ? "has values that did not converge." : null;
  }

  private List<ComplexMatrix> factorise(ComplexMatrix a) {
    ComplexKernels kernels = ComplexKernels.best();
    return switch (kind) {
      case EIG -> kernels.eig(a, vectors);
      case EIGH -> kernels.eigh(a, vectors);
      case SVD -> kernels.svd(a, vectors);
      case QR -> kernels.qr(a);
      case SLOGDET -> kernels.slogdet(a);
    };
  }

  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    throw new AssertionError("A custom gradient lies around every call of " + name() + ".");
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    return Stacks.rows(Dispatch.callAll(this, Stacks.all(count, inputs)));
  }
}
