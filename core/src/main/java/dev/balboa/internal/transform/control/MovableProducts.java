package dev.balboa.internal.transform.control;

import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.elementwise.BinaryOps;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.indexing.Take;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.Node;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the matrix products of a loop's step that {@link LoopFission} should take out of it. */
final class MovableProducts {
  /** A product with a smaller matrix costs less than stacking its rows does. */
  private static final long FEWEST_WEIGHTS = 4096;

  /** With more rows, a product is nearly as efficient alone. */
  private static final long MOST_ROWS = 128;

  /** What the stacks before the loop may take, and those after it. */
  private static final long MOST_BYTES = 64 << 20;

  /**
   * A part of the state to which each iteration only adds a product.
   *
   * @param carry its position
   * @param op the product's op
   * @param left its left factor
   * @param right its right factor
   */
  record Sum(int carry, Matmul op, Value left, Value right) {}

  private final LoopOp loop;
  private final Body step;
  private final long trips;
  private final int[] reads;

  /** The nodes that depend on the iteration. */
  private final BitSet varying = new BitSet();

  /** Those of them that can be computed for all iterations at once, from the sequences. */
  private final BitSet ofRows = new BitSet();

  MovableProducts(LoopOp loop, long trips) {
    this.loop = loop;
    this.step = loop.step();
    this.trips = trips;
    this.reads = new int[step.nodes().size()];
    varying.set(0, loop.carries() + loop.sequences());
    ofRows.set(loop.carries(), loop.carries() + loop.sequences());
    step.results().forEach(result -> reads[result.node()]++);
    for (int at = 0; at < reads.length; at++) {
      if (step.nodes().get(at) instanceof Node.Call call) {
        classify(at, call);
      }
    }
  }

  private void classify(int at, Node.Call call) {
    boolean readsOnlyRows = true;
    for (Value input : call.inputs()) {
      reads[input.node()]++;
      varying.set(at, varying.get(at) || varying.get(input.node()));
      readsOnlyRows &= ofRows.get(input.node()) || !varying.get(input.node());
    }
    ofRows.set(at, varying.get(at) && readsOnlyRows && isBatchable(call));
  }

  private boolean isBatchable(Node.Call call) {
    Op op = call.op();
    return call.results().getFirst().shape().isFullyDefined()
        && (op instanceof Pointwise
            || op instanceof Take
            || op instanceof Permute
            || (op instanceof Reshape && !varying.get(call.inputs().getLast().node()))
            || (op instanceof Matmul
                && call.inputs().stream().anyMatch(x -> !varying.get(x.node()))));
  }

  /** Returns the products of rows and fixed weights that the rest of the step reads. */
  List<Value> ofSequences() {
    List<Value> found = new ArrayList<>();
    BitSet inLoop = new BitSet();
    BitSet before = new BitSet();
    step.results().forEach(result -> inLoop.set(result.node()));
    double bytes = 0;
    for (int at = reads.length - 1; at >= step.inputs().size(); at--) {
      Node node = step.nodes().get(at);
      if (inLoop.get(at) && ofRows.get(at) && hasLargeWeights((Node.Call) node)) {
        found.add(new Value(at, 0));
        before.set(at);
      } else if (inLoop.get(at)) {
        node.inputs().forEach(input -> inLoop.set(input.node()));
      }
      if (before.get(at) && ofRows.get(at)) {
        node.inputs().forEach(input -> before.set(input.node()));
        bytes += stackBytes(new Value(at, 0));
      }
    }
    return bytes <= MOST_BYTES ? found : List.of();
  }

  private boolean hasLargeWeights(Node.Call call) {
    if (!(call.op() instanceof Matmul)) {
      return false;
    }
    int side = varying.get(call.inputs().getFirst().node()) ? 1 : 0;
    Spec weights = step.specOf(call.inputs().get(side));
    return isLargeMatrix(weights)
        && call.results().getFirst().shape().numElements()
            <= MOST_ROWS * weights.shape().size(side);
  }

  private static boolean isLargeMatrix(Spec spec) {
    return spec.shape().rank() == 2 && spec.shape().numElements() >= FEWEST_WEIGHTS;
  }

  /** Returns the sums whose factors are smaller than they are, as a gradient of weights is. */
  List<Sum> sums() {
    List<Sum> found = new ArrayList<>();
    for (int i = 0; i < loop.carries(); i++) {
      Value old = new Value(i, 0);
      if (reads[i] == 1
          && isLargeMatrix(step.specOf(old))
          && readOnce(step.results().get(i)) instanceof Node.Call add
          && add.op().equals(BinaryOps.ADD)
          && add.inputs().contains(old)
          && readOnce(add.inputs().get(1 - add.inputs().indexOf(old))) instanceof Node.Call product
          && product.op() instanceof Matmul op
          && product.results().getFirst().equals(step.specOf(old))
          && hasFewTerms(product)) {
        found.add(new Sum(i, op, product.inputs().getFirst(), product.inputs().getLast()));
      }
    }
    double bytes =
        found.stream()
            .flatMap(sum -> Stream.of(sum.left(), sum.right()))
            .distinct()
            .mapToDouble(this::stackBytes)
            .sum();
    return bytes <= MOST_BYTES ? found : List.of();
  }

  private @Nullable Node readOnce(Value value) {
    return reads[value.node()] == 1 ? step.nodes().get(value.node()) : null;
  }

  private boolean hasFewTerms(Node.Call product) {
    long left = step.specOf(product.inputs().getFirst()).shape().numElements();
    long right = step.specOf(product.inputs().getLast()).shape().numElements();
    return left > 0
        && right > 0
        && left + right <= product.results().getFirst().shape().numElements();
  }

  private double stackBytes(Value value) {
    Spec spec = step.specOf(value);
    return (double) trips * spec.shape().numElements() * spec.dtype().byteSize();
  }
}
