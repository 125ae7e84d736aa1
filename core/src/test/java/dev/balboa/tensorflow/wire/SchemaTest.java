package dev.balboa.tensorflow.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.balboa.DType;
import dev.balboa.relocated.proto.ControlFlowSchema;
import dev.balboa.relocated.proto.GraphSchema;
import dev.balboa.relocated.proto.MetaGraphSchema;
import dev.balboa.relocated.proto.TensorBundleSchema;
import dev.balboa.relocated.protobuf.MessageLite;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds our schema against the descriptors in TensorFlow Java. */
class SchemaTest {
  private static final FileDescriptor GRAPH = unrelocated(GraphSchema.getDescriptor().toProto());
  private static final List<Descriptor> MESSAGES =
      Stream.of(
              GRAPH,
              unrelocated(MetaGraphSchema.getDescriptor().toProto(), GRAPH),
              unrelocated(ControlFlowSchema.getDescriptor().toProto()),
              unrelocated(TensorBundleSchema.getDescriptor().toProto(), GRAPH))
          .flatMap(file -> file.getMessageTypes().stream())
          .toList();

  /** Builds one of our schemas again, on the protobuf that TensorFlow Java brings. */
  private static FileDescriptor unrelocated(MessageLite file, FileDescriptor... imports) {
    try {
      return FileDescriptor.buildFrom(FileDescriptorProto.parseFrom(file.toByteArray()), imports);
    } catch (InvalidProtocolBufferException | DescriptorValidationException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void everyFieldIsDeclaredAsInTensorFlow() {
    Set<Descriptor> compared = new HashSet<>();
    for (Descriptor root :
        List.of(
            org.tensorflow.proto.SavedModel.getDescriptor(),
            org.tensorflow.proto.VariableDef.getDescriptor(),
            org.tensorflow.proto.ControlFlowContextDef.getDescriptor(),
            org.tensorflow.proto.BundleHeaderProto.getDescriptor(),
            org.tensorflow.proto.BundleEntryProto.getDescriptor())) {
      MESSAGES.stream()
          .filter(ours -> ours.getName().equals(root.getName()))
          .forEach(ours -> compare(ours, root, compared));
    }
    assertThat(compared).containsAll(MESSAGES);
  }

  @Test
  void everyDataTypeHasTensorFlowsNumber() {
    EnumDescriptor ours = GRAPH.findEnumTypeByName("DataType");
    for (DType type : DType.values()) {
      assertThat(ours.findValueByNumber(DataTypes.toMessage(type).getNumber())).isNotNull();
      assertThat(DataTypes.fromMessage(DataTypes.toMessage(type))).isEqualTo(type);
    }
    compare(ours, org.tensorflow.proto.DataType.getDescriptor());
  }

  private static void compare(EnumDescriptor ours, EnumDescriptor theirs) {
    for (EnumValueDescriptor value : ours.getValues()) {
      assertThat(value.getNumber())
          .as(value.getName())
          .isEqualTo(theirs.findValueByName(value.getName()).getNumber());
    }
  }

  private static void compare(Descriptor ours, Descriptor theirs, Set<Descriptor> compared) {
    assertThat(ours.getName()).isEqualTo(theirs.getName());
    assertThat(ours.getFullName()).isNotEqualTo(theirs.getFullName());
    if (!compared.add(ours)) {
      return;
    }
    for (FieldDescriptor field : ours.getFields()) {
      FieldDescriptor twin = theirs.findFieldByName(field.getName());
      assertThat(twin).as(field.getFullName()).isNotNull();
      assertThat(declaration(field)).as(field.getFullName()).isEqualTo(declaration(twin));
      if (field.getType() == FieldDescriptor.Type.MESSAGE) {
        compare(field.getMessageType(), twin.getMessageType(), compared);
      } else if (field.getType() == FieldDescriptor.Type.ENUM) {
        compare(field.getEnumType(), twin.getEnumType());
      }
    }
  }

  private static List<Object> declaration(FieldDescriptor field) {
    OneofDescriptor oneof = field.getContainingOneof();
    return List.of(
        field.getNumber(),
        field.getType(),
        field.isRepeated(),
        field.isPacked(),
        field.isMapField(),
        oneof == null ? "" : oneof.getName());
  }
}
