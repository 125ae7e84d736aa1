package dev.balboa.nn;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.vjp;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Attention in blocks agrees with its definition, written out in float64. */
@Tag("kernels")
class AttentionTest {
  enum Mask {
    NONE,
    PADDING,
    SPARSE,
    BIAS
  }

  private static Tensor definition(List<Tensor> qkv, Tensor bias) {
    long group = qkv.get(0).size(-3) / qkv.get(1).size(-3);
    Tensor keys = qkv.get(1).repeat(group, -3).matrixTranspose();
    Tensor scores = qkv.get(0).matmul(keys).div(Math.sqrt((double) keys.size(-2)));
    Tensor weights = scores.exp().mul(bias.exp());
    return weights
        .div(weights.sum(keepDims(-1)).maximum(1e-100))
        .matmul(qkv.get(2).repeat(group, -3));
  }

  @ParameterizedTest
  @CsvSource({
    "2, 4, 4, 130, 130, 0, NONE",
    "1, 1, 1, 200, 37, 1000, NONE",
    "2, 4, 2, 100, 250, 150, PADDING",
    "2, 3, 1, 200, 200, -110, SPARSE",
    "1, 2, 2, 97, 1, 0, BIAS",
    "2, 2, 2, 9, 300, 5, BIAS"
  })
  void valuesAndGradientsFollowTheDefinition(
      long batch, long heads, long keyHeads, long queries, long keys, long offset, Mask kind) {
    Rng random = rng(queries + keys);
    // The query is a view, and the keys and values are shared by the batch.
    List<Tensor> qkv =
        List.of(
            random.standardNormal(batch, queries, heads, 12).swapAxes(1, 2),
            random.standardNormal(1, keyHeads, keys, 12),
            random.standardNormal(1, keyHeads, keys, 7));
    Tensor mask =
        switch (kind) {
          case NONE -> tensor(true);
          case PADDING -> arange(keys).lt(tensor(200, 0).reshape(2, 1, 1, 1));
          case SPARSE -> random.random(heads, queries, keys).lt(0.05);
          case BIAS -> random.standardNormal(queries, keys).relu().log();
        };
    Tensor isEarly = arange(keys).le(arange(queries).expandDims(1).add(offset));
    Tensor bias =
        isEarly.cast(FLOAT64).log().add(kind == Mask.BIAS ? mask : mask.cast(FLOAT64).log());
    Tensor upstream = random.standardNormal(batch, heads, queries, 7);
    var expected = vjp(x -> definition(x, bias), Trees.map(x -> x.cast(FLOAT64), qkv));
    List<Tensor> gradients = expected.pullback().apply(upstream.cast(FLOAT64));

    AttentionOptions causal = AttentionOptions.defaults().causal(tensor(offset));
    AttentionOptions options = kind == Mask.NONE ? causal : causal.mask(mask);
    Function<List<Tensor>, Tensor> attend =
        x -> Nn.attention(x.get(0), x.get(1), x.get(2), options);
    Function<List<Tensor>, List<Tensor>> slopes =
        at -> grad(x -> attend.apply(x).mul(upstream).sum(), at);
    for (DType type : List.of(FLOAT32, FLOAT64)) {
      List<Tensor> typed = Trees.map(x -> x.cast(type), qkv);
      Expect.close(expected.value().cast(type), attend.apply(typed), "value");
      for (List<Tensor> found : List.of(slopes.apply(typed), jit(slopes).apply(typed))) {
        for (int i = 0; i < 3; i++) {
          Expect.close(gradients.get(i).cast(type), found.get(i), "gradient " + i);
        }
      }
    }
  }

  @Test
  void aBiasAndASecondDerivativeGetGradientsToo() {
    Tensor x = rng(1).standardNormal(FLOAT64, 2, 20, 4);
    Tensor bias = rng(2).standardNormal(FLOAT64, 20, 20);
    BinaryOperator<Tensor> ours =
        (y, b) -> Nn.attention(y, y, y, AttentionOptions.defaults().mask(b)).square().sum();
    BinaryOperator<Tensor> defined = (y, b) -> definition(List.of(y, y, y), b).square().sum();
    Function<BinaryOperator<Tensor>, Tensor> second =
        f -> grad(y -> grad(z -> f.apply(z, bias), y).square().sum(), x);
    Expect.close(grad(b -> defined.apply(x, b), bias), grad(b -> ours.apply(x, b), bias), "bias");
    Expect.close(second.apply(defined), second.apply(ours), "second");
  }

  @Test
  void aHiddenKeyOfNanReachesNoGradient() {
    Tensor x = rng(3).standardNormal(20, 4);
    Tensor isReal = arange(20).lt(15);
    Tensor keys = where(isReal.expandDims(1), x, Double.NaN);
    Tensor masked =
        grad(q -> Nn.attention(q, keys, x, AttentionOptions.defaults().mask(isReal)).sum(), x);
    Expect.close(grad(q -> Nn.attention(q, x.get(":15"), x.get(":15")).sum(), x), masked, "query");
  }
}
