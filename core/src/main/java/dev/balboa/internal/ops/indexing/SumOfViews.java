package dev.balboa.internal.ops.indexing;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.elementwise.BinaryOps;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;
import java.util.Arrays;
import java.util.List;

/**
 * Scatters each input into zeros at its own subscript, and sums them. It is the gradient of many
 * views of one tensor, in time linear in the views' sizes. A whole tensor for each view would make
 * the gradient of a loop over rows quadratic.
 *
 * @param shape the shape of the viewed tensor. Only leading sizes may be unknown, on axes that
 *     every view takes whole, so that the inputs have them
 * @param views a subscript for each input
 */
public record SumOfViews(Shape shape, List<Subscript> views) implements SimpleOp {
  @Override
  public String name() {
    return "getGradient";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long[] sizes = shape.toArray();
    Arrays.setAll(sizes, axis -> sizes[axis] < 0 ? inputs[0].shape().size(axis) : sizes[axis]);
    Spec whole = new Spec(inputs[0].dtype(), Shape.of(sizes));
    for (int i = 0; i < inputs.length; i++) {
      views.get(i).infer(whole).shape().assertIsCompatibleWith(inputs[i].shape());
    }
    return whole;
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    DType type = Types.working(spec.dtype());
    long[] sizes = spec.shape().toArray();
    Dense zeros = Scalars.ofBits(type, 0).view(spec.shape(), 0, new long[sizes.length]);
    try (Workspace work = new Workspace()) {
      Operand whole = Operand.dense(work.outputFrom(result, type, zeros), sizes, type.byteSize());
      for (int i = 0; i < inputs.length; i++) {
        Operand part = views.get(i).select(whole, spec.shape(), inputs[i].shape());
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
  public Mapped batch(Size count, Mapped[] inputs) {
    List<Subscript> shifted = views.stream().map(Subscript::forStack).toList();
    SumOfViews op = new SumOfViews(Shape.unknown(1).concatenateWith(shape), shifted);
    return Mapped.rows(op.call(Stacks.all(count, inputs)));
  }
}
