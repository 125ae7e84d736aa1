package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.transform.state.VariableHolders;
import dev.balboa.onnx.nodes.OnnxNode;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** A node that draws. It has a generator of its own, and ONNX leaves the stream to each runtime. */
final class RandomOps implements Operator {
  static final Set<String> OPS =
      Set.of(
          "Dropout",
          "Bernoulli",
          "Multinomial",
          "RandomNormal",
          "RandomNormalLike",
          "RandomUniform",
          "RandomUniformLike");

  private final Rng rng;

  RandomOps(OnnxNode node) {
    long seed =
        node.attributes().get("seed") instanceof Number given
            ? Double.doubleToLongBits(given.doubleValue())
            : ThreadLocalRandom.current().nextLong();
    this.rng = VariableHolders.outside(() -> Balboa.rng(seed));
  }

  @Override
  public List<Tensor> apply(Call call) {
    if (call.node().op().equals("Dropout")) {
      return dropout(call);
    }
    if (call.node().op().equals("Multinomial")) {
      Tensor logits = Inputs.ranked(call.x(), 2, 2).expandDims(1);
      return List.of(
          rng.categorical(logits.repeat(call.integer("sample_size", 1), 1))
              .cast(call.type("dtype", INT32)));
    }
    Tensor sizes = call.has(0) ? call.x().shapeTensor() : Sizes.vector(call.integers("shape"));
    DType type = call.type("dtype", call.has(0) ? call.x().dtype() : FLOAT32);
    double low = call.real("low", 0);
    Tensor drawn =
        switch (call.node().op()) {
          case "Bernoulli" -> rng.bernoulli(call.x());
          case "RandomNormal", "RandomNormalLike" ->
              rng.standardNormal(type, sizes).mul(call.real("scale", 1)).add(call.real("mean", 0));
          default -> rng.random(type, sizes).mul(call.real("high", 1) - low).add(low);
        };
    return List.of(drawn.cast(type));
  }

  private List<Tensor> dropout(Call call) {
    Tensor x = call.x();
    Tensor isTraining = call.has(2) ? Inputs.single(call.input(2)) : tensor(false);
    if (isTraining instanceof Dense && isTraining.item() == 0) {
      return call.wants(1)
          ? List.of(x, ones(call.isSince(10) ? BOOL : x.dtype(), x.shapeTensor()))
          : List.of(x);
    }
    Tensor ratio =
        where(
            isTraining, call.has(1) ? Inputs.single(call.input(1)).cast(FLOAT32) : tensor(0.5f), 0);
    Tensor kept = rng.random(FLOAT32, x.shapeTensor()).ge(ratio);
    return List.of(where(kept, x.div(sub(1, ratio)), 0).cast(x.dtype()), kept);
  }
}
