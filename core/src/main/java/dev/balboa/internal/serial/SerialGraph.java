package dev.balboa.internal.serial;

import dev.balboa.graph.Graph;
import dev.balboa.internal.serial.GraphCodec.Parts;
import dev.balboa.internal.tensor.Dense;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;

/** Stands for a graph in a stream. Its name is permanent. */
public final class SerialGraph implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private transient Graph graph;

  /** Takes a graph. */
  public SerialGraph(Graph graph) {
    this.graph = graph;
  }

  @Serial
  private void writeObject(ObjectOutputStream stream) throws IOException {
    Parts parts = GraphCodec.HOOK.get().get().takeApart(graph);
    FormWriter.write(stream, out -> write(parts, out));
  }

  @Serial
  private void readObject(ObjectInputStream stream) throws IOException, ClassNotFoundException {
    Parts parts = FormReader.read(stream, "graph", SerialGraph::read);
    try {
      graph = GraphCodec.HOOK.get().get().assemble(parts);
    } catch (IOException | IllegalArgumentException cause) {
      throw Format.damaged(
          "graph", String.valueOf(cause.getMessage()).replaceFirst("\\.$", ""), cause);
    }
  }

  @Serial
  private Object readResolve() {
    return graph;
  }

  private static void write(Parts parts, FormWriter out) throws IOException {
    out.bytes(parts.metaGraph());
    out.number(parts.constants().size());
    for (Map.Entry<String, String> variable : parts.constants().entrySet()) {
      out.text(variable.getKey());
      out.text(variable.getValue());
    }
    out.number(parts.values().size());
    for (Map.Entry<String, Dense> variable : parts.values().entrySet()) {
      out.text(variable.getKey());
      out.tensor(variable.getValue());
    }
  }

  private static Parts read(FormReader in) throws IOException {
    Parts parts = new Parts(in.bytes(), new LinkedHashMap<>(), new LinkedHashMap<>());
    for (int left = in.count(); left > 0; left--) {
      parts.constants().put(in.text(), in.text());
    }
    for (int left = in.count(); left > 0; left--) {
      parts.values().put(in.text(), in.tensor());
    }
    return parts;
  }
}
