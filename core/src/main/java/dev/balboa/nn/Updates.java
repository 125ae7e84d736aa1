package dev.balboa.nn;

import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.tree.Matching;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The walk over trees that optimisers share.
 *
 * @param op the optimiser's name
 * @param momentNames the names of its moments
 */
record Updates(String op, List<String> momentNames) {
  /**
   * Names the float32 copy of the parameters, which a state has if any is a 16-bit float. Such a
   * type would round a small step away. Checkpoints know this name too.
   */
  private static final String MASTER = "master";

  /** A parameter and its moments, in the order of their names. */
  record Leaf(Tensor parameter, List<Tensor> moments) {}

  /** Updates one parameter. All tensors have one type, of 32 bits or more. */
  @FunctionalInterface
  interface Rule {
    Leaf apply(Leaf leaf, Tensor gradient);
  }

  /**
   * Makes the rule for the parameters of one group, given its float64 learning rate and its decay.
   */
  @FunctionalInterface
  interface Rules {
    Rule at(Tensor rate, double weightDecay);
  }

  <P> OptimizerState<P> init(P params) {
    Tree tree = floatTree(op, params);
    Map<String, P> moments = new TreeMap<>();
    for (String name : momentNames) {
      moments.put(name, tree.with(tree.leaves().stream().map(Updates::newMoment).toList()));
    }
    if (hasHalves(tree)) {
      moments.put(MASTER, tree.with(tree.leaves().stream().map(Updates::widened).toList()));
    }
    return new OptimizerState<>(params, tensor(0L), Collections.unmodifiableMap(moments));
  }

  private static boolean hasHalves(Tree params) {
    return params.leaves().stream().anyMatch(leaf -> Types.working(leaf.dtype()) != leaf.dtype());
  }

  private static Tensor widened(Tensor x) {
    return x.cast(Types.working(x.dtype()));
  }

  static Tensor newMoment(Tensor parameter) {
    return zeros(Types.working(parameter.dtype()), parameter.shapeTensor());
  }

  /** Returns the learning rate of the next update, as a float64 scalar. */
  private Tensor rate(Schedule schedule, OptimizerState<?> state) {
    Tensor rate = Dispatch.usable(op, schedule.at(Dispatch.usable(op, state.step())));
    if (rate.rank() != 0) {
      throw new InvalidShapeException(
          "%s: the schedule must give a scalar, not %s.".formatted(op, Spec.of(rate)));
    }
    return rate.cast(DType.FLOAT64);
  }

  <P> OptimizerState<P> apply(OptimizerState<P> state, P gradients, Rates rates, Rules rules) {
    Tree params = floatTree(op, state.params());
    List<Tensor> slopes = leavesLike(params, "gradients", gradients);
    List<List<Tensor>> moments = momentsOf(state, params);
    List<Tensor> masters =
        state.moments().containsKey(MASTER)
            ? leavesLike(params, "moments", state.moments().get(MASTER))
            : params.leaves();
    List<Rule> ruleOfEach = ruleOfEach(state, rates.ofEach(op, params), rules);
    List<Leaf> updated = new ArrayList<>();
    List<Tensor> rounded = new ArrayList<>();
    for (Tensor parameter : params.leaves()) {
      int i = updated.size();
      List<Tensor> own = moments.stream().map(moment -> moment.get(i)).toList();
      // The temporaries of all parameters together would take several times the model's memory.
      updated.add(
          scope(() ->
              applyWidened(
                  ruleOfEach.get(i),
                  new Leaf(exact(parameter, masters.get(i)), own),
                  slopes.get(i))));
      rounded.add(updated.getLast().parameter().cast(parameter.dtype()));
    }
    return new OptimizerState<>(params.with(rounded), state.step().add(1), named(params, updated));
  }

  private List<Rule> ruleOfEach(OptimizerState<?> state, List<Rates> rates, Rules rules) {
    Map<Rates, Rule> made = new HashMap<>();
    return rates.stream()
        .map(each ->
            made.computeIfAbsent(
                each, _ -> rules.at(rate(each.schedule(), state), each.weightDecay())))
        .toList();
  }

  /** Where the copy no longer rounds to the parameter, the user has set that, and it counts. */
  private static Tensor exact(Tensor parameter, Tensor master) {
    DType type = parameter.dtype();
    return Types.working(type) == type
        ? parameter
        : Balboa.where(master.cast(type).eq(parameter), master.cast(DType.FLOAT32), parameter);
  }

  private static Leaf applyWidened(Rule rule, Leaf leaf, Tensor gradient) {
    DType working = leaf.parameter().dtype();
    return rule.apply(Trees.map(x -> x.cast(working), leaf), gradient.cast(working));
  }

  private <P> Map<String, P> named(Tree params, List<Leaf> updated) {
    Map<String, P> moments = new TreeMap<>();
    for (String name : momentNames) {
      int m = moments.size();
      moments.put(name, params.with(updated.stream().map(leaf -> leaf.moments().get(m)).toList()));
    }
    if (hasHalves(params)) {
      moments.put(MASTER, params.with(updated.stream().map(Leaf::parameter).toList()));
    }
    return Collections.unmodifiableMap(moments);
  }

  private List<List<Tensor>> momentsOf(OptimizerState<?> state, Tree params) {
    Set<String> names = new HashSet<>(state.moments().keySet());
    names.remove(MASTER);
    if (!names.equals(Set.copyOf(momentNames))) {
      throw new IllegalArgumentException(
          "%s: the state has the moments %s, not %s. Start from this optimiser's init."
              .formatted(op, state.moments().keySet(), momentNames));
    }
    return momentNames.stream()
        .map(name -> leavesLike(params, "moments", state.moments().get(name)))
        .toList();
  }

  List<Tensor> leavesLike(Tree params, String role, @Nullable Object value) {
    String complaint = op + ": the parameters and " + role + " differ";
    List<Tensor> leaves = Matching.BY_KEY.leaves(complaint, params.structure(), Tree.of(op, value));
    for (int i = 0; i < leaves.size(); i++) {
      Shape wanted = params.leaves().get(i).shape();
      Shape given = Dispatch.usable(op, leaves.get(i)).shape();
      if (!wanted.isCompatibleWith(given)) {
        throw new InvalidShapeException(
            "%s: at %s, the parameter is %s but the %s have %s."
                .formatted(op, pathOf(params, i), wanted, role, given));
      }
    }
    return leaves;
  }

  /** Takes a tree apart, or throws if one of its tensors is not of floats. */
  static Tree floatTree(String op, @Nullable Object value) {
    Tree tree = Tree.of(op, value);
    for (int i = 0; i < tree.leaves().size(); i++) {
      Tensor leaf = Dispatch.usable(op, tree.leaves().get(i));
      if (!leaf.dtype().isFloating()) {
        throw new IllegalArgumentException(
            "%s: at %s, %s is not of floats. Cast it, or keep it out of the tree."
                .formatted(op, pathOf(tree, i), Spec.of(leaf)));
      }
    }
    return tree;
  }

  private static String pathOf(Tree tree, int leaf) {
    return Structure.quote(tree.structure().paths().get(leaf));
  }
}
