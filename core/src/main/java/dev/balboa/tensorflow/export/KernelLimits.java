package dev.balboa.tensorflow.export;

import dev.balboa.Shape;
import java.util.Arrays;

/** Refuses at export the shapes that TensorFlow's kernels would refuse at a run. */
final class KernelLimits {
  /** TensorFlow's CPU kernels broadcast in at most this many runs of axes. */
  private static final int MOST_BROADCAST_RUNS = 5;

  private final GraphWriter graph;

  KernelLimits(GraphWriter graph) {
    this.graph = graph;
  }

  /** Refuses an op whose TensorFlow kernel stops at some rank. */
  void rankAtMost(int most, int rank) {
    if (rank > most) {
      throw graph.refuse("TensorFlow runs it up to rank " + most + ", and this has rank " + rank);
    }
  }

  /** Refuses a size or a position that int32 cannot hold. */
  void fitsInt32(long value) {
    if (value != (int) value) {
      throw graph.refuse("sizes must be below 2^31, and this has " + value);
    }
  }

  /** Refuses images without channels, as TensorFlow's kernels on them do. */
  void someChannels(long channels) {
    if (channels == 0) {
      throw graph.refuse("TensorFlow needs at least one channel");
    }
  }

  /** Refuses shapes that broadcast in more alternations than TensorFlow's kernels can. */
  void broadcastable(Shape result, Shape... operands) {
    int runs = 0;
    int previous = -1;
    for (int back = 1; back <= result.rank(); back++) {
      int pattern = 0;
      for (Shape operand : operands) {
        pattern = pattern << 1 | (back > operand.rank() || operand.size(-back) == 1 ? 1 : 0);
      }
      if (result.size(-back) != 1 && pattern != previous) {
        runs++;
        previous = pattern;
      }
    }
    if (runs > MOST_BROADCAST_RUNS) {
      throw graph.refuse("TensorFlow cannot broadcast " + Arrays.toString(operands));
    }
  }
}
