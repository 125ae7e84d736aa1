package dev.balboa.table;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles every row of the op table. {@code -Dops=REGEX} picks rows by name. */
@Tag("broad")
@Tag("full")
class OpTableJitTest {
  @ParameterizedTest
  @MethodSource("dev.balboa.table.OpTableTest#rows")
  @Execution(ExecutionMode.CONCURRENT)
  void compiledCallsAndGradientsAgreeWithEagerOnes(Row row) {
    for (Sample sample : Sample.of(row)) {
      DType type = sample.types().getFirst();
      List<Tensor> inputs = sample.tensors(type);
      Tensor eager = row.call.apply(inputs);
      Expect.close(eager, jit(row.call).apply(inputs), sample.describe(type));
      if (sample.kind() == Sample.Kind.FINE) {
        // The plan works out the sizes that this trace does not know.
        var traced = trace(row.call, OpTableTest.placeholders("x", inputs, row.unknownSizes));
        Expect.close(eager, jit(traced).apply(inputs), "traced " + sample.describe(type));
        checkGradients(row, sample);
      }
    }
  }

  private static void checkGradients(Row row, Sample sample) {
    if (!row.hasGradient()) {
      return;
    }
    List<Tensor> inputs = sample.tensors(FLOAT64);
    Function<List<Tensor>, Tensor> loss = OpTableTest.lossOf(row, inputs);
    List<Tensor> expected = OpTableTest.gradients(loss, inputs);
    List<Tensor> actual = OpTableTest.gradients(jit(loss), inputs);
    for (int i = 0; i < expected.size(); i++) {
      Expect.close(expected.get(i), actual.get(i), "gradient of " + sample.describe(FLOAT64));
    }
  }
}
