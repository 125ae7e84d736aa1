package dev.balboa.stress.soak;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.where;
import static dev.balboa.stress.soak.SoakMatrix.size;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Jobs that share nothing: ops and gradients on matrices of their own. */
final class EagerJobs {
  private EagerJobs() {}

  static void elementwise(RandomGenerator random) {
    SoakMatrix a = SoakMatrix.draw(random, size(random, 1500), size(random, 1500));
    SoakMatrix b = SoakMatrix.draw(random, 1, a.columns);
    Tensor x = a.tensor.get("::-1");
    Tensor y = where(x.gt(0), x.mul(b.tensor).tanh(), x.cast(DType.FLOAT64).exp());
    SoakCheck.matrix(
        y,
        a.rows,
        a.columns,
        1,
        (i, j) -> {
          double value = a.get(a.rows - 1 - i, j);
          return value > 0 ? Math.tanh(value * b.get(0, j)) : Math.exp(value);
        });
  }

  static void reduce(RandomGenerator random) {
    SoakMatrix a = SoakMatrix.draw(random, size(random, 1500), size(random, 1500));
    SoakCheck.matrix(
        a.tensor.sum(keepDims(0)),
        1,
        a.columns,
        a.rows,
        (_, j) -> SoakCheck.sum(a.rows, i -> a.get(i, j)));
    SoakCheck.matrix(
        a.tensor.logSumExp(keepDims(1)),
        a.rows,
        1,
        1,
        (i, _) -> Math.log(SoakCheck.sum(a.columns, j -> Math.exp(a.get(i, j)))));
  }

  static void sortAndPick(RandomGenerator random) {
    SoakMatrix a = SoakMatrix.draw(random, size(random, 300), size(random, 300));
    int[] picks = random.ints(size(random, 20), 0, a.rows).toArray();
    double[][] sorted = new double[picks.length][];
    for (int i = 0; i < picks.length; i++) {
      int row = picks[i];
      sorted[i] = IntStream.range(0, a.columns).mapToDouble(j -> a.get(row, j)).sorted().toArray();
    }
    Tensor picked = a.tensor.sort(1).take(tensor(picks), 0);
    SoakCheck.matrix(picked, picks.length, a.columns, 0, (i, j) -> sorted[i][j]);
  }

  static void matmul(RandomGenerator random) {
    SoakMatrix a = SoakMatrix.draw(random, size(random, 500), size(random, 500));
    SoakMatrix b = SoakMatrix.draw(random, a.columns, size(random, 500));
    SoakCheck.matrix(
        a.tensor.matmul(b.tensor), a.rows, b.columns, a.columns, (i, j) -> a.times(b, i, j));
  }

  /** Slides a 3 by 3 filter over a square image, which is kept as a row for each pixel. */
  static void convolve(RandomGenerator random) {
    int side = 2 + size(random, 60);
    int inner = side - 2;
    SoakMatrix image = SoakMatrix.draw(random, side * side, size(random, 40));
    int channels = image.columns;
    SoakMatrix filter = SoakMatrix.draw(random, 9 * channels, size(random, 40));
    Tensor result =
        Nn.conv2d(
            image.tensor.reshape(1, side, side, channels),
            filter.tensor.reshape(3, 3, channels, -1),
            Padding.VALID);
    SoakCheck.matrix(
        result.reshape(-1, filter.columns),
        inner * inner,
        filter.columns,
        filter.rows,
        (pixel, j) ->
            SoakCheck.sum(
                filter.rows,
                k -> {
                  int tap = k / channels;
                  int under = (pixel / inner + tap / 3) * side + pixel % inner + tap % 3;
                  return image.get(under, k % channels) * filter.get(k, j);
                }));
  }

  static void gradient(RandomGenerator random) {
    SoakMatrix x = SoakMatrix.draw(random, size(random, 400), size(random, 400));
    SoakMatrix w = SoakMatrix.draw(random, x.columns, size(random, 400));
    SoakMatrix y = SoakMatrix.draw(random, x.rows, w.columns);
    Tensor slope = grad(p -> x.tensor.matmul(p.sin()).mul(y.tensor).sum(), w.tensor);
    SoakCheck.matrix(
        slope,
        w.rows,
        w.columns,
        x.rows,
        (i, j) -> Math.cos(w.get(i, j)) * SoakCheck.sum(x.rows, k -> x.get(k, i) * y.get(k, j)));
  }

  static void gradientOfEachRow(RandomGenerator random) {
    SoakMatrix a = SoakMatrix.draw(random, size(random, 400), size(random, 400));
    Tensor softmax = vmap(grad((Tensor row) -> row.logSumExp())).apply(a.tensor);
    SoakCheck.matrix(
        softmax,
        a.rows,
        a.columns,
        1,
        (i, j) -> Math.exp(a.get(i, j)) / SoakCheck.sum(a.columns, k -> Math.exp(a.get(i, k))));
  }
}
