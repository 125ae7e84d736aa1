package dev.balboa;

import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.COMPLEX128;
import static dev.balboa.DType.COMPLEX64;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Expect.near;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.graph.Graph;
import dev.balboa.io.Csv;
import dev.balboa.io.Npy;
import dev.balboa.io.Safetensors;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the op table does not show of complex tensors. Values are NumPy's and PyTorch's. */
class ComplexTest {
  private static final double ACOSH_2 = 1.3169578969248166;
  private static final double ATANH_HALF = 0.5493061443340549;
  private static final Tensor Z =
      complex(
          tensor(new double[][] {{1, -0.5}, {0, 0}}), tensor(new double[][] {{2, -3.25}, {0, 10}}));

  @Test
  void theSignOfZeroPicksTheSideOfABranchCut() {
    Tensor left = complex(tensor(-2.0), tensor(0.0, -0.0));
    near(parts(left.sqrt()), 1e-15, 0, Math.sqrt(2), 0, -Math.sqrt(2));
    near(parts(left.log()), 1e-15, Math.log(2), Math.PI, Math.log(2), -Math.PI);
    near(parts(left.asin()), 1e-15, -Math.PI / 2, ACOSH_2, -Math.PI / 2, -ACOSH_2);
    near(parts(left.acos()), 1e-15, Math.PI, -ACOSH_2, Math.PI, ACOSH_2);
    near(parts(left.acosh()), 1e-15, ACOSH_2, Math.PI, ACOSH_2, -Math.PI);
    near(parts(left.atanh()), 1e-15, -ATANH_HALF, Math.PI / 2, -ATANH_HALF, -Math.PI / 2);
    Tensor above = complex(tensor(0.0, -0.0), tensor(2.0));
    near(parts(above.asinh()), 1e-15, ACOSH_2, Math.PI / 2, -ACOSH_2, Math.PI / 2);
    near(parts(above.atan()), 1e-15, Math.PI / 2, ATANH_HALF, -Math.PI / 2, ATANH_HALF);
  }

  @Test
  void hugeAndTinyPartsDoNotOverflow() {
    near(parts(complex(3e300, 4e300).div(complex(4e300, 3e300))), 1e-15, 0.96, 0.28);
    near(complex(3e-300, 4e-300).abs(), 1e-15, 5e-300);
    near(parts(complex(1e-20, 1e-20).log1p()), 1e-15, 1e-20, 1e-20);
    near(parts(complex(800.0, 1.0).tanh()), 1e-15, 1, 0);
  }

  @Test
  void typesPromoteByTheirParts() {
    assertEquals(COMPLEX64, complex(1f, 2f).mul(2.5).dtype());
    assertEquals(COMPLEX128, complex(1f, 2f).add(ones(FLOAT64, 2)).dtype());
    assertEquals(FLOAT32, ones(COMPLEX64, 2).abs().dtype());
    assertEquals(COMPLEX128, zerosLike(Z).dtype());
  }

  @Test
  void theGradientOfARealLossIsPyTorchs() {
    Function<Tensor, Tensor> loss = z -> z.exp().mul(z).real();
    near(parts(grad(loss, complex(1.0, 2.0))), 1e-14, -7.205862111523264, -2.6810445764960105);
    near(
        parts(jit((Tensor z) -> grad(loss, z)).apply(complex(1.0, 2.0))),
        1e-14,
        -7.205862111523264,
        -2.6810445764960105);
    within(1e-14, Z.mul(2), grad((Tensor z) -> z.abs().square().sum(), Z));
  }

  @Test
  void everyTransformAndLoopCarriesThem() {
    within(1e-13, Z.square(), vmap((Tensor row) -> row.mul(row)).apply(Z));
    within(0, Z.conj(), jit((Tensor z) -> cond(z.real().sum().gt(0), z::conj, z::neg)).apply(Z));
    Tensor doubled =
        jit((Tensor z) -> whileLoop(w -> w.abs().max().lt(50), w -> w.mul(2), z)).apply(Z);
    within(0, Z.mul(8), doubled);
  }

  @Test
  void anExportTakesAndGivesComplexTensors() throws IOException {
    Graph graph =
        trace((Tensor z) -> z.mul(z.conj().add(1)), placeholder("z", COMPLEX128, -1, 2)).graph();
    Graph loaded = GraphFiles.read(GraphFiles.toBytes(graph));
    within(
        1e-13, Z.abs().square().add(Z), loaded.run(Map.of("z", Z), List.of("output")).getFirst());
  }

  @Test
  void theyPrintAsInNumPy() {
    assertThat(Z.toString()).endsWith("[[ 1.  +2.j   -0.5 -3.25j]\n [ 0.  +0.j    0. +10.j  ]]");
  }

  @Test
  void filesKeepThem(@TempDir Path folder) throws IOException {
    Npy.write(folder.resolve("z.npy"), Z.transpose());
    within(0, Z.transpose(), Npy.read(folder.resolve("z.npy")));
    Safetensors.write(folder.resolve("z.safetensors"), Map.of("z", Z.cast(COMPLEX64)));
    within(0, Z, Safetensors.read(folder.resolve("z.safetensors")).get("z"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Csv.write(folder.resolve("z.csv"), Z))
        .withMessageContaining("real()");
  }

  @Test
  void whatWouldDropAPartOrNeedsAnOrderIsRefused() {
    List<Runnable> calls =
        List.of(() -> Z.cast(FLOAT64), Z::toDoubleArray, Z::max, Z::sort, () -> Z.lt(1), Z::floor);
    calls.forEach(call ->
        assertThatIllegalArgumentException()
            .isThrownBy(call::run)
            .withMessageContaining("complex128"));
  }

  private static Tensor parts(Tensor z) {
    return stack(List.of(z.real(), z.imag()), -1);
  }
}
