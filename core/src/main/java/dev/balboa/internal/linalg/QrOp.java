package dev.balboa.internal.linalg;

import static dev.balboa.internal.linalg.Matrices.left;
import static dev.balboa.internal.linalg.Matrices.right;
import static dev.balboa.internal.linalg.Matrices.transposed;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reduced Q and R, with whichever signs the reflections give. */
record QrOp() implements Factorisation {
  @Override
  public String name() {
    return "qr";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Tensor a = inputs[0];
    long k = Matrices.steps(a.shape());
    return new Spec[] {
      Matrices.each(a, a.shape().size(-2), k), Matrices.each(a, k, a.shape().size(-1))
    };
  }

  @Override
  public @Nullable String factorise(Block a, Block[] results) {
    try (Workspace work = new Workspace()) {
      Reflections reflections = new Reflections(work, a);
      reflections.writeQ(results[0]);
      results[1].copyFrom(reflections.r());
    }
    return null;
  }

  /** A wide matrix's first columns fix Q, and the others are only multiplied by its transpose. */
  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor q = results[0];
    Size k = Matrices.columns(q);
    Tensor r = left(results[1], k);
    Tensor forR = Matrices.orZeros(upstream[1], results[1]);
    Tensor forQ =
        Matrices.orZeros(upstream[0], q).add(right(a, k).matmul(transposed(right(forR, k))));
    Tensor inner = r.matmul(transposed(left(forR, k))).sub(transposed(forQ).matmul(q));
    Tensor mirrored = inner.tril().add(transposed(inner.tril(-1)));
    Tensor forFirst =
        new GradientSolve(new TriangularSolve("qr/gradient", true))
            .callFromRight(transposed(r), forQ.add(q.matmul(mirrored)));
    return Balboa.concat(List.of(forFirst, q.matmul(right(forR, k))), -1);
  }

  @Override
  public Port[] exportAll(GraphWriter graph, Port[] inputs, Spec[] results) {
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
}
