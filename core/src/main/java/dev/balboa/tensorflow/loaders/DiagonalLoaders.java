package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.nodes.Operation.binary;
import static dev.balboa.tensorflow.nodes.Operation.unary;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.functions.Grids;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ops that read, set and keep the diagonals of matrices. */
final class DiagonalLoaders {
  private DiagonalLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Diag" -> _ -> unary(DiagonalLoaders::diag);
      case "DiagPart" -> _ -> unary(DiagonalLoaders::diagPart);
      case "MatrixBandPart" ->
          node ->
              taking(
                  node,
                  3,
                  in ->
                      bandPart(
                          Inputs.ranked(in.get(0), 2),
                          Inputs.single(in.get(1)),
                          Inputs.single(in.get(2))));
      case "MatrixDiagPart" -> _ -> unary(Tensor::diagonal);
      case "MatrixDiagPartV2", "MatrixDiagPartV3" ->
          node -> {
            String align = alignment(node);
            return taking(
                node, 3, in -> Band.of(in.get(1), align).get(in.get(0), Inputs.single(in.get(2))));
          };
      case "MatrixSetDiag" -> _ -> binary(Band.MAIN::set);
      case "MatrixSetDiagV2", "MatrixSetDiagV3" ->
          node -> {
            String align = alignment(node);
            return taking(node, 3, in -> Band.of(in.get(2), align).set(in.get(0), in.get(1)));
          };
      case "MatrixDiag" -> _ -> unary(x -> Band.MAIN.build(x, -1, -1, Scalars.zero(x.dtype())));
      case "MatrixDiagV2", "MatrixDiagV3" ->
          node -> {
            String align = alignment(node);
            return taking(
                node,
                5,
                in ->
                    Band.of(in.get(1), align)
                        .build(
                            in.get(0),
                            Inputs.number(in.get(2)),
                            Inputs.number(in.get(3)),
                            Inputs.single(in.get(4))));
          };
      default -> null;
    };
  }

  /** The V2 ops have no such attribute, and align to the left. */
  private static String alignment(NodeView node) {
    return node.op().endsWith("V3")
        ? node.choice("align", "RIGHT_LEFT", "LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT")
        : "LEFT_LEFT";
  }

  private static Tensor diag(Tensor x) {
    List<Size> sizes = Sizes.of(Inputs.ranked(x, 1));
    sizes.addAll(Sizes.of(x));
    return Reshape.to(Balboa.diag(x.flatten()), sizes);
  }

  private static Tensor diagPart(Tensor x) {
    Shape half = Inputs.ranked(x, 2).shape().slice(0, x.rank() / 2);
    Tensor square =
        EnsureShape.to(
            "DiagPart", "the tensor", x, new Spec(x.dtype(), half.concatenateWith(half)));
    List<Size> sizes = Sizes.of(square).subList(0, half.rank());
    Size side = Sizes.product(sizes);
    return Reshape.to(Reshape.to(square, List.of(side, side)).diagonal(), sizes);
  }

  /** A negative limit keeps the whole of its triangle. */
  private static Tensor bandPart(Tensor x, Tensor below, Tensor above) {
    Tensor offsets = Grids.offsets(x);
    Tensor inside =
        below
            .lt(0)
            .logicalOr(offsets.neg().le(below))
            .logicalAnd(above.lt(0).logicalOr(offsets.le(above)));
    return where(inside, x, Scalars.zero(x.dtype()));
  }
}
