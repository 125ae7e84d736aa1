package dev.balboa.internal.serial;

import dev.balboa.graph.Graph;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Hook;
import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;

/** Turns graphs into what their serialised form holds, and back. */
public interface GraphCodec {
  /** Makes the one codec, which belongs to a file format. That loads no class until it is used. */
  Hook<Supplier<GraphCodec>> HOOK = new Hook<>();

  /**
   * A graph as plain data. Variables go by the names of their nodes, and one that is in neither map
   * has no value.
   *
   * @param metaGraph a MetaGraphDef, which has the nodes, collections and signatures
   * @param constants the variables whose values are there already, each with its Const node
   * @param values the other variables, each with its value
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Parts(byte[] metaGraph, Map<String, String> constants, Map<String, Dense> values) {}

  /**
   * Returns a graph's parts, with the values that its variables have at one moment.
   *
   * @throws IllegalArgumentException if the graph cannot be exported
   */
  Parts takeApart(Graph graph);

  /**
   * Returns a graph that owes nothing to this thread's scopes and transforms. It runs no node.
   *
   * @throws IOException if the message is damaged
   * @throws IllegalArgumentException if the variables do not fit it
   */
  Graph assemble(Parts parts) throws IOException;
}
