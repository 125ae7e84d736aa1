package dev.balboa.internal.ops.matmul;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.matmul.MatrixProducts;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.ComplexArithmetic;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.List;

/**
 * The matrix product of the last two axes. The axes before them broadcast. Where the result is
 * float32, an operand may be a 16-bit float, so that weights are never widened as a whole.
 *
 * @param gradient which operand, if any, is a gradient, whose zeros {@linkplain SumsOfProducts skip
 *     their terms}
 */
public record Matmul(Gradient gradient) implements SimpleOp, Epilogue.Host {
  /** An operand of a product in a gradient rule. */
  public enum Gradient {
    /** Neither: this is an ordinary product. */
    NONE,
    /** The left one. */
    LEFT,
    /** The right one. */
    RIGHT;

    Gradient transposed() {
      return this == NONE ? NONE : this == LEFT ? RIGHT : LEFT;
    }
  }

  private static final String NAME = "matmul";
  private static final Matmul OP = new Matmul(Gradient.NONE);

  /** Multiplies a gradient by a matrix. */
  public static final Matmul GRADIENT_TIMES = new Matmul(Gradient.LEFT);

  private static final Matmul TIMES_GRADIENT = new Matmul(Gradient.RIGHT);

  /** Promotes the operands and calls the op. A vector stands for one row or one column. */
  public static Tensor apply(Tensor a, Tensor b) {
    DType type = Types.promote(Dispatch.usable(NAME, a).dtype(), Dispatch.usable(NAME, b).dtype());
    checkInnerSizes(a, b);
    if (type.isComplex()) {
      return ComplexTensor.bilinear(
          ComplexArithmetic.inPrecisionOf(type, a),
          ComplexArithmetic.inPrecisionOf(type, b),
          Matmul::apply);
    }
    Tensor left = promoted(type, a.rank() == 1 ? a.expandDims(0) : a);
    Tensor right = promoted(type, b.rank() == 1 ? b.expandDims(1) : b);
    Tensor product = OP.call(left, right);
    product = a.rank() == 1 ? product.squeeze(-2) : product;
    return b.rank() == 1 ? product.squeeze(-1) : product;
  }

  /** Casts a factor to a product's type. A float32 product reads 16-bit floats as they are. */
  public static Tensor promoted(DType type, Tensor x) {
    return type == DType.FLOAT32 && x.dtype().isFloating() ? x : Cast.to(type, x);
  }

  private static void checkInnerSizes(Tensor a, Tensor b) {
    if (a.rank() == 0 || b.rank() == 0) {
      throw new InvalidShapeException(
          "matmul: cannot multiply %s by %s: a scalar is no matrix. Use mul."
              .formatted(Spec.of(a), Spec.of(b)));
    }
    long left = a.shape().size(-1);
    long right = b.shape().size(b.rank() == 1 ? 0 : -2);
    if (left != right && left >= 0 && right >= 0) {
      String fix =
          left == b.shape().size(-1) ? " Swap the last two axes of the second operand." : "";
      throw new InvalidShapeException(
          "matmul: cannot multiply %s by %s: inner sizes %s and %s differ.%s"
              .formatted(Spec.of(a), Spec.of(b), left, right, fix));
    }
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Shape a = inputs[0].shape();
    Shape b = inputs[1].shape();
    checkInnerSizes(inputs[0], inputs[1]);
    Shape matrix = Shape.matrix(a.size(-2), b.size(-1));
    DType type = Types.promote(inputs[0].dtype(), inputs[1].dtype());
    if (a.rank() == 2 && b.rank() == 2) {
      return new Spec(type, matrix);
    }
    return new Spec(type, Axes.broadcast(NAME, batch(a), batch(b), inputs).concatenateWith(matrix));
  }

  private static Shape batch(Shape shape) {
    return shape.slice(0, shape.rank() - 2);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    return switch (gradient) {
      case NONE -> multiply(inputs, spec);
      case LEFT -> SumsOfProducts.skippingZeros(OP::call, inputs[0], inputs[1]);
      case RIGHT -> SumsOfProducts.skippingZeros((g, a) -> OP.call(a, g), inputs[1], inputs[0]);
    };
  }

  private Dense multiply(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    runInto(result, inputs, Epilogue.NONE);
    return result;
  }

  @Override
  public void runInto(Dense result, Dense[] inputs, Epilogue epilogue) {
    MatrixProducts.run(result, inputs[0], inputs[1], epilogue);
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return Cast.to(inputs[input].dtype(), wideGradient(input, upstream, inputs));
  }

  private static Tensor wideGradient(int input, Tensor upstream, Tensor[] inputs) {
    Tensor a = inputs[0];
    Tensor b = inputs[1];
    if (input == 1 && b.rank() == 2) {
      // One product over all rows, rather than a product for each batch and then their sum.
      return TIMES_GRADIENT.call(allRows(a).transpose(), allRows(upstream));
    }
    Tensor left = input == 0 ? upstream : a.swapAxes(-1, -2);
    Tensor right = input == 0 ? b.swapAxes(-1, -2) : upstream;
    Matmul op = input == 0 ? GRADIENT_TIMES : TIMES_GRADIENT;
    return inputs[1 - input].rank() == 2
        ? op.call(left, right)
        : StackedGradient.of(op, left, right, inputs[input]);
  }

  private static Tensor allRows(Tensor x) {
    if (x.rank() == 2) {
      return x;
    }
    List<Size> sizes = Sizes.of(x);
    Size columns = sizes.removeLast();
    return Reshape.to(x, List.of(Sizes.product(sizes), columns));
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor a = inputs[0].value();
    Tensor b = inputs[1].value();
    if (!inputs[1].hasRows() && b.rank() == 2) {
      return Mapped.rows(timesMatrix(a, b));
    }
    if (!inputs[0].hasRows() && a.rank() == 2) {
      return Mapped.rows(
          new Matmul(gradient.transposed())
              .timesMatrix(b.swapAxes(-1, -2), a.transpose())
              .swapAxes(-1, -2));
    }
    return Mapped.rows(call(Stacks.aligned(inputs)));
  }

  /** Multiplies a stack by one matrix in one product, which reads that matrix only once. */
  private Tensor timesMatrix(Tensor stack, Tensor matrix) {
    List<Size> sizes = Sizes.of(stack);
    sizes.set(sizes.size() - 1, Size.of(matrix, 1));
    return Reshape.to(call(allRows(stack), matrix), sizes);
  }
}
