package dev.balboa.internal.transform.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dispatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A recorded run of a function, which maps gradients of its results to gradients of its inputs: a
 * vector-Jacobian product.
 */
public final class Pullback {
  private final Tape tape;
  private final List<Tensor> sources;
  private final List<Tensor> outputs;

  private Pullback(Tape tape, List<Tensor> sources, List<Tensor> outputs) {
    this.tape = tape;
    this.sources = sources;
    this.outputs = outputs;
  }

  /** Runs a function, following those of its float inputs whose positions are wanted. */
  public static Pullback of(
      String op, UnaryOperator<List<Tensor>> function, List<Tensor> inputs, IntPredicate wanted) {
    return record(new Tape(op, Scope.current()), function, inputs, wanted);
  }

  /** As {@link #of}, for a pullback that may outlive the scope in which it was made. */
  static Pullback kept(String op, UnaryOperator<List<Tensor>> function, List<Tensor> inputs) {
    return record(new Tape(op, null), function, inputs, _ -> true);
  }

  private static Pullback record(
      Tape tape, UnaryOperator<List<Tensor>> function, List<Tensor> inputs, IntPredicate wanted) {
    try (tape) {
      List<Tensor> sources = new ArrayList<>();
      for (Tensor input : inputs) {
        boolean follows = input.dtype().isFloating() && wanted.test(sources.size());
        sources.add(follows ? tape.follow(input) : input);
      }
      List<Tensor> outputs = function.apply(sources);
      outputs.forEach(output -> Dispatch.usable(tape.name(), output));
      tape.retain();
      return new Pullback(tape, sources, outputs);
    }
  }

  /** Returns the function's results. */
  public List<Tensor> results() {
    return outputs.stream().map(tape::unwrap).toList();
  }

  /**
   * Returns the gradient for each input, or null where none flows. Upstream ones may be null too.
   */
  public List<@Nullable Tensor> apply(List<? extends @Nullable Tensor> upstream) {
    return tape.backward(outputs, upstream, sources, _ -> {});
  }

  /** As {@link #apply}, but each input's gradient starts from a sum, unless that is null. */
  public List<@Nullable Tensor> addTo(
      List<? extends @Nullable Tensor> sums, List<? extends @Nullable Tensor> upstream) {
    List<Tensor> seeded = new ArrayList<>(sources);
    seeded.addAll(outputs);
    List<@Nullable Tensor> seeds = new ArrayList<>(sums);
    seeds.addAll(upstream);
    return tape.backward(seeded, seeds, sources, _ -> {});
  }

  /** Returns a gradient that is known to have some tensor's shape: zeros, in place of null. */
  public static Tensor orZeros(@Nullable Tensor gradient, Tensor like) {
    return gradient == null
        ? Creation.zerosView(like)
        : EnsureShape.to("grad", "a gradient", gradient, like.shape());
  }

  /** As {@link #orZeros(Tensor, Tensor)}, for each of some gradients. */
  public static List<Tensor> orZeros(List<@Nullable Tensor> gradients, List<Tensor> like) {
    return IntStream.range(0, like.size())
        .mapToObj(i -> orZeros(gradients.get(i), like.get(i)))
        .toList();
  }
}
