package dev.balboa.internal.transform.autodiff;

import dev.balboa.Balboa;
import dev.balboa.GradWithAux;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.WithAux;
import dev.balboa.internal.storage.ScopeChain;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import dev.balboa.internal.transform.autodiff.Tape.Followed;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Differentiates a scalar function of a tree. */
public final class Differentiation {
  private static final String OP = "grad";

  private Differentiation() {}

  /** Runs a function once, and returns its value, its gradient and its extra outputs. */
  public static <P, A> GradWithAux<P, A> run(Function<P, WithAux<A>> function, P parameters) {
    Tree tree = differentiable(OP, parameters);
    try (Tape tape = Tape.forOnePass(OP)) {
      List<Followed> sources = tree.leaves().stream().map(tape::follow).toList();
      WithAux<A> output = function.apply(tree.with(sources));
      Tensor value = scalar(OP, output.value());
      Tree aux = Tree.of(OP, output.aux());
      Tensor plainValue = tape.expose(value);
      A plainAux = aux.with(aux.leaves().stream().map(tape::expose).toList());
      return new GradWithAux<>(plainValue, tree.with(gradients(tape, value, sources)), plainAux);
    }
  }

  private static List<Tensor> gradients(Tape tape, Tensor value, List<Followed> sources) {
    List<@Nullable Tensor> found = backward(tape, value, sources);
    List<Tensor> gradients = new ArrayList<>();
    for (int i = 0; i < sources.size(); i++) {
      Tensor gradient = found.get(i);
      gradients.add(gradient != null ? gradient : Balboa.zerosLike(tape.unwrap(sources.get(i))));
    }
    return gradients;
  }

  /** Releases the temporaries of the pass as it goes. */
  private static List<@Nullable Tensor> backward(Tape tape, Tensor value, List<Followed> sources) {
    try (ScopeChain scope = new ScopeChain()) {
      List<Tensor> seeds = List.of(Balboa.ones(value.dtype()));
      List<@Nullable Tensor> found =
          tape.backward(List.of(value), seeds, sources, sums -> sums.recycle(scope));
      List<Storage> needed = new ArrayList<>();
      found.forEach(gradient -> Scopes.addStorage(gradient, needed));
      needed.forEach(scope::leave);
      return found;
    }
  }

  /** Returns a function's result, or throws unless it is a float scalar. */
  public static Tensor scalar(String op, Tensor value) {
    Dispatch.usable(op, value);
    if (value.rank() != 0) {
      throw new InvalidShapeException(
          "%s: the function must return a scalar, not %s. Reduce it with sum() or mean()."
              .formatted(op, Spec.of(value)));
    }
    if (!value.dtype().isFloating()) {
      throw new IllegalArgumentException(
          op + ": the function must return a float, not " + Spec.of(value) + ".");
    }
    return value;
  }

  /**
   * Refuses plain numbers among the parameters. They would be copied into the gradient's tree
   * unchanged, and be taken for gradients.
   */
  static Tree differentiable(String op, Object parameters) {
    Tree tree = Tree.of(op, parameters);
    var tensors = tree.leaves().iterator();
    tree.structure()
        .forEachLeaf((path, leaf) -> {
          if (leaf instanceof Structure.Constant(Object value)) {
            refuseJavaFloats(op, path, value);
            refuseFloatVariables(op, path, value);
          } else if (leaf instanceof Structure.Slot) {
            refuseIntegers(op, path, Dispatch.usable(op, tensors.next()));
          }
        });
    return tree;
  }

  private static void refuseJavaFloats(String op, String path, @Nullable Object value) {
    if (value instanceof Float
        || value instanceof Double
        || value instanceof float[]
        || value instanceof double[]) {
      throw new IllegalArgumentException(
          "%s: cannot differentiate the Java %s at %s. Make it a tensor, or mark it @Fixed."
              .formatted(op, value.getClass().getSimpleName(), Structure.quote(path)));
    }
  }

  private static void refuseFloatVariables(String op, String path, @Nullable Object value) {
    if (value instanceof Variable variable && variable.dtype().isFloating()) {
      throw new IllegalArgumentException(
          "%s: cannot differentiate the Variable at %s. Pass its value(), mark it @Fixed, or capture it in the function."
              .formatted(op, Structure.quote(path)));
    }
  }

  private static void refuseIntegers(String op, String path, Tensor tensor) {
    if (!tensor.dtype().isFloating()) {
      throw new IllegalArgumentException(
          "%s: cannot differentiate the %s at %s. Cast it to a float type, or capture it in the function."
              .formatted(op, Spec.of(tensor), Structure.quote(path)));
    }
  }
}
