package dev.balboa.internal.ops.elementwise;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The float next to one, in the direction of another. It steps the bits of the stored type. */
public final class NextAfter extends TypeKeeping {
  private static final NextAfter OP = new NextAfter();

  private NextAfter() {
    super("nextAfter");
  }

  /** Promotes the operands and calls the op. */
  public static Tensor apply(Tensor from, Tensor towards) {
    Dispatch.usable(OP.name(), from);
    DType type =
        Types.floating(Types.promote(from.dtype(), Dispatch.usable(OP.name(), towards).dtype()));
    return OP.call(from.cast(type), towards.cast(type));
  }

  @Override
  protected Elementwise newKernel(DType type) {
    Element floats = Types.element(type);
    Element bits = Element.ofSize(type.byteSize());
    return Elementwise.of(
        "nextAfter", List.of(bits, bits), bits, x -> step(floats, x.get(0), x.get(1)));
  }

  private static Expr step(Element type, Expr from, Expr towards) {
    Expr a = type.decode(from.as(type.stored()));
    Expr b = type.decode(towards.as(type.stored()));
    Expr stepped = a.lt(b).xor(a.lt(0)).select(from.add(1), from.sub(1));
    Expr smallest = towards.and(-1L << (type.size() * Byte.SIZE - 1)).or(from.like(1));
    Expr moved = a.eq(b).or(b.isNan()).select(towards, a.eq(0).select(smallest, stepped));
    return a.isNan().select(from, moved);
  }

  @Override
  protected @Nullable Tensor localGradient(
      int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return input == 0 ? upstream : null;
  }
}
