package dev.balboa.onnx.export;

import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.where;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.fft.FftOp;
import dev.balboa.internal.ops.linalg.Determinant;
import dev.balboa.internal.ops.matmul.FullConvolution;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.sparse.SparseProduct;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;
import java.util.Map;

/** The ONNX forms of products, the determinant and Fourier transforms. */
final class ProductForms {
  private ProductForms() {}

  static void addTo(FormTable table) {
    table.add(
        Matmul.class,
        (_, graph, in, result) ->
            graph.op(
                "MatMul",
                graph.widenSigned(graph.cast(in[0], result.dtype())),
                graph.widenSigned(graph.cast(in[1], result.dtype()))));
    table.add(
        SparseProduct.class,
        (op, graph, in, _) -> graph.calls(x -> op.byGathering(x[0], x[1]), in));
    table.add(
        FullConvolution.class, (_, graph, in, _) -> graph.calls(ProductForms::fullConvolution, in));
    table.add(
        Determinant.class,
        (op, graph, in, _) -> {
          if (op.logarithm()) {
            throw graph.refuse("its determinant would overflow where the logarithm does not");
          }
          return graph.op("Det", graph.widen(in[0]));
        });
    table.addAll(FftOp.class, (op, graph, in, _) -> transform(op, graph, in));
  }

  /**
   * A sum over a matrix of all the products. The last two inputs are the start and the length of
   * the run that is wanted.
   */
  private static Tensor fullConvolution(Tensor[] x) {
    Tensor positions =
        Iota.of(Size.of(x[3])).add(x[2]).expandDims(1).sub(Iota.of(Size.of(x[1], 0)));
    Tensor clamped = positions.maximum(0).minimum(Size.of(x[0], 0).tensor().sub(1));
    Tensor overlaps = positions.eq(clamped);
    for (int axis = 1; axis < x[0].rank(); axis++) {
      overlaps = overlaps.expandDims(-1);
    }
    Tensor products = x[0].take(clamped, 0).mul(x[1]);
    return where(overlaps, products, Scalars.zero(products.dtype())).sum(1);
  }

  /** ONNX takes rows, with the parts along a last axis. */
  private static List<Wire> transform(FftOp op, NodeWriter graph, Wire[] in) {
    Wire signal =
        graph.calls(
            x -> {
              Tensor parts =
                  switch (op.kind()) {
                    case RFFT -> x[0].expandDims(-1);
                    case IRFFT -> mirrored(x[0], x[1], x[2]);
                    default -> stack(List.of(x[0], x[1]), -1);
                  };
              return Reshape.joinFirst(parts.expandDims(0), parts.rank() - 1);
            },
            in);
    boolean isInverse = op.kind() == FftKind.IFFT || op.kind() == FftKind.IRFFT;
    Wire spectrum =
        graph.op(
            "DFT",
            Map.of("inverse", isInverse ? 1L : 0L, "onesided", op.kind() == FftKind.RFFT ? 1L : 0L),
            signal);
    return graph.allCalls(
        x -> {
          List<Size> sizes = Sizes.of(x[1]);
          sizes.set(sizes.size() - 1, Size.of(x[0], 1));
          return x[0].unstack(2).stream()
              .limit(op.kind() == FftKind.IRFFT ? 1 : 2)
              .map(part -> Reshape.to(part, sizes))
              .toList();
        },
        spectrum.withShape(Shape.of(-1, -1, 2)),
        in[0]);
  }

  /** Completes half a spectrum. */
  private static Tensor mirrored(Tensor real, Tensor imag, Tensor length) {
    Tensor bins = Iota.of(Size.of(length));
    Tensor sources = bins.minimum(length.sub(bins));
    Tensor signs = length.sub(bins.mul(2)).sign().mul(bins.sign()).cast(imag.dtype());
    return stack(List.of(real.take(sources, -1), imag.take(sources, -1).mul(signs)), -1);
  }
}
