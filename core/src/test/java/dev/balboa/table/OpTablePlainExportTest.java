package dev.balboa.table;

import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.tensorflow.nodes.TensorProtos;
import dev.balboa.testing.ExportedNodes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No row of the op table exports float32 with what converters refuse or mishandle. */
@Tag("broad")
@Execution(ExecutionMode.CONCURRENT)
class OpTablePlainExportTest {
  private static final Set<String> SIZE_TYPES =
      Set.of("Tidx", "Tshape", "Taxis", "Tperm", "Tdim", "Tpaddings", "Index", "index_type");

  /** The rows whose results would lose their meaning or their digits without float64. */
  private static final String NEED_FLOAT64 =
      "lstsq.*|.*pinv|polyfit|matrixRank|.*expm|metric .*|clipByGlobalNorm|histogram.*"
          + "|round to decimals|sosfilt.*|.* distribution";

  static Stream<Row> float32Rows() throws IOException {
    return OpTableTest.rows()
        .filter(row -> row.types.contains(FLOAT32) && row.resultType.apply(FLOAT32) != FLOAT64)
        .filter(row -> row.exportRefusal == null);
  }

  @ParameterizedTest
  @MethodSource("float32Rows")
  void hasNoFloat64NoNanAndNoInt64Size(Row row) throws IOException {
    List<Tensor> inputs = Sample.largest(row).tensors(FLOAT32);
    Graph graph = trace(row.call, OpTableTest.placeholders("x", inputs, row.unknownSizes)).graph();
    for (NodeDef node : ExportedNodes.of(graph)) {
      for (Map.Entry<String, AttrValue> attribute : node.getAttrMap().entrySet()) {
        DataType type = attribute.getValue().getType();
        assertThat(type == DataType.DT_DOUBLE && !row.name.matches(NEED_FLOAT64))
            .as("%s is float64", node.getName())
            .isFalse();
        assertThat(
                type == DataType.DT_INT64
                    && SIZE_TYPES.contains(attribute.getKey())
                    && !node.getOp().equals("Range"))
            .as("%s has int64 sizes", node.getName())
            .isFalse();
      }
      if (node.getOp().equals("Const")) {
        Tensor value = TensorProtos.toTensor(node.getAttrOrThrow("value").getTensor());
        assertThat(value.isNan().any().getBoolean()).as("%s is NaN", node.getName()).isFalse();
      }
    }
  }
}
