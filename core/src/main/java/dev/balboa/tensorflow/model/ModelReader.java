package dev.balboa.tensorflow.model;

import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.proto.VersionDef;
import dev.balboa.tensorflow.nodes.TensorProtos;
import dev.balboa.tensorflow.wire.BundleReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads a graph from a file, from a SavedModel's folder, or from bytes. */
public final class ModelReader {
  /** The graph version of TensorFlow 2.19, whose op definitions we follow. */
  public static final int VERSION = 2129;

  private static final List<String> SAVED_MODEL_FILES =
      List.of("saved_model.pb", "saved_model.pbtxt");

  /** An initialiser would give untrained weights, and so a wrong result with no error. */
  private static final String NOT_RESTORED =
      "has no value, since only the graph was read and not its checkpoint. Read the SavedModel's folder, or call GraphFiles.restore.";

  private ModelReader() {}

  /** Reads the graph with just some tags, or, for null, the only one or that for serving. */
  public static LoadedGraph read(Path path, @Nullable Set<String> tags) throws IOException {
    Path file = Files.isDirectory(path) ? graphFileIn(path) : path;
    byte[] bytes =
        ReadLimits.readWhole(file, Integer.MAX_VALUE - 8, "a graph's file must stay under 2 GB");
    LoadedGraph graph = parse(file.toString(), bytes, tags);
    if (SAVED_MODEL_FILES.contains(String.valueOf(file.getFileName()))) {
      Path checkpoint = file.resolveSibling("variables").resolve("variables");
      if (graph.message().hasSaverDef() && BundleReader.exists(checkpoint)) {
        Checkpoint.restore(graph, checkpoint);
      } else if (graph.message().hasSaverDef()) {
        String reason =
            "has no value, since the model's checkpoint " + checkpoint + ".index is missing.";
        graph.interpreter().variables().setWhyEmpty(reason);
      }
      MainOp.run(graph, file);
    }
    return graph;
  }

  /** Reads a graph from bytes that nobody will change. The source is for messages. */
  public static LoadedGraph parse(String source, byte[] bytes, @Nullable Set<String> tags)
      throws IOException {
    HeadStart.begin();
    List<MetaGraphDef> graphs;
    try {
      graphs = Messages.parse(bytes);
    } catch (IOException damage) {
      throw new IOException(
          "%s: not a GraphDef, MetaGraphDef or SavedModel: %s"
              .formatted(source, Words.oneLine(String.valueOf(damage.getMessage()), 300)),
          damage);
    }
    try {
      MetaGraphDef chosen = choose(graphs, tags);
      checkVersion(chosen.getGraphDef().getVersions());
      if (chosen.getGraphDef().getNodeCount() == 0) {
        throw new IllegalArgumentException("the graph has no nodes.");
      }
      TensorProtos.checkConstants(chosen.getGraphDef());
      LoadedGraph graph = new LoadedGraph(chosen);
      if (chosen.hasSaverDef()) {
        graph.interpreter().variables().setWhyEmpty(NOT_RESTORED);
      }
      // These read shapes and names that may be damaged, and must not fail later.
      var _ = graph.signatures();
      var _ = graph.variables();
      return graph;
    } catch (IllegalArgumentException damage) {
      throw new IOException(source + ": " + damage.getMessage(), damage);
    }
  }

  private static Path graphFileIn(Path folder) throws IOException {
    return SAVED_MODEL_FILES.stream()
        .map(folder::resolve)
        .filter(Files::exists)
        .findFirst()
        .orElseThrow(() ->
            new IOException(
                folder + ": the folder has no saved_model.pb, so it is no SavedModel."));
  }

  private static MetaGraphDef choose(List<MetaGraphDef> graphs, @Nullable Set<String> wanted) {
    List<Set<String>> tags = new ArrayList<>();
    for (MetaGraphDef graph : graphs) {
      tags.add(new TreeSet<>(graph.getMetaInfoDef().getTagsList()));
    }
    int position = tags.indexOf(wanted == null ? Set.of("serve") : wanted);
    for (int i = 0; i < tags.size() && wanted == null && position < 0; i++) {
      position = tags.size() == 1 || tags.get(i).contains("serve") ? i : -1;
    }
    if (position < 0) {
      throw new IllegalArgumentException(
          "no graph has the tags %s. Choose one of %s."
              .formatted(wanted == null ? "[serve]" : wanted, tags));
    }
    return graphs.get(position);
  }

  private static void checkVersion(VersionDef versions) {
    if (versions.getMinConsumer() > VERSION || versions.getBadConsumersList().contains(VERSION)) {
      throw new IllegalArgumentException(
          "the graph refuses version %s of the format: its min_consumer is %s, and its bad_consumers are %s."
              .formatted(VERSION, versions.getMinConsumer(), versions.getBadConsumersList()));
    }
  }
}
