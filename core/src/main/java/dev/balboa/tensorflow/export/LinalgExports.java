package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.Shape;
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

/** The TensorFlow forms of factorisations and linear systems. */
final class LinalgExports {
  private LinalgExports() {}

  static void addTo(ExportTable table) {
    table.addAll(CholeskyOp.class, LinalgExports::cholesky);
    table.addAll(LuOp.class, LinalgExports::lu);
    table.addAll(QrOp.class, LinalgExports::qr);
    table.addAll(OrthogonalCompletion.class, LinalgExports::completion);
    table.addAll(EighOp.class, LinalgExports::eigh);
    table.addAll(SvdOp.class, LinalgExports::svd);
    table.addAll(Determinant.class, LinalgExports::determinant);
    table.addAll(Cofactors.class, LinalgExports::cofactors);
    table.addAll(Solve.class, LinalgExports::solve);
    table.addAll(TriangularSolve.class, LinalgExports::triangularSolve);
    table.addAll(
        GradientSolve.class,
        (op, graph, inputs, results) -> ExportTable.write(op.solver(), graph, inputs, results));
    table.add(Pseudoinverse.class, (_, _, inputs, _) -> inputs[1]);
    table.add(
        RequireFinite.class,
        (op, graph, inputs, result) ->
            graph.typed("CheckNumerics", inputs).attr("message", op.name()).output(result.dtype()));
  }

  private static Port[] cholesky(CholeskyOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = FiniteGuard.ofLower(graph, inputs[0]);
    // TensorFlow gives NaN for a matrix that it cannot factorise.
    Port factor = graph.op("Cholesky", guard.input());
    Port checked =
        graph
            .check()
            .all(graph.test("IsFinite", factor), "a matrix is not positive definite", factor);
    return new Port[] {guard.result(checked, 2)};
  }

  private static Port[] lu(LuOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Shape shape = inputs[0].shape();
    if (Matrices.differ(shape.size(-2), shape.size(-1))) {
      throw graph.refuse("TensorFlow factorises only square matrices, not " + shape);
    }
    FiniteGuard guard = new FiniteGuard(graph, inputs[0]);
    Port[] parts =
        graph
            .typed("Lu", guard.input())
            .attr("output_idx_type", DType.INT64)
            .outputs(inputs[0].dtype(), DType.INT64);
    return new Port[] {guard.result(parts[0], 2), parts[1]};
  }

  private static Port[] qr(QrOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = new FiniteGuard(graph, inputs[0]);
    DType type = inputs[0].dtype();
    // TensorFlow squares the elements as they are, so large ones overflow and small ones vanish.
    Port a = guard.input();
    Port scales = writeColumnScales(graph, a);
    Port[] parts =
        graph
            .typed("Qr", graph.op("RealDiv", a, scales))
            .attr("full_matrices", false)
            .outputs(type, type);
    return new Port[] {
      guard.result(parts[0], 2), guard.result(graph.op("Mul", parts[1], scales), 2)
    };
  }

  /** Writes a power of two near each column's largest magnitude, which divides without rounding. */
  private static Port writeColumnScales(GraphWriter graph, Port a) {
    Port largest = graph.reduce("Max", graph.op("Abs", a), graph.integers(-2), true);
    Port one = graph.like(a, 1);
    Port positive = graph.select(graph.test("Greater", largest, graph.like(a, 0)), largest, one);
    Port exponentMask = graph.bitsOf(graph.like(a, Double.POSITIVE_INFINITY));
    return graph.fromBits(graph.op("BitwiseAnd", graph.bitsOf(positive), exponentMask));
  }

  private static Port[] completion(
      OrthogonalCompletion op, GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = new FiniteGuard(graph, inputs[0]);
    Port q = graph.typed("Qr", guard.input()).attr("full_matrices", true).output(inputs[0].dtype());
    return new Port[] {guard.result(q, 2)};
  }

  private static Port[] eigh(EighOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = FiniteGuard.ofLower(graph, inputs[0]);
    DType type = inputs[0].dtype();
    Port[] parts =
        graph
            .typed("SelfAdjointEigV2", guard.input())
            .attr("compute_v", op.vectors())
            .outputs(type, type);
    Port values = guard.result(parts[0], 1);
    return op.vectors() ? new Port[] {values, guard.result(parts[1], 2)} : new Port[] {values};
  }

  private static Port[] svd(SvdOp op, GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = new FiniteGuard(graph, inputs[0]);
    DType type = inputs[0].dtype();
    Port[] parts =
        graph
            .typed("Svd", guard.input())
            .attr("compute_uv", op.vectors())
            .attr("full_matrices", false)
            .outputs(type, type, type);
    Port values = guard.result(parts[0], 1);
    return op.vectors()
        ? new Port[] {values, guard.result(parts[1], 2), guard.result(parts[2], 2)}
        : new Port[] {values};
  }

  private static Port[] determinant(
      Determinant op, GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = new FiniteGuard(graph, inputs[0]);
    if (!op.logarithm()) {
      return new Port[] {guard.result(graph.op("MatrixDeterminant", guard.input()), 0)};
    }
    DType type = inputs[0].dtype();
    Port[] parts = graph.typed("LogMatrixDeterminant", guard.input()).outputs(type, type);
    return new Port[] {guard.result(parts[0], 0), guard.result(parts[1], 0)};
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

  private static Port[] solve(Solve op, GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = new FiniteGuard(graph, inputs[0]);
    return new Port[] {guard.result(graph.op("MatrixSolve", guard.input(), inputs[1]), 2)};
  }

  private static Port[] triangularSolve(
      TriangularSolve op, GraphWriter graph, Port[] inputs, Spec[] results) {
    Port diagonal = graph.op("MatrixDiagPart", inputs[0]);
    Port isRegular = graph.test("NotEqual", diagonal, graph.like(diagonal, 0));
    Port a = graph.check().all(isRegular, "a matrix is singular", inputs[0]);
    return graph
        .typed("MatrixTriangularSolve", a, inputs[1])
        .attr("lower", op.lower())
        .outputs(results[0].dtype());
  }
}
