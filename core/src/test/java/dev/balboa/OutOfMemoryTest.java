package dev.balboa;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated // The limit holds for the whole JVM.
@Tag("full")
class OutOfMemoryTest {
  private static final long MEGABYTE = 1 << 20;

  private final long usualLimit = nativeMemoryLimit();

  @AfterEach
  void restoreTheLimit() {
    setNativeMemoryLimit(usualLimit);
  }

  @Test
  void aSizePastTheMachinesIsNamedUnderEveryTransform() {
    Function<Tensor, Tensor> huge = x -> x.broadcastTo(1L << 40).add(arange(1L << 40)).sin().sum();
    List<Function<Tensor, Tensor>> ways =
        List.of(
            huge,
            x -> scope(x, huge),
            grad(huge),
            jit(huge),
            x -> vmap(huge).apply(x.reshape(1)),
            x -> trace(huge, placeholder("x", FLOAT32)).apply(x));
    for (Function<Tensor, Tensor> way : ways) {
      assertThatThrownBy(() -> way.apply(tensor(1f)))
          .isInstanceOf(OutOfMemoryError.class)
          .hasMessageContaining(8 * (1L << 40) + " bytes");
      assertThat(grad((Tensor x) -> x.square().sum(), ones(5000)).sum().item()).isEqualTo(10_000);
    }
  }

  @Test
  void aModelThatFitsOnlyOnceIsNotPackedAsWell() {
    allowMore(100 * MEGABYTE);
    List<Tensor> layers =
        IntStream.range(0, 16).mapToObj(i -> ones(1024, 1024).mul(i).copy()).toList();
    var model =
        jit((Tensor x) ->
            layers.stream().map(w -> x.matmul(w).max()).reduce(Tensor::add).orElseThrow());
    for (int call = 0; call < 3; call++) {
      assertThat(model.apply(ones(4, 1024)).item()).isEqualTo(1024 * 120);
    }
  }

  @Test
  void theLimitCountsWhatIsReachable() {
    allowMore(100 * MEGABYTE);
    Tensor first = filled(60 * MEGABYTE);
    assertThatThrownBy(() -> filled(60 * MEGABYTE))
        .isInstanceOf(OutOfMemoryError.class)
        .hasMessageContainingAll(60 * MEGABYTE + " bytes", nativeMemoryLimit() + " bytes");
    for (long size = 20; size < 28; size += 2) {
      assertThat(filled(size * MEGABYTE).max().item()).isEqualTo(1);
      assertThat(info().nativeBytesInUse() + info().nativeBytesIdle())
          .isLessThanOrEqualTo(nativeMemoryLimit());
    }
    assertThat(first.min().item()).isEqualTo(1);
  }

  @Test
  void aPlanThatNeverFittedLeavesItsVariablesAlone() {
    Variable total = variable(zeros(5000));
    Function<Tensor, Tensor> step = jit(countThen(total, x -> x.add(x.transpose())));
    var _ = step.apply(ones(2, 1));
    assertThatThrownBy(() -> step.apply(ones(1, 1).broadcastTo(1 << 20, 1)))
        .isInstanceOf(OutOfMemoryError.class);
    assertThat(total.value().toFloatArray()).containsOnly(1);
  }

  @Test
  void aHalfUpdatedVariableRefusesToBeRead() {
    Variable total = variable("total", zeros(5000));
    Function<Tensor, Tensor> step = jit(countThen(total, x -> x.add(x.transpose())));
    Tensor column = ones(3000, 1);
    scope(() -> step.apply(column).sum().item());
    allowMore(10 * MEGABYTE);
    assertThatThrownBy(() -> step.apply(column)).isInstanceOf(OutOfMemoryError.class);
    assertThatIllegalStateException()
        .isThrownBy(total::value)
        .withMessageContainingAll("\"total\"", "out of memory");
    total.assign(ones(5000));
    assertThat(total.value().sum().item()).isEqualTo(5000);
  }

  private static Function<Tensor, Tensor> countThen(Variable total, UnaryOperator<Tensor> work) {
    return x -> {
      total.assignAdd(tensor(1f));
      return work.apply(x);
    };
  }

  private static Tensor filled(long bytes) {
    return tensor(1f).broadcastTo(bytes / Float.BYTES).copy();
  }

  /** A refusal that collects first leaves only the reachable tensors to be counted. */
  private static void allowMore(long bytes) {
    long size = 1 << 20;
    setNativeMemoryLimit(2 * size);
    assertThatThrownBy(() -> List.of(filled(size), filled(size), filled(size)))
        .isInstanceOf(OutOfMemoryError.class);
    setNativeMemoryLimit(info().nativeBytesInUse() + bytes);
  }
}
