package dev.balboa.stress.onednn;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.nn.Padding;
import dev.balboa.nn.PoolOptions;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.random.RandomGenerator;

/** One of the ops that oneDNN runs, with sizes on both sides of its vectors and blocks. */
record RandomCall(String name, Function<List<Tensor>, Tensor> op, List<Shape> operands) {
  private static final int[] CHANNELS = {1, 2, 3, 4, 7, 8, 9, 16, 17, 24, 32, 33, 48, 65};

  /** Many small calls find more than a few large ones. */
  private static final double MOST_TERMS = 1e6;

  static RandomCall draw(RandomGenerator random) {
    return switch (random.nextInt(10)) {
      case 0 -> product(random);
      case 1 -> norm(random);
      case 2 -> pooling(random);
      default -> convolution(random);
    };
  }

  private static RandomCall product(RandomGenerator random) {
    int[] sizes = each(3, _ -> random.nextInt(1, pick(random, 5, 20, 150)));
    return new RandomCall(
        "matmul",
        x -> x.get(0).matmul(x.get(1)),
        List.of(Shape.of(sizes[0], sizes[1]), Shape.of(sizes[1], sizes[2])));
  }

  private static RandomCall norm(RandomGenerator random) {
    Shape row = Shape.of(random.nextInt(1, pick(random, 20, 300, 5000)));
    return new RandomCall(
        "layerNorm",
        x -> Norms.layerNorm(x.get(0), x.get(1), x.get(2), 1),
        List.of(Shape.of(random.nextInt(1, 20)).concatenateWith(row), row, row));
  }

  private static RandomCall pooling(RandomGenerator random) {
    int axes = random.nextInt(1, 4);
    int[] window = each(axes, _ -> random.nextInt(1, pick(random, 4, 4, 8)));
    PoolOptions options =
        PoolOptions.of(window)
            .strides(strides(random, axes))
            .padding(random.nextBoolean() ? Padding.SAME : Padding.VALID);
    int[] cells = each(axes, axis -> window[axis] + extra(random, axes));
    boolean max = random.nextBoolean();
    return new RandomCall(
        (max ? "maxPool " : "avgPool ") + options,
        x ->
            switch (axes) {
              case 1 -> max ? Nn.maxPool1d(x.get(0), options) : Nn.avgPool1d(x.get(0), options);
              case 2 -> max ? Nn.maxPool2d(x.get(0), options) : Nn.avgPool2d(x.get(0), options);
              default -> max ? Nn.maxPool3d(x.get(0), options) : Nn.avgPool3d(x.get(0), options);
            },
        List.of(images(random, cells, pick(random, CHANNELS))));
  }

  private static RandomCall convolution(RandomGenerator random) {
    int axes = pick(random, 1, 2, 2, 2, 3);
    boolean pointwise = random.nextInt(5) == 0;
    int[] window = each(axes, _ -> pointwise ? 1 : pick(random, 1, 2, 3, 3, 3, 4, 5, 7));
    int[] dilations = each(axes, _ -> pick(random, 1, 1, 1, 2, 3));
    int[] spans = each(axes, axis -> (window[axis] - 1) * dilations[axis] + 1);
    int excess = pick(random, 0, 0, 3);
    IntUnaryOperator padding = axis -> pick(random, 0, 1) * random.nextInt(spans[axis] + excess);
    int[] before = each(axes, padding);
    int[] after = each(axes, padding);
    int[] cells =
        each(axes, i -> Math.max(1, spans[i] - before[i] - after[i]) + extra(random, axes));

    boolean depthwise = random.nextInt(4) == 0;
    int groups = depthwise ? pick(random, CHANNELS) : pick(random, 1, 1, 1, 2, 3);
    int in = depthwise ? 1 : pick(random, CHANNELS);
    int out = groups * (depthwise ? pick(random, 1, 1, 2) : pick(random, CHANNELS));
    Shape images = images(random, cells, groups * in);
    Shape filter = shape(window).append(in).append(out);
    if ((double) shape(cells).numElements() * filter.numElements() > MOST_TERMS) {
      return convolution(random);
    }
    ConvOptions options =
        ConvOptions.padded(before, after)
            .strides(strides(random, axes))
            .dilations(dilations)
            .groups(groups);
    return new RandomCall(
        "conv " + options,
        x ->
            switch (axes) {
              case 1 -> Nn.conv1d(x.get(0), x.get(1), options);
              case 2 -> Nn.conv2d(x.get(0), x.get(1), options);
              default -> Nn.conv3d(x.get(0), x.get(1), options);
            },
        List.of(images, filter));
  }

  private static int[] strides(RandomGenerator random, int axes) {
    return each(axes, _ -> pick(random, 1, 1, 1, 2, 2, 3, 4, 7));
  }

  /** Returns by how much an axis is longer than one window needs. */
  private static int extra(RandomGenerator random, int axes) {
    int usual = axes == 1 ? pick(random, 150, 150, 10_000) : axes == 2 ? 30 : 7;
    return random.nextInt(pick(random, 3, usual, usual));
  }

  private static Shape images(RandomGenerator random, int[] cells, int channels) {
    return Shape.of(random.nextInt(1, 4)).concatenateWith(shape(cells)).append(channels);
  }

  private static Shape shape(int[] sizes) {
    return Shape.of(Arrays.stream(sizes).asLongStream().toArray());
  }

  private static int[] each(int count, IntUnaryOperator value) {
    int[] values = new int[count];
    Arrays.setAll(values, value);
    return values;
  }

  private static int pick(RandomGenerator random, int... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
