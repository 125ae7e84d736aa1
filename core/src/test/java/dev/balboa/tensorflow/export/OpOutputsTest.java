package dev.balboa.tensorflow.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.tensorflow.export.OpOutputs.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tensorflow.TensorFlow;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.OpDef;

/** The table of outputs is TensorFlow's own. {@code -Drecord} writes it anew. */
@Tag("full")
class OpOutputsTest {
  private static final Path TABLE =
      Path.of("src/main/resources/dev/balboa/tensorflow/export/op-outputs.txt");

  @Test
  void everyOpHasTheOutputsThatTensorFlowRegisters() throws IOException {
    Map<String, List<Output>> outputs = new TreeMap<>();
    for (OpDef op : TensorFlow.registeredOpList().getOpList()) {
      if (!op.getName().startsWith("_")) {
        outputs.put(
            op.getName(),
            op.getOutputArgList().stream().map(output -> declared(op, output)).toList());
      }
    }
    if (System.getProperty("record") != null) {
      Files.write(
          TABLE, outputs.entrySet().stream().map(op -> line(op.getKey(), op.getValue())).toList());
      return;
    }
    assertThat(outputs).hasSizeGreaterThan(1000);
    outputs.forEach((op, declared) -> assertThat(OpOutputs.of(op)).as(op).isEqualTo(declared));
  }

  private static Output declared(OpDef op, OpDef.ArgDef output) {
    DataType type =
        op.getAttrList().stream()
            .filter(attribute -> attribute.getName().equals(output.getTypeAttr()))
            .map(attribute -> attribute.getDefaultValue().getType())
            .findAny()
            .orElse(output.getType());
    return new Output(
        output.getName(),
        output.getTypeAttr() + output.getTypeListAttr(),
        type == DataType.DT_INVALID ? "" : type.name(),
        output.getNumberAttr() + output.getTypeListAttr());
  }

  private static String line(String op, List<Output> outputs) {
    return outputs.stream()
        .map(one ->
            String.join(":", one.name(), one.typeAttribute(), one.type(), one.countAttribute()))
        .collect(Collectors.joining(" ", op + "=", ""));
  }
}
