package dev.balboa;

import static dev.balboa.Balboa.customGradient;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.gradWithAux;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.variable;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.testing.Expect;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An eager {@code grad} releases what it made on the way forward, and nothing that gets out. */
class GradIntermediatesTest {
  private final Tensor x = linspace(-1, 1, 1 << 16);

  @Test
  void whatGetsOutStaysUsable() {
    List<Tensor> kept = new ArrayList<>();
    Variable last = variable(x);
    var result =
        gradWithAux(
            (Tensor p) -> {
              kept.add(stopGradient(p.sin().get("::2")));
              last.assign(p.cos());
              Tensor tanh =
                  customGradient(
                          Tensor::tanh,
                          (Tensor in, Tensor out, Tensor g) -> {
                            kept.addAll(List.of(in, out));
                            return g;
                          })
                      .apply(p.mul(2));
              Tensor exp = scope(() -> p.exp());
              return new WithAux<>(exp.add(tanh).sum(), exp.reshape(-1, 2));
            },
            x);

    Expect.close(x.exp().add(2), result.grad(), "gradient");
    Expect.close(x.exp().reshape(-1, 2), result.aux(), "aux");
    Expect.close(x.cos(), last.value(), "variable");
    Expect.close(x.sin().get("::2"), kept.get(0), "stopped");
    Expect.close(x.mul(2), kept.get(1), "a rule's input");
    Expect.close(x.mul(2).tanh(), kept.get(2), "a rule's output");
  }

  @Test
  void theRestIsReleasedWithNoScope() {
    List<Storage> made = new ArrayList<>();
    Tensor gradient =
        grad(
            p -> {
              Tensor square = p.square();
              Scopes.addStorage(square, made);
              return square.reshape(-1, 4).mul(3).sum();
            },
            x);

    assertThat(made.getFirst().claim()).isFalse();
    Expect.close(x.mul(6), gradient, "gradient");
  }
}
