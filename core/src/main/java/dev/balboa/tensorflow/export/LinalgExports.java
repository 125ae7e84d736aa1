package dev.balboa.tensorflow.export;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.ops.linalg.BandedSolve;
import dev.balboa.internal.ops.linalg.CholeskyOp;
import dev.balboa.internal.ops.linalg.Cofactors;
import dev.balboa.internal.ops.linalg.Determinant;
import dev.balboa.internal.ops.linalg.EighOp;
import dev.balboa.internal.ops.linalg.GradientSolve;
import dev.balboa.internal.ops.linalg.LuOp;
import dev.balboa.internal.ops.linalg.Matrices;
import dev.balboa.internal.ops.linalg.OrthogonalCompletion;
import dev.balboa.internal.ops.linalg.Pseudoinverse;
import dev.balboa.internal.ops.linalg.QrOp;
import dev.balboa.internal.ops.linalg.RequireFinite;
import dev.balboa.internal.ops.linalg.Solve;
import dev.balboa.internal.ops.linalg.SvdOp;
import dev.balboa.internal.ops.linalg.TriangularSolve;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/** The TensorFlow forms of factorisations and linear systems. */
final class LinalgExports {
  private LinalgExports() {}

  static void addTo(ExportTable table) {
    table.addAll(CholeskyOp.class, (_, graph, inputs, _) -> only(graph.op("Cholesky", inputs)));
    table.addAll(LuOp.class, LinalgExports::lu);
    table.addAll(QrOp.class, (_, graph, inputs, _) -> qr(graph, inputs[0], false));
    table.addAll(
        OrthogonalCompletion.class, (_, graph, inputs, _) -> only(qr(graph, inputs[0], true)[0]));
    table.addAll(EighOp.class, LinalgExports::eigh);
    table.addAll(SvdOp.class, LinalgExports::svd);
    table.addAll(Determinant.class, LinalgExports::determinant);
    table.addAll(Cofactors.class, LinalgExports::cofactors);
    table.addAll(
        Solve.class, (_, graph, inputs, _) -> only(graph.op("MatrixSolve", inputs[0], inputs[1])));
    table.addAll(TriangularSolve.class, LinalgExports::triangularSolve);
    table.addAll(
        GradientSolve.class,
        (op, graph, inputs, results) -> ExportTable.write(op.solver(), graph, inputs, results));
    table.add(BandedSolve.class, LinalgExports::bandedSolve);
    table.add(Pseudoinverse.class, (_, _, inputs, _) -> inputs[1]);
    table.add(RequireFinite.class, (_, _, inputs, _) -> inputs[0]);
  }

  private static Port[] only(Port result) {
    return new Port[] {result};
  }

  private static Port[] lu(LuOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Shape shape = inputs[0].shape();
    if (Matrices.differ(shape.size(-2), shape.size(-1))) {
      throw graph.refuse("TensorFlow factorises only square matrices, not " + shape);
    }
    return graph
        .typed("Lu", inputs[0])
        .attr("output_idx_type", DType.INT64)
        .outputs(inputs[0].dtype(), DType.INT64);
  }

  private static Port[] qr(GraphWriter graph, Port a, boolean isFull) {
    return graph.typed("Qr", a).attr("full_matrices", isFull).outputs(a.dtype(), a.dtype());
  }

  private static Port[] eigh(EighOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    DType type = inputs[0].dtype();
    Port[] parts =
        graph
            .typed("SelfAdjointEigV2", inputs[0])
            .attr("compute_v", op.vectors())
            .outputs(type, type);
    return op.vectors() ? parts : only(parts[0]);
  }

  private static Port[] svd(SvdOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    DType type = inputs[0].dtype();
    Port[] parts =
        graph
            .typed("Svd", inputs[0])
            .attr("compute_uv", op.vectors())
            .attr("full_matrices", false)
            .outputs(type, type, type);
    return op.vectors() ? parts : only(parts[0]);
  }

  private static Port[] determinant(
      Determinant op, GraphWriter graph, Port[] inputs, Spec[] results) {
    DType type = inputs[0].dtype();
    return op.logarithm()
        ? graph.typed("LogMatrixDeterminant", inputs[0]).outputs(type, type)
        : only(graph.op("MatrixDeterminant", inputs[0]));
  }

  /**
   * Writes {@code det(U) det(V) U P V^T}, where P has the products of the other singular values.
   */
  private static Port[] cofactors(Cofactors op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Port[] svd = svd(new SvdOp(op.name(), true), graph, inputs, results);
    Port others =
        graph.op("Mul", writeProducts(graph, svd[0], false), writeProducts(graph, svd[0], true));
    Port signs =
        graph.op(
            "Mul", graph.op("MatrixDeterminant", svd[1]), graph.op("MatrixDeterminant", svd[2]));
    Port weights = graph.op("Mul", others, graph.expandDims(graph.op("Sign", signs), -1));
    Port scaled = graph.op("Mul", svd[1], graph.expandDims(weights, -2));
    return graph.typed("BatchMatMulV2", scaled, svd[2]).attr("adj_y", true).outputs(scaled.dtype());
  }

  private static Port writeProducts(GraphWriter graph, Port values, boolean fromTheEnd) {
    return graph
        .typed("Cumprod", values, graph.int32(-1))
        .attr("Tidx", DType.INT32)
        .attr("exclusive", true)
        .attr("reverse", fromTheEnd)
        .output(values.dtype());
  }

  private static Port[] triangularSolve(
      TriangularSolve op, GraphWriter graph, Port[] inputs, Spec[] results) {
    return graph
        .typed("MatrixTriangularSolve", inputs[0], inputs[1])
        .attr("lower", op.lower())
        .outputs(results[0].dtype());
  }

  /** TensorFlow has no solver for wider bands. */
  private static Port bandedSolve(BandedSolve op, GraphWriter graph, Port[] inputs, Spec result) {
    Port[] bands = {graph.widen(inputs[0]).withShape(inputs[0].shape())};
    if (op.lower() != 1 || op.upper() != 1) {
      return graph.op(
          "MatrixSolve",
          graph.inTensorCalls(bands, x -> op.toMatrices(x[0])),
          graph.widen(inputs[1]));
    }
    Port diagonals =
        graph.inTensorCalls(
            bands,
            x ->
                Balboa.stack(
                    List.of(
                        x[0].get("..., 0, :").roll(-1, -1),
                        x[0].get("..., 1, :"),
                        x[0].get("..., 2, :").roll(1, -1)),
                    -2));
    return graph.op("TridiagonalSolve", diagonals, graph.widen(inputs[1]));
  }
}
