package dev.balboa.table;

import static dev.balboa.Balboa.jit;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checks every row of the op table in float32, or in its first type if it takes no floats. It needs
 * no TensorFlow: where that is the oracle, its values are recorded, by {@code -Drecord}.
 */
@Tag("broad")
@Execution(ExecutionMode.CONCURRENT)
class OpTableQuickTest {
  private static final RecordedValues TENSORFLOW =
      new RecordedValues(
          "tensorflow-ops", Boolean.getBoolean("record"), "-Dtest=OpTableQuickTest -Drecord");

  @ParameterizedTest
  @MethodSource("dev.balboa.table.OpTableTest#rows")
  void eagerAndCompiledCallsAgreeWithTheOracle(Row row) {
    for (Sample sample : Sample.ofFirstKind(row)) {
      DType type = sample.types().getFirst();
      Values expected = expected(sample);
      for (var call : List.of(row.call, jit(row.call))) {
        Tensor result = call.apply(sample.tensors(type));
        assertThat(result.dtype()).isEqualTo(row.resultType.apply(type));
        Expect.close(expected, Values.of(result), result.dtype(), sample.describe(type));
      }
    }
  }

  /** Finite differences need float64, so the float32 gradient is checked by way of that one. */
  @ParameterizedTest
  @MethodSource("differentiableRows")
  void eagerAndCompiledGradientsMatchFiniteDifferences(Row row) {
    Sample sample = Sample.largest(row);
    List<Tensor> wide = sample.tensors(FLOAT64);
    var loss = OpTableTest.lossOf(row, wide);
    OpTableTest.checkSlope(loss, wide, OpTableTest.direction(wide, 1), sample.describe(FLOAT64));
    DType type = sample.types().getFirst();
    OpTableTest.checkNarrowGradient(sample, type);
    List<Tensor> eager = OpTableTest.gradients(loss, sample.tensors(type));
    List<Tensor> compiled = OpTableTest.gradients(jit(loss), sample.tensors(type));
    for (int i = 0; i < eager.size(); i++) {
      Expect.close(eager.get(i), compiled.get(i), "gradient of " + sample.describe(type));
    }
  }

  static Stream<Row> differentiableRows() throws IOException {
    return OpTableTest.rows().filter(Row::hasGradient);
  }

  private static Values expected(Sample sample) {
    Row row = sample.row();
    return row.numpy != null
        ? row.expected(sample.inputs())
        : TENSORFLOW.get(
            row.name,
            "TensorFlow's " + row.name,
            sample.inputs(),
            _ -> RecordedValues.encode(row.expected(sample.inputs())));
  }
}
