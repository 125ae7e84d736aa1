package dev.balboa.stress.huge;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.where;
import static dev.balboa.stress.huge.Check.gives;
import static dev.balboa.stress.huge.Check.refuses;
import static dev.balboa.stress.huge.Ramp.COLUMNS;
import static dev.balboa.stress.huge.Ramp.COUNT;
import static dev.balboa.stress.huge.Ramp.FAR;
import static dev.balboa.stress.huge.Ramp.PERIOD;
import static dev.balboa.stress.huge.Ramp.ROWS;
import static dev.balboa.stress.huge.Ramp.at;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;

/** Checks on the {@link Ramp} in uint8, which leaves room for results of the same size. */
final class ByteChecks {
  private ByteChecks() {}

  static List<Check> all() {
    return Stream.of(elementwise(), reductions(), views(), indexing(), edges())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Check> elementwise() {
    return List.of(
        gives("add", x -> x.add(3), COUNT, i -> at(i) + 3),
        gives(
            "broadcast",
            x -> x.maximum(x.get("1")),
            COUNT,
            i -> Math.max(at(i), at(1, i % COLUMNS))),
        gives("where", x -> where(x.gt(9), x, 7), COUNT, i -> at(i) > 9 ? at(i) : 7),
        gives("cast", x -> x.cast(DType.BFLOAT16), COUNT, Ramp::at),
        gives(
            "jit",
            jit((Tensor x) -> x.add(1).minimum(99))::apply,
            COUNT,
            i -> Math.min(at(i) + 1, 99)));
  }

  private static List<Check> reductions() {
    return List.of(
        gives("sum", Tensor::sum, Ramp.MEAN * COUNT),
        gives("max of columns", x -> x.max(0), COLUMNS, _ -> PERIOD - 1),
        gives("vmap", vmap((Tensor row) -> row.sum())::apply, ROWS, Ramp::rowSum),
        gives("countNonzero", Tensor::countNonzero, COUNT - COUNT / PERIOD),
        gives("argmax", x -> marked(x).argmax(), FAR),
        gives("nonzero", x -> marked(x).eq(255).nonzero().getFirst(), FAR));
  }

  private static List<Check> views() {
    long[][] oneRowBefore = {{1, 0}, {0, 0}};
    return List.of(
        gives("transpose", x -> x.transpose().copy(), COUNT, i -> at(i % ROWS, i / ROWS)),
        gives("flip", x -> x.flip().copy(), COUNT, i -> at(COUNT - 1 - i)),
        gives("slice", x -> x.flatten().get(FAR + ":").add(1), COUNT - FAR, i -> at(FAR + i) + 1),
        gives("long step", x -> x.flatten().get("::" + FAR).copy(), 2, i -> at(i * FAR)),
        gives("diagonal", x -> x.diagonal(COLUMNS - ROWS), COLUMNS, i -> at(ROWS - COLUMNS + i, i)),
        gives("concat", x -> concat(List.of(x, x.get(":2")), 0), COUNT + 2 * COLUMNS, Ramp::at),
        gives(
            "pad",
            x -> x.pad(oneRowBefore),
            COUNT + COLUMNS,
            i -> i < COLUMNS ? 0 : at(i - COLUMNS)),
        gives("tile", x -> x.get(":251").tile(ROWS / PERIOD, 1), COUNT, Ramp::at),
        gives("roll", x -> x.roll(-FAR), COUNT, i -> at(i + FAR)),
        gives("tril", Tensor::tril, COUNT, i -> i % COLUMNS <= i / COLUMNS ? at(i) : 0),
        gives(
            "eye",
            _ -> eye(DType.BOOL, ROWS, COLUMNS, COLUMNS - ROWS).nonzero().getFirst(),
            COLUMNS,
            i -> ROWS - COLUMNS + i));
  }

  private static List<Check> indexing() {
    Tensor backwards = Balboa.arange(ROWS).flip();
    Tensor last = tensor(-1L).broadcastTo(ROWS, 1);
    Tensor far = tensor(new long[] {FAR});
    return List.of(
        gives("take", x -> x.flatten().take(far), at(FAR)),
        gives(
            "take rows",
            x -> x.take(backwards, 0),
            COUNT,
            i -> at(ROWS - 1 - i / COLUMNS, i % COLUMNS)),
        gives("takeAlongAxis", x -> x.takeAlongAxis(last, 1), ROWS, i -> at(i, COLUMNS - 1)),
        gives(
            "int32 pairs", x -> x.get("?, ?", tensor((int) ROWS - 1), tensor(5)), at(ROWS - 1, 5)),
        gives("mask", x -> x.get(x.eq(7)), COUNT / PERIOD, _ -> 7),
        gives("set", ByteChecks::marked, COUNT, i -> i == FAR ? 255 : at(i)),
        gives("scatter", x -> x.flatten().at(far).add(1).get(far), at(FAR) + 1),
        gives("masked set", x -> x.at(x.eq(7)).set(0), COUNT, i -> at(i) == 7 ? 0 : at(i)));
  }

  /** Where elements leave for Java, or a kernel needs a Java array. */
  private static List<Check> edges() {
    return List.of(
        new Check("segment", ByteChecks::copyThroughSegment),
        new Check("toString", ByteChecks::print),
        gives("stream", x -> tensor(x.get("-1").longs()), COLUMNS, i -> at(ROWS - 1, i)),
        refuses("toByteArray", x -> x.toByteArray(), "Java array"),
        refuses("sort", x -> x.flatten().sort(), "2^31"),
        refuses("median", x -> x.median(), "2^31"),
        refuses("uniqueValues", x -> x.uniqueValues(), "2^31"));
  }

  /** Returns all elements in one line, with the only 255 far along it. */
  private static Tensor marked(Tensor x) {
    return x.flatten().at(Long.toString(FAR)).set(255);
  }

  private static void copyThroughSegment(Tensor x) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocate(COUNT);
      x.copyTo(bytes);
      Check.expect(tensor(bytes, x.dtype(), COUNT), COUNT, Ramp::at);
    }
  }

  private static void print(Tensor x) {
    String text = x.flatten().toString();
    if (!text.matches("(?s).*248,? 249,? 250.*")) {
      throw new AssertionError("The last elements are missing from " + text);
    }
  }
}
