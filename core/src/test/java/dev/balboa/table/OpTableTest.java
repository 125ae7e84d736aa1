package dev.balboa.table;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Trees;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Gives every row of the op table every check. {@code -Dops=REGEX} picks rows by name. */
@Tag("broad")
@Tag("full")
class OpTableTest {
  private static final double STEP = 1e-6;

  /** The table is the {@code rows()} of every class here whose name ends in Rows. */
  static Stream<Row> allRows() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/test/java/dev/balboa/table"))) {
      List<String> names = files.map(file -> file.getFileName().toString()).sorted().toList();
      return names.stream().filter(name -> name.endsWith("Rows.java")).flatMap(OpTableTest::rowsOf);
    }
  }

  @SuppressWarnings("unchecked")
  private static Stream<Row> rowsOf(String file) {
    try {
      Class<?> table = Class.forName("dev.balboa.table." + file.replace(".java", ""));
      return ((List<Row>) table.getDeclaredMethod("rows").invoke(null)).stream();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(file, e);
    }
  }

  static Stream<Row> rows() throws IOException {
    return allRows().filter(row -> row.name.matches(System.getProperty("ops", ".*")));
  }

  @Test
  void rowsHaveNamesOfTheirOwn() throws IOException {
    assertThat(allRows().map(row -> row.name.replaceAll("\\W+", "_").toLowerCase(Locale.ROOT)))
        .doesNotHaveDuplicates();
  }

  @Tag("kernels")
  @ParameterizedTest
  @MethodSource("rows")
  @Execution(ExecutionMode.CONCURRENT)
  void eagerCallsAgreeWithTheOracleInEveryLayout(Row row) {
    for (Sample sample : Sample.of(row)) {
      boolean known = sample.kind() != Sample.Kind.EDGES || row.oracleTakesEdges;
      Values expected = known ? row.expected(sample.inputs()) : null;
      for (DType type : sample.types()) {
        List<Tensor> inputs = sample.tensors(type);
        Tensor result = row.call.apply(inputs);
        String context = sample.describe(type);
        assertEquals(row.resultType.apply(type), result.dtype(), context);
        if (known) {
          Expect.close(expected, Values.of(result), result.dtype(), context);
        }
        Expect.close(
            result,
            row.call.apply(Trees.map(OpTableTest::columnMajor, inputs)),
            "transposed " + context);
        Expect.close(
            result,
            row.call.apply(Trees.map(OpTableTest::reversedWithGaps, inputs)),
            "strided " + context);
        List<Tensor> repeated = Trees.map(OpTableTest::firstSliceRepeated, inputs);
        Expect.close(
            row.call.apply(Trees.map(Tensor::copy, repeated)),
            row.call.apply(repeated),
            "broadcast " + context);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("rows")
  @Execution(ExecutionMode.CONCURRENT)
  void tracesAndExportsAgreeWithEagerCalls(Row row) {
    List<Call> calls = new ArrayList<>();
    List<Call> onlyTraced = new ArrayList<>();
    for (Sample sample : Sample.of(row)) {
      List<Call> group =
          sample.kind() != Sample.Kind.EDGES || row.exportsEdges ? calls : onlyTraced;
      for (DType type : sample.types()) {
        // Known sizes take other paths than unknown ones, whatever the type.
        group.add(
            new Call(sample.describe(type), row.call, sample.tensors(type), row.unknownSizes));
        if (type == FLOAT32 && row.unknownSizes) {
          group.add(new Call(sample.describe(type), row.call, sample.tensors(type), false));
        }
      }
    }
    checkRecorded(row, calls, true);
    checkRecorded(row, onlyTraced, false);
  }

  @ParameterizedTest
  @MethodSource("rows")
  @Execution(ExecutionMode.CONCURRENT)
  void gradientsMatchFiniteDifferencesToSecondOrderAndExport(Row row) {
    if (!row.hasGradient()) {
      return;
    }
    List<Call> calls = new ArrayList<>();
    for (Sample sample :
        Sample.of(row).stream().filter(s -> s.kind() == Sample.Kind.FINE).toList()) {
      List<Tensor> inputs = sample.tensors(FLOAT64);
      Function<List<Tensor>, Tensor> loss = lossOf(row, inputs);
      if (inputs.getFirst().shape().numElements() == 0 && Double.isNaN(loss.apply(inputs).item())) {
        continue; // The mean of nothing has no slope.
      }
      Function<List<Tensor>, Tensor> slope = slopeOf(loss, direction(inputs, 1));
      checkSlope(loss, inputs, direction(inputs, 1), "first order of " + sample.describe(FLOAT64));
      checkSlope(
          slope, inputs, direction(inputs, 2), "second order of " + sample.describe(FLOAT64));
      Function<List<Tensor>, Tensor> curvature = slopeOf(slope, direction(inputs, 2));
      calls.add(
          new Call("gradient of " + sample.describe(FLOAT64), slope, inputs, row.unknownSizes));
      calls.add(
          new Call(
              "second gradient of " + sample.describe(FLOAT64),
              curvature,
              inputs,
              row.unknownSizes));
    }
    checkRecorded(row, calls, true);
  }

  @Tag("kernels")
  @ParameterizedTest
  @MethodSource("rows")
  @Execution(ExecutionMode.CONCURRENT)
  void gradientsInNarrowerTypesFollowThoseInFloat64(Row row) {
    if (!row.hasGradient()) {
      return;
    }
    for (Sample sample : Sample.of(row)) {
      for (DType type : sample.types()) {
        if (sample.kind() == Sample.Kind.COARSE
            || (sample.kind() == Sample.Kind.FINE && type == FLOAT32)) {
          checkNarrowGradient(sample, type);
        }
      }
    }
  }

  static void checkNarrowGradient(Sample sample, DType type) {
    List<Tensor> wide = sample.tensors(FLOAT64);
    Function<List<Tensor>, Tensor> loss = lossOf(sample.row(), wide);
    List<Tensor> expected = gradients(loss, wide);
    List<Tensor> actual = gradients(loss, sample.tensors(type));
    for (int i = 0; i < expected.size(); i++) {
      assertEquals(type, actual.get(i).dtype());
      assertEquals(expected.get(i).shape(), actual.get(i).shape());
      if (type == FLOAT32) {
        double error = actual.get(i).sub(expected.get(i)).abs().sum().item();
        assertEquals(
            0, error, 1e-4 * (expected.get(i).abs().sum().item() + 1), sample.describe(type));
      }
    }
  }

  /** A function of some inputs, to be traced with or without an unknown first size. */
  private record Call(
      String context,
      Function<List<Tensor>, Tensor> function,
      List<Tensor> inputs,
      boolean unknownSizes) {}

  /**
   * Traces all calls as one graph, since a TensorFlow session is slow to open. Its inputs and
   * outputs have the widest types, as TensorFlow Java has no classes for some narrow ones.
   */
  private static void checkRecorded(Row row, List<Call> calls, boolean exports) {
    List<List<Tensor>> placeholders = new ArrayList<>();
    List<List<Tensor>> feeds = new ArrayList<>();
    for (Call call : calls) {
      feeds.add(Trees.map(OpTableTest::widened, call.inputs()));
      placeholders.add(placeholders("call" + feeds.size(), feeds.getLast(), call.unknownSizes()));
    }
    Traced<List<List<Tensor>>, List<Tensor>> traced =
        trace(
            x ->
                IntStream.range(0, calls.size())
                    .mapToObj(i -> record(calls.get(i), x.get(i)))
                    .toList(),
            placeholders);
    List<Tensor> replayed = traced.apply(feeds);
    Map<String, List<Values>> exported = Map.of();
    if (exports && row.exportRefusal == null) {
      exported = Tf.runBoth(traced, Trees.leaves(feeds).stream().map(Values::of).toList());
    } else if (exports) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> GraphFiles.toBytes(traced.graph()))
          .withMessageContaining(row.exportRefusal);
    }
    for (int i = 0; i < calls.size(); i++) {
      Call call = calls.get(i);
      Tensor eager = call.function().apply(call.inputs());
      Expect.close(
          Values.of(eager), Values.of(replayed.get(i)), eager.dtype(), "traced " + call.context());
      if (row.hasPoles && eager.isInf().any().getBoolean()) {
        continue;
      }
      for (Map.Entry<String, List<Values>> run : exported.entrySet()) {
        Expect.close(
            Values.of(eager), run.getValue().get(i), eager.dtype(), run.getKey() + call.context());
      }
    }
  }

  private static Tensor record(Call call, List<Tensor> symbols) {
    Tensor result =
        call.function().apply(Trees.map((x, like) -> x.cast(like.dtype()), symbols, call.inputs()));
    Tensor eager = call.function().apply(call.inputs());
    assertEquals(eager.dtype(), result.dtype(), call.context());
    assertThat(result.shape().isCompatibleWith(eager.shape()))
        .as("%s in %s", result, call.context())
        .isTrue();
    return widened(result);
  }

  static List<Tensor> placeholders(String prefix, List<Tensor> feeds, boolean unknownSizes) {
    List<Tensor> placeholders = new ArrayList<>();
    for (Tensor feed : feeds) {
      long[] sizes = feed.shape().toArray();
      Arrays.fill(sizes, 0, unknownSizes ? Math.min(1, sizes.length) : 0, -1);
      placeholders.add(placeholder(prefix + "/x" + placeholders.size(), feed.dtype(), sizes));
    }
    return placeholders;
  }

  static Tensor widened(Tensor x) {
    return x.cast(Values.wide(x.dtype()));
  }

  /**
   * A scalar that depends on every result, and not linearly, so that second gradients are not 0.
   */
  static Function<List<Tensor>, Tensor> lossOf(Row row, List<Tensor> inputs) {
    Tensor weights = rng(0).standardNormal(FLOAT64, row.call.apply(inputs).shapeTensor());
    return x -> row.call.apply(x).mul(weights).mul(0.3).sigmoid().sum();
  }

  /** Returns the gradients for the float inputs. */
  static List<Tensor> gradients(Function<List<Tensor>, Tensor> function, List<Tensor> inputs) {
    return grad(floats -> function.apply(withFloats(inputs, floats)), floatsOf(inputs));
  }

  static Function<List<Tensor>, Tensor> slopeOf(
      Function<List<Tensor>, Tensor> function, List<Tensor> direction) {
    return x ->
        Trees.map((g, d) -> g.mul(d).sum(), gradients(function, x), direction).stream()
            .reduce(Tensor::add)
            .orElseThrow();
  }

  static void checkSlope(
      Function<List<Tensor>, Tensor> function,
      List<Tensor> inputs,
      List<Tensor> direction,
      String context) {
    double[] ends = new double[2];
    for (int side = 0; side < 2; side++) {
      double step = side == 0 ? -STEP : STEP;
      ends[side] =
          function
              .apply(
                  withFloats(
                      inputs, Trees.map((x, d) -> x.add(d.mul(step)), floatsOf(inputs), direction)))
              .item();
    }
    double expected = (ends[1] - ends[0]) / (2 * STEP);
    assertThat(expected).as(context).isFinite();
    assertEquals(
        expected,
        slopeOf(function, direction).apply(inputs).item(),
        1e-6 * (1 + Math.abs(expected)),
        context);
  }

  static List<Tensor> direction(List<Tensor> inputs, long seed) {
    var random = rng(seed);
    return Trees.map(x -> random.standardNormal(FLOAT64, x.shapeTensor()), floatsOf(inputs));
  }

  static List<Tensor> floatsOf(List<Tensor> inputs) {
    return inputs.stream().filter(x -> x.dtype().isFloating()).toList();
  }

  private static List<Tensor> withFloats(List<Tensor> inputs, List<Tensor> floats) {
    var next = floats.iterator();
    return inputs.stream().map(x -> x.dtype().isFloating() ? next.next() : x).toList();
  }

  private static Tensor columnMajor(Tensor x) {
    return x.transpose().copy().transpose();
  }

  private static Tensor reversedWithGaps(Tensor x) {
    Index[] reversed =
        Stream.generate(() -> Index.all().step(-1)).limit(x.rank()).toArray(Index[]::new);
    Tensor backwards = x.get(reversed);
    return Balboa.stack(List.of(x, backwards), -1).get("..., 1").get(reversed);
  }

  private static Tensor firstSliceRepeated(Tensor x) {
    return x.rank() == 0 || x.size(0) == 0 ? x : x.get(":1").broadcastTo(x.shape());
  }
}
