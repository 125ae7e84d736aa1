package dev.balboa.table;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.onnx.OnnxFiles;
import dev.balboa.testing.Expect;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every row of the op table is written as ONNX and read back, or is refused by name. */
@Tag("broad")
@Execution(ExecutionMode.CONCURRENT)
class OpTableOnnxTest {
  /** The ops that ONNX lacks, and that its own ops would not give to full precision. */
  private static final String REFUSED =
      "export: (betaInc|bitCast|cholesky|det/gradient|digamma|eig|eigh|eigvalsh|erfc|erfinv|gammaIncC?|inv|lgamma|lstsq|lu|matrix(Norm|Power|Rank)"
          + "|nextAfter|norm|pinv|polygamma|qr|slogdet|solve|solveBanded|solveTriangular|svd|svdvals|zeta) cannot be written as ONNX: .*";

  static Stream<Row> rows() throws IOException {
    return OpTableTest.rows();
  }

  @ParameterizedTest
  @MethodSource("rows")
  void aModelGivesWhatTheCallsDo(Row row) throws IOException {
    for (Sample sample : Sample.ofFirstKind(row)) {
      check(row, row.call, sample.tensors(sample.types().getFirst()), row.unknownSizes);
    }
    Sample largest = Sample.largest(row);
    check(row, row.call, largest.tensors(largest.types().getFirst()), false);
    for (Sample sample : Sample.of(row)) {
      if (sample.kind() != Sample.Kind.EDGES
          && sample.inputs().getFirst().shape().equals(largest.inputs().getFirst().shape())) {
        check(row, row.call, sample.tensors(sample.types().getLast()), row.unknownSizes);
      }
    }
    if (row.hasGradient()) {
      List<Tensor> inputs = largest.tensors(FLOAT64);
      Function<List<Tensor>, Tensor> loss = OpTableTest.lossOf(row, inputs);
      check(
          row,
          x -> concat(OpTableTest.gradients(loss, x).stream().map(Tensor::flatten).toList(), 0),
          inputs,
          row.unknownSizes);
    }
  }

  private static void check(
      Row row, Function<List<Tensor>, Tensor> call, List<Tensor> inputs, boolean unknownSizes)
      throws IOException {
    Traced<List<Tensor>, Tensor> traced =
        trace(call, OpTableTest.placeholders("in", inputs, unknownSizes));
    byte[] model;
    try {
      model = OnnxFiles.toBytes(traced.graph());
    } catch (IllegalArgumentException refusal) {
      assertThat(refusal.getMessage()).matches(REFUSED);
      return;
    }
    Map<String, Tensor> feeds = new HashMap<>();
    inputs.forEach(input -> feeds.put("in/x" + feeds.size(), input));
    Tensor expected = call.apply(inputs);
    if (!row.hasPoles || !expected.isInf().any().getBoolean()) {
      Expect.close(
          expected,
          OnnxFiles.read(model).run(feeds, List.of("output")).getFirst(),
          row + " of " + inputs);
    }
  }
}
