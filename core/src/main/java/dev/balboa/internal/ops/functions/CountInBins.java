package dev.balboa.internal.ops.functions;

import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Side;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.sorting.SortKernels;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/**
 * Counts the elements of a vector between each two of some ascending edges. A bin holds its lower
 * edge, and the last one its upper edge too.
 */
public record CountInBins() implements Composite.Simple {
  @Override
  public String name() {
    return "histogram";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long edges = inputs[1].shape().size(0);
    return new Spec(INT64, Shape.vector(edges < 0 ? -1 : edges - 1));
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    Tensor values = inputs[0];
    Tensor edges = inputs[1];
    // Doubles could not tell two large integers apart.
    boolean suitsDoubles =
        values.dtype().byteSize() < Long.BYTES
            || values.dtype().isFloating()
            || edges.dtype().isFloating();
    if (suitsDoubles
        && values instanceof Dense known
        && edges instanceof Dense bounds
        && edges.size(0) > 1) {
      return SortKernels.countInBins(known, bounds);
    }
    // The first and last slots take what lies outside.
    Tensor isPast = edges.get("-1:").searchSorted(values, Side.LEFT);
    Tensor slots = edges.get(":-1").searchSorted(values, Side.RIGHT).add(isPast);
    Tensor ones = Balboa.tensor(1L).broadcastTo(slots.shapeTensor());
    return Counting.sums(name(), ones, slots, Size.of(edges, 0).plus(Size.of(1))).get("1:-1");
  }
}
