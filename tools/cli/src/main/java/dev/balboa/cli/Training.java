package dev.balboa.cli;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.where;

import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Activations;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.nn.Padding;
import java.util.List;
import java.util.function.Function;

/**
 * The run from which the launcher makes its class-data archive: a call of each family. It is run as
 * a source file, so that the archive has the compiler's classes too, which the shell needs.
 */
final class Training {
  private static final int SIDE = 256;

  private Training() {}

  static void main() {
    Rng random = rng(0);
    for (DType type : List.of(DType.FLOAT32, DType.FLOAT64)) {
      Tensor x = random.standardNormal(type, SIDE, SIDE);
      Tensor ids = random.permutation(SIDE);
      IO.println(arithmetic(x));
      IO.println(selection(x, ids));
      IO.println(algebra(x));
      IO.println(layers(x, ids));
      Function<Tensor, Tensor> loss = w -> x.matmul(w).tanh().mean();
      IO.println(jit((Tensor w) -> w.sub(grad(loss, w))).apply(x));
    }
  }

  private static List<Tensor> arithmetic(Tensor x) {
    return List.of(
        x.add(x.transpose()).mul(2).exp().log().sin().abs().pow(1.5).erf(),
        where(x.gt(0), x, x.floor()).clip(-1, 1).cast(DType.FLOAT16),
        x.sum(),
        x.std(0),
        x.max(1),
        x.argmax(),
        x.cumulativeSum(),
        x.logSumExp(1));
  }

  private static List<Object> selection(Tensor x, Tensor ids) {
    return List.of(
        x.flatten().sort(),
        x.argsort(),
        x.topK(3),
        x.median(),
        x.histogram(10),
        ids.bincount(),
        ids.uniqueValues(),
        x.get(ids),
        x.get(x.gt(0)),
        x.get("::2, 1"),
        x.at(ids).add(x),
        concat(List.of(x, x), 1),
        x.roll(1, 1));
  }

  private static List<Object> algebra(Tensor x) {
    Tensor gram = x.transpose().matmul(x);
    return List.of(
        Linalg.solve(x, x),
        Linalg.eigh(gram),
        Linalg.svd(x),
        Linalg.lstsq(x, x.get(0)),
        Fft.rfft(x),
        Fft.fft2(x));
  }

  private static List<Tensor> layers(Tensor x, Tensor ids) {
    Tensor images = x.reshape(4, 32, 32, -1);
    Tensor filter = x.flatten().get(":2304").reshape(3, 3, 16, 16);
    Tensor heads = x.reshape(1, 4, SIDE, -1);
    return List.of(
        Nn.maxPool2d(Nn.conv2d(images, filter, Padding.SAME), 2),
        Nn.attention(heads, heads, heads),
        Activations.gelu(Norms.layerNorm(x, x.get(0), x.get(1))).softmax(-1),
        Losses.crossEntropy(x, ids));
  }
}
