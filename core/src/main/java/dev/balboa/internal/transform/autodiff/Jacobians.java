package dev.balboa.internal.transform.autodiff;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.ValueAndPullback;
import dev.balboa.ValueAndTangent;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Matching;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import dev.balboa.internal.transform.batching.Batcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Jacobians, Hessians, and their products with vectors. Forward mode too is built from reverse
 * passes.
 */
public final class Jacobians {
  private Jacobians() {}

  /**
   * Presents a function on trees as one on flat lists of tensors, and remembers the structure of
   * its result.
   */
  private static final class Flat<I, O> implements UnaryOperator<List<Tensor>> {
    private final String op;
    private final Function<I, O> function;
    private final Tree input;
    private Structure output = new Structure.Slot();

    Flat(String op, Function<I, O> function, I input) {
      this.op = op;
      this.function = function;
      this.input = Differentiation.differentiable(op, input);
    }

    @Override
    public List<Tensor> apply(List<Tensor> leaves) {
      Tree result = Tree.of(op, function.apply(input.with(leaves)));
      output = result.structure();
      return result.leaves();
    }
  }

  /** See {@link Balboa#vjp}. */
  public static <I, O> ValueAndPullback<I, O> vjp(Function<I, O> function, I input) {
    Flat<I, O> flat = new Flat<>("vjp", function, input);
    flat.input.leaves().forEach(Scopes::keep);
    Pullback pullback = Pullback.kept("vjp", flat, flat.input.leaves());
    Tree result = new Tree(flat.output, pullback.results());
    return new ValueAndPullback<>(
        result.with(result.leaves()),
        upstream -> {
          List<Tensor> seeds = leavesLike("vjp", "the gradient", result, upstream);
          return flat.input.with(Pullback.orZeros(pullback.apply(seeds), flat.input.leaves()));
        });
  }

  /** See {@link Balboa#jvp}. */
  public static <I, O> ValueAndTangent<O> jvp(Function<I, O> function, I input, I tangent) {
    Flat<I, O> flat = new Flat<>("jvp", function, input);
    List<Tensor> inputs = flat.input.leaves();
    List<Tensor> tangents = leavesLike("jvp", "the tangent", flat.input, tangent);
    Pullback forward = Pullback.of("jvp", flat, inputs, _ -> true);
    Tree result = new Tree(flat.output, forward.results());
    List<Tensor> zeros = result.leaves().stream().map(Creation::zerosView).toList();
    Pullback transposed = transposed("jvp", forward, inputs, zeros);
    return new ValueAndTangent<>(
        result.with(result.leaves()),
        result.with(Pullback.orZeros(transposed.apply(tangents), zeros)));
  }

  /** See {@link Balboa#jacobian}. */
  public static <P> P jacobian(String op, Function<P, Tensor> function, P input) {
    Flat<P, Tensor> flat = new Flat<>(op, function, input);
    List<Tensor> inputs = flat.input.leaves();
    Pullback pullback = Pullback.of(op, flat, inputs, _ -> true);
    Tensor result = new Tree(flat.output, List.of()).with(pullback.results());
    if (!result.dtype().isFloating()) {
      throw new IllegalArgumentException(
          "%s: the function must return real floats, not %s.".formatted(op, Spec.of(result)));
    }
    return flat.input.with(
        hasFewerElements(inputs, result)
            ? byColumns(op, pullback, inputs, result)
            : byRows(pullback, inputs, result));
  }

  /** An unknown size is usually that of the data, and so counts as large. */
  private static boolean hasFewerElements(List<Tensor> inputs, Tensor result) {
    if (!inputs.stream().allMatch(input -> input.shape().isFullyDefined())) {
      return false;
    }
    long count = inputs.stream().mapToLong(input -> input.shape().numElements()).sum();
    return !result.shape().isFullyDefined() || count < result.shape().numElements();
  }

  /** Reverse mode: one pass under {@code vmap}, with a row for each element of the result. */
  private static List<Tensor> byRows(Pullback pullback, List<Tensor> inputs, Tensor result) {
    Size count = Sizes.product(Sizes.of(result));
    List<Mapped> rows =
        Batcher.run(
            count,
            List.of(Mapped.rows(basis(result, count))),
            seed -> Pullback.orZeros(pullback.apply(seed), inputs));
    return IntStream.range(0, inputs.size())
        .mapToObj(i -> block(rows.get(i).stacked(count), result, inputs.get(i)))
        .toList();
  }

  /** Forward mode: for each input, a pass with a row for each of its elements. */
  private static List<Tensor> byColumns(
      String op, Pullback pullback, List<Tensor> inputs, Tensor result) {
    List<Tensor> zeros = List.of(Creation.zerosView(result));
    Pullback transposed = transposed(op, pullback, inputs, zeros);
    List<Tensor> blocks = new ArrayList<>();
    for (Tensor input : inputs) {
      Size count = Sizes.product(Sizes.of(input));
      UnaryOperator<List<Tensor>> column =
          tangent -> {
            @Nullable Tensor[] tangents = new Tensor[inputs.size()];
            tangents[blocks.size()] = tangent.getFirst();
            return Pullback.orZeros(transposed.apply(Arrays.asList(tangents)), zeros);
          };
      Mapped columns =
          Batcher.run(count, List.of(Mapped.rows(basis(input, count))), column).getFirst();
      blocks.add(block(columns.stacked(count).moveAxis(0, -1), result, input).cast(input.dtype()));
    }
    return blocks;
  }

  private static Tensor block(Tensor derivatives, Tensor result, Tensor input) {
    List<Size> sizes = Sizes.of(result);
    sizes.addAll(Sizes.of(input));
    return Reshape.to(derivatives, sizes);
  }

  /**
   * Computes a Jacobian-vector product by two reverse passes. A pullback is linear in its upstream
   * gradients, so its own pullback multiplies by the Jacobian itself.
   */
  private static Pullback transposed(
      String op, Pullback pullback, List<Tensor> inputs, List<Tensor> zeros) {
    return Pullback.of(
        op, seeds -> Pullback.orZeros(pullback.apply(seeds), inputs), zeros, _ -> true);
  }

  /** See {@link Balboa#hessian}. */
  public static Tensor hessian(Function<Tensor, Tensor> function, Tensor input) {
    String op = "hessian";
    return jacobian(op, Balboa.grad(x -> Differentiation.scalar(op, function.apply(x))), input);
  }

  /** Returns a stack of tensors like one of so many elements, each with one 1 among zeros. */
  private static Tensor basis(Tensor like, Size count) {
    Tensor positions = Balboa.arange(count.tensor());
    List<Size> sizes = Sizes.of(like);
    sizes.addFirst(count);
    return Reshape.to(positions.expandDims(1).eq(positions).cast(like.dtype()), sizes);
  }

  /** Returns the tensors of a value whose floats must have the types and shapes of a tree's. */
  static List<Tensor> leavesLike(String op, String role, Tree expected, @Nullable Object value) {
    String complaint = op + ": " + role + " has another structure";
    List<Tensor> leaves =
        new ArrayList<>(
            Matching.BY_KEY.leaves(complaint, expected.structure(), Tree.of(op, value)));
    List<String> paths = expected.structure().paths();
    for (int i = 0; i < leaves.size(); i++) {
      Spec spec = Spec.of(expected.leaves().get(i));
      if (spec.dtype().isFloating()) {
        String subject = role + " at " + Structure.quote(paths.get(i));
        leaves.set(i, EnsureShape.to(op, subject, leaves.get(i), spec));
      }
    }
    return leaves;
  }
}
