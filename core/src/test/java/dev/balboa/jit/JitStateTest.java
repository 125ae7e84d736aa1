package dev.balboa.jit;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.Index;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.testing.Expect;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Variables and generators in compiled functions. */
class JitStateTest {
  private static final int TOKENS = 6;

  private final Variable cache = variable(zeros(2, TOKENS, 512));

  @Test
  void drawsAndAssignsAsEagerCallsDo() {
    Rng compiledRng = rng(7);
    Rng eagerRng = rng(7);
    Variable total = variable(zeros(3));
    var f =
        jit((Tensor x) -> {
          total.assignAdd(x);
          return compiledRng.standardNormal(3).add(total.value());
        });
    for (int call = 1; call <= 3; call++) {
      Expect.close(eagerRng.standardNormal(3).add(call), f.apply(ones(3)), "call " + call);
    }
    assertThat(grad((Tensor x) -> f.apply(x).sum(), ones(3)).sum().item()).isZero();
    assertThat(total.value().sum().item()).isEqualTo(12);
  }

  static Stream<BinaryOperator<Tensor>> cacheUpdates() {
    return Stream.of(
        (old, at) -> old.at(Index.all(), Index.window(at, 1)).set(at.add(1).cast(FLOAT32)),
        (old, at) -> old.at(Index.all(), Index.at(at)).add(at.add(1).cast(FLOAT32)),
        (old, at) -> where(arange(TOKENS).reshape(-1, 1).eq(at), at.add(1).cast(FLOAT32), old));
  }

  @ParameterizedTest
  @MethodSource("cacheUpdates")
  void anUnsharedVariableIsUpdatedInPlace(BinaryOperator<Tensor> update) {
    var decode = decoder(update);
    assertThat(decode.apply(tensor(0L)).item()).isEqualTo(1024);
    Storage storage = storage();
    for (long token = 1; token < TOKENS; token++) {
      assertThat(decode.apply(tensor(token)).item()).isEqualTo(512.0 * (token + 1) * (token + 2));
      assertThat(storage()).isSameAs(storage);
    }
  }

  @ParameterizedTest
  @MethodSource("cacheUpdates")
  void aValueThatWasReadNeverChanges(BinaryOperator<Tensor> update) {
    var decode = decoder(update);
    var peek =
        jit((Tensor at) -> {
          cache.update(old -> update.apply(old, at));
          return cache.value().get("0");
        });
    Tensor initial = cache.value();
    var _ = decode.apply(tensor(0L));
    Tensor read = cache.value();
    Tensor returned = peek.apply(tensor(1L));
    assertThat(decode.apply(tensor(2L)).item()).isEqualTo(6 * 1024);
    assertThat(decode.apply(tensor(3L)).item()).isEqualTo(10 * 1024);
    assertThat(initial.sum().item()).isZero();
    assertThat(read.sum().item()).isEqualTo(1024);
    assertThat(returned.sum().item()).isEqualTo(3 * 512);
  }

  @ParameterizedTest
  @MethodSource("cacheUpdates")
  void aCallThatFailsAssignsNothing(BinaryOperator<Tensor> update) {
    var f =
        jit((Tensor at) -> {
          cache.update(old -> update.apply(old, at));
          return cache.value().sum(0, 2).take(at.mul(3), 0);
        });
    var _ = f.apply(tensor(0L));
    assertThatThrownBy(() -> f.apply(tensor(2L))).isInstanceOf(IndexOutOfBoundsException.class);
    var _ = f.apply(tensor(1L));
    Expect.exactly(cache.value().max(0, 2), FLOAT32, Shape.of(TOKENS), 1, 2, 0, 0, 0, 0);
  }

  @Test
  void twoVariablesWithOneValuePartWays() {
    Variable other = variable(zeros(2, TOKENS, 512));
    var both =
        jit((Tensor x) -> {
          cache.assignAdd(x);
          other.assign(cache.value());
          return x;
        });
    var decode = decoder((old, _) -> old.add(1));
    var _ = both.apply(ones());
    var _ = decode.apply(tensor(0L));
    assertThat(other.value().max().item()).isEqualTo(1);
    assertThat(cache.value().min().item()).isEqualTo(2);
  }

  @Test
  void aLoopUpdatesItsOwnCopyOfTheFirstState() {
    record State(Tensor at, Tensor rows) {}
    var fill =
        jit((Tensor rows) ->
            whileLoop(
                    s -> s.at().lt(TOKENS),
                    s -> new State(s.at().add(1), s.rows().at(Index.at(s.at())).add(1)),
                    new State(tensor(0L), rows))
                .rows());
    Tensor first = ones(TOKENS, 2000);
    assertThat(fill.apply(first).sum().item()).isEqualTo(TOKENS * 4000);
    assertThat(first.max().item()).isEqualTo(1);
  }

  @Test
  void readersOnOtherThreadsSeeWholeValues() {
    var increment = decoder((old, _) -> old.add(1));
    assertThat(IntStream.range(0, 2000).parallel())
        .allMatch(i -> {
          var _ = increment.apply(tensor(0L));
          Tensor seen = i % 3 == 0 ? cache.value() : zeros(1);
          return seen.min().item() == seen.max().item();
        });
    assertThat(cache.value().min().item()).isEqualTo(2000);
  }

  private Function<Tensor, Tensor> decoder(BinaryOperator<Tensor> update) {
    return jit(at -> {
      cache.update(old -> update.apply(old, at));
      return cache.value().sum();
    });
  }

  private Storage storage() {
    return ((VariableCell) cache).unshared().storage();
  }
}
