package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.fft.FftOp;
import dev.balboa.internal.ops.matmul.FullConvolution;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.tensor.Spec;
import java.util.stream.Stream;

/** The TensorFlow forms of matrix products, the convolution of vectors, and Fourier transforms. */
final class ProductExports {
  private ProductExports() {}

  static void addTo(ExportTable table) {
    table.add(Matmul.class, ProductExports::matmul);
    table.add(FullConvolution.class, ProductExports::fullConvolution);
    table.addAll(FftOp.class, ProductExports::fft);
  }

  private static Port matmul(Matmul op, GraphWriter graph, Port[] inputs, Spec result) {
    String kernel = result.shape().rank() == 2 ? "MatMul" : "BatchMatMulV2";
    Port left = graph.widenSigned(graph.cast(inputs[0], result.dtype()));
    return graph.op(kernel, left, graph.widenSigned(graph.cast(inputs[1], result.dtype())));
  }

  /** As a sum over a matrix of all the products, since TensorFlow's convolutions read padding. */
  private static Port fullConvolution(
      FullConvolution op, GraphWriter graph, Port[] inputs, Spec result) {
    Port outputs = graph.expandDims(graph.op("AddV2", graph.range(inputs[3]), inputs[2]), 1);
    Port positions = graph.op("Sub", outputs, graph.range(graph.sizeOf(inputs[1], 0)));
    Port last = graph.op("Sub", graph.sizeOf(inputs[0], 0), graph.integer(1));
    Port clamped = graph.op("Minimum", graph.op("Maximum", positions, graph.integer(0)), last);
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
    return graph.reduce("Sum", inside, graph.integers(1), false);
  }

  /** A port has no complex type, so those between the nodes carry that of their parts. */
  private static Port[] fft(FftOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    DType type = results[0].dtype();
    ComplexType complex = type == FLOAT64 ? ComplexType.COMPLEX128 : ComplexType.COMPLEX64;
    Port x =
        op.kind() == FftKind.RFFT
            ? inputs[0]
            : graph.typed("Complex", inputs[0], inputs[1]).attr("Tout", complex).output(type);
    GraphWriter.Builder node;
    if (op.kind() == FftKind.FFT || op.kind() == FftKind.IFFT) {
      node = graph.node(op.kind().name(), x);
    } else {
      Port length = graph.cast(inputs[inputs.length - 1], DType.INT32);
      node =
          graph
              .node(op.kind().name(), x, graph.reshape(length, graph.integers(1)))
              .attr("Treal", type);
    }
    Port y = node.attr("Tcomplex", complex).output(type);
    if (op.kind() == FftKind.IRFFT) {
      return new Port[] {y};
    }
    return Stream.of("Real", "Imag")
        .map(part -> graph.node(part, y).attr("T", complex).attr("Tout", type).output(type))
        .toArray(Port[]::new);
  }
}
