package dev.balboa.kernels;

import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Cpu;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;

/**
 * Running totals along the middle axis of dense arrays. Floats run in float64, so that a long one
 * keeps its digits.
 *
 * @param outer the product of the sizes before the axis
 * @param length its size
 * @param inner the product of the sizes after it
 */
public record Scans(long outer, long length, long inner) {
  /** From so many lines side by side, vectors run across them. */
  private static final int MANY_LINES = 8;

  /** The totals of so many lines stay in the level 1 cache. */
  private static final int STRIP = 512;

  /** So many dense lines are transposed together, or more if they are short. */
  private static final int LINES_TURNED = 32;

  /** A transposed tile stays in the level 1 cache. */
  private static final int TURNED_ELEMENTS = 4096;

  private static final Map<Step, Twins> STEPS = new ConcurrentHashMap<>();

  /** How a total takes in the next element. */
  public enum Kind {
    /** Negative zero is the one value that leaves every term of a sum as it is. */
    SUM(Expr::add, -0.0),
    /** A product. */
    PRODUCT(Expr::mul, 1),
    /** The largest, or NaN. */
    MAX(Expr::max, Double.NEGATIVE_INFINITY),
    /** The smallest, or NaN. */
    MIN(Expr::min, Double.POSITIVE_INFINITY);

    @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
    private final BinaryOperator<Expr> formula;

    /** As a long, an infinity is the last value on its side. */
    private final double identity;

    Kind(BinaryOperator<Expr> formula, double identity) {
      this.formula = formula;
      this.identity = identity;
    }

    // A branch, which is nearly always predicted, spares an extreme the wait for the one before.
    private double next(double total, double term) {
      if (this == SUM) {
        return total + term;
      } else if (this == PRODUCT) {
        return total * term;
      }
      return this == MAX
          ? (term < total ? total : Math.max(total, term))
          : (term > total ? total : Math.min(total, term));
    }

    private long next(long total, long term) {
      if (this == SUM) {
        return total + term;
      }
      return this == PRODUCT
          ? total * term
          : this == MAX ? Math.max(total, term) : Math.min(total, term);
    }
  }

  /** Takes the totals and the elements of some lines to the new totals and the results. */
  private record Step(Element type, Kind kind) {
    Element total() {
      return type.lane().isFloating() ? Element.FLOAT64 : Element.INT64;
    }

    Twins newLoops() {
      Expr before = Expr.input(0, total().lane());
      Expr term = Expr.input(1, type.lane()).to(total().lane());
      Expr after = kind.formula.apply(before, term);
      List<Element> types = List.of(total(), type);
      return Twins.map("scan", new Codelet(types, types, List.of(after, type.encode(after))));
    }

    /** Sets a row of totals to that of no elements. */
    void start(Matrix totals, int count) {
      long bits =
          total() == Element.INT64
              ? (long) kind.identity
              : Double.doubleToRawLongBits(kind.identity);
      for (long i = 0; i < count; i++) {
        Memory.setLong(totals.from(0, i).address(), bits);
      }
    }
  }

  /** Writes the totals of the float32, float64 or int64 values up to each one. */
  public void run(Element type, Kind kind, long output, long input) {
    long stride = inner * type.size();
    if (inner >= MANY_LINES) {
      runAcross(new Step(type, kind), output, input);
      return;
    } else if (inner == 1
        && outer >= LINES_TURNED
        && type == Element.FLOAT32
        && Cpu.VECTOR_BITS >= 256) {
      runTurned(new Step(type, kind), output, input);
      return;
    }
    Workers.split(
        outer,
        (double) length * inner,
        (first, last) -> {
          for (long slice = first; slice < last; slice++) {
            for (long at = slice * length * stride, line = 0;
                line < inner;
                line++, at += type.size()) {
              switch (type) {
                case FLOAT32 -> ofFloats(output + at, input + at, stride, kind);
                case FLOAT64 -> ofDoubles(output + at, input + at, stride, kind);
                default -> ofLongs(output + at, input + at, stride, kind);
              }
            }
          }
        });
  }

  private void ofFloats(long output, long input, long stride, Kind kind) {
    double total = kind.identity;
    for (long at = 0; at < length * stride; at += stride) {
      float term = Memory.getFloat(input + at);
      total = kind.next(total, term);
      Memory.setFloat(output + at, (float) total);
    }
  }

  private void ofDoubles(long output, long input, long stride, Kind kind) {
    double total = kind.identity;
    for (long at = 0; at < length * stride; at += stride) {
      double term = Memory.getDouble(input + at);
      total = kind.next(total, term);
      Memory.setDouble(output + at, total);
    }
  }

  private void ofLongs(long output, long input, long stride, Kind kind) {
    long total = (long) kind.identity;
    for (long at = 0; at < length * stride; at += stride) {
      long term = Memory.getLong(input + at);
      total = kind.next(total, term);
      Memory.setLong(output + at, total);
    }
  }

  private void runAcross(Step step, long output, long input) {
    Twins loops = STEPS.computeIfAbsent(step, Step::newLoops);
    int size = step.type().size();
    long strips = Math.ceilDiv(inner, STRIP);
    Workers.split(
        outer * strips,
        loops.nanos() * length * inner / strips,
        (first, last) -> {
          try (Scratch scratch = Scratch.open()) {
            Matrix totals = new Matrix(scratch.allocate(STRIP * Long.BYTES), 0, Long.BYTES);
            for (long strip = first; strip < last; strip++) {
              long column = strip % strips * STRIP;
              int width = (int) Math.min(STRIP, inner - column);
              step.start(totals, width);
              Matrix y =
                  new Matrix(output, inner * size, size).from(strip / strips * length, column);
              Matrix x =
                  new Matrix(input, inner * size, size).from(strip / strips * length, column);
              for (long row = 0; row < length; row += STRIP) {
                long[] tile = Matrix.tile(totals, y.from(row, 0), totals, x.from(row, 0));
                loops.run(tile, (int) Math.min(STRIP, length - row), width, 0);
              }
            }
          }
        });
  }

  /**
   * Along a dense line each float32 would wait for the one before and for its conversions, so tiles
   * are transposed and back.
   */
  private void runTurned(Step step, long output, long input) {
    int size = step.type().size();
    int height =
        (int) Math.max(LINES_TURNED, TURNED_ELEMENTS / Math.max(length, 1) & -LINES_TURNED);
    Matrix y = new Matrix(output, length * size, size);
    Matrix x = new Matrix(input, length * size, size);
    Workers.split(
        Math.ceilDiv(outer, height),
        0.4 * height * length,
        (first, last) -> {
          for (long line = first * height; line < last * height; line += height) {
            runTurned(step, (int) Math.min(height, outer - line), y.from(line, 0), x.from(line, 0));
          }
        });
  }

  private void runTurned(Step step, int lines, Matrix y, Matrix x) {
    Twins loops = STEPS.computeIfAbsent(step, Step::newLoops);
    int size = step.type().size();
    int piece = TURNED_ELEMENTS / lines;
    try (Scratch scratch = Scratch.open()) {
      Matrix totals = new Matrix(scratch.allocate((long) lines * Long.BYTES), 0, Long.BYTES);
      Matrix tile =
          new Matrix(scratch.allocate((long) TURNED_ELEMENTS * size), (long) lines * size, size);
      step.start(totals, lines);
      for (long at = 0; at < length; at += piece) {
        int count = (int) Math.min(piece, length - at);
        TileCopy.of(size).copy(count, lines, tile, x.from(0, at).transposed());
        loops.run(Matrix.tile(totals, tile, totals, tile), count, lines, 0);
        TileCopy.of(size).copy(lines, count, y.from(0, at), tile.transposed());
      }
    }
  }

  /** Adds to each double, in place, its factor times the new value of the one before it. */
  public void recur(long data, long factors) {
    long step = inner * Double.BYTES;
    Workers.split(
        outer,
        2.0 * length * inner,
        (first, last) -> {
          for (long slice = first; slice < last; slice++) {
            long end = (slice + 1) * length * step;
            for (long at = (slice * length + 1) * step; at < end; at += Double.BYTES) {
              double before = Memory.getDouble(data + at - step);
              // These are gradients, of which 0 stays 0 even beside a factor that is not finite.
              double carried = before == 0 ? 0 : Memory.getDouble(factors + at) * before;
              Memory.setDouble(data + at, Memory.getDouble(data + at) + carried);
            }
          }
        });
  }
}
