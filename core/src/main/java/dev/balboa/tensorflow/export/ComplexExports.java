package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.array.ComplexJoin;
import dev.balboa.internal.ops.array.ComplexParts;
import dev.balboa.internal.ops.fft.FftOp;
import dev.balboa.internal.ops.linalg.ComplexFactorisation;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The TensorFlow forms that have complex values. Complex arithmetic is written as arithmetic on the
 * parts.
 */
final class ComplexExports {
  private ComplexExports() {}

  static void addTo(ExportTable table) {
    table.addAll(ComplexParts.class, (_, graph, inputs, _) -> parts(graph, inputs[0]));
    table.add(ComplexJoin.class, (_, graph, inputs, _) -> join(graph, inputs[0], inputs[1]));
    table.addAll(FftOp.class, ComplexExports::fft);
    table.addAll(ComplexFactorisation.class, ComplexExports::factorisation);
  }

  private static Port join(GraphWriter graph, Port real, Port imag) {
    if (real.isFrom("Real")
        && imag.isFrom("Imag")
        && real.input(0).name().equals(imag.input(0).name())) {
      return real.input(0);
    }
    DType type = Types.complexOf(real.dtype());
    return graph.typed("Complex", real, imag).attr("Tout", type).output(type);
  }

  private static Port[] parts(GraphWriter graph, Port... values) {
    List<Port> parts = new ArrayList<>();
    for (Port z : values) {
      DType type = Types.part(z.dtype());
      parts.add(graph.typed("Real", z).attr("Tout", type).output(type));
      parts.add(graph.typed("Imag", z).attr("Tout", type).output(type));
    }
    return parts.toArray(Port[]::new);
  }

  private static Port[] fft(FftOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    DType real = results[0].dtype();
    DType complex = Types.complexOf(real);
    Port x = op.kind() == FftKind.RFFT ? inputs[0] : join(graph, inputs[0], inputs[1]);
    GraphWriter.Builder node;
    if (op.kind() == FftKind.FFT || op.kind() == FftKind.IFFT) {
      node = graph.node(op.kind().name(), x);
    } else {
      Port length = graph.sizes().narrow(inputs[inputs.length - 1]);
      node =
          graph
              .node(op.kind().name(), x, graph.reshape(length, graph.int32s(1)))
              .attr("Treal", real);
    }
    node.attr("Tcomplex", complex);
    return op.kind() == FftKind.IRFFT ? node.outputs(real) : parts(graph, node.output(complex));
  }

  private static Port[] factorisation(
      ComplexFactorisation op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Port a = join(graph, inputs[0], inputs[1]);
    GraphWriter.Builder node =
        switch (op.kind()) {
          case EIG -> graph.typed("Eig", a).attr("Tout", a.dtype()).attr("compute_v", op.vectors());
          case EIGH -> graph.typed("SelfAdjointEigV2", a).attr("compute_v", op.vectors());
          case SVD ->
              graph.typed("Svd", a).attr("compute_uv", op.vectors()).attr("full_matrices", false);
          case QR -> graph.typed("Qr", a).attr("full_matrices", false);
          case SLOGDET -> graph.typed("LogMatrixDeterminant", a);
        };
    return parts(
        graph,
        node.outputs(Collections.nCopies(results.length / 2, a.dtype()).toArray(DType[]::new)));
  }
}
