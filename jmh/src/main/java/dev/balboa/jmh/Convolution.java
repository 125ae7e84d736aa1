package dev.balboa.jmh;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** A 3 by 3 convolution of 8 images of 56 by 56 cells and 64 channels. */
public class Convolution extends Timed {
  private static final int BATCH = 8;
  private static final int SIDE = 56;
  private static final int CHANNELS = 64;

  private Tensor images;
  private Tensor filter;
  private float[] x;
  private float[] w;

  /** Draws the inputs. */
  @Setup
  public void draw() {
    images = Balboa.rng(1).standardNormal(BATCH, SIDE, SIDE, CHANNELS);
    filter = Balboa.rng(2).standardNormal(3, 3, CHANNELS, CHANNELS);
    x = images.toFloatArray();
    w = filter.toFloatArray();
    requireSame(Nn.conv2d(images, filter, Padding.SAME), convLoop());
  }

  /** Convolves tensors. */
  @Benchmark
  public void convBalboa(Blackhole sink) {
    consume(sink, () -> Nn.conv2d(images, filter, Padding.SAME));
  }

  /** Convolves arrays. */
  @Benchmark
  public float[] convLoop() {
    float[] result = new float[x.length];
    for (int cell = 0; cell < BATCH * SIDE * SIDE; cell++) {
      for (int tap = 0; tap < 9; tap++) {
        int down = tap / 3 - 1;
        int across = tap % 3 - 1;
        if (isInside(cell / SIDE % SIDE + down) && isInside(cell % SIDE + across)) {
          addTap(
              result,
              cell * CHANNELS,
              (cell + down * SIDE + across) * CHANNELS,
              tap * CHANNELS * CHANNELS);
        }
      }
    }
    return result;
  }

  private void addTap(float[] result, int to, int from, int weights) {
    for (int in = 0; in < CHANNELS; in++) {
      for (int out = 0; out < CHANNELS; out++) {
        result[to + out] += x[from + in] * w[weights + in * CHANNELS + out];
      }
    }
  }

  private static boolean isInside(int position) {
    return position >= 0 && position < SIDE;
  }
}
