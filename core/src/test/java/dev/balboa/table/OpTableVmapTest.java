package dev.balboa.table;

import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.table.OpTableTest.gradients;
import static dev.balboa.table.OpTableTest.lossOf;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Trees;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that {@code vmap} equals a loop for every row of the op table. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("broad")
@Tag("full")
class OpTableVmapTest {
  private static final int ROWS = 3;

  /** A TensorFlow session is slow to open, so this many rows of the table share one. */
  private static final int ROWS_IN_GRAPH = 40;

  /** A mapped function, and what a loop gives. */
  private record Call(
      Batch batch,
      Function<List<Tensor>, List<Tensor>> mapped,
      Function<Batch, List<Tensor>> loop) {
    static Call of(Batch batch, Function<List<Tensor>, List<Tensor>> function) {
      return new Call(batch, batch.map(function), rows -> rows.loop(function));
    }
  }

  static Stream<Row> rows() throws IOException {
    return OpTableTest.rows();
  }

  static Stream<List<Row>> groups() throws IOException {
    return rows()
        .filter(row -> row.exportRefusal == null)
        .gather(Gatherers.windowFixed(ROWS_IN_GRAPH));
  }

  @ParameterizedTest
  @MethodSource("rows")
  void equalsALoopOrRefusesByName(Row row) {
    for (Sample sample : Sample.of(row)) {
      for (Batch batch : Batch.choices(sample, sample.types().getFirst(), ROWS)) {
        if (batch.isRagged()) {
          assertThatIllegalArgumentException()
              .isThrownBy(() -> batch.map(row.call).apply(batch.inputs()))
              .withMessageStartingWith(row.raggedOp + ": ")
              .withMessageContaining("vmap");
        } else {
          check(values(batch));
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("rows")
  void takesOneRowOrNone(Row row) {
    for (Batch batch : batches(row)) {
      check(values(batch.withCount(0)));
      check(values(batch.withCount(1)));
    }
  }

  /** Each level maps other inputs, so a rule's own calls meet a new mix of stacks. */
  @ParameterizedTest
  @MethodSource("rows")
  void nests(Row row) {
    for (Sample sample : Sample.ofFirstKind(row)) {
      List<Batch> choices = batches(sample);
      for (int i = 0; i < choices.size(); i++) {
        Batch inner = choices.get(i);
        checkNested(inner, inner);
        if (choices.size() > 1) {
          checkNested(inner, choices.get((i + 1) % choices.size()));
        }
      }
    }
  }

  private static void checkNested(Batch inner, Batch outer) {
    Function<List<Tensor>, Tensor> function = inner.map(inner.sample().row().call);
    List<Tensor> first = inner.inputs();
    List<Tensor> second = new ArrayList<>(first);
    List<Tensor> both = new ArrayList<>(first);
    List<Tensor> other =
        new Batch(inner.sample().redrawn(-1), inner.type(), inner.mapped(), ROWS).inputs();
    for (int i : outer.mapped()) {
      second.set(i, inner.mapped().contains(i) ? other.get(i).roll(1, 0) : other.get(i));
      both.set(i, stack(List.of(first.get(i), second.get(i)), 0));
    }
    Expect.close(
        stack(List.of(function.apply(first), function.apply(second)), 0),
        outer.map(function).apply(both),
        "inputs " + outer.mapped() + " around " + inner);
  }

  @ParameterizedTest
  @MethodSource("rows")
  void nestsWithGradInBothOrders(Row row) {
    for (Batch batch : differentiableBatches(row)) {
      check(gradientsOfRows(batch));
      check(gradientOfSum(batch));
      check(secondGradientsOfRows(batch));
    }
  }

  @ParameterizedTest
  @MethodSource("rows")
  void oneTraceServesAnyNumberOfRows(Row row) {
    for (Call call : calls(batches(row), differentiableBatches(row))) {
      Traced<List<Tensor>, List<Tensor>> traced =
          trace(narrowing(call), placeholders("x", call.batch()));
      for (Batch batch : List.of(call.batch(), call.batch().withCount(0))) {
        expect(
            call.loop().apply(batch),
            traced.apply(Trees.map(OpTableTest::widened, batch.inputs())),
            "traced " + batch);
      }
    }
  }

  @ParameterizedTest(name = "graph {index}")
  @MethodSource("groups")
  void exportsWithAnUnknownNumberOfRows(List<Row> rows) {
    List<Call> calls = new ArrayList<>();
    for (Row row : rows) {
      List<Batch> batches = batches(Sample.largest(row));
      calls.addAll(
          calls(batches, isDifferentiable(row) ? batches.stream().limit(1).toList() : List.of()));
    }
    List<List<Tensor>> placeholders = new ArrayList<>();
    List<Values> feeds = new ArrayList<>();
    for (Call call : calls) {
      placeholders.add(placeholders("call" + placeholders.size() + "/x", call.batch()));
      call.batch().inputs().forEach(x -> feeds.add(Values.of(x)));
    }
    Traced<List<List<Tensor>>, List<List<Tensor>>> traced =
        trace(
            x ->
                IntStream.range(0, x.size()).mapToObj(i -> record(calls.get(i), x.get(i))).toList(),
            placeholders);
    Map<String, List<Values>> exported = Tf.runBoth(traced, feeds);
    int position = 0;
    for (Call call : calls) {
      for (Tensor expected : call.loop().apply(call.batch())) {
        for (Map.Entry<String, List<Values>> run : exported.entrySet()) {
          Expect.close(
              Values.of(expected),
              run.getValue().get(position),
              expected.dtype(),
              run.getKey() + call.batch());
        }
        position++;
      }
    }
  }

  /**
   * The graph's inputs and outputs have the widest types, which TensorFlow Java has classes for.
   */
  private static List<Tensor> record(Call call, List<Tensor> symbols) {
    return Trees.map(OpTableTest::widened, narrowing(call).apply(symbols));
  }

  private static Function<List<Tensor>, List<Tensor>> narrowing(Call call) {
    List<Tensor> given = call.batch().inputs();
    return x -> call.mapped().apply(Trees.map((wide, like) -> wide.cast(like.dtype()), x, given));
  }

  /** The number of rows is unknown, and so is each row's first size where the op allows that. */
  private static List<Tensor> placeholders(String prefix, Batch batch) {
    List<Tensor> placeholders = new ArrayList<>();
    for (Tensor input : batch.inputs()) {
      int unknown = batch.mapped().contains(placeholders.size()) ? 1 : 0;
      unknown += batch.sample().row().unknownSizes ? 1 : 0;
      long[] sizes = input.shape().toArray();
      Arrays.fill(sizes, 0, Math.min(unknown, sizes.length), -1);
      placeholders.add(
          placeholder(prefix + placeholders.size(), Values.wide(input.dtype()), sizes));
    }
    return placeholders;
  }

  private static List<Call> calls(List<Batch> forValues, List<Batch> forGradients) {
    return Stream.concat(
            forValues.stream().map(OpTableVmapTest::values),
            forGradients.stream().map(OpTableVmapTest::gradientsOfRows))
        .toList();
  }

  private static Call values(Batch batch) {
    Function<List<Tensor>, Tensor> call = batch.sample().row().call;
    return Call.of(batch, x -> List.of(call.apply(x)));
  }

  private static Call gradientsOfRows(Batch batch) {
    Function<List<Tensor>, Tensor> loss = lossOf(batch.sample().row(), batch.row(0));
    return Call.of(batch, x -> gradients(loss, x));
  }

  private static Call secondGradientsOfRows(Batch batch) {
    List<Tensor> first = batch.row(0);
    Function<List<Tensor>, Tensor> slope =
        OpTableTest.slopeOf(lossOf(batch.sample().row(), first), OpTableTest.direction(first, 1));
    return Call.of(batch, x -> gradients(slope, x));
  }

  /** A shared input gets the sum of its rows' gradients. */
  private static Call gradientOfSum(Batch batch) {
    Function<List<Tensor>, Tensor> loss = lossOf(batch.sample().row(), batch.row(0));
    List<Tensor> like = OpTableTest.floatsOf(batch.inputs());
    return new Call(
        batch,
        x -> gradients(batch.map(loss).andThen(Tensor::sum), x),
        rows ->
            Trees.map(
                (g, x) -> g.rank() > x.rank() ? g.sum(0) : g,
                rows.loop(x -> gradients(loss, x)),
                like));
  }

  private static void check(Call call) {
    Batch batch = call.batch();
    expect(call.loop().apply(batch), call.mapped().apply(batch.inputs()), batch.toString());
  }

  private static void expect(List<Tensor> expected, List<Tensor> actual, String context) {
    assertEquals(expected.size(), actual.size(), context);
    for (int i = 0; i < expected.size(); i++) {
      Expect.close(expected.get(i), actual.get(i), "result " + i + " for " + context);
    }
  }

  private static List<Batch> batches(Row row) {
    return Sample.ofFirstKind(row).stream().flatMap(sample -> batches(sample).stream()).toList();
  }

  private static List<Batch> batches(Sample sample) {
    return Batch.choices(sample, sample.types().getLast(), ROWS).stream()
        .filter(batch -> !batch.isRagged())
        .toList();
  }

  private static List<Batch> differentiableBatches(Row row) {
    return isDifferentiable(row) ? batches(row) : List.of();
  }

  private static boolean isDifferentiable(Row row) {
    return row.differentiable
        && row.types.contains(FLOAT64)
        && row.resultType.apply(FLOAT64).isFloating();
  }
}
