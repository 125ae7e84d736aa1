package dev.balboa.linalg;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.rng;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The kinds of matrix that LAPACK's own test suite generates (LAPACK Working Note 41), judged as it
 * judges them: each residual, divided by the norm, the size and epsilon, is below a small
 * threshold.
 */
@Tag("kernels")
@Tag("full")
class LapackMatricesTest {
  private static final double THRESHOLD = 30;

  /** How the singular values run from 1 down to 1 / condition: the modes of {@code xLATMS}. */
  enum Mode {
    ONE_LARGE,
    ONE_SMALL,
    GEOMETRIC,
    ARITHMETIC,
    LOG_UNIFORM,
    EQUAL,
    ZERO;

    Tensor values(int n, double condition) {
      Tensor place = linspace(FLOAT64, 0, 1, n);
      Tensor power =
          switch (this) {
            case ONE_LARGE -> place.gt(0).cast(FLOAT64);
            case ONE_SMALL -> place.eq(1).cast(FLOAT64);
            case GEOMETRIC -> place;
            case ARITHMETIC ->
                place.mul(1 / condition - 1).add(1).log().div(-Math.log(condition)).minimum(1);
            case LOG_UNIFORM -> rng(n).random(FLOAT64, n).sort();
            case EQUAL -> place.mul(0);
            case ZERO -> place.add(Double.POSITIVE_INFINITY);
          };
      return power.mul(-Math.log(condition)).exp();
    }
  }

  enum Scale {
    ONE,
    NEAR_OVERFLOW,
    NEAR_UNDERFLOW
  }

  record Case(Mode mode, Scale scale, DType type, int n) {
    double epsilon() {
      return type == FLOAT32 ? Math.ulp(1f) : Math.ulp(1.0);
    }

    double norm() {
      double far = epsilon() / (type == FLOAT32 ? Float.MIN_NORMAL : Double.MIN_NORMAL) / 4;
      return scale == Scale.ONE ? 1 : scale == Scale.NEAR_OVERFLOW ? far : 1 / far;
    }

    /** Returns the matrix with these singular values or eigenvalues, times the norm. */
    Tensor matrix(Tensor left, Tensor values, Tensor right) {
      return left.mul(values).matmul(right.transpose()).mul(norm()).cast(type);
    }

    Tensor unscaled(Tensor x) {
      return x.cast(FLOAT64).div(norm());
    }

    void assertNear(Tensor expected, Tensor actual) {
      assertThat(actual.cast(FLOAT64).sub(expected).abs().max().item() / n / epsilon())
          .isLessThan(THRESHOLD);
    }

    void assertOrthonormal(Tensor columns) {
      assertNear(eye(FLOAT64, columns.size(1)), columns.cast(FLOAT64).transpose().matmul(columns));
    }
  }

  static List<Case> cases() {
    List<Case> cases = new ArrayList<>();
    for (Mode mode : Mode.values()) {
      for (Scale scale : Scale.values()) {
        // Past 25 LAPACK divides and conquers, and past 128 it works in blocks.
        for (int n : scale == Scale.ONE ? List.of(2, 5, 30, 140) : List.of(3, 40)) {
          cases.add(new Case(mode, scale, FLOAT32, n));
          cases.add(new Case(mode, scale, FLOAT64, n));
        }
      }
    }
    return cases;
  }

  /** Returns orthonormal columns that owe nothing to a factorisation: a few reflections of I. */
  private static Tensor orthonormal(long seed, int rows, int columns) {
    Rng random = rng(seed);
    Tensor q = eye(FLOAT64, rows, columns, 0);
    for (int i = 0; i < 6; i++) {
      Tensor v = random.standardNormal(FLOAT64, rows, 1);
      q = q.sub(v.matmul(v.transpose().matmul(q)).mul(2).div(v.square().sum()));
    }
    return q;
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theSvdAndQrFindWhatTheMatrixWasMadeOf(Case c) {
    Tensor values = c.mode().values(c.n(), 1 / c.epsilon());
    for (int rows : List.of(c.n(), 2 * c.n() + 1)) {
      Tensor a = c.matrix(orthonormal(1, rows, c.n()), values, orthonormal(2, c.n(), c.n()));
      c.assertNear(values, c.unscaled(Linalg.svdvals(a.transpose())));
      Svd svd = Linalg.svd(a, Extent.REDUCED);
      c.assertNear(values, c.unscaled(svd.s()));
      c.assertNear(c.unscaled(a), c.unscaled(svd.s()).mul(svd.u()).matmul(svd.vh()));
      c.assertOrthonormal(svd.u());
      c.assertOrthonormal(svd.vh());
      Qr qr = Linalg.qr(a);
      c.assertNear(c.unscaled(a), qr.q().matmul(c.unscaled(qr.r())));
      c.assertOrthonormal(qr.q());
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void eighFindsEigenvaluesOfBothSigns(Case c) {
    Tensor signs = arange(c.n()).remainder(2).mul(2).sub(1);
    Tensor values = c.mode().values(c.n(), 1 / c.epsilon()).mul(signs);
    for (Tensor q : List.of(orthonormal(3, c.n(), c.n()), eye(FLOAT64, c.n()))) {
      Tensor a = c.matrix(q, values, q);
      c.assertNear(values.sort(), c.unscaled(Linalg.eigvalsh(a)));
      assertEigh(c, a);
    }
  }

  private static void assertEigh(Case c, Tensor a) {
    Eigh eigh = Linalg.eigh(a);
    Tensor vectors = eigh.eigenvectors();
    c.assertNear(
        c.unscaled(a), c.unscaled(eigh.eigenvalues()).mul(vectors).matmul(vectors.transpose()));
    c.assertOrthonormal(vectors);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void solversAreBackwardStable(Case c) {
    // The zero matrix gets 1 on its diagonal, and the others hardly change.
    double floor = c.mode() == Mode.ZERO ? 1 : 0;
    Tensor values = c.mode().values(c.n(), Math.sqrt(0.1 / c.epsilon())).add(floor);
    Tensor q = orthonormal(4, c.n(), c.n());
    Tensor a = c.matrix(orthonormal(5, c.n(), c.n()), values, q);
    Tensor b = a.matmul(orthonormal(6, c.n(), 2).cast(c.type()));
    c.assertNear(c.unscaled(b), c.unscaled(a).matmul(Linalg.solve(a, b)));
    c.assertNear(c.unscaled(b), c.unscaled(a).matmul(Linalg.lstsq(a, b).solution()));
    Tensor definite = c.matrix(q, values, q);
    Tensor root = Linalg.cholesky(definite).cast(FLOAT64).div(Math.sqrt(c.norm()));
    c.assertNear(c.unscaled(definite), root.matmul(root.transpose()));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 35, 69})
  void aZeroColumnIsFactorisedButNotSolved(int column) {
    Case c = new Case(Mode.EQUAL, Scale.ONE, FLOAT64, 70);
    Tensor a = orthonormal(7, 70, 70).mul(arange(70).ne(column));
    Lu lu = Linalg.lu(a);
    c.assertNear(a.take(lu.permutation(), 0), lu.l().matmul(lu.u()));
    assertThat(Linalg.det(a).item()).isZero();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Linalg.inv(a))
        .withMessageContaining("singular");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Linalg.cholesky(a.transpose().matmul(a)))
        .withMessageContaining("definite");
  }

  /** Their eigenvalues come in clusters that agree to many digits. */
  @Test
  void gluedWilkinsonMatricesGetOrthogonalVectors() {
    int n = 5 * 21;
    Tensor place = arange(n).remainder(21);
    Tensor beside = eye(FLOAT64, n, n, 1).mul(place.gt(0).cast(FLOAT64).maximum(1e-8));
    Tensor a = eye(FLOAT64, n).mul(place.sub(10).abs()).add(beside).add(beside.transpose());
    assertEigh(new Case(Mode.EQUAL, Scale.ONE, FLOAT64, n), a.div(11));
  }

  /** Native code that overflows a stack ends the process. */
  @Test
  void factorisationsFitSmallStacksAndVirtualThreads() throws Exception {
    for (Thread.Builder threads :
        List.of(Thread.ofPlatform().stackSize(160 << 10), Thread.ofVirtual())) {
      try (ExecutorService executor = Executors.newThreadPerTaskExecutor(threads.factory())) {
        for (DType type : List.of(FLOAT32, FLOAT64)) {
          Case c = new Case(Mode.GEOMETRIC, Scale.ONE, type, 300);
          executor
              .submit(() -> {
                theSvdAndQrFindWhatTheMatrixWasMadeOf(c);
                eighFindsEigenvaluesOfBothSigns(c);
                solversAreBackwardStable(c);
              })
              .get();
        }
      }
    }
  }
}
