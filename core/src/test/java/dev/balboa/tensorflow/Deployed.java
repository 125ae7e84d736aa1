package dev.balboa.tensorflow;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.UINT8;
import static dev.balboa.nn.Padding.SAME;

import dev.balboa.Index;
import dev.balboa.LoopOptions;
import dev.balboa.PadMode;
import dev.balboa.Rng;
import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.nn.Activations;
import dev.balboa.nn.AttentionOptions;
import dev.balboa.nn.BatchStats;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Images;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.nn.Resampling;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A layer or a model that people deploy, traced with an unknown batch size.
 *
 * @param nodes the ops of its export in order, without placeholders, constants and identities; or
 *     for a model, their number
 */
@SuppressWarnings("ArrayRecordComponent")
record Deployed(String name, Tensor input, long[] sizes, UnaryOperator<Tensor> call, String nodes) {
  private static final Rng RANDOM = rng(0);
  private static final Tensor IMAGES = RANDOM.standardNormal(2, 12, 12, 8).keep();
  private static final Tensor VOLUMES = RANDOM.standardNormal(2, 4, 4, 4, 8).keep();
  private static final Tensor ROWS = RANDOM.standardNormal(2, 6, 8).keep();
  private static final Tensor IDS = RANDOM.integers(0, 8, Shape.of(2, 5)).cast(INT32).keep();
  private static final Tensor SCALE = weights(8);
  private static final Tensor SHIFT = weights(8);
  private static final Tensor MATRIX = weights(8, 8);
  private static final Tensor GATES = weights(16, 32);
  private static final Tensor FILTER = weights(3, 3, 8, 8);
  private static final Tensor THIN = weights(3, 3, 1, 8);
  private static final BatchStats STATS =
      new BatchStats(weights(8), RANDOM.random(8).add(1).keep());
  private static final String LAYER_NORM = "Mean Sub Square Mean AddV2 Rsqrt Mul Mul AddV2";

  static List<Deployed> all() {
    return Stream.of(convolutions(), images(), activations(), rows(), attention(), models())
        .flatMap(List::stream)
        .toList();
  }

  Graph graph() {
    return trace(call, placeholder("x", input.dtype(), sizes)).graph();
  }

  @Override
  public String toString() {
    return name;
  }

  private static List<Deployed> convolutions() {
    ConvOptions same = ConvOptions.of(SAME);
    Tensor signal = weights(3, 8, 8);
    Tensor halves = weights(3, 3, 4, 8);
    Tensor cube = weights(3, 3, 3, 8, 8);
    String sized = "Shape StridedSlice Pack ";
    return List.of(
        of("conv", IMAGES, x -> Nn.conv2d(x, FILTER, SAME).add(SHIFT), "Conv2D BiasAdd"),
        of("padded as same", IMAGES, x -> Nn.conv2d(x, FILTER, ConvOptions.padded(1)), "Conv2D"),
        of(
            "padded",
            IMAGES,
            x -> Nn.conv2d(x, FILTER, ConvOptions.padded(1).strides(2)),
            "Pad Conv2D"),
        of("dilated", IMAGES, x -> Nn.conv2d(x, FILTER, same.dilations(2)), "Conv2D"),
        of("grouped", IMAGES, x -> Nn.conv2d(x, halves, same.groups(2)), "Conv2D"),
        of("depthwise", IMAGES, x -> Nn.conv2d(x, THIN, same.groups(8)), "DepthwiseConv2dNative"),
        of(
            "dilated depthwise",
            IMAGES,
            x -> Nn.conv2d(x, THIN, same.groups(8).dilations(5)),
            "SpaceToBatchND DepthwiseConv2dNative BatchToSpaceND"),
        of(
            "conv1d",
            ROWS,
            x -> Nn.conv1d(x, signal, same.strides(2)).add(SHIFT),
            "ExpandDims Conv2D Squeeze BiasAdd"),
        of("conv3d", VOLUMES, x -> Nn.conv3d(x, cube, SAME), "Conv3D"),
        of(
            "transposed",
            IMAGES,
            x -> Nn.convTranspose2d(x, FILTER, same.strides(2)),
            sized + "Conv2DBackpropInput"),
        of(
            "padded transposed",
            IMAGES,
            x -> Nn.convTranspose2d(x, FILTER, ConvOptions.padded(1).strides(2)),
            sized + "Conv2DBackpropInput Slice"));
  }

  private static List<Deployed> images() {
    long[][] border = {{0, 0}, {1, 2}, {2, 1}, {0, 0}};
    return List.of(
        of("maxPool1d", ROWS, x -> Nn.maxPool1d(x, 2), "ExpandDims MaxPool Squeeze"),
        of("maxPool2d", IMAGES, x -> Nn.maxPool2d(x, 2), "MaxPool"),
        of("maxPool3d", VOLUMES, x -> Nn.maxPool3d(x, 2), "MaxPool3D"),
        of("avgPool2d", IMAGES, x -> Nn.avgPool2d(x, 3), "AvgPool"),
        of("globalAvgPool", IMAGES, Nn::globalAvgPool, "Mean"),
        of("globalMaxPool", IMAGES, Nn::globalMaxPool, "Max"),
        of("batchNorm", IMAGES, x -> Norms.batchNorm(x, SCALE, SHIFT, STATS), "FusedBatchNormV3"),
        of(
            "bilinear",
            IMAGES,
            x -> Images.resize(x, 24, 24, Resampling.BILINEAR),
            "ResizeBilinear"),
        of(
            "nearest",
            IMAGES,
            x -> Images.resize(x, 24, 24, Resampling.NEAREST),
            "ResizeNearestNeighbor"),
        of("pad", IMAGES, x -> x.pad(border), "Pad"),
        of("reflect", IMAGES, x -> x.pad(border, PadMode.REFLECT), "MirrorPad"),
        of("flatten", IMAGES, x -> x.flatten(1, -1), "Reshape"),
        of("bytes", IMAGES.abs().mul(50).cast(UINT8), x -> x.div(255), "Cast RealDiv"));
  }

  private static List<Deployed> activations() {
    return List.of(
        of("relu6", ROWS, Activations::relu6, "Relu6"),
        of("leakyRelu", ROWS, Activations::leakyRelu, "LeakyRelu"),
        of("elu", ROWS, Activations::elu, "Elu"),
        of("selu", ROWS, Activations::selu, "Selu"),
        of("softplus", ROWS, Activations::softplus, "Softplus"),
        of("softsign", ROWS, Activations::softsign, "Abs AddV2 RealDiv"),
        of("logSigmoid", ROWS, Activations::logSigmoid, "Neg Softplus Neg"),
        of("gelu", ROWS, Activations::gelu, "Mul Erf Mul AddV2 Mul"),
        of("geluTanh", ROWS, Activations::geluTanh, "Pow Mul AddV2 Mul Tanh Mul AddV2 Mul"),
        of("silu", ROWS, Activations::silu, "Sigmoid Mul"),
        of("mish", ROWS, Activations::mish, "Softplus Tanh Mul"),
        of("hardSigmoid", ROWS, Activations::hardSigmoid, "AddV2 Relu6 Mul"),
        of("hardSwish", ROWS, Activations::hardSwish, "AddV2 Relu6 Mul Mul"),
        of("glu", ROWS, Activations::glu, "Split Sigmoid Mul"));
  }

  private static List<Deployed> rows() {
    return List.of(
        of("linear", ROWS, x -> Nn.linear(x, MATRIX, SHIFT), "BatchMatMulV2 BiasAdd"),
        of("gram", ROWS, x -> x.matmul(x.swapAxes(1, 2)), "BatchMatMulV2"),
        of("layerNorm", ROWS, x -> Norms.layerNorm(x, SCALE, SHIFT), LAYER_NORM),
        of("rmsNorm", ROWS, x -> Norms.rmsNorm(x, SCALE), "Square Mean AddV2 Rsqrt Mul Mul"),
        of(
            "batchNorm of rows",
            ROWS,
            x -> Norms.batchNorm(x, SCALE, SHIFT, STATS),
            "Sub Mul AddV2"),
        of("embedding", IDS, x -> Nn.embedding(x, MATRIX), "GatherV2"),
        of("take", IDS.sub(4), x -> MATRIX.take(x, 0), "Less AddV2 SelectV2 GatherV2"),
        of("oneHot", IDS, x -> x.oneHot(8), "OneHot"),
        of("floorDivide", IDS.sub(4), x -> x.floorDivide(3), "FloorDiv"),
        of("topK", ROWS, x -> x.topK(3).values(), "TopKV2"),
        of("sort", ROWS, Tensor::sort, "TopKV2 ReverseV2"),
        of("argsort", ROWS, Tensor::argsort, "Neg TopKV2 Cast"),
        of("argmin", ROWS, x -> x.argmin(-1), "ArgMin"),
        of("batch mean", ROWS, x -> x.mean(0), "Mean"),
        of("long mean", ROWS.tile(1, 1, 1024), x -> x.mean(-1), "Reshape Mean Mean"),
        of("std", ROWS, x -> x.std(keepDims(-1)), "Mean SquaredDifference Mean Sqrt"),
        of(
            "meanSquaredError",
            ROWS,
            x -> Losses.meanSquaredError(x, x.tanh()),
            "Tanh Reshape Sub Square Mean Reshape"),
        of("cumulativeSum", ROWS, x -> x.cumulativeSum(1), "Cumsum"),
        of("positions", ROWS, x -> x.add(arange(8)), "AddV2"),
        of("stack", ROWS, x -> stack(List.of(x, x.neg()), 1), "Neg Pack"),
        of("tile", ROWS, x -> x.tile(2, 3), "Tile"),
        of("repeat", ROWS, x -> x.repeat(2, 1), "ExpandDims Tile Reshape"),
        of("window", ROWS, x -> x.get(Index.all(), Index.window(tensor(1L), 2)), "Slice"),
        anyLength(
            "heads", x -> x.unflatten(-1, 2, 4), "Shape StridedSlice StridedSlice Pack Reshape"),
        anyLength("new axis", x -> x.expandDims(1).neg().squeeze(1), "ExpandDims Neg Squeeze"));
  }

  private static List<Deployed> attention() {
    AttentionOptions plain = AttentionOptions.defaults();
    String masked = "Mul BatchMatMulV2 AddV2 Softmax BatchMatMulV2";
    UnaryOperator<Tensor> causal = x -> Nn.attention(x, x, x, plain.causal());
    return List.of(
        of(
            "attention",
            ROWS,
            x -> Nn.attention(x, x, x),
            "Mul BatchMatMulV2 Softmax BatchMatMulV2"),
        of("causal", ROWS, causal, masked),
        of("long causal", ROWS.tile(30, 1), causal, "8"),
        anyLength("causal of any length", causal, "15"),
        of(
            "padding mask",
            ROWS,
            x -> Nn.attention(x, x, x, plain.mask(x.get(":, None, :, 0").gt(-1))),
            "11"),
        of("grouped heads", IMAGES, x -> Nn.attention(x, x.get(":, :3"), x.get(":, 3:6")), "10"));
  }

  private static List<Deployed> models() {
    return List.of(
        of("residual net", IMAGES, Deployed::residualNet, "18"),
        of("encoder", ROWS, Deployed::encoder, "37"),
        anyLength("encoder of any length", Deployed::encoder, "45"),
        oneShape("lstm", ROWS, Deployed::lstm, "20"),
        oneShape("newton", tensor(2f, 9f), Deployed::newton, "15"),
        oneShape("nested", tensor(2f, 9f), a -> cond(a.sum().gt(0), () -> newton(a), a::neg), "19"),
        oneShape("bounded gradient", tensor(2f, 9f), Deployed::boundedGradient, "27"),
        oneShape("cond", ROWS, x -> cond(x.sum().gt(0), x::tanh, x::neg), "5"));
  }

  private static Tensor residualNet(Tensor images) {
    Tensor x = images;
    for (int block = 0; block < 2; block++) {
      Tensor hidden = Norms.batchNorm(Nn.conv2d(x, FILTER, SAME), SCALE, SHIFT, STATS).relu();
      x = Nn.maxPool2d(x.add(Nn.conv2d(hidden, FILTER, SAME)).relu(), 2);
    }
    return Nn.linear(Nn.globalAvgPool(x), MATRIX, SHIFT).softmax(-1);
  }

  private static Tensor encoder(Tensor rows) {
    Tensor heads =
        Norms.layerNorm(rows, SCALE, SHIFT).matmul(MATRIX).unflatten(-1, 2, 4).swapAxes(1, 2);
    Tensor x = rows.add(Nn.attention(heads, heads, heads).swapAxes(1, 2).flatten(-2, -1));
    Tensor hidden = Nn.linear(Norms.layerNorm(x, SCALE, SHIFT), MATRIX, SHIFT);
    return x.add(Activations.gelu(hidden)).mean(1);
  }

  private static Tensor lstm(Tensor rows) {
    return scan(
            (List<Tensor> state, Tensor row) -> {
              List<Tensor> gates =
                  concat(List.of(row, state.getFirst()), 1).matmul(GATES).split(4, 1);
              Tensor kept = gates.get(0).sigmoid().mul(state.getLast());
              Tensor cell = kept.add(gates.get(1).sigmoid().mul(gates.get(2).tanh()));
              Tensor output = gates.get(3).sigmoid().mul(cell.tanh());
              return new Scanned<>(List.of(output, cell), output);
            },
            List.of(zeros(2, 8), zeros(2, 8)),
            rows.swapAxes(0, 1))
        .output();
  }

  private static Tensor newton(Tensor a) {
    return whileLoop(x -> x.square().sub(a).abs().max().gt(1e-4), x -> x.add(a.div(x)).mul(0.5), a);
  }

  private static Tensor boundedGradient(Tensor start) {
    LoopOptions bounded = LoopOptions.defaults().maxIterations(20);
    return grad(a -> whileLoop(x -> x.sum().lt(100), x -> x.mul(a), a, bounded).sum(), start);
  }

  private static Deployed of(String name, Tensor input, UnaryOperator<Tensor> call, String nodes) {
    long[] sizes = input.shape().toArray();
    sizes[0] = -1;
    return new Deployed(name, input, sizes, call, nodes);
  }

  private static Deployed anyLength(String name, UnaryOperator<Tensor> call, String nodes) {
    return new Deployed(name, ROWS, new long[] {-1, -1, 8}, call, nodes);
  }

  private static Deployed oneShape(
      String name, Tensor input, UnaryOperator<Tensor> call, String nodes) {
    return new Deployed(name, input, input.shape().toArray(), call, nodes);
  }

  private static Tensor weights(long... sizes) {
    return RANDOM.standardNormal(sizes).mul(0.2).keep();
  }
}
