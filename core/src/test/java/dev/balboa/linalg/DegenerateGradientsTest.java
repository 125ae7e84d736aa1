package dev.balboa.linalg;

import static dev.balboa.Balboa.diag;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.hessian;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Gradients that exist at matrices where the textbook's formula divides by 0 or overflows. */
class DegenerateGradientsTest {
  @Test
  void detHasItsCofactorsAtASingularMatrix() {
    Tensor rankTwo = tensor(new double[][] {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
    Tensor cofactors = tensor(new double[][] {{-3, 6, -3}, {6, -12, 6}, {-3, 6, -3}});
    assertGradient(cofactors, Linalg::det, rankTwo);
    assertGradient(zeros(FLOAT64, 3, 3), Linalg::det, ones(FLOAT64, 3, 3));
    assertGradient(ones(1, 1), Linalg::det, zeros(1, 1));
  }

  @Test
  void detHasAGradientWhereItUnderflowsOrOverflows() {
    for (Tensor unit :
        new Tensor[] {tensor(1e-30f), tensor(1e30f), tensor(1e-200), tensor(1e200)}) {
      Tensor a = tensor(new float[][] {{1, 2}, {3, 4}}).mul(unit);
      assertThat(grad(Linalg::det, a).div(unit).toDoubleArray())
          .containsExactly(new double[] {4, -3, -2, 1}, within(1e-5));
    }
  }

  @Test
  void detHasAHessianAtASingularMatrix() {
    // The determinant is ad - bc.
    Tensor expected =
        tensor(new double[][] {{0, 0, 0, 1}, {0, 0, -1, 0}, {0, -1, 0, 0}, {1, 0, 0, 0}});
    for (Tensor a : new Tensor[] {tensor(2.0, 6.0, 1.0, 3.0), zeros(FLOAT64, 4)}) {
      Expect.close(expected, hessian(x -> Linalg.det(x.reshape(2, 2)), a), "at " + a);
    }
  }

  @Test
  void aSimpleEigenvectorHasAGradientBesideRepeatedValues() {
    Function<Tensor, Tensor> top = a -> Linalg.eigh(a).eigenvectors().get(":, -1");
    Tensor a = eye(FLOAT64, 4).add(1);
    assertDifferences(x -> signless(top.apply(x)), a);
  }

  @Test
  void aSimpleSingularVectorHasAGradientBesideRepeatedAndZeroValues() {
    for (Tensor a :
        new Tensor[] {diag(tensor(5.0, 2.0, 2.0)), ones(FLOAT64, 4, 3), ones(FLOAT64, 3, 4)}) {
      for (Extent extent : Extent.values()) {
        assertDifferences(x -> signless(Linalg.svd(x, extent).u().get(":, 0")), a);
        assertDifferences(x -> signless(Linalg.svd(x, extent).vh().get("0")), a);
      }
    }
  }

  @Test
  void theComplementOfAFullFactorisationHasAGradient() {
    Tensor a = rng(0).standardNormal(4, 3).cast(FLOAT64);
    assertDifferences(x -> signless(Linalg.svd(x).u().get(":, -1")), a);
    assertDifferences(x -> signless(Linalg.qr(x, Extent.FULL).q().get(":, -1")), a);
  }

  /** A function of a vector that does not depend on its sign. */
  private static Tensor signless(Tensor vector) {
    return vector.get("0").mul(vector.get("-1"));
  }

  private static void assertGradient(Tensor expected, Function<Tensor, Tensor> loss, Tensor a) {
    Expect.close(expected, grad(loss, a), "eager");
    Expect.close(expected, jit(grad(loss)).apply(a), "compiled");
  }

  private static void assertDifferences(Function<Tensor, Tensor> loss, Tensor a) {
    Tensor step = rng(7).standardNormal(a.shape()).cast(FLOAT64).mul(1e-6);
    double rise = loss.apply(a.add(step)).sub(loss.apply(a.sub(step))).item() / 2;
    assertThat(grad(loss, a).mul(step).sum().item()).isCloseTo(rise, within(1e-13));
    assertThat(jit(grad(loss)).apply(a).mul(step).sum().item()).isCloseTo(rise, within(1e-13));
  }
}
