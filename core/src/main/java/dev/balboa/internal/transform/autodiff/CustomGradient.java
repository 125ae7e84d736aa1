package dev.balboa.internal.transform.autodiff;

import dev.balboa.Balboa;
import dev.balboa.GradientRule;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import dev.balboa.internal.transform.batching.Batcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An identity op that attaches a user's gradient rule to a function's results. Its inputs are the
 * function's inputs, and then the results, which it returns.
 *
 * @param arity how many inputs the function has
 * @param rule gives their gradients
 */
public record CustomGradient(int arity, Rule rule) implements Op {
  /** Gives the gradients of a function's inputs. */
  @FunctionalInterface
  public interface Rule {
    /**
     * Returns one for each input, given the inputs, the results and their gradients in one list.
     *
     * @param wanted says, by an input's position, whether its gradient will be used
     */
    List<Tensor> gradients(List<Tensor> all, IntPredicate wanted);
  }

  static final String OP = "customGradient";

  /** See {@link Balboa#customGradient}. */
  public static <I, O> O apply(Function<I, O> function, GradientRule<I, O> rule, I argument) {
    Tree input = Tree.of(OP, argument);
    Tree result = Tree.of(OP, function.apply(Balboa.stopGradient(argument)));
    List<Tensor> operands = new ArrayList<>(input.leaves());
    operands.addAll(result.leaves());
    Op op =
        new CustomGradient(
            input.leaves().size(), flat(rule, input.structure(), result.structure()));
    return result.with(List.of(Dispatch.callAll(op, operands.toArray(Tensor[]::new))));
  }

  /** Calls a function of some tensors that captures no traced one, and gives it a rule. */
  public static List<Tensor> attach(
      UnaryOperator<List<Tensor>> function, Rule rule, List<Tensor> inputs) {
    List<Tensor> operands = new ArrayList<>(inputs);
    operands.addAll(function.apply(Balboa.stopGradient(inputs)));
    return List.of(
        Dispatch.callAll(new CustomGradient(inputs.size(), rule), operands.toArray(Tensor[]::new)));
  }

  @SuppressWarnings({"unchecked", "NullAway"})
  private static <I, O> Rule flat(GradientRule<I, O> rule, Structure input, Structure result) {
    return (all, _) -> {
      Iterator<Tensor> next = all.iterator();
      I gradient =
          rule.gradient((I) input.build(next), (O) result.build(next), (O) result.build(next));
      return Jacobians.leavesLike(OP, "the gradient", new Tree(input, all), gradient);
    };
  }

  @Override
  public String name() {
    return OP;
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    return Arrays.stream(inputs).skip(arity).map(Spec::of).toArray(Spec[]::new);
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] results) {
    return Arrays.copyOfRange(inputs, arity, inputs.length);
  }

  /**
   * The upstream gradients also flow into the results, and from there reach only the tensors that
   * the function captured.
   */
  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    List<Tensor> all = new ArrayList<>(List.of(inputs).subList(0, arity));
    all.addAll(List.of(results));
    for (int i = 0; i < results.length; i++) {
      all.add(Pullback.orZeros(upstream[i], results[i]));
    }
    List<@Nullable Tensor> gradients = new ArrayList<>(rule.gradients(all, i -> wanted[i]));
    for (int i = 0; i < upstream.length; i++) {
      Tensor share = wanted[arity + i] ? upstream[i] : null;
      gradients.add(share == null ? null : CapturedGradient.of(share, all.subList(0, arity)));
    }
    return gradients.toArray(new Tensor[0]);
  }

  /**
   * Inputs that all rows share are broadcast to every row, so that their gradient is the sum over
   * the rows.
   */
  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    Tensor[] stacks = Arrays.stream(inputs).map(x -> x.stacked(count)).toArray(Tensor[]::new);
    Tensor[] results = Dispatch.callAll(new CustomGradient(arity, this::applyToRows), stacks);
    return Arrays.stream(results).map(Mapped::rows).toArray(Mapped[]::new);
  }

  private List<Tensor> applyToRows(List<Tensor> stacks, IntPredicate wanted) {
    Size count = Size.of(stacks.getFirst(), 0);
    return Batcher.run(
            count, stacks.stream().map(Mapped::rows).toList(), all -> rule.gradients(all, wanted))
        .stream()
        .map(gradient -> gradient.stacked(count))
        .toList();
  }
}
