package dev.balboa.internal.ops.elementwise;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import java.util.List;

/** Picks each element from one of two tensors. */
public final class Where extends TypeKeeping implements Partwise {
  private static final String NAME = "where";
  private static final Where OP = new Where();

  private Where() {
    super(NAME);
  }

  /** Promotes the operands and calls the op. */
  public static Tensor apply(Tensor condition, Tensor a, Tensor b) {
    DType type = Types.promote(typeOf(a), typeOf(b));
    Axes.broadcast(NAME, Dispatch.usable(NAME, condition), a, b);
    return OP.call(Cast.to(DType.BOOL, condition), Cast.to(type, a), Cast.to(type, b));
  }

  /** Returns a weak scalar for the other side of a choice. */
  public static Tensor beside(Tensor other, long value) {
    return Scalars.weak(NAME, typeOf(other), value);
  }

  /** Returns a weak scalar for the other side of a choice. */
  public static Tensor beside(Tensor other, double value) {
    return Scalars.weak(NAME, typeOf(other), value);
  }

  private static DType typeOf(Tensor tensor) {
    return Dispatch.usable(NAME, tensor).dtype();
  }

  /** Only bits are moved, so the size is all that matters of the type. */
  @Override
  protected Elementwise newKernel(DType type) {
    Element bits = Element.ofSize(type.byteSize());
    return Elementwise.of(
        NAME, List.of(Element.BOOL, bits, bits), bits, x -> x.get(0).select(x.get(1), x.get(2)));
  }

  @Override
  protected Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor zero = beside(upstream, 0);
    return input == 1 ? apply(inputs[0], upstream, zero) : apply(inputs[0], zero, upstream);
  }
}
