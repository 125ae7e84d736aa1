package dev.balboa.stress.huge;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.stress.huge.Check.gives;
import static dev.balboa.stress.huge.Ramp.COLUMNS;
import static dev.balboa.stress.huge.Ramp.COUNT;
import static dev.balboa.stress.huge.Ramp.MEAN;
import static dev.balboa.stress.huge.Ramp.PERIOD;
import static dev.balboa.stress.huge.Ramp.ROWS;
import static dev.balboa.stress.huge.Ramp.VARIANCE;

import dev.balboa.Tensor;
import dev.balboa.nn.Gradients;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import java.util.List;

/** Checks on the {@link Ramp} in float32, which leaves room for small results only. */
final class FloatChecks {
  private static final double SQUARES = (VARIANCE + MEAN * MEAN) * COUNT;

  private FloatChecks() {}

  static List<Check> all() {
    long periods = COUNT / PERIOD;
    return List.of(
        gives("float sum", Tensor::sum, MEAN * COUNT),
        gives("float mean of columns", x -> x.mean(0), COLUMNS, _ -> MEAN),
        gives("float sum of rows", x -> x.transpose().sum(0), ROWS, Ramp::rowSum),
        gives("float var", Tensor::var, VARIANCE),
        gives("float globalNorm", Gradients::globalNorm, Math.sqrt(SQUARES)),
        gives("float jit", jit((Tensor x) -> x.mul(x).sum())::apply, SQUARES),
        gives("float dot", x -> x.flatten().matmul(x.flatten()), SQUARES),
        gives("float matmul", x -> x.matmul(ones(COLUMNS, 2)), 2 * ROWS, i -> Ramp.rowSum(i / 2)),
        gives(
            "float transposed matmul",
            x -> x.transpose().matmul(ones(ROWS, 2)),
            2 * COLUMNS,
            _ -> MEAN * ROWS),
        gives(
            "float avgPool",
            x -> Nn.avgPool1d(x.reshape(263, -1, 1), (int) PERIOD),
            periods,
            _ -> MEAN),
        gives(
            "float conv",
            x -> Nn.conv1d(x.reshape(1, -1, PERIOD), ones(1, PERIOD, 1), Padding.VALID),
            periods,
            _ -> MEAN * PERIOD));
  }
}
