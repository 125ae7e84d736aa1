package dev.balboa.internal.tensor;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.text.ArrayText;
import dev.balboa.internal.tensor.text.Printing;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A complex tensor, as two real tensors of one type and shape.
 *
 * <p>Every call on it becomes calls on its parts, by the op's {@link Op#onComplex} rule, and a tree
 * takes it apart. So no kernel and no transform ever meets a complex element: the gradient of a
 * real loss is the pair of the parts' gradients, and vector loops need no shuffles.
 */
@SuppressWarnings("serial") // Only its proxy is ever written.
public final class ComplexTensor extends Tracer {
  static final String ADVICE = "Take real(), imag() or abs() first.";

  private static final Transform RULES =
      new Transform("complex", Long.MAX_VALUE) {
        @Override
        protected Tensor[] call(Op op, Tensor[] inputs) {
          return op.onComplex(inputs);
        }
      };

  private final Tensor real;
  private final Tensor imag;
  private final Shape shape;

  /** Takes two float32 or two float64 tensors of one shape. */
  public ComplexTensor(Tensor real, Tensor imag) {
    if (real.dtype() != imag.dtype() || Types.part(Types.complexOf(real.dtype())) != real.dtype()) {
      throw new IllegalArgumentException(
          Axes.describe(real, imag) + " are not the parts of a complex tensor.");
    }
    this.real = real;
    this.imag = imag;
    this.shape = real.shape().mergeWith(imag.shape());
  }

  /** Applies a function that is linear over the reals to each part. */
  public static Tensor map(Tensor z, UnaryOperator<Tensor> function) {
    return z instanceof ComplexTensor pair
        ? new ComplexTensor(function.apply(pair.real), function.apply(pair.imag))
        : function.apply(z);
  }

  /** Applies a product that is linear in each operand, of which one or both are complex. */
  public static Tensor bilinear(Tensor a, Tensor b, BinaryOperator<Tensor> product) {
    if (!(a instanceof ComplexTensor left)) {
      return map(b, part -> product.apply(a, part));
    } else if (!(b instanceof ComplexTensor right)) {
      return map(a, part -> product.apply(part, b));
    } else {
      return Scopes.run(() ->
          new ComplexTensor(
              product.apply(left.real, right.real).sub(product.apply(left.imag, right.imag)),
              product.apply(left.real, right.imag).add(product.apply(left.imag, right.real))));
    }
  }

  /** Returns whether either of two tensors is complex. */
  public static boolean either(Tensor a, Tensor b) {
    return a instanceof ComplexTensor || b instanceof ComplexTensor;
  }

  /** Returns the error for an op that has no meaning, or no rule, for complex operands. */
  public static IllegalArgumentException refusal(String op, Tensor... operands) {
    Tensor complex =
        Arrays.stream(operands).filter(x -> x.dtype().isComplex()).findFirst().orElseThrow();
    return new IllegalArgumentException(
        "%s: takes real numbers, not %s. %s".formatted(op, Spec.of(complex), ADVICE));
  }

  /**
   * Returns any tensor's values as files hold them, in which the parts of a complex element lie
   * side by side. Nothing but its bytes may be read.
   */
  public static Dense packed(String op, Tensor tensor) {
    if (!(Dispatch.usable(op, tensor) instanceof ComplexTensor z)) {
      return Dispatch.values(op, tensor);
    }
    Dense pairs =
        (Dense) Balboa.stack(List.of(Dispatch.values(op, z.real), Dispatch.values(op, z.imag)), -1);
    return pairs.reinterpreted(Spec.of(z));
  }

  /** Undoes {@link #packed}, for a contiguous tensor that has been read. */
  public static Tensor unpacked(Dense values) {
    if (!values.dtype().isComplex()) {
      return values;
    }
    Dense pairs =
        values.reinterpreted(
            new Spec(Types.part(values.dtype()), Shape.of(values.shape().numElements(), 2)));
    return Scopes.run(() ->
        new ComplexTensor(
            pairs.get(":, 0").copy().reshape(values.shape()),
            pairs.get(":, 1").copy().reshape(values.shape())));
  }

  @Override
  public Tensor real() {
    return real;
  }

  @Override
  public Tensor imag() {
    return imag;
  }

  @Override
  public DType dtype() {
    return Types.complexOf(real.dtype());
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public Transform transform() {
    return RULES;
  }

  @Override
  public @Nullable Dense underlying() {
    return null;
  }

  @Override
  public void checkUsable(String op) {
    Dispatch.usable(op, real);
    Dispatch.usable(op, imag);
  }

  @Override
  Dense values(String op) {
    throw refusal(op, this);
  }

  @Override
  public String toString() {
    Dense x = real instanceof Tracer tracer ? tracer.underlying() : (Dense) real;
    Dense y = imag instanceof Tracer tracer ? tracer.underlying() : (Dense) imag;
    if (x == null || y == null) {
      return Spec.of(this) + " (traced)";
    }
    return Dense.text(
        Spec.of(this),
        List.of(x, y),
        () ->
            ArrayText.formatComplex(
                x.dtype(), shape.toArray(), x::bitsAt, y::bitsAt, Printing.options()));
  }
}
