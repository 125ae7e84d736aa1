package dev.balboa.table;

import static dev.balboa.DType.INT64;
import static dev.balboa.nn.Reduction.NONE;
import static dev.balboa.nn.Reduction.SUM;

import dev.balboa.Tensor;
import dev.balboa.nn.Losses;
import java.util.List;
import java.util.function.BinaryOperator;

/** Losses. Absolute values stand in for probabilities, which need not sum to 1 here. */
final class LossRows {
  private LossRows() {}

  static List<Row> rows() {
    return List.of(
        row("crossEntropy", Losses::crossEntropy, "F.cross_entropy(t(a), t(b))")
            .shapes("[4] []", "[5,4] [5]")
            .input(1, INT64, 0, 3),
        row(
                "crossEntropy smoothed",
                (x, t) -> Losses.crossEntropy(x, t, 0.2, NONE),
                "F.cross_entropy(t(a).movedim(-1, 1), t(b), reduction='none', label_smoothing=0.2)")
            .shapes("[2,3,4] [2,3]", "[0,4] [0]")
            .input(1, INT64, 0, 3),
        row(
            "crossEntropy of probabilities",
            (x, t) -> Losses.crossEntropy(x, t.abs(), 0.1, SUM),
            "F.cross_entropy(t(a), t(abs(b)), reduction='sum', label_smoothing=0.1)"),
        row(
            "binaryCrossEntropyWithLogits",
            (x, t) -> Losses.binaryCrossEntropyWithLogits(x, t.abs().mul(0.25)),
            "F.binary_cross_entropy_with_logits(t(a), t(abs(b) / 4))"),
        row("meanSquaredError", Losses::meanSquaredError, "F.mse_loss(t(a), t(b))"),
        row("meanAbsoluteError", Losses::meanAbsoluteError, "F.l1_loss(t(a), t(b))"),
        row(
            "huber",
            (x, t) -> Losses.huber(x, t, 1.5, NONE),
            "F.huber_loss(t(a), t(b), 'none', 1.5)"),
        row(
            "klDivergence",
            (x, t) -> Losses.klDivergence(x, t.abs()),
            "F.kl_div(t(a), t(abs(b)), reduction='batchmean')"));
  }

  private static Row row(String name, BinaryOperator<Tensor> call, String torch) {
    return Row.binary(name, call).shapes("[3,5] [3,5]").floats().oracleIsFiniteOnly().numpy(torch);
  }
}
