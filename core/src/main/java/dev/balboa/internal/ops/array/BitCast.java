package dev.balboa.internal.ops.array;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;

/**
 * The same bytes, read as another type. A narrower type adds a last axis for the parts of each
 * element, and a wider one takes that axis away.
 *
 * @param target the result's type
 */
public record BitCast(DType target) implements DiscreteOp {
  @Override
  public String name() {
    return "bitCast";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Spec x = Spec.of(inputs[0]);
    if (target.isComplex()) {
      throw new IllegalArgumentException(
          "bitCast: cannot read %s as %s. Use complex(real, imag).".formatted(x, target));
    }
    if (x.dtype() == DType.BOOL || target == DType.BOOL) {
      throw new IllegalArgumentException(
          "bitCast: cannot read %s as %s, since a bool has no bit pattern. Use cast."
              .formatted(x, target));
    }
    Shape shape = x.shape();
    int size = x.dtype().byteSize();
    if (size >= target.byteSize()) {
      return new Spec(
          target, size == target.byteSize() ? shape : shape.append(size / target.byteSize()));
    }
    int parts = target.byteSize() / size;
    if (shape.rank() == 0 || (shape.size(-1) != parts && shape.size(-1) >= 0)) {
      throw new InvalidShapeException(
          "bitCast: to be read as %s, %s needs a last axis of size %s."
              .formatted(target, x, parts));
    }
    return new Spec(target, shape.slice(0, shape.rank() - 1));
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    try (Workspace work = new Workspace()) {
      long source = work.contiguous(inputs[0], inputs[0].dtype());
      Memory.copy(source, work.output(result), Dense.byteSize(target, spec.shape()));
    }
    return result;
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(call(inputs[0].value()));
  }
}
