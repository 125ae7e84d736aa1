package dev.balboa.tensorflow.model;

import dev.balboa.Strings;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.files.SiblingFiles;
import dev.balboa.relocated.proto.Any;
import dev.balboa.relocated.proto.AssetFileDef;
import dev.balboa.relocated.proto.CollectionDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.relocated.protobuf.InvalidProtocolBufferException;
import dev.balboa.relocated.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The files in a SavedModel's folder {@code assets}, such as vocabularies. */
public final class Assets {
  /** The name of that folder. */
  public static final String FOLDER = "assets";

  /** Where TensorFlow 1 lists them. */
  private static final String COLLECTION = "saved_model_assets";

  private Assets() {}

  static List<AssetFileDef> of(MetaGraphDef graph) {
    List<AssetFileDef> assets = new ArrayList<>(graph.getAssetFileDefList());
    for (Any member :
        graph
            .getCollectionDefOrDefault(COLLECTION, CollectionDef.getDefaultInstance())
            .getAnyList()
            .getValueList()) {
      try {
        assets.add(AssetFileDef.parseFrom(member.getValue()));
      } catch (InvalidProtocolBufferException damage) {
        throw new IllegalArgumentException("its list of assets is damaged.", damage);
      }
    }
    return assets;
  }

  static MetaGraphDef.Builder remove(MetaGraphDef.Builder graph) {
    return graph.clearAssetFileDef().removeCollectionDef(COLLECTION);
  }

  /**
   * Reads those that are there, and returns the main op's feeds. Each is fed the name under which
   * the graph now holds its content.
   */
  static Map<String, Strings> read(LoadedGraph graph, Path modelFile) throws IOException {
    Map<String, Strings> feeds = new HashMap<>();
    Map<String, ByteString> contents = graph.interpreter().variables().assets();
    for (AssetFileDef asset : of(graph.message())) {
      Path file =
          SiblingFiles.resolve(modelFile.toString(), modelFile, FOLDER, asset.getFilename());
      if (Files.exists(file)
          && !contents.containsKey(asset.getFilename())
          && !Files.isDirectory(file)) {
        contents.put(
            asset.getFilename(),
            UnsafeByteOperations.unsafeWrap(
                ReadLimits.readWhole(
                    file, Integer.MAX_VALUE - 8, "an asset must stay under 2 GB")));
      }
      feeds.put(
          graph.wiring().output(asset.getTensorInfo().getName()).toString(),
          Strings.of(asset.getFilename()).reshape());
    }
    return feeds;
  }

  /** Returns whether a graph has the content of every asset that it lists. */
  public static boolean areAllHeld(LoadedGraph graph) {
    return of(graph.message()).stream()
        .allMatch(
            asset -> graph.interpreter().variables().assets().containsKey(asset.getFilename()));
  }
}
