package dev.balboa.graph;

import dev.balboa.GraphValue;
import dev.balboa.Strings;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.transform.trace.ForeignGraph;
import dev.balboa.internal.transform.trace.RecordedGraph;
import dev.balboa.tensorflow.export.Lowering;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A computation that was traced, or read from a file. Threads may share it, and it keeps its
 * constants whatever scope they came from. Tensors are named as in TensorFlow: {@code "x:0"}, or
 * {@code "x"} for short.
 *
 * {@snippet :
 * Graph graph = trace((Tensor x) -> x.relu(), placeholder("x", FLOAT32, -1)).graph();
 * List<Tensor> results = graph.run(Map.of("x:0", a), List.of("output:0"));
 * }
 *
 * <p>Serialising writes a graph with its collections and the present values of its variables, in a
 * form that every later release reads. The copy has variables of its own. A traced graph comes back
 * as its export would, as a loaded one, and one that cannot be exported throws {@link
 * IllegalArgumentException}.
 */
public sealed interface Graph extends Serializable permits RecordedGraph, ForeignGraph {
  /**
   * Runs what the fetches need, and returns their values in order. Fetching any result of a traced
   * function also makes all of that function's assignments and draws.
   *
   * @throws IllegalArgumentException if a name is unknown, a needed input is not fed, or a feed has
   *     the wrong type or shape
   */
  List<Tensor> run(Map<String, Tensor> feeds, List<String> fetches);

  /**
   * As {@link #run}, but a feed or a result may also be {@link Strings}, which only a loaded graph
   * has.
   *
   * {@snippet :
   * graph.evaluate(Map.of("text", Strings.of("a fine film")), List.of("score")).tensor("score");
   * }
   */
  default Fetched evaluate(Map<String, ? extends GraphValue> feeds, List<String> fetches) {
    Map<String, Tensor> tensors = new HashMap<>();
    feeds.forEach((name, feed) -> {
      if (!(feed instanceof Tensor tensor)) {
        throw new IllegalArgumentException("evaluate: \"%s\" takes numbers.".formatted(name));
      }
      tensors.put(name, tensor);
    });
    return Fetched.of(fetches, run(tensors, fetches));
  }

  /** Runs some nodes for their effect. */
  void runTargets(Map<String, Tensor> feeds, List<String> targets);

  /**
   * Returns the ways to call it, by their names. A traced graph has {@code serving_default}, and a
   * plain GraphDef has none.
   */
  Map<String, GraphSignature> signatures();

  /**
   * Returns one of its {@link #signatures}.
   *
   * @throws IllegalArgumentException if it has none of that name
   */
  default GraphSignature signature(String name) {
    GraphSignature signature = signatures().get(name);
    if (signature == null) {
      throw new IllegalArgumentException(
          "signature: the graph has no \"%s\", only %s.".formatted(name, signatures().keySet()));
    }
    return signature;
  }

  /**
   * Returns the variables that it reads or assigns, by their names in the graph. One of a loaded
   * graph is there once it has a value.
   */
  Map<String, Variable> variables();

  /**
   * Returns a graph that has constants, with their present values, in place of its variables.
   *
   * {@snippet :
   * GraphFiles.write(model.graph().freeze(), Path.of("frozen.pb"));
   * }
   *
   * <p>Of a loaded graph it leaves out the nodes that assign a variable, and the nodes and
   * signatures that need those.
   *
   * @throws IllegalArgumentException if it assigns a variable, or draws from a generator; for a
   *     loaded graph, if it has not been initialised, or would lose all its signatures
   */
  Graph freeze();

  /**
   * Returns every context of its dataflow form, each before those inside it, with the names that
   * such an export has. A loaded graph has those that its file lists.
   *
   * @throws IllegalArgumentException if the graph cannot be exported
   */
  default List<Context> contexts() {
    return Lowering.dataflow((RecordedGraph) this).contexts();
  }

  /** Returns the keys of its collections. */
  List<CollectionKey<?>> collectionKeys();

  /**
   * Returns a collection's members in order, and none if it has no such collection.
   *
   * {@snippet :
   * List<Tensor> losses = graph.run(Map.of("x", a), graph.collection(GraphKeys.LOSSES));
   * }
   *
   * @throws IllegalArgumentException if the collection of that name holds another kind of member
   */
  <T> List<T> collection(CollectionKey<T> key);

  /**
   * Returns a graph with further members at the end of a collection. It shares this one's
   * variables.
   *
   * @throws IllegalArgumentException if a member names something that the graph lacks, or the
   *     collection of that name holds another kind of member
   */
  <T> Graph withMembers(CollectionKey<T> key, List<T> members);

  /** Returns a picture in Graphviz's DOT language, with a box for each context. */
  String toDot();
}
