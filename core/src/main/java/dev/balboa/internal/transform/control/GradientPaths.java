package dev.balboa.internal.transform.control;

import dev.balboa.internal.transform.autodiff.StopGradient;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.Node;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * For each result of a branch or loop, the inputs to which a gradient can flow from it.
 *
 * <p>The others get none at all, as in eager code. A gradient of zeros would cost as much as any
 * other, and would reach ops that refuse to be differentiated.
 */
final class GradientPaths {
  private static final BitSet NONE = new BitSet();

  /** No set is changed once it is here, so they can be shared. */
  private final List<BitSet> byResult;

  private GradientPaths(List<BitSet> byResult) {
    this.byResult = byResult;
  }

  /** Positions are those of the branches' inputs and results. */
  static GradientPaths of(CondOp cond) {
    List<BitSet> first = of(cond.whenTrue());
    List<BitSet> second = of(cond.whenFalse());
    return new GradientPaths(Lists.of(first.size(), i -> union(first.get(i), second.get(i))));
  }

  /** Positions are those of the step's inputs and results, over any number of iterations. */
  static GradientPaths of(LoopOp loop) {
    if (!loop.form().label().backPropagate()) {
      return new GradientPaths(Collections.nCopies(loop.step().results().size(), NONE));
    }
    List<BitSet> once = of(loop.step());
    List<BitSet> repeated = new ArrayList<>();
    while (repeated.size() < once.size()) {
      repeated.add(nextRepeated(loop, once, repeated));
    }
    return new GradientPaths(repeated);
  }

  /** Returns the inputs that some results reach. */
  BitSet inputsOf(IntPredicate results) {
    BitSet inputs = new BitSet();
    IntStream.range(0, byResult.size()).filter(results).forEach(i -> inputs.or(byResult.get(i)));
    return inputs;
  }

  /** Returns whether a result reaches any of some inputs. */
  boolean reaches(int result, BitSet inputs) {
    return byResult.get(result).intersects(inputs);
  }

  /**
   * Follows a result back through the loop's state, reusing what has been found for earlier
   * results.
   */
  private static BitSet nextRepeated(LoopOp loop, List<BitSet> once, List<BitSet> earlier) {
    int result = earlier.size();
    BitSet reached = (BitSet) once.get(result).clone();
    if (result < loop.carries() && loop.step().resultSpec(result).dtype().isFloating()) {
      reached.set(result);
    }
    BitSet followed = new BitSet();
    for (BitSet open = reached.get(0, loop.carries()); !open.isEmpty(); ) {
      int state = Math.max(open.previousSetBit(result - 1), open.nextSetBit(0));
      if (state < result) {
        followed.or(earlier.get(state));
      }
      followed.set(state);
      reached.or((state < result ? earlier : once).get(state));
      open = reached.get(0, loop.carries());
      open.andNot(followed);
    }
    return reached;
  }

  private static List<BitSet> of(Body body) {
    List<List<BitSet>> found = new ArrayList<>();
    Function<Node.Value, BitSet> at = value -> found.get(value.node()).get(value.index());
    for (Node node : body.nodes()) {
      found.add(
          switch (node) {
            case Node.Input input when input.spec().dtype().isFloating() ->
                List.of(only(found.size()));
            case Node.Call call -> through(call, call.inputs().stream().map(at).toList());
            default -> List.of(NONE);
          });
    }
    return body.results().stream().map(at).toList();
  }

  private static List<BitSet> through(Node.Call call, List<BitSet> operands) {
    List<BitSet> results =
        switch (call.op()) {
          case CondOp cond -> of(cond).after(Lists.from(operands, 1));
          case LoopOp loop -> Lists.concat(List.of(NONE), of(loop).after(Lists.from(operands, 1)));
          case StopGradient _ -> List.of(NONE);
          default ->
              Collections.nCopies(
                  call.results().size(), operands.stream().reduce(NONE, GradientPaths::union));
        };
    return Lists.of(
        results.size(), i -> call.results().get(i).dtype().isFloating() ? results.get(i) : NONE);
  }

  private List<BitSet> after(List<BitSet> operands) {
    return byResult.stream()
        .map(inputs -> inputs.stream().mapToObj(operands::get).reduce(NONE, GradientPaths::union))
        .toList();
  }

  private static BitSet only(int position) {
    BitSet set = new BitSet();
    set.set(position);
    return set;
  }

  private static BitSet union(BitSet first, BitSet second) {
    if (first.isEmpty() || second.isEmpty()) {
      return first.isEmpty() ? second : first;
    }
    BitSet both = (BitSet) first.clone();
    both.or(second);
    return both;
  }
}
