package dev.balboa.internal.ops;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;
import java.util.List;

/**
 * Zeros of a known shape, with each input added at the places that its subscript selects. It is the
 * gradient of many views of one tensor, in time linear in their sizes: adding up a whole tensor for
 * each view would make a loop over rows quadratic.
 *
 * @param shape the shape of the viewed tensor
 * @param views a subscript for each input
 */
public record SumOfViews(Shape shape, List<Subscript> views) implements SimpleOp {
  @Override
  public String name() {
    return "getGradient";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Tensor[] whole = {zeros(inputs[0].dtype())};
    for (int i = 0; i < inputs.length; i++) {
      views.get(i).infer(whole).shape().assertIsCompatibleWith(inputs[i].shape());
    }
    return Spec.of(whole[0]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    DType type = Types.working(spec.dtype());
    try (Workspace work = new Workspace()) {
      Operand whole =
          Operand.dense(
              work.outputFrom(result, type, zeros(type)), shape.toArray(), type.byteSize());
      for (int i = 0; i < inputs.length; i++) {
        Operand part = views.get(i).select(whole, shape, inputs[i].shape());
        try (Workspace one = new Workspace()) {
          BinaryOps.ADD
              .kernel(type)
              .run(inputs[i].shape().toArray(), part, part, one.operand(inputs[i], type));
        }
      }
    }
    return result;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return views.get(input).call(upstream);
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    Port zeros = graph.fill(graph.integers(shape.toArray()), graph.like(graph.widen(inputs[0]), 0));
    Port sum = zeros;
    for (int i = 0; i < inputs.length; i++) {
      sum =
          graph.op(
              "AddV2",
              sum,
              views.get(i).writeUpdate(graph, new Port[] {zeros, graph.widen(inputs[i])}));
    }
    return sum;
  }

  private Dense zeros(DType type) {
    return Scalars.ofBits(type, 0).view(shape, 0, new long[shape.rank()]);
  }
}
