package dev.balboa.tensorflow.export;

import dev.balboa.graph.Context;
import dev.balboa.graph.GraphVariable;
import dev.balboa.internal.transform.state.VariableCell;
import java.util.List;
import java.util.SequencedMap;

/**
 * A graph as TensorFlow has it.
 *
 * @param nodes its nodes
 * @param functions its library, which only the functional form has
 * @param contexts its contexts, each before those inside it, which only the dataflow form has
 * @param variables the nodes of each variable
 */
public record Lowered(
    List<NodeData> nodes,
    List<FunctionData> functions,
    List<Context> contexts,
    SequencedMap<VariableCell, GraphVariable> variables) {}
