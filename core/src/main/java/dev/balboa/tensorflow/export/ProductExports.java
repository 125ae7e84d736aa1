package dev.balboa.tensorflow.export;

import dev.balboa.internal.ops.matmul.FullConvolution;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.sparse.SparseProduct;
import dev.balboa.internal.ops.sparse.SparseSolve;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.stream.LongStream;

/** The TensorFlow forms of matrix products and the convolution of vectors. */
final class ProductExports {
  private ProductExports() {}

  static void addTo(ExportTable table) {
    table.add(Matmul.class, ProductExports::matmul);
    table.add(
        SparseProduct.class,
        (op, graph, inputs, _) -> graph.inTensorCalls(inputs, x -> op.byGathering(x[0], x[1])));
    table.add(
        SparseSolve.class,
        (_, graph, _, _) -> {
          throw graph.refuse("TensorFlow has no sparse direct solver. Use cg or gmres");
        });
    table.add(FullConvolution.class, ProductExports::fullConvolution);
  }

  private static Port matmul(Matmul op, GraphWriter graph, Port[] inputs, Spec result) {
    Port left = graph.widenSigned(graph.cast(inputs[0], result.dtype()));
    Port right = graph.widenSigned(graph.cast(inputs[1], result.dtype()));
    boolean isStack = result.shape().rank() > 2;
    return graph
        .typed(
            isStack ? "BatchMatMulV2" : "MatMul",
            isTransposed(left) ? left.input(0) : left,
            isTransposed(right) ? right.input(0) : right)
        .attr(isStack ? "adj_x" : "transpose_a", isTransposed(left))
        .attr(isStack ? "adj_y" : "transpose_b", isTransposed(right))
        .output(left.dtype());
  }

  /** Returns whether an operand is another with its last two axes swapped. */
  private static boolean isTransposed(Port x) {
    long[] swap = LongStream.range(0, x.rank()).toArray();
    swap[x.rank() - 2]++;
    swap[x.rank() - 1]--;
    return x.isFrom("Transpose") && x.input(1).isConstant(order -> order.eq(Sizes.vector(swap)));
  }

  /** As a sum over a matrix of all the products, since TensorFlow's convolutions read padding. */
  private static Port fullConvolution(
      FullConvolution op, GraphWriter graph, Port[] inputs, Spec result) {
    SizeNodes sizes = graph.sizes();
    Port run = graph.op("AddV2", graph.range(sizes.narrow(inputs[3])), sizes.narrow(inputs[2]));
    Port positions =
        graph.op("Sub", graph.expandDims(run, 1), graph.range(sizes.sizeOf(inputs[1], 0)));
    Port last = sizes.minus(sizes.sizeOf(inputs[0], 0), graph.int32(1));
    Port clamped = graph.op("Minimum", graph.op("Maximum", positions, 0), last);
    Port products =
        graph.op(
            "Mul",
            graph.gather(graph.widenSigned(inputs[0]), clamped, 0),
            graph.widenSigned(inputs[1]));
    Port overlaps = graph.test("Equal", positions, clamped);
    for (int axis = 1; axis < inputs[0].rank(); axis++) {
      overlaps = graph.expandDims(overlaps, -1);
    }
    Port inside = graph.select(overlaps, products, graph.like(products, 0));
    return graph.reduce("Sum", inside, false, 1);
  }
}
