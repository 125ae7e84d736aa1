package dev.balboa.layers;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.withDefaultFloat;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.testing.Expect.near;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Trees;
import dev.balboa.internal.files.Float8;
import dev.balboa.io.Safetensors;
import dev.balboa.nn.Activations;
import dev.balboa.nn.ConvOptions;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.tensorflow.proto.GraphDef;

/** Holds each layer against PyTorch's, whose values {@code make_layers.py} records. */
class LayersTest {
  private static final Map<String, Function<Rng, Layer>> LAYERS =
      Map.ofEntries(
          Map.entry("linear", r -> Linear.of(r, 8, 8)),
          Map.entry("embedding", r -> Embedding.of(r, 7, 3)),
          Map.entry(
              "conv1d", r -> Conv.of(r, 8, 4, ConvOptions.padded(0).dilations(2), 2).withoutBias()),
          Map.entry(
              "conv2d", r -> Conv.of(r, 4, 6, ConvOptions.padded(1).strides(2).groups(2), 3, 2)),
          Map.entry("conv3d", r -> Conv.of(r, 2, 2, ConvOptions.padded(0), 2, 2, 2)),
          Map.entry(
              "convTranspose",
              r -> ConvTranspose.of(r, 4, 6, ConvOptions.padded(0).strides(2).groups(2), 3, 2)),
          Map.entry("layerNorm", _ -> LayerNorm.of(8)),
          Map.entry("rmsNorm", _ -> RmsNorm.of(8)),
          Map.entry("groupNorm", _ -> GroupNorm.of(2, 8)),
          Map.entry("batchNormTraining", _ -> BatchNorm.of(8)),
          Map.entry("batchNorm", _ -> Layers.inference(BatchNorm.of(8))),
          Map.entry("lstm", r -> Lstm.of(r, 8, 3)),
          Map.entry("gru", r -> Gru.of(r, 8, 3)),
          Map.entry("attention", r -> MultiHeadAttention.of(r, 8, 2)),
          Map.entry(
              "blockAfter",
              r -> TransformerBlock.of(r, 8, 2, 6).placement(TransformerBlock.NormPlacement.AFTER)),
          Map.entry("blockBefore", r -> TransformerBlock.of(r, 8, 2, 6)),
          Map.entry(
              "sequence",
              r ->
                  Layers.inference(
                      Sequential.of(
                          Linear.of(r, 8, 4),
                          Tensor::relu,
                          Dropout.of(r, 0.5),
                          Linear.of(r, 4, 2)))),
          Map.entry(
              "llama",
              r ->
                  TransformerBlock.of(
                      RmsNorm.of(16, 1e-6),
                      MultiHeadAttention.of(r, 16, 4, 2).withoutBias().causal().rotary(10_000),
                      RmsNorm.of(16, 1e-6),
                      FeedForward.gated(r, 16, 6, Activations::silu))));

  private static Map<String, Tensor> recorded = Map.of();

  @BeforeAll
  static void read() throws IOException {
    recorded = Safetensors.read(Path.of("src/test/resources/dev/balboa/io/layers.safetensors"));
  }

  static Stream<String> names() {
    return LAYERS.keySet().stream().sorted();
  }

  private static StateDict entries(String prefix) {
    return StateDict.of(recorded).without("^(?!" + prefix + ")").rename(prefix, "");
  }

  private static Layer template(String name) {
    return withDefaultFloat(FLOAT64, () -> Layers.outline(() -> LAYERS.get(name).apply(rng(0))));
  }

  private static Layer restored(String name) {
    return entries(name + ":weight:").restore(template(name));
  }

  /** The transformers package computes norms and positions in float32. */
  private static double tolerance(String name) {
    return name.equals("llama") ? 1e-4 : 1e-11;
  }

  @ParameterizedTest
  @MethodSource("names")
  void outputsAndGradientsArePyTorchs(String name) {
    Tensor x = recorded.get(name + ":input");
    within(tolerance(name), recorded.get(name + ":output"), restored(name).apply(x));
    List<Tensor> expected =
        Trees.leaves(entries(name + ":grad:").restoreMatching(template(name)).model());
    Function<Layer, Layer> gradient = layer -> grad((Layer at) -> at.apply(x).sin().sum(), layer);
    for (Layer actual :
        List.of(gradient.apply(restored(name)), jit(gradient).apply(restored(name)))) {
      Trees.map(
          (want, got) -> {
            within(tolerance(name), want, got);
            return got;
          },
          expected,
          Trees.leaves(actual));
    }
  }

  @Tag("full")
  @ParameterizedTest
  @MethodSource("names")
  void itExportsForAnyBatch(String name) throws IOException {
    Tensor x = recorded.get(name + ":input");
    Layer layer = Layers.inference(restored(name));
    long[] sizes = x.shape().toArray();
    sizes[0] = -1;
    Traced<Tensor, Tensor> traced = trace(layer, placeholder("x", x.dtype(), sizes));
    GraphDef def = GraphDef.parseFrom(GraphFiles.toBytes(traced.graph().freeze()));
    Tf.runBoth(def, traced, List.of(Values.of(x)))
        .forEach((form, results) ->
            Expect.close(Values.of(layer.apply(x)), results.getFirst(), FLOAT64, form));
  }

  @Test
  void batchNormKeepsPyTorchsStatisticsUnderGradAndJit() {
    BatchNorm norm = (BatchNorm) restored("batchNormTraining");
    var _ =
        jit((BatchNorm at) -> grad(n -> n.apply(recorded.get("batchNormTraining:input")).sum(), at))
            .apply(norm);
    within(1e-14, recorded.get("batchNormTraining:after:running_mean"), norm.runningMean().value());
    within(1e-14, recorded.get("batchNormTraining:after:running_var"), norm.runningVar().value());
  }

  @Test
  void aCacheGivesTheValuesOfAWholePassUntilItIsFull() {
    TransformerBlock block = (TransformerBlock) restored("llama");
    Tensor x = recorded.get("llama:input");
    KeyValueCache cache = block.selfAttn().newCache(2, 5);
    Function<Tensor, Tensor> step = jit(tokens -> block.apply(tokens, cache));
    for (int round = 0; round < 2; round++) {
      cache.clear();
      within(
          1e-12,
          block.apply(x),
          concat(Stream.of(":, :3", ":, 3:4", ":, 4:").map(x::get).map(step).toList(), 1));
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> step.apply(x.get(":, :1")))
        .withMessageContaining("at most 5 tokens");
  }

  @Test
  void aRecurrentLayerGoesOnFromItsState() {
    Lstm lstm = (Lstm) restored("lstm");
    Tensor x = recorded.get("lstm:input");
    Tensor none = zeros(FLOAT64, 2, 3);
    Lstm.State state = lstm.apply(x.get(":, :2"), new Lstm.State(none, none)).state();
    within(
        1e-12,
        recorded.get("lstm:output").get(":, 2:"),
        lstm.apply(x.get(":, 2:"), state).output());
  }

  @Test
  void whatDoesNotMatchIsReportedAndChangesNothing() {
    BatchNorm norm = BatchNorm.of(2);
    StateDict dict =
        StateDict.of(
            Map.of(
                "0.weight",
                ones(3),
                "0.running_mean",
                ones(2),
                "0.running_var",
                ones(INT64, 2),
                "1.bias",
                ones(2)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> dict.restore(List.of(norm)))
        .withMessageContainingAll(
            "missing: 0.bias",
            "unused: 1.bias",
            "0.weight is float32 [3]",
            "0.runningVar is int64");
    near(norm.runningMean().value(), 0, 0, 0);
    assertEquals(List.of("0.bias"), dict.restoreMatching(List.of(norm)).missing());
    near(norm.runningMean().value(), 0, 1, 1);
    assertThatIllegalArgumentException().isThrownBy(() -> dict.map("wieght", Tensor::transpose));
    assertThatIllegalArgumentException().isThrownBy(() -> dict.rename("running_.*", "x"));
  }

  @Test
  void typesAreCastOrKept() {
    StateDict dict = StateDict.of(Map.of("weight", ones(DType.BFLOAT16, 2)));
    assertEquals(FLOAT32, dict.restore(RmsNorm.of(2)).weight().dtype());
    assertEquals(DType.BFLOAT16, dict.keepingTypes().restore(RmsNorm.of(2)).weight().dtype());
  }

  @Test
  void aSummaryCountsWhatIsTrained() {
    Layer net =
        Sequential.of(Linear.of(rng(0), 100, 20), BatchNorm.of(20), Linear.of(rng(0), 20, 2));
    assertThat(Layers.summary(Layers.freeze(net, "layers/0")))
        .containsPattern("layers/0/weight +float32 \\[100, 20] +2,000  fixed")
        .contains("layers/1/runningVar")
        .endsWith("82 trained, 2,060 fixed");
  }

  @Test
  void eightBitFloatsHavePyTorchsValues() {
    Tensor codes = arange(256).cast(DType.UINT8);
    Map<String, Tensor> read =
        Map.of(
            "e4m3fn",
            recorded.get("float8:e4m3fn"),
            "e5m2",
            recorded.get("float8:e5m2"),
            "e4m3fnuz",
            Float8.E4M3FNUZ.widen(codes),
            "e5m2fnuz",
            Float8.E5M2FNUZ.widen(codes),
            "e8m0fnu",
            Float8.E8M0.widen(codes));
    read.forEach((kind, values) ->
        assertArrayEquals(
            recorded.get("float8:" + kind + ":values").toFloatArray(),
            values.toFloatArray(),
            kind));
  }
}
