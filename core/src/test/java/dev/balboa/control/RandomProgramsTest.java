package dev.balboa.control;

import static dev.balboa.Balboa.*;
import static dev.balboa.Balboa.jit;
import static dev.balboa.DType.*;

import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import dev.balboa.testing.RandomPrograms;
import dev.balboa.testing.RandomPrograms.Program;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random nested programs. {@code -Dprograms=1000} tries more of them. */
@Tag("broad")
@Tag("full")
class RandomProgramsTest {
  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("programs", 8));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Execution(ExecutionMode.CONCURRENT)
  void eagerTracedAndBothExportsAreEqual(long seed) {
    Program program = RandomPrograms.of(seed);
    Forms.agree(
        program.toString(),
        x -> List.of(program.function().apply(x), grad(program::loss, x)),
        placeholder("x", FLOAT64, -1, 3),
        program.samples());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Execution(ExecutionMode.CONCURRENT)
  void compiledIsEqualToEager(long seed) {
    Program program = RandomPrograms.of(seed);
    Function<Tensor, Tensor> compiled = jit(program.function());
    Function<Tensor, Tensor> compiledGradient = jit(grad(program::loss));
    Tensor first = program.samples().get(1);
    // The second call reuses the plan and its buffers, and may take other branches.
    for (Tensor x : List.of(first, first.cos())) {
      Tensor gradient = grad(program::loss, x);
      Expect.close(program.function().apply(x), compiled.apply(x), "jit, " + program);
      Expect.close(gradient, compiledGradient.apply(x), "jit of grad, " + program);
      Expect.close(gradient, grad(jit(program::loss), x), "grad of jit, " + program);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Execution(ExecutionMode.CONCURRENT)
  void transformsSeeThroughTheGraph(long seed) {
    Program program = RandomPrograms.of(seed);
    Function<Tensor, Tensor> traced = trace(program::loss, placeholder("x", FLOAT64, -1, 3));
    Tensor x = program.samples().get(1);
    List<Tensor> rows = List.of(x, x.neg(), x.cos());
    Tensor expected = stack(rows.stream().map(grad(program::loss)).toList(), 0);
    Expect.close(expected.get("0"), grad(traced, x), "grad, " + program);
    if (!program.text().contains("grow")) {
      Expect.close(expected, vmap(grad(traced)).apply(stack(rows, 0)), "vmap, " + program);
    }
  }
}
