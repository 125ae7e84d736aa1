package dev.balboa.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import dev.balboa.DType;
import dev.balboa.internal.export.ComplexType;
import dev.balboa.internal.proto.DataType;
import dev.balboa.internal.proto.GraphSchema;
import dev.balboa.internal.proto.MetaGraphDef;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Holds our schema against the descriptors in TensorFlow Java. */
class SchemaTest {
  @Test
  void everyFieldIsDeclaredAsInTensorFlow() {
    Set<Descriptor> compared = new HashSet<>();
    compare(
        MetaGraphDef.getDescriptor(), org.tensorflow.proto.MetaGraphDef.getDescriptor(), compared);
    assertThat(compared).containsAll(GraphSchema.getDescriptor().getMessageTypes());
  }

  @Test
  void everyDataTypeHasTensorFlowsNumber() {
    List<EnumValueDescriptor> values = DataType.getDescriptor().getValues();
    assertThat(values)
        .as("our types and DT_INVALID")
        .hasSize(DType.values().length + ComplexType.values().length + 1);
    for (EnumValueDescriptor value : values) {
      assertThat(value.getNumber())
          .as(value.getName())
          .isEqualTo(org.tensorflow.proto.DataType.valueOf(value.getName()).getNumber());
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
