package dev.balboa.tensorflow.wire;

import dev.balboa.graph.GraphResource;
import dev.balboa.graph.GraphSaver;
import dev.balboa.graph.GraphVariable;
import dev.balboa.internal.transform.collection.MemberKind;
import dev.balboa.relocated.proto.Any;
import dev.balboa.relocated.proto.CollectionDef;
import dev.balboa.relocated.proto.CollectionDef.KindCase;
import dev.balboa.relocated.proto.SaverDef;
import dev.balboa.relocated.proto.VariableDef;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.relocated.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Gatherers;

/** Converts the members of a collection to and from a serialized {@link CollectionDef}. */
public final class CollectionProtos {
  private CollectionProtos() {}

  /** Returns the CollectionDef of some members of a kind. */
  public static byte[] toBytes(String collection, MemberKind kind, List<?> members) {
    CollectionDef.Builder def = CollectionDef.newBuilder();
    switch (storedAs(kind)) {
      case NODE_LIST ->
          def.getNodeListBuilder()
              .addAllValue(members.stream().flatMap(m -> kind.nodesOf(m).stream()).toList());
      case INT64_LIST ->
          def.getInt64ListBuilder().addAllValue(members.stream().map(Long.class::cast).toList());
      case FLOAT_LIST ->
          def.getFloatListBuilder().addAllValue(members.stream().map(Float.class::cast).toList());
      case ANY_LIST ->
          def.getAnyListBuilder()
              .addAllValue(members.stream().map(m -> any(collection, (byte[]) m)).toList());
      default ->
          def.getBytesListBuilder()
              .addAllValue(members.stream().map(CollectionProtos::bytes).toList());
    }
    return def.build().toByteArray();
  }

  /**
   * Returns the members that a CollectionDef holds.
   *
   * @throws IllegalArgumentException if it does not parse, or its members are of another kind
   */
  public static List<?> fromBytes(String collection, MemberKind kind, byte[] bytes) {
    CollectionDef def = parse(collection, bytes);
    if (def.getKindCase() != KindCase.KIND_NOT_SET && def.getKindCase() != storedAs(kind)) {
      throw new IllegalArgumentException(
          "parseCollectionDef: \"%s\" holds %s, stored as %s, but this CollectionDef has %s."
              .formatted(collection, kind, field(storedAs(kind)), field(def.getKindCase())));
    }
    return switch (kind) {
      case NODES -> def.getNodeList().getValueList();
      case RESOURCES -> resources(collection, def.getNodeList().getValueList());
      case LONGS -> def.getInt64List().getValueList();
      case FLOATS -> def.getFloatList().getValueList();
      case MESSAGES -> def.getAnyList().getValueList().stream().map(Any::toByteArray).toList();
      case VARIABLES, SAVERS, STRINGS, BYTES ->
          members(collection, kind, def.getBytesList().getValueList());
    };
  }

  /** Returns the kind that holds a CollectionDef's members without interpreting them. */
  public static MemberKind plainKind(String collection, byte[] bytes) {
    return switch (parse(collection, bytes).getKindCase()) {
      case NODE_LIST, KIND_NOT_SET -> MemberKind.NODES;
      case BYTES_LIST -> MemberKind.BYTES;
      case INT64_LIST -> MemberKind.LONGS;
      case FLOAT_LIST -> MemberKind.FLOATS;
      case ANY_LIST -> MemberKind.MESSAGES;
    };
  }

  /** Returns the message of a saver. */
  public static SaverDef toMessage(GraphSaver saver) {
    return SaverDef.newBuilder()
        .setFilenameTensorName(saver.filename())
        .setSaveTensorName(saver.save())
        .setRestoreOpName(saver.restore())
        .setMaxToKeep(saver.maxToKeep())
        .setSharded(saver.sharded())
        .setKeepCheckpointEveryNHours(saver.keepEveryHours())
        .setVersionValue(saver.formatVersion())
        .build();
  }

  private static VariableDef toMessage(GraphVariable variable) {
    return VariableDef.newBuilder()
        .setVariableName(variable.name())
        .setInitializerName(variable.initializer())
        .setSnapshotName(variable.snapshot())
        .setInitialValueName(variable.initialValue())
        .setIsResource(variable.isResource())
        .setTrainable(variable.trainable())
        .build();
  }

  private static KindCase storedAs(MemberKind kind) {
    return switch (kind) {
      case NODES, RESOURCES -> KindCase.NODE_LIST;
      case VARIABLES, SAVERS, STRINGS, BYTES -> KindCase.BYTES_LIST;
      case LONGS -> KindCase.INT64_LIST;
      case FLOATS -> KindCase.FLOAT_LIST;
      case MESSAGES -> KindCase.ANY_LIST;
    };
  }

  private static String field(KindCase kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  private static ByteString bytes(Object member) {
    return switch (member) {
      case GraphVariable variable -> toMessage(variable).toByteString();
      case GraphSaver saver -> toMessage(saver).toByteString();
      case String text -> ByteString.copyFromUtf8(text);
      default -> ByteString.copyFrom((byte[]) member);
    };
  }

  private static Any any(String collection, byte[] bytes) {
    try {
      return Any.parseFrom(bytes);
    } catch (InvalidProtocolBufferException cause) {
      throw new IllegalArgumentException(
          "createCollectionDef: a member of \"%s\" is not a google.protobuf.Any: %s"
              .formatted(collection, cause.getMessage()),
          cause);
    }
  }

  private static CollectionDef parse(String collection, byte[] bytes) {
    try {
      return CollectionDef.parseFrom(bytes);
    } catch (InvalidProtocolBufferException cause) {
      throw new IllegalArgumentException(
          "parseCollectionDef: the bytes for \"%s\" are not a CollectionDef: %s"
              .formatted(collection, cause.getMessage()),
          cause);
    }
  }

  private static List<GraphResource> resources(String collection, List<String> names) {
    if (names.size() % 3 != 0) {
      throw new IllegalArgumentException(
          "parseCollectionDef: \"%s\" holds resources, which take three names each, but there are %s."
              .formatted(collection, names.size()));
    }
    return names.stream()
        .gather(Gatherers.windowFixed(3))
        .map(three -> new GraphResource(three.get(0), three.get(1), three.get(2)))
        .toList();
  }

  private static List<?> members(String collection, MemberKind kind, List<ByteString> values) {
    List<Object> members = new ArrayList<>();
    try {
      for (ByteString value : values) {
        members.add(
            switch (kind) {
              case VARIABLES -> variable(VariableDef.parseFrom(value));
              case SAVERS -> saver(SaverDef.parseFrom(value));
              case STRINGS -> text(value);
              default -> value.toByteArray();
            });
      }
    } catch (InvalidProtocolBufferException cause) {
      throw new IllegalArgumentException(
          "parseCollectionDef: \"%s\" holds %s, but member %s is not one: %s"
              .formatted(collection, kind, members.size(), cause.getMessage()),
          cause);
    }
    return members;
  }

  private static String text(ByteString value) throws InvalidProtocolBufferException {
    if (!value.isValidUtf8()) {
      throw new InvalidProtocolBufferException("it is not UTF-8.");
    }
    return value.toStringUtf8();
  }

  private static GraphVariable variable(VariableDef def) {
    return new GraphVariable(
        def.getVariableName(),
        def.getInitializerName(),
        def.getSnapshotName(),
        def.getInitialValueName(),
        def.getIsResource(),
        def.getTrainable());
  }

  private static GraphSaver saver(SaverDef def) {
    return new GraphSaver(
        def.getFilenameTensorName(),
        def.getSaveTensorName(),
        def.getRestoreOpName(),
        def.getMaxToKeep(),
        def.getSharded(),
        def.getKeepCheckpointEveryNHours(),
        def.getVersionValue());
  }
}
