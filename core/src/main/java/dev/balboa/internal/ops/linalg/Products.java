package dev.balboa.internal.ops.linalg;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;

/** The products of linear algebra that are composed of tensor calls. Integers stay integers. */
public final class Products {
  private static final Fused MINOR = new Fused("cross", x -> x[0].mul(x[1]).sub(x[2].mul(x[3])));

  private Products() {}

  /** Returns the cross products along an axis of both operands. */
  public static Tensor cross(Tensor a, Tensor b, int axis) {
    DType type =
        Types.promote(Dispatch.usable("cross", a).dtype(), Dispatch.usable("cross", b).dtype());
    if (type == DType.BOOL) {
      throw new IllegalArgumentException("cross: needs numbers, not bool. Cast the operands.");
    }
    Tensor u = componentsLast(a, axis).cast(Types.working(type));
    Tensor v = componentsLast(b, axis).cast(Types.working(type));
    Axes.broadcast("cross", u.shape(), v.shape(), a, b);
    List<Tensor> p = u.unstack(-1);
    List<Tensor> q = v.unstack(-1);
    List<Tensor> components = new ArrayList<>();
    for (int next = 1; next <= 3; next++) {
      int i = next % 3;
      int j = (next + 1) % 3;
      components.add(MINOR.apply(p.get(i), q.get(j), p.get(j), q.get(i)));
    }
    Tensor product = Balboa.stack(components, -1);
    return Permute.move(
        "cross", product.cast(type), product.rank() - 1, Math.floorMod(axis, product.rank()));
  }

  /** Returns the product of every element of one vector with every element of another. */
  public static Tensor outer(Tensor a, Tensor b) {
    Dispatch.usable("outer", b);
    if (Dispatch.usable("outer", a).rank() != 1 || b.rank() != 1) {
      throw new InvalidShapeException(
          "outer: needs two vectors, not %s. Flatten them with reshape(-1)."
              .formatted(Axes.describe(a, b)));
    }
    return a.expandDims(1).mul(b);
  }

  /** Returns the Kronecker product. The operand of lower rank gets leading axes of size 1. */
  public static Tensor kron(Tensor a, Tensor b) {
    int rank = Math.max(Dispatch.usable("kron", a).rank(), Dispatch.usable("kron", b).rank());
    List<Size> left = new ArrayList<>();
    List<Size> right = new ArrayList<>();
    List<Size> joined = new ArrayList<>();
    for (int back = rank; back > 0; back--) {
      Size outer = back > a.rank() ? Size.of(1) : Size.of(a, a.rank() - back);
      Size inner = back > b.rank() ? Size.of(1) : Size.of(b, b.rank() - back);
      left.addAll(List.of(outer, Size.of(1)));
      right.addAll(List.of(Size.of(1), inner));
      joined.add(outer.times(inner));
    }
    return Reshape.to(Reshape.to(a, left).mul(Reshape.to(b, right)), joined);
  }

  /** Returns a power of square matrices, by repeated squaring. */
  public static Tensor power(Tensor a, long exponent) {
    Matrices.requireSquare("matrixPower", a);
    Tensor square =
        exponent < 0 ? LinearSystems.inverse("matrixPower", a) : a.cast(Types.working(a.dtype()));
    Tensor product = null;
    // Read as unsigned, even the magnitude of the lowest long is right.
    for (long bits = exponent < 0 ? -exponent : exponent; bits != 0; bits >>>= 1) {
      if ((bits & 1) != 0) {
        product = product == null ? square : product.matmul(square);
      }
      if (bits != 1) {
        square = square.matmul(square);
      }
    }
    if (product == null) {
      return Matrices.identityLike(a);
    }
    return exponent < 0 ? Matrices.rounded(product, a) : product.cast(a.dtype());
  }

  private static Tensor componentsLast(Tensor x, int axis) {
    int resolved = Axes.resolve("cross", x, axis);
    if (x.shape().size(resolved) != 3) {
      throw new InvalidShapeException(
          "cross: axis %s of %s must be known to have size 3.".formatted(axis, Spec.of(x)));
    }
    return Permute.move("cross", x, resolved, x.rank() - 1);
  }
}
