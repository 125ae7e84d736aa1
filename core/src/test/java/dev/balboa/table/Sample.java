package dev.balboa.table;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Seeded inputs for a row. Each of its types holds the values exactly, so one oracle serves all.
 */
record Sample(Row row, Kind kind, List<Values> inputs) {
  private static final double[] EDGES = {
    Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 0, -0.0, 1, -1
  };

  private static final Comparator<Sample> BY_SIZE =
      Comparator.comparingInt(
          sample -> sample.inputs.stream().mapToInt(x -> x.data().length).sum());

  enum Kind {
    /** Floats with all the digits of a float32, so without ties. */
    FINE(DType.FLOAT32, DType.FLOAT64),
    /** Floats in sixteenths. */
    COARSE(DType.FLOAT16, DType.BFLOAT16),
    /** Sixteenths, with NaN, infinities and zeros among them. */
    EDGES(DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.FLOAT64),
    SIGNED(DType.INT8, DType.INT16, DType.INT32, DType.INT64),
    UNSIGNED(DType.UINT8, DType.UINT16, DType.UINT32, DType.UINT64),
    TRUTH(DType.BOOL);

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<DType> types;

    Kind(DType... types) {
      this.types = List.of(types);
    }
  }

  static List<Sample> of(Row row) {
    List<Sample> samples = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      for (List<Shape> shapes : row.shapes) {
        samples.add(
            draw(row, kind, shapes, shapes.toString().hashCode() * 31L + kind.name().hashCode()));
      }
    }
    samples.removeIf(
        sample -> sample.types().isEmpty() || (sample.kind == Kind.EDGES && !row.edges));
    return samples;
  }

  /** Returns a sample for each of a row's shapes, of the first kind that it takes. */
  static List<Sample> ofFirstKind(Row row) {
    return of(row).subList(0, row.shapes.size());
  }

  /** Returns the sample with the most elements, of the first kind that a row takes. */
  static Sample largest(Row row) {
    return Collections.max(ofFirstKind(row), BY_SIZE);
  }

  private static Sample draw(Row row, Kind kind, List<Shape> shapes, long seed) {
    Random random = new Random(seed);
    List<Values> inputs =
        IntStream.range(0, shapes.size())
            .mapToObj(i -> values(row, kind, i, shapes.get(i), random))
            .toList();
    return new Sample(row, kind, inputs);
  }

  /** Returns a sample like this one, with other values. */
  Sample redrawn(long seed) {
    return draw(row, kind, shapes(), new Random(seed).nextLong());
  }

  private List<Shape> shapes() {
    return inputs.stream().map(Values::shape).toList();
  }

  List<DType> types() {
    return kind.types.stream().filter(row.types::contains).toList();
  }

  DType typeOf(int input, DType type) {
    return row.fixed.containsKey(input) ? row.fixed.get(input).type() : type;
  }

  List<Tensor> tensors(DType type) {
    return IntStream.range(0, inputs.size())
        .mapToObj(i -> inputs.get(i).toTensor(typeOf(i, type)))
        .toList();
  }

  private static Values values(Row row, Kind kind, int input, Shape shape, Random random) {
    double[] data = new double[(int) shape.numElements()];
    Row.Fixed fixed = row.fixed.get(input);
    if (fixed != null) {
      Arrays.setAll(data, _ -> random.nextInt(fixed.low(), fixed.high() + 1));
      return new Values(Values.wide(fixed.type()), shape, data);
    }
    Arrays.setAll(data, _ -> value(row, kind, random));
    // Oracles have more ops on integers than on truth values.
    return new Values(
        kind.types.getFirst().isFloating() ? DType.FLOAT64 : DType.INT64, shape, data);
  }

  private static double value(Row row, Kind kind, Random random) {
    double plain = row.low + random.nextDouble() * (row.high - row.low);
    double whole =
        Math.clamp(
                Math.rint(plain),
                Math.ceil(row.low),
                Math.max(Math.ceil(row.low), Math.floor(row.high)))
            + 0.0;
    return switch (kind) {
      case FINE -> (float) plain;
      case COARSE -> Math.rint(plain * 16) / 16;
      case EDGES ->
          random.nextInt(3) == 0 ? EDGES[random.nextInt(EDGES.length)] : Math.rint(plain * 16) / 16;
      case SIGNED -> whole;
      case UNSIGNED -> Math.abs(whole);
      case TRUTH -> random.nextInt(2);
    };
  }

  String describe(DType type) {
    return row + " in " + type + " of " + inputs;
  }
}
