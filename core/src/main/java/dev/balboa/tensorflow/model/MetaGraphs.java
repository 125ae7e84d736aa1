package dev.balboa.tensorflow.model;

import dev.balboa.graph.CollectionKey;
import dev.balboa.graph.CondContext;
import dev.balboa.graph.Context;
import dev.balboa.graph.GraphKeys;
import dev.balboa.graph.GraphSignature;
import dev.balboa.graph.WhileContext;
import dev.balboa.internal.transform.collection.CollectionTable;
import dev.balboa.internal.transform.collection.ScopePrefix;
import dev.balboa.internal.transform.trace.RecordedGraph;
import dev.balboa.relocated.proto.CollectionDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.proto.SignatureDef;
import dev.balboa.relocated.proto.TensorInfo;
import dev.balboa.relocated.protobuf.InvalidProtocolBufferException;
import dev.balboa.tensorflow.export.Lowered;
import dev.balboa.tensorflow.wire.DataTypes;
import dev.balboa.tensorflow.wire.ShapeProtos;

/** Builds a MetaGraphDef: a graph with its collections, contexts and signature. */
public final class MetaGraphs {
  private static final CollectionKey<byte[]> BRANCHES = CollectionKey.bytes("cond_context");
  private static final CollectionKey<byte[]> LOOPS = CollectionKey.bytes("while_context");

  private MetaGraphs() {}

  /** Returns a whole graph with its serving signature, or the part of it that a scope holds. */
  public static MetaGraphDef.Builder of(RecordedGraph graph, Lowered lowered, String exportScope) {
    ScopedNodes part = ScopedNodes.of(lowered, exportScope);
    MetaGraphDef.Builder message =
        MetaGraphDef.newBuilder().setGraphDef(GraphMessages.graphDef(part));
    CollectionTable.Builder collections = graph.collections().toBuilder();
    part.unboundInputs().forEach(input -> collections.add(GraphKeys.UNBOUND_INPUTS, input));
    lowered.contexts().stream()
        .filter(context -> context.outerContext().isEmpty())
        .forEach(context -> addOutermost(context, exportScope, collections));
    collections
        .build()
        .defs(exportScope)
        .forEach((name, def) -> message.putCollectionDef(name, parse(def)));
    if (exportScope.isEmpty()) {
      message.getMetaInfoDefBuilder().addTags("serve");
      graph.signatures().forEach((name, one) -> message.putSignatureDef(name, signature(one)));
    }
    return message;
  }

  /** Files the outermost branches and loops in the scope. Their messages hold the rest. */
  private static void addOutermost(
      Context context, String exportScope, CollectionTable.Builder collections) {
    boolean isHeld = ScopePrefix.of("export", exportScope).holds(context.name());
    switch (context) {
      case CondContext branch when isHeld -> collections.add(BRANCHES, branch.toProto(exportScope));
      case WhileContext loop when isHeld -> collections.add(LOOPS, loop.toProto(exportScope));
      default ->
          context.innerContexts().forEach(inner -> addOutermost(inner, exportScope, collections));
    }
  }

  private static CollectionDef parse(byte[] def) {
    try {
      return CollectionDef.parseFrom(def);
    } catch (InvalidProtocolBufferException cause) {
      throw new AssertionError("a key wrote a broken CollectionDef", cause);
    }
  }

  private static SignatureDef signature(GraphSignature signature) {
    SignatureDef.Builder message =
        SignatureDef.newBuilder().setMethodName("tensorflow/serving/predict");
    signature.inputs().forEach((name, input) -> message.putInputs(name, info(input)));
    signature.outputs().forEach((name, output) -> message.putOutputs(name, info(output)));
    return message.build();
  }

  private static TensorInfo info(dev.balboa.graph.TensorInfo tensor) {
    return TensorInfo.newBuilder()
        .setName(tensor.name())
        .setDtype(DataTypes.toMessage(tensor.dtype().orElseThrow()))
        .setTensorShape(ShapeProtos.toMessage(tensor.shape()))
        .build();
  }
}
