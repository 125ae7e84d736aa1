package dev.balboa.tensorflow;

import dev.balboa.graph.GraphVariable;
import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.files.AtomicFolders;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.internal.transform.trace.RecordedGraph;
import dev.balboa.relocated.proto.CollectionDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.proto.SavedModel;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.tensorflow.export.Lowered;
import dev.balboa.tensorflow.model.Assets;
import dev.balboa.tensorflow.model.MetaGraphs;
import dev.balboa.tensorflow.wire.BundleWriter;
import dev.balboa.tensorflow.wire.CollectionProtos;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes a SavedModel: a folder with a MetaGraphDef, and a checkpoint of its variables. */
final class SavedModels {
  private static final String GRAPH_FILE = "saved_model.pb";

  /** The collection whose one op a loader runs after it has restored the checkpoint. */
  private static final String MAIN_OP = "saved_model_main_op";

  /** The files that describe one model, and would be wrong beside another. */
  private static final Pattern MODEL_FILES =
      Pattern.compile(
          "saved_model\\.pb(txt)?|fingerprint\\.pb|keras_metadata\\.pb"
              + "|debug[/\\\\]saved_model_debug_info\\.pb"
              + "|variables([/\\\\]variables\\.(index|data-\\d+-of-\\d+))?");

  private SavedModels() {}

  static void write(RecordedGraph graph, Path folder, ControlFlow form) throws IOException {
    Lowered lowered = GraphFiles.lower(graph, form);
    List<GraphVariable> saved =
        lowered.variables().entrySet().stream()
            .filter(variable -> variable.getKey().role() != VariableCell.Role.TOTAL)
            .map(Map.Entry::getValue)
            .toList();
    if (saved.isEmpty()) {
      write(folder, metaGraph(graph, lowered), Map.of(), Map.of());
      return;
    }
    SaverNodes saver = new SaverNodes(lowered.nodes(), saved, new NodeNames());
    Lowered restoring =
        new Lowered(saver.nodes(), lowered.functions(), lowered.contexts(), lowered.variables());
    write(
        folder,
        metaGraph(graph, restoring).setSaverDef(CollectionProtos.toMessage(saver.saver())),
        saver.checkpoint(),
        Map.of());
  }

  /** A folder such as the user's home must not be exchanged for another, by a mistaken path. */
  private static void checkReplaceable(Path folder) throws IOException {
    if (!Files.isDirectory(folder) || Files.exists(folder.resolve(GRAPH_FILE))) {
      return;
    }
    try (Stream<Path> content = Files.list(folder)) {
      if (content.findAny().isPresent()) {
        throw new IOException(
            "%s: has files but no %s, so it is not replaced. Name a new or empty folder."
                .formatted(folder, GRAPH_FILE));
      }
    }
  }

  private static MetaGraphDef.Builder metaGraph(RecordedGraph graph, Lowered lowered) {
    MetaGraphDef.Builder message = MetaGraphs.of(graph, lowered, "");
    if (!graph.names().localCells().isEmpty() && !message.containsCollectionDef(MAIN_OP)) {
      CollectionDef.Builder mainOp = CollectionDef.newBuilder();
      mainOp.getNodeListBuilder().addValue(graph.names().localInitializer());
      message.putCollectionDef(MAIN_OP, mainOp.build());
    }
    return message;
  }

  static void write(
      Path folder,
      MetaGraphDef.Builder graph,
      Map<String, Dense> checkpoint,
      Map<String, ByteString> assets)
      throws IOException {
    checkReplaceable(folder);
    SavedModel model =
        SavedModel.newBuilder().setSavedModelSchemaVersion(1).addMetaGraphs(graph).build();
    AtomicFolders.write(
        folder,
        path ->
            MODEL_FILES.matcher(path.toString()).matches()
                || assets.keySet().stream()
                    .anyMatch(name -> path.equals(Path.of(Assets.FOLDER, name).normalize())),
        fresh -> {
          Path variables = Files.createDirectory(fresh.resolve("variables"));
          if (!checkpoint.isEmpty()) {
            BundleWriter.write(variables.resolve("variables"), checkpoint);
          }
          for (Map.Entry<String, ByteString> asset : assets.entrySet()) {
            Path file = fresh.resolve(Assets.FOLDER).resolve(asset.getKey()).normalize();
            Files.createDirectories(Objects.requireNonNull(file.getParent()));
            AtomicFiles.write(file, out -> asset.getValue().writeTo(Channels.newOutputStream(out)));
          }
          AtomicFiles.write(
              fresh.resolve(GRAPH_FILE), file -> model.writeTo(Channels.newOutputStream(file)));
        });
  }
}
