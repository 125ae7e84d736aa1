package dev.balboa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.tensorflow.proto.TensorShapeProto;

class ShapeTest {
  private static final Shape UNKNOWN = Shape.unknown();
  private static final Shape CUBOID = Shape.of(2, 3, 4);

  @Test
  void factoriesAgree() {
    assertThat(Shape.scalar()).isEqualTo(Shape.of()).isEqualTo(Shape.unknown(0));
    assertThat(Shape.vector(3)).isEqualTo(Shape.of(3));
    assertThat(Shape.matrix(2, 3)).isEqualTo(Shape.of(2, 3));
    assertThat(Shape.unknown(2)).isEqualTo(Shape.of(-1, -1));
    assertThat(Shape.unknown(-1)).isEqualTo(UNKNOWN);
  }

  @Test
  void refusesNegativeSizesAndOverflow() {
    assertRefused(() -> Shape.of(2, -2), "negative size -2");
    assertRefused(() -> Shape.unknown(-2), "negative rank -2");
    assertRefused(() -> UNKNOWN.append(-2), "negative size -2");
    assertRefused(() -> Shape.of(1L << 32, 1L << 31), "too large");
    assertRefused(() -> Shape.of(0, 1L << 32, 1L << 32), "too large");
    assertRefused(() -> Shape.of(1L << 32, -1, 1L << 32), "too large");
    assertRefused(() -> Shape.of(1L << 62).append(2), "too large");
    assertRefused(() -> Shape.of(1L << 62, -1).mergeWith(Shape.of(-1, 2)), "too large");
  }

  @Test
  void countsElements() {
    assertThat(List.of(Shape.scalar(), CUBOID, Shape.of(3, 0), Shape.of(Long.MAX_VALUE, 1)))
        .allMatch(Shape::isFullyDefined)
        .map(Shape::numElements)
        .containsExactly(1L, 24L, 0L, Long.MAX_VALUE);
    assertThat(List.of(UNKNOWN, Shape.of(0, -1), Shape.of(-1, 0), Shape.of(-1, -1)))
        .noneMatch(Shape::isFullyDefined)
        .map(Shape::numElements)
        .containsOnly(-1L);
  }

  @Test
  void givesRankAndSizes() {
    assertThat(List.of(CUBOID.rank(), UNKNOWN.rank())).containsExactly(3, -1);
    assertThat(List.of(CUBOID.size(0), CUBOID.size(-1), CUBOID.size(-3), UNKNOWN.size(7)))
        .containsExactly(2L, 4L, 2L, -1L);
    assertThatIndexOutOfBoundsException().isThrownBy(() -> CUBOID.size(3));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> CUBOID.size(-4));
    assertRefused(UNKNOWN::toArray, "unknown rank");
  }

  @Test
  void sharesNoArray() {
    long[] sizes = {2, 3};
    Shape shape = Shape.of(sizes);
    sizes[0] = 9;
    shape.toArray()[1] = 9;
    assertThat(shape.toArray()).containsExactly(2, 3);
  }

  @Test
  void slices() {
    assertThat(CUBOID.slice(1, 3)).isEqualTo(Shape.of(3, 4));
    assertThat(CUBOID.slice(0, -1)).isEqualTo(Shape.of(2, 3));
    assertThat(CUBOID.slice(3, 3)).isEqualTo(Shape.scalar());
    assertThat(Shape.scalar().slice(0, 0)).isEqualTo(Shape.scalar());
    assertThat(CUBOID.slice(0, 3, 2)).isEqualTo(Shape.of(2, 4));
    assertThat(CUBOID.slice(2, 0, -1)).isEqualTo(Shape.of(4, 3));
    assertThat(CUBOID.slice(-1, -4, -1)).isEqualTo(Shape.of(4, 3, 2));
    assertThat(CUBOID.slice(2, 0, Integer.MIN_VALUE)).isEqualTo(Shape.of(4));
    assertThat(UNKNOWN.slice(1, 6, 2)).isEqualTo(Shape.unknown(3));
    assertThat(UNKNOWN.slice(-3, -1)).isEqualTo(Shape.unknown(2));
  }

  @Test
  void doesNotClampSlices() {
    assertRefused(() -> CUBOID.slice(0, 2, 0), "must not be 0");
    assertRefused(() -> CUBOID.slice(0, 4), "out of range");
    assertRefused(() -> CUBOID.slice(-4, 2), "out of range");
    assertRefused(() -> CUBOID.slice(3, 0, -1), "out of range");
    assertRefused(() -> CUBOID.slice(2, 1), "points away");
    assertRefused(() -> CUBOID.slice(0, 2, -1), "points away");
    assertRefused(() -> UNKNOWN.slice(2, 1), "points away");
    assertRefused(() -> UNKNOWN.slice(1, -1), "depends on the rank");
  }

  @Test
  void concatenates() {
    assertThat(Shape.of(2).append(-1)).isEqualTo(Shape.of(2, -1));
    assertThat(Shape.of(2).concatenateWith(Shape.of(3, 4))).isEqualTo(CUBOID);
    assertThat(
            List.of(
                UNKNOWN.append(1),
                UNKNOWN.concatenateWith(CUBOID),
                CUBOID.concatenateWith(UNKNOWN)))
        .containsOnly(UNKNOWN);
  }

  @Test
  void mergesCompatibleShapes() {
    assertThat(Shape.of(2, -1).mergeWith(Shape.of(-1, 3))).isEqualTo(Shape.of(2, 3));
    assertThat(UNKNOWN.mergeWith(Shape.of(2, -1))).isEqualTo(Shape.of(2, -1));
    assertRefused(() -> Shape.of(1).mergeWith(Shape.of(3)), "sizes differ");
    assertRefused(() -> Shape.of(-1).assertIsCompatibleWith(Shape.of(1, 1)), "ranks differ");
  }

  @Property(seed = "1", tries = 300)
  void compatibilityAndMergingAreSymmetric(@ForAll("shapes") Shape a, @ForAll("shapes") Shape b) {
    assertThat(a.isCompatibleWith(b)).isEqualTo(b.isCompatibleWith(a));
    if (a.isCompatibleWith(b)) {
      assertThat(a.mergeWith(b)).isEqualTo(b.mergeWith(a)).matches(a::isCompatibleWith);
    }
  }

  @Test
  void checksKnownRanks() {
    assertThat(CUBOID.withRank(3).withRankAtLeast(2).withRankAtLeast(3)).isSameAs(CUBOID);
    assertThatNoException().isThrownBy(() -> CUBOID.assertRankAtMost(3));
    assertThatNoException().isThrownBy(() -> CUBOID.assertSameRank(Shape.unknown(3)));
    assertRefused(() -> CUBOID.withRank(2), "must have rank 2");
    assertRefused(() -> CUBOID.withRankAtLeast(4), "at least 4");
    assertRefused(() -> CUBOID.assertRankAtMost(2), "at most 2");
    assertRefused(() -> CUBOID.assertSameRank(Shape.scalar()), "the rank of []");
  }

  @Test
  void anUnknownRankPassesEveryRankCheck() {
    assertThat(UNKNOWN.withRank(2)).isEqualTo(Shape.unknown(2));
    assertThat(UNKNOWN.withRankAtLeast(2)).isSameAs(UNKNOWN);
    assertThatNoException().isThrownBy(() -> UNKNOWN.assertRankAtMost(0));
    assertThatNoException().isThrownBy(() -> UNKNOWN.assertSameRank(CUBOID));
    assertThatNoException().isThrownBy(() -> CUBOID.assertSameRank(UNKNOWN));
  }

  @Test
  void assertsThatItIsFullyDefined() {
    assertThatNoException().isThrownBy(CUBOID::assertFullyDefined);
    assertRefused(Shape.of(2, -1)::assertFullyDefined, "[2, ?]");
    assertRefused(() -> UNKNOWN.assertFullyDefined("100% needed"), "100% needed");
  }

  @Test
  void reshapes() {
    Shape target = Shape.of(-1, 4);
    assertThat(CUBOID.reshape(target)).isEqualTo(Shape.of(6, 4));
    assertThat(target).isEqualTo(Shape.of(-1, 4));
    assertThat(CUBOID.reshape(Shape.of(24))).isEqualTo(Shape.of(24));
    assertThat(Shape.scalar().reshape(Shape.of(-1))).isEqualTo(Shape.of(1));
    assertThat(Shape.of(0, 3).reshape(target)).isEqualTo(Shape.of(0, 4));
    assertRefused(() -> CUBOID.reshape(Shape.of(-1, -1)), "only one");
    assertRefused(() -> CUBOID.reshape(Shape.of(25)), "24 and 25");
    assertRefused(() -> CUBOID.reshape(Shape.of(-1, 5)), "divide by 5");
    assertRefused(() -> Shape.of(0).reshape(Shape.of(-1, 0)), "beside a size of 0");
    assertRefused(() -> CUBOID.reshape(UNKNOWN), "rank is unknown");
    assertRefused(() -> target.reshape(CUBOID), "elements is unknown");
  }

  @Test
  void comparesAndPrintsByValue() {
    assertThat(Shape.of(2, -1))
        .isEqualTo(Shape.of(2, -1))
        .hasSameHashCodeAs(Shape.of(2, -1))
        .isNotEqualTo(Shape.of(2, 3))
        .hasToString("[2, ?]");
    assertThat(Shape.scalar()).isNotEqualTo(UNKNOWN).hasToString("[]");
    assertThat(UNKNOWN).hasToString("<unknown>");
  }

  @Property(seed = "1", tries = 100)
  void exchangesProtosWithTensorFlow(@ForAll("shapes") Shape shape) throws IOException {
    TensorShapeProto expected =
        shape.rank() < 0
            ? TensorShapeProto.newBuilder().setUnknownRank(true).build()
            : proto(shape.toArray()).build();
    assertThat(TensorShapeProto.parseFrom(shape.toProto())).isEqualTo(expected);
    assertThat(Shape.fromProto(expected.toByteArray())).isEqualTo(shape);
  }

  @Test
  void refusesBadProtos() {
    assertRefused(() -> Shape.fromProto(new byte[] {0x12, 0x05}), "not a TensorShapeProto");
    assertRefused(() -> Shape.fromProto(proto(-2).build().toByteArray()), "negative size");
    assertRefused(
        () -> Shape.fromProto(proto(2).setUnknownRank(true).build().toByteArray()), "no sizes");
  }

  @Test
  void worksWithoutProtobuf() throws Exception {
    URL[] ourClasses = {Shape.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(ourClasses, null)) {
      Class<?> isolated = loader.loadClass(Shape.class.getName());
      assertThat(isolated.getMethod("vector", long.class).invoke(null, 3)).hasToString("[3]");
    }
  }

  @Provide
  Arbitrary<Shape> shapes() {
    Arbitrary<Shape> ranked =
        Arbitraries.of(-1L, 0L, 2L, 1L << 31).array(long[].class).ofMaxSize(2).map(Shape::of);
    return Arbitraries.oneOf(ranked, ranked, ranked, Arbitraries.just(UNKNOWN));
  }

  private static TensorShapeProto.Builder proto(long... sizes) {
    TensorShapeProto.Builder message = TensorShapeProto.newBuilder();
    Arrays.stream(sizes).forEach(size -> message.addDimBuilder().setSize(size));
    return message;
  }

  private static void assertRefused(ThrowingCallable call, String reason) {
    assertThatExceptionOfType(InvalidShapeException.class)
        .isThrownBy(call)
        .withMessageContaining(reason);
  }

  @Test
  void refusesMoreThan64Axes() {
    Shape deepest = Shape.unknown(64);
    assertThat(deepest.rank()).isEqualTo(64);
    assertRefused(() -> Shape.of(new long[65]), "limit of 64 axes");
    assertRefused(() -> Shape.unknown(Integer.MAX_VALUE), "limit of 64 axes");
    assertRefused(() -> deepest.append(1), "limit of 64 axes");
    assertRefused(() -> Balboa.ones(1).get("None,".repeat(64)), "limit of 64 axes");
    TensorShapeProto.Builder message = TensorShapeProto.newBuilder();
    while (message.getDimCount() < 65) {
      message.addDimBuilder();
    }
    assertRefused(() -> Shape.fromProto(message.build().toByteArray()), "limit of 64 axes");
  }
}
