package dev.balboa.layers;

import dev.balboa.Frozen;
import dev.balboa.Trees;
import dev.balboa.internal.tensor.tree.Container;
import dev.balboa.internal.tensor.tree.FrozenTree;
import dev.balboa.internal.tensor.tree.PathPattern;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Functions on whole models, which are any trees.
 *
 * {@snippet :
 * Frozen<Net> tuned = Layers.freeze(net, "trunk");
 * var state = adam.init(tuned);
 * state = adam.update(state, grad(f -> loss(f.model()), state.params()));
 * Net done = Layers.inference(state.params().model());
 * }
 */
public final class Layers {
  private Layers() {}

  /** Returns a model with every {@link Mode} set to training, but for its frozen parts. */
  public static <M> M training(M model) {
    return withMode("training", model, Mode.TRAINING, _ -> true);
  }

  /** Returns a model with every {@link Mode} set to inference. */
  public static <M> M inference(M model) {
    return withMode("inference", model, Mode.INFERENCE, _ -> true);
  }

  private static <M> M withMode(String op, M model, Mode mode, Predicate<String> isPicked) {
    Tree tree = Tree.ofTensors(op, model);
    Structure switched =
        tree.structure()
            .mapLeaves((path, leaf) ->
                switch (leaf) {
                  case Structure.FixedMember(Mode _) when isPicked.test(path) ->
                      new Structure.FixedMember(mode);
                  case Structure.Constant(Mode _) when isPicked.test(path) ->
                      new Structure.Constant(mode);
                  default -> leaf;
                });
    return new Tree(switched, tree.leaves()).with(tree.leaves());
  }

  /**
   * Freezes all that lies under some paths, and sets it to inference, so that its statistics stay
   * too. In a path, {@code *} stands for any text within a step, and a step of {@code **} for any
   * number of steps.
   *
   * @throws IllegalArgumentException if no tensor lies under one of them
   */
  public static <M> Frozen<M> freeze(M model, String... paths) {
    String op = "freeze";
    List<PathPattern> patterns = PathPattern.of(op, paths);
    if (Container.find(model).isEmpty()) {
      throw new IllegalArgumentException(op + ": the model must be a record, list, array or map.");
    }
    patterns.forEach(pattern -> pattern.requireAny(op, Trees.paths(model)));
    return new FrozenTree<>(
        withMode(
            op,
            model,
            Mode.INFERENCE,
            path -> patterns.stream().anyMatch(pattern -> pattern.covers(path))),
        patterns);
  }

  /**
   * Makes a model whose weights take no time or memory, and are all NaN, as a template to restore
   * into.
   */
  public static <M> M outline(Supplier<M> model) {
    return ScopedValue.where(Weights.OUTLINE, true).call(model::get);
  }

  /**
   * Returns a table of a model's tensors and variables, with their sizes, and how many of their
   * numbers are trained.
   */
  public static String summary(Object model) {
    return Summary.of(model);
  }
}
