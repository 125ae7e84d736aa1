package dev.balboa;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Expect.near;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.io.Checkpoints;
import dev.balboa.io.Safetensors;
import dev.balboa.nn.Adam;
import dev.balboa.nn.OptimizerState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FixedTest {
  record Scaled(
      Tensor weight,
      @Fixed double gain,
      @Fixed UnaryOperator<Tensor> activation,
      @Fixed Tensor shift) {
    Tensor total() {
      return activation.apply(weight).mul(gain).add(shift).sum();
    }
  }

  record Picked(Tensor values, @Fixed List<Long> rows) {}

  private static Scaled scaled(double gain) {
    return new Scaled(tensor(1.0, 2.0), gain, Tensor::square, ones(FLOAT64, 2000).get(":2"));
  }

  @Test
  void itPassesThroughEveryTransform() {
    Scaled model = scaled(3);
    Scaled gradient = grad(Scaled::total, model);
    near(gradient.weight(), 0, 6, 12);
    assertThat(gradient.shift()).isSameAs(model.shift());
    assertEquals(List.of("weight"), Trees.paths(model));
    near(vmap(Scaled::total).apply(model), 0, 8, 26);
    near(
        trace(Scaled::total, Trees.map(x -> placeholder("x", FLOAT64, -1), model)).apply(model),
        0,
        17);
    near(
        jit((Scaled start) ->
                whileLoop(m -> m.total().lt(99), m -> Trees.map(x -> x.mul(2), m), start))
            .apply(model)
            .weight(),
        0,
        4,
        8);
  }

  @Test
  void itIsPartOfJitsKey() {
    Function<Scaled, Tensor> total = jit(Scaled::total);
    Scaled model = scaled(1);
    near(total.apply(model), 0, 7);
    near(total.apply(new Scaled(model.weight(), 2, model.activation(), model.shift())), 0, 12);
    near(total.apply(new Scaled(model.weight(), 1, Tensor::neg, model.shift())), 0, -1);
    Picked picked = new Picked(tensor(5.0, 6.0), new ArrayList<>(List.of(0L)));
    Function<Picked, Tensor> pick = jit(p -> p.values().get(p.rows().getFirst()));
    near(pick.apply(picked), 0, 5);
    picked.rows().set(0, 1L);
    near(pick.apply(picked), 0, 6);
  }

  @Test
  void itsTensorsOutliveAScope() {
    near(scope(() -> scaled(1)).total(), 0, 7);
  }

  @Test
  void aCheckpointHoldsItsTensorsOnce(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("a");
    Scaled model = scaled(1);
    Checkpoints.save(file, Adam.of(1).init(model));
    assertThat(Safetensors.read(file).keySet())
        .filteredOn(key -> !key.matches(".*(weight|step)"))
        .containsExactly("params/shift");
    OptimizerState<Scaled> state =
        Checkpoints.restore(
            file,
            Adam.of(1).init(new Scaled(model.weight(), 2, Tensor::square, zeros(FLOAT64, 2))));
    near(state.params().total(), 0, 12);
    near(
        Adam.of(1).update(state, grad(Scaled::total, state.params())).params().weight().round(),
        0,
        0,
        1);
  }
}
