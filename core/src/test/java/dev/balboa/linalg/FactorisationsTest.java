package dev.balboa.linalg;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.linalg.Matrices;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Factors must rebuild their matrix within 100 n eps, however awkward it is. */
class FactorisationsTest {
  /** Sizes either side of a panel, of a group of reflections and of a symmetric update. */
  private static final long[][] SIZES = {
    {0, 0},
    {0, 3},
    {3, 0},
    {1, 1},
    {1, 40},
    {40, 1},
    {4, 4},
    {17, 17},
    {520, 18},
    {35, 70},
    {100, 100}
  };

  enum Kind {
    RANDOM,
    HILBERT,
    LOW_RANK,
    ONES,
    CHESSBOARD,
    ZERO,
    GRADED,
    HUGE,
    TINY
  }

  record Case(Kind kind, DType type, long rows, long columns) {
    Tensor matrix() {
      Rng random = rng(rows * 1000 + columns);
      Tensor noise = random.standardNormal(FLOAT64, rows, columns);
      Tensor distance = arange(rows).expandDims(1).add(arange(columns));
      double far = type == FLOAT32 ? 1e30 : 1e250;
      Tensor a =
          switch (kind) {
            case RANDOM -> noise;
            case HILBERT -> Balboa.div(1, distance.add(1));
            case LOW_RANK ->
                random
                    .standardNormal(FLOAT64, rows, 3)
                    .matmul(random.standardNormal(FLOAT64, 3, columns));
            case ONES -> Balboa.onesLike(noise);
            case CHESSBOARD -> distance.remainder(2);
            case ZERO -> zeros(rows, columns);
            case GRADED -> noise.mul(distance.mul(-Math.log(far) / (rows + columns + 1)).exp());
            case HUGE -> noise.mul(far);
            case TINY -> noise.div(far);
          };
      return a.cast(type);
    }

    double bound() {
      return 100 * Math.max(rows, columns) * (type == FLOAT32 ? Math.ulp(1f) : Math.ulp(1.0));
    }

    void assertRebuilds(Tensor expected, Tensor actual) {
      assertEquals(expected.shape(), actual.shape());
      assertThat(largest(wide(actual).sub(expected)))
          .isLessThanOrEqualTo(bound() * largest(expected));
    }

    void assertOrthonormal(Tensor columns) {
      Tensor gram = wide(columns).transpose().matmul(columns);
      assertRebuilds(Matrices.identityLike(gram), gram);
    }
  }

  static Stream<Case> cases() {
    List<Case> cases = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      for (long[] sizes : SIZES) {
        cases.add(new Case(kind, FLOAT32, sizes[0], sizes[1]));
        cases.add(new Case(kind, FLOAT64, sizes[0], sizes[1]));
      }
    }
    return cases.stream();
  }

  static Stream<Case> squareCases() {
    return cases().filter(c -> c.rows() == c.columns());
  }

  static Stream<Case> regularCases() {
    return Stream.concat(
        squareCases()
            .filter(c -> Set.of(Kind.RANDOM, Kind.GRADED, Kind.HUGE, Kind.TINY).contains(c.kind())),
        Stream.of(
            new Case(Kind.RANDOM, FLOAT32, 277, 277), new Case(Kind.RANDOM, FLOAT64, 277, 277)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void lu(Case c) {
    Tensor a = c.matrix();
    Lu f = Linalg.lu(a);
    c.assertRebuilds(a.take(f.permutation(), 0), wide(f.l()).matmul(f.u()));
    assertThat(largest(f.l())).isLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void qr(Case c) {
    Tensor a = c.matrix();
    for (Extent extent : extents(c)) {
      Qr f = Linalg.qr(a, extent);
      assertEquals(
          extent == Extent.FULL ? c.rows() : Math.min(c.rows(), c.columns()), f.q().size(1));
      c.assertRebuilds(a, wide(f.q()).matmul(f.r()));
      c.assertOrthonormal(f.q());
      assertEquals(0, largest(f.r().tril(-1)));
      assertTrue(f.r().diagonal().ge(0).all().toBooleanArray()[0]);
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void svd(Case c) {
    Tensor a = c.matrix();
    long k = Math.min(c.rows(), c.columns());
    for (Extent extent : extents(c)) {
      Svd f = Linalg.svd(a, extent);
      assertEquals(extent == Extent.FULL ? c.rows() : k, f.u().size(1));
      assertEquals(extent == Extent.FULL ? c.columns() : k, f.vh().size(0));
      c.assertRebuilds(a, wide(f.u().get(":, :" + k)).mul(f.s()).matmul(f.vh().get(":" + k)));
      c.assertOrthonormal(f.u());
      c.assertOrthonormal(f.vh().transpose());
      c.assertRebuilds(f.s(), Linalg.svdvals(a));
      assertThat(f.s().neg().add(0).toDoubleArray()).isSorted();
    }
  }

  @ParameterizedTest
  @MethodSource("squareCases")
  void eigh(Case c) {
    Tensor a = c.matrix().add(c.matrix().transpose());
    Eigh f = Linalg.eigh(a);
    Tensor v = wide(f.eigenvectors());
    c.assertRebuilds(a, v.mul(f.eigenvalues()).matmul(v.transpose()));
    c.assertOrthonormal(v);
    c.assertRebuilds(f.eigenvalues(), Linalg.eigvalsh(a));
    assertThat(f.eigenvalues().add(0).toDoubleArray()).isSorted();
  }

  /** The shift is just enough to keep a singular matrix definite through rounding. */
  @Tag("kernels")
  @ParameterizedTest
  @MethodSource("regularCases")
  void cholesky(Case c) {
    Tensor root = wide(c.matrix());
    double scale = Math.max(largest(root), Double.MIN_NORMAL);
    Tensor gram = root.div(scale).get(":, ::2").matmul(root.div(scale).get(":, ::2").transpose());
    Tensor a =
        gram.add(Matrices.identityLike(gram).mul(c.bound() * largest(gram)))
            .mul(scale)
            .cast(c.type());
    Tensor l = wide(Linalg.cholesky(a));
    c.assertRebuilds(a, l.matmul(l.transpose()));
    assertEquals(0, largest(l.triu(1)));
  }

  @Tag("kernels")
  @ParameterizedTest
  @MethodSource("regularCases")
  void solutionsLeaveSmallResiduals(Case c) {
    Tensor a = c.matrix();
    Tensor triangle = Linalg.qr(a).r();
    for (long sides : new long[] {1, 3, 70}) {
      Tensor x = rng(sides).standardNormal(c.type(), c.rows(), sides);
      assertSolves(c, a, x, b -> Linalg.solve(a, b));
      assertSolves(c, triangle, x, b -> Linalg.solveTriangular(triangle, b, Triangle.UPPER));
      Tensor lower = triangle.transpose();
      assertSolves(c, lower, x, b -> Linalg.solveTriangular(lower, b, Triangle.LOWER));
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void leastSquaresSolvesConsistentSystems(Case c) {
    Tensor a = c.matrix();
    Tensor x = rng(1).standardNormal(c.type(), c.columns(), 2);
    assertSolves(c, a, x, b -> Linalg.lstsq(a, b).solution());
  }

  private static void assertSolves(Case c, Tensor a, Tensor x, UnaryOperator<Tensor> solver) {
    Tensor b = a.matmul(x);
    c.assertRebuilds(b, wide(a).matmul(solver.apply(b)));
  }

  private static List<Extent> extents(Case c) {
    return c.rows() == c.columns() || c.rows() > 100
        ? List.of(Extent.REDUCED)
        : List.of(Extent.values());
  }

  private static Tensor wide(Tensor x) {
    return x.cast(FLOAT64);
  }

  /** Returns the largest magnitude, which is NaN if any element is. */
  private static double largest(Tensor x) {
    return x.shape().numElements() == 0 ? 0 : x.abs().max().item();
  }
}
