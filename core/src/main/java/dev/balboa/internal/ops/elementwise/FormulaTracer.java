package dev.balboa.internal.ops.elementwise;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.Transform;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.formula.PrimitiveOp;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a function that makes only element-wise calls into one formula, which gives the same bits.
 */
final class FormulaTracer extends Transform {
  /** C2's time grows faster than a loop's length. */
  private static final int MOST_STEPS = 140;

  /**
   * What a function comes to for some input types.
   *
   * @param kernel computes it from the inputs that it uses
   * @param used the positions of those
   * @param type the result's type
   */
  record Traced(Elementwise kernel, List<Integer> used, DType type) {}

  @SuppressWarnings("serial") // It never leaves the function.
  private final class Term extends Tracer {
    private final DType dtype;
    private final Expr stored;

    Term(DType dtype, Expr stored) {
      this.dtype = dtype;
      this.stored = stored;
    }

    @Override
    public DType dtype() {
      return dtype;
    }

    @Override
    public Shape shape() {
      return Shape.scalar();
    }

    @Override
    public Transform transform() {
      return FormulaTracer.this;
    }

    @Override
    public @Nullable Dense underlying() {
      return null;
    }
  }

  private int calls;

  private FormulaTracer(String name) {
    super(name);
  }

  /**
   * Returns nothing if the function refuses the types, or if one formula is no gain or no option.
   */
  static Optional<Traced> trace(
      String name, Function<Tensor[], @Nullable Tensor> function, List<DType> types) {
    try (FormulaTracer tracer = new FormulaTracer(name)) {
      Tensor[] inputs = new Tensor[types.size()];
      Arrays.setAll(
          inputs,
          i -> tracer.new Term(types.get(i), Expr.input(i, Types.element(types.get(i)).stored())));
      return function.apply(inputs) instanceof Term result && tracer.calls > 1
          ? compile(name, types, result)
          : Optional.empty();
    } catch (IllegalArgumentException _) {
      return Optional.empty(); // If it is the user's to see, the plain calls will throw it again.
    }
  }

  private static Optional<Traced> compile(String name, List<DType> types, Term result) {
    Element output = Types.element(result.dtype);
    Formula whole =
        new Formula(
            types.stream().map(Types::element).toList(), output, result.stored.as(output.stored()));
    List<Integer> used = whole.usedInputs();
    return whole.cost() > MOST_STEPS || whole.codelet().uses(PrimitiveOp.CALL)
        ? Optional.empty()
        : Optional.of(new Traced(Elementwise.of(name, whole.ofOnly(used)), used, result.dtype));
  }

  @Override
  protected Tensor[] call(Op op, Tensor[] inputs) {
    if (op instanceof Broadcast) {
      return new Tensor[] {inputs[0]}; // Every term is a scalar, and the kernel broadcasts.
    }
    if (!(op instanceof Pointwise pointwise)) {
      throw new IllegalArgumentException(op.name() + " is not element-wise.");
    }
    calls++;
    Formula formula = pointwise.kernel(inputs[inputs.length - 1].dtype()).formula();
    Expr stored = formula.on(Arrays.stream(inputs).map(FormulaTracer::storedForm).toList());
    return new Tensor[] {new Term(pointwise.infer(inputs).dtype(), stored)};
  }

  private static Expr storedForm(Tensor tensor) {
    if (tensor instanceof Term term) {
      return term.stored;
    } else if (tensor instanceof Dense constant && tensor.rank() == 0) {
      return Types.element(tensor.dtype()).constant(constant.bitsAt(0));
    }
    throw new IllegalArgumentException(Spec.of(tensor) + " is not a constant scalar.");
  }
}
