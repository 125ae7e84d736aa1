package dev.balboa.internal.ops.sorting;

import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Order;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/**
 * The largest few elements along the last axis, in descending order, and their positions.
 *
 * @param k how many
 */
public record TopKOp(long k) implements Composite {
  /** A line is sorted whole unless it is this long, and so many times as long as k. */
  private static final int SHORTEST = 256;

  private static final int LEAST_SHARE = 32;

  /** Fewer elements in all are sorted in less time than the calls that pick blocks take. */
  private static final int FEWEST = 2048;

  @Override
  public String name() {
    return "topK";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Tensor x = inputs[0];
    Shape shape = x.shape().slice(0, x.rank() - 1).append(k);
    return new Spec[] {new Spec(x.dtype(), shape), new Spec(INT64, shape)};
  }

  @Override
  public Tensor[] expandAll(Tensor[] inputs) {
    Tensor positions = positionsIn(Balboa.stopGradient(inputs[0]));
    return new Tensor[] {inputs[0].takeAlongAxis(positions, -1), positions};
  }

  private Tensor positionsIn(Tensor x) {
    if (k > 0
        && x.shape().numElements() >= FEWEST
        && x.size(-1) / k >= LEAST_SHARE
        && x.size(-1) >= SHORTEST) {
      return amongBestBlocks(x);
    }
    Tensor order = new ArgSort(Order.DESCENDING).call(x);
    return DynamicSlice.along(order, x.rank() - 1, Size.of(0), Size.of(k)).copy();
  }

  /**
   * The largest k elements lie in the k blocks that have the largest maxima, or after the last
   * whole block. So a vector loop reads the line once, and few elements are ever sorted.
   */
  private Tensor amongBestBlocks(Tensor x) {
    long length = x.size(-1);
    long block = Long.highestOneBit((long) Math.sqrt((double) length / k)) * 2;
    long whole = length / block;
    Shape lines = x.shape().slice(0, x.rank() - 1);
    Tensor blocks =
        x.get(Index.ellipsis(), Index.sliceTo(whole * block))
            .reshape(lines.append(whole).append(block));
    Tensor starts = positionsIn(blocks.max(-1)).sort().mul(block);
    Tensor inBlocks =
        starts.expandDims(-1).add(Iota.of(Size.of(block))).reshape(lines.append(k * block));
    Tensor after =
        Creation.arange(whole * block, length, 1).broadcastTo(lines.append(length % block));
    Tensor candidates = Concat.apply(List.of(inBlocks, after), -1);
    return candidates.takeAlongAxis(positionsIn(x.takeAlongAxis(candidates, -1)), -1);
  }
}
