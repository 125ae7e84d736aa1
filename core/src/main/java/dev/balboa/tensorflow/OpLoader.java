package dev.balboa.tensorflow;

import static java.util.Objects.requireNonNull;

import dev.balboa.Tensor;
import dev.balboa.tensorflow.builtins.Builtins;
import dev.balboa.tensorflow.loaders.Registry;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Turns the nodes of one TensorFlow op into ordinary tensor calls.
 *
 * {@snippet :
 * OpLoader.register("ScaledTanh", node -> {
 *   float scale = node.real("scale", 1);
 *   return Operation.unary(x -> x.tanh().mul(scale));
 * });
 * }
 *
 * <p>A loader is called once for a node, before anything runs, and should read every attribute
 * then. That is how one error can list all that a run lacks.
 */
@FunctionalInterface
public interface OpLoader {
  /**
   * Reads a node's attributes, and returns what the node computes.
   *
   * @throws IllegalArgumentException if an attribute is missing, or has a value that it cannot
   *     honour
   */
  Operation load(OpNode node);

  /**
   * Adds the loader of an op, or replaces it, for all nodes that have not been run yet.
   *
   * @throws IllegalArgumentException if the op is part of control flow or state, which the
   *     interpreter runs itself
   */
  static void register(String op, OpLoader loader) {
    requireNonNull(loader, "register: the loader is null.");
    if (Builtins.has(requireNonNull(op, "register: the op is null."))) {
      throw new IllegalArgumentException(
          "register: %s is part of the interpreter, and cannot have a loader.".formatted(op));
    }
    Registry.register(op, node -> loader.load(new UserNode(node))::apply);
  }

  /** Returns the loader of an op. Control flow and state have none. */
  static Optional<OpLoader> find(String op) {
    return Registry.find(op).map(loader -> node -> loader.load((UserNode) node)::apply);
  }

  /** Returns every op that a loaded graph can run, those of control flow and state included. */
  static SortedSet<String> supportedOps() {
    SortedSet<String> ops = new TreeSet<>(Registry.ops());
    ops.addAll(Builtins.ops());
    return Collections.unmodifiableSortedSet(ops);
  }

  /**
   * What one node computes. Many threads may call it, also under {@code grad}, {@code vmap}, {@code
   * jit} and {@code trace}, so any state that it has belongs in a {@link dev.balboa.Variable} or an
   * {@link dev.balboa.Rng}. It may read an input's values, and is then left out of compiled code
   * unless that input is a constant.
   */
  @FunctionalInterface
  interface Operation {
    /** Returns the node's outputs in order, given its inputs in order. */
    List<Tensor> apply(List<Tensor> inputs);

    /** Returns an operation with one output. */
    static Operation single(Function<List<Tensor>, Tensor> function) {
      return dev.balboa.tensorflow.nodes.Operation.single(function)::apply;
    }

    /** Returns an operation with one input and one output. */
    static Operation unary(UnaryOperator<Tensor> function) {
      return dev.balboa.tensorflow.nodes.Operation.unary(function)::apply;
    }

    /** Returns an operation with two inputs and one output. */
    static Operation binary(BinaryOperator<Tensor> function) {
      return dev.balboa.tensorflow.nodes.Operation.binary(function)::apply;
    }
  }
}
