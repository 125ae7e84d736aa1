package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.graph.CollectionKey;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.state.VariableHolders;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Adds members to the collections of the graph that this thread is tracing. Outside a trace it does
 * nothing, so the same code runs eagerly.
 */
public final class CollectionFiling {
  /**
   * One member of a collection.
   *
   * @param key the collection's key
   * @param member a {@link Block}, which the graph turns into its name, a {@link VariableCell}, or
   *     any value
   */
  public record Entry(CollectionKey<?> key, Object member) {}

  /**
   * A node that can be fetched or run by name.
   *
   * @param position its position in the graph
   * @param result what it gives, if anything
   */
  record Block(int position, @Nullable Tensor result) {}

  private CollectionFiling() {}

  /** Returns whether this thread is tracing, and not in a branch, a loop or a {@code vmap}. */
  private static boolean canFetch() {
    return VariableHolders.current() instanceof GraphRecorder;
  }

  /** Returns whether this thread is tracing, and has not asked about an object in this trace. */
  public static boolean isFirstUse(Object owner) {
    GraphRecorder graph = graph();
    return graph != null && graph.isFirstUse(owner);
  }

  /** Files a plain value. */
  public static void member(CollectionKey<?> key, Object member) {
    GraphRecorder graph = graph();
    if (graph != null) {
      graph.file(new Entry(key, member));
    }
  }

  /** Files a variable, which the graph then holds. */
  public static void variable(CollectionKey<?> key, VariableCell cell) {
    if (graph() != null) {
      // This throws for a variable that no graph can hold, since it is new in each call.
      var _ = cell.stored();
      member(key, cell);
    }
  }

  /**
   * Runs some code now, and files a node that gives its result and makes its assignments. With a
   * null result that node is an op, and otherwise a tensor.
   */
  public static @Nullable Tensor inOrder(
      CollectionKey<?> key, String name, Supplier<? extends @Nullable Tensor> code) {
    NodeNames.check("add", name);
    GraphRecorder graph = graph();
    if (graph == null) {
      return code.get();
    }
    if (!canFetch()) {
      throw new IllegalStateException(
          "cannot file \"%s\" in %s: nothing inside a branch, a loop or a vmap can be fetched. Return it first."
              .formatted(name, key));
    }
    Block block = graph.block(name, code);
    graph.file(new Entry(key, block));
    return block.result();
  }

  /**
   * Files code that runs only when it is asked for by name, on the variables as they are then. It
   * is recorded after the function, and outside a trace not at all.
   */
  public static void apart(
      CollectionKey<?> key, String name, Supplier<? extends @Nullable Tensor> code) {
    NodeNames.check("add", name);
    GraphRecorder graph = graph();
    if (graph != null) {
      graph.apart(() -> graph.file(new Entry(key, graph.block(name, code))));
    }
  }

  /**
   * Files a node that makes the whole function's assignments to one variable, wherever they are,
   * and its draws.
   *
   * @param result what the node gives, from the variable's last value
   */
  public static void assignments(
      CollectionKey<?> key, String name, VariableCell cell, UnaryOperator<Tensor> result) {
    GraphRecorder graph = graph();
    if (graph != null) {
      graph.fileAssignments(key, name, cell, result);
    }
  }

  private static @Nullable GraphRecorder graph() {
    Recorder recorder = Recorder.current();
    return recorder == null ? null : recorder.tracing.graph();
  }
}
