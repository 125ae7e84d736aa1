package dev.balboa.table;

import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.INT32;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.nn.AttentionOptions;
import dev.balboa.nn.BatchNormResult;
import dev.balboa.nn.BatchStats;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import java.util.List;
import java.util.function.Function;

/** Linear layers, embeddings, norms and attention. */
final class LayerRows {
  private static final String SDPA = "F.scaled_dot_product_attention(t(a), t(b), t(c), %s)";
  private static final String BATCH = "[3,2,4] [4] [4] [4] [4]";

  private LayerRows() {}

  static List<Row> rows() {
    AttentionOptions options = AttentionOptions.defaults();
    return List.of(
        Row.of("linear", x -> Nn.linear(x.get(0), x.get(1), x.get(2)))
            .shapes("[3] [3,2] [2]", "[2,2,3] [3,4] [4]", "[0,3] [3,2] [2]")
            .gives(Row.FLOAT)
            .numpy("a @ b + c"),
        Row.binary("embedding", (table, ids) -> Nn.embedding(ids, table))
            .shapes("[4,3] [2,3]", "[4,2] []", "[4,2] [0]")
            .input(1, INT32, 0, 3)
            .numpy("a[b]"),
        Row.of("layerNorm", x -> Norms.layerNorm(x.get(0), x.get(1), x.get(2)))
            .shapes("[5] [5] [5]", "[2,2,17] [17] [17]", "[0,3] [3] [3]")
            .floats()
            .numpy("(a - a.mean(-1)[..., None]) / np.sqrt(a.var(-1)[..., None] + 1e-5) * b + c"),
        Row.binary("rmsNorm", (x, scale) -> Norms.rmsNorm(x, scale, 0.01))
            .shapes("[5] [5]", "[2,2,17] [17]", "[0,3] [3]")
            .floats()
            .numpy("F.rms_norm(t(a), b.shape, t(b), 0.01)"),
        Row.of("batchNorm", x -> Norms.batchNorm(x.get(0), x.get(1), x.get(2), stats(x)))
            .shapes(BATCH, "[0,2] [2] [2] [2] [2]")
            .floats()
            .oracleIsFiniteOnly()
            .numpy("F.batch_norm(t(a).movedim(-1, 1), t(d), t(abs(e)), t(b), t(c)).movedim(1, -1)"),
        Row.of("batchNormTraining", x -> training(x).output())
            .shapes(BATCH)
            .floats()
            .oracleIsFiniteOnly()
            .numpy(
                "F.batch_norm(t(a).movedim(-1, 1), None, None, t(b), t(c), True).movedim(1, -1)"),
        Row.of("batchNormTraining stats", x -> Balboa.stack(Trees.leaves(training(x).stats()), 0))
            .shapes(BATCH)
            .floats()
            .noGradient()
            .numpy("[0.9 * d + 0.1 * a.mean((0, 1)), 0.9 * abs(e) + 0.1 * a.var((0, 1), ddof=1)]"),
        attention("", _ -> options, "[3,4] [5,4] [5,2]", "[2,3,4] [2,5,4] [2,5,2]")
            .numpy(SDPA.formatted("None")),
        attention(" grouped", _ -> options.causal().scale(0.3), "[2,4,3,2] [2,2,3,2] [2,2,3,3]")
            .numpy(SDPA.formatted("is_causal=True, scale=0.3, enable_gqa=True")),
        attention(" masked", x -> options.mask(x.get(3)), "[2,6,2] [2,2,2] [2,2,3] [6,2]")
            .input(3, BOOL, 0, 1)
            .numpy(SDPA.formatted("t(d)")),
        attention(" biased", x -> options.mask(x.get(3)).causal(1), "[3,2] [4,2] [4,3] [3,4]")
            .numpy(SDPA.formatted("t(np.where(np.tri(3, 4, 1), d, -np.inf))")),
        attention(" offset", x -> options.causal(x.get(3)), "[3,2] [5,2] [5,3] []")
            .input(3, INT32, -1, 2)
            .numpy(SDPA.formatted("t(np.tri(3, 5, int(d), bool))")));
  }

  private static BatchStats stats(List<Tensor> x) {
    return new BatchStats(x.get(3), x.get(4).abs());
  }

  private static BatchNormResult training(List<Tensor> x) {
    return Norms.batchNormTraining(x.get(0), x.get(1), x.get(2), stats(x));
  }

  private static Row attention(
      String name, Function<List<Tensor>, AttentionOptions> options, String... shapes) {
    return Row.of(
            "attention" + name, x -> Nn.attention(x.get(0), x.get(1), x.get(2), options.apply(x)))
        .shapes(shapes)
        .floats()
        .oracleIsFiniteOnly();
  }
}
