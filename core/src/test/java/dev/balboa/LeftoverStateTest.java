package dev.balboa;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.customGradient;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.jvp;
import static dev.balboa.Balboa.nameScope;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.graph.Context;
import dev.balboa.graph.XlaContext;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Transform;
import dev.balboa.internal.transform.state.VariableHolders;
import dev.balboa.internal.transform.trace.Recorder;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Whatever is thrown, and through whatever, the thread is afterwards as it was before. */
class LeftoverStateTest {
  /** Each takes a function from a scalar to a scalar, and gives another. */
  private static final Map<String, UnaryOperator<Function<Tensor, Tensor>>> WRAPPERS =
      Map.ofEntries(
          Map.entry("scope", f -> x -> scope(x, f)),
          Map.entry("grad", f -> grad(f)),
          Map.entry("jvp", f -> x -> jvp(f, x, x).value()),
          Map.entry("jit", f -> jit(f)),
          Map.entry("vmap", f -> x -> vmap(f).apply(x.reshape(1)).sum()),
          Map.entry("trace", f -> x -> trace(f, placeholder("x", FLOAT32)).apply(x)),
          Map.entry("nameScope", f -> x -> nameScope("inner", () -> f.apply(x))),
          Map.entry("cond", f -> x -> cond(x.gt(0), () -> f.apply(x), x::neg)),
          Map.entry("while", f -> x -> whileLoop(s -> s.lt(2), s -> f.apply(s).abs().add(2), x)),
          Map.entry(
              "scan", f -> x -> scan((s, _) -> new Scanned<>(f.apply(s), s), x, ones(2)).state()),
          Map.entry(
              "gradient rule",
              f ->
                  grad(customGradient(Tensor::neg, (Tensor x, Tensor _, Tensor _) -> f.apply(x)))));

  @Test
  void afterAFailureInAnyTwoTransforms() {
    WRAPPERS.forEach((outerName, outer) ->
        WRAPPERS.forEach((innerName, inner) -> {
          String nest = innerName + " in " + outerName;
          checkRecovery(nest, f -> outer.apply(inner.apply(f)));
        }));
  }

  private static void checkRecovery(String nest, UnaryOperator<Function<Tensor, Tensor>> wrap) {
    Error failure = new InternalError(nest);
    AtomicBoolean fails = new AtomicBoolean(true);
    Function<Tensor, Tensor> wrapped =
        wrap.apply(x -> {
          Tensor y = x.sin();
          if (fails.get()) {
            throw failure;
          }
          return y;
        });
    assertThatThrownBy(() -> wrapped.apply(tensor(1f)), nest).isSameAs(failure);
    assertNothingIsOpen(nest);

    fails.set(false);
    assertThat(wrapped.apply(tensor(1f)).item())
        .as(nest)
        .isEqualTo(wrap.apply(Tensor::sin).apply(tensor(1f)).item());
  }

  @Test
  void afterAFailureInAKernelThatAPlanOrALoopRuns() {
    Function<Tensor, Tensor> lookUp = x -> ones(50_000).take(x.mul(1e6).cast(DType.INT64)).mul(x);
    WRAPPERS.forEach((name, wrapper) -> {
      Function<Tensor, Tensor> compiled = jit(wrapper.apply(lookUp));
      assertThatThrownBy(() -> compiled.apply(tensor(1f)), name)
          .isInstanceOf(IndexOutOfBoundsException.class);
      assertNothingIsOpen(name);
    });
  }

  @Test
  void aTraceThatFailsAssignsNothingAndLeavesNoContext() {
    Variable total = variable(tensor(1f));
    Function<Tensor, Tensor> failing =
        x -> {
          total.assignAdd(x);
          XlaContext.create("cluster").enter();
          return x.get("0");
        };
    assertThatThrownBy(() -> trace(failing, placeholder("x", FLOAT32)))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertNothingIsOpen("trace");
    assertThat(total.value().item()).isEqualTo(1);
  }

  @Test
  void afterTheStackOverflows() {
    // What is first used at the stack's end could fail to initialise, as any Java class can.
    assertThat(grad((Tensor x) -> descend(x, 3), tensor(1f)).item()).isEqualTo(1);
    for (String name : List.of("scope", "grad", "jit")) {
      Function<Tensor, Tensor> endless = WRAPPERS.get(name).apply(x -> descend(x, -1));
      assertThatThrownBy(() -> endless.apply(tensor(1f))).isInstanceOf(StackOverflowError.class);
      assertNothingIsOpen(name);
    }
    assertThat(ones(1 << 20).add(1).sum().item()).isEqualTo(1 << 21);
  }

  private static Tensor descend(Tensor x, int depth) {
    return depth == 0 ? x : scope(() -> descend(x.add(ones(2000).sum()), depth - 1));
  }

  @Test
  void anInterruptChangesNoResultAndStaysSet() {
    List<Double> results = new ArrayList<>();
    Thread.currentThread().interrupt();
    try {
      Tensor a = ones(512, 512);
      results.add(scope(() -> a.matmul(a).mean()).item());
      results.add(jit((Tensor x) -> x.add(1).square().mean()).apply(a).item());
      results.add(
          Nn.conv2d(a.reshape(4, 64, 64, 16), ones(3, 3, 16, 8), Padding.VALID).max().item());
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(results).containsExactly(512.0, 4.0, 144.0);
  }

  private static void assertNothingIsOpen(String context) {
    assertThat(Scope.current()).as(context).isNull();
    assertThat(Recorder.current()).as(context).isNull();
    assertThat(Transform.floor()).as(context).isNull();
    assertThat(VariableHolders.isOutermost()).as(context).isTrue();
    assertThat(Context.current()).as(context).isEmpty();
  }
}
