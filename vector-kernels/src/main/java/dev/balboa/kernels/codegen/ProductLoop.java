package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The innermost loop of a matrix product, which keeps a tile of the result in registers.
 *
 * <p>The operands are the tile (of which the row stride is read), then {@code height} rows of the
 * left matrix, {@code leftRowBytes} apart, then a dense panel of the right one, as wide as the
 * tile.
 *
 * @param element a type that is computed in its stored form
 * @param lanes the elements in a vector, or 1 for the scalar twin
 * @param height the rows of the tile
 * @param vectors the vectors across the tile
 * @param leftRowBytes the row stride of the packed left matrix
 */
public record ProductLoop(Element element, int lanes, int height, int vectors, int leftRowBytes) {
  /** C2 parses a vector's load into some 700 nodes. */
  private static final int LOADS_PAST_CUTOFF = 28;

  /** Returns the columns of the tile. */
  public int width() {
    return lanes * vectors;
  }

  /**
   * Returns a loop that adds the product to the tile. One that overwrote it too would double the
   * wait for C2.
   */
  public Loop generate() {
    Supplier<Loop> generator = () -> define("Product", width());
    return lanes == 1
        ? generator.get()
        : TieredLoop.of(
            "matmul",
            generator,
            this::scalarTwin,
            new TieredLoop.Rehearsal(3, 1, 1, 24, /* isHuge= */ true));
  }

  /** Covers the same tile in strips that are narrow enough for the registers. */
  private Loop scalarTwin() {
    ProductLoop strip = new ProductLoop(element, 1, height, 2, leftRowBytes);
    Loop narrow = strip.define("ProductStrip", width());
    return (operands, rows, columns, depth) -> {
      long[] moved = operands.clone();
      for (int column = 0; column < width(); column += strip.width()) {
        narrow.run(moved, rows, columns, depth);
        moved[Loop.ADDRESS] += (long) strip.width() * element.size();
        moved[2 * Loop.FIELDS + Loop.ADDRESS] += (long) strip.width() * element.size();
      }
    };
  }

  private Loop define(String name, int panelWidth) {
    return CheckedLoop.of(
        LoopClass.define(name, code -> write(code, panelWidth)),
        (operands, _, _, depth) -> checkTile(operands, depth, panelWidth));
  }

  private void checkTile(long[] operands, int depth, int panelWidth) {
    int size = element.size();
    long left = operands[Loop.FIELDS + Loop.ADDRESS];
    long right = operands[2 * Loop.FIELDS + Loop.ADDRESS];
    CheckedLoop.checkReach(operands[Loop.ADDRESS], size, height, operands[Loop.ROW], width(), size);
    CheckedLoop.checkReach(left, size, height, leftRowBytes, depth, size);
    CheckedLoop.checkReach(right, size, depth, (long) panelWidth * size, width(), size);
  }

  private void write(Code code, int panelWidth) {
    Emitter emitter = Emitter.of(code, lanes);
    Address left = code.at(code.field(1, Loop.ADDRESS));
    Address right = code.at(code.field(2, Loop.ADDRESS));
    if (lanes > 1) {
      passInliningCutoff(emitter, right);
    }
    Value[][] sums = new Value[height][vectors];
    for (Value[] row : sums) {
      for (int v = 0; v < vectors; v++) {
        row[v] = emitter.apply(Expr.constant(element.lane(), 0), List.of());
      }
    }
    code.repeat(
        Code.DEPTH,
        1,
        k ->
            addOuterProduct(
                emitter,
                sums,
                code.at(code.hold(code.indexed(left, k, element.size()))),
                code.indexed(right, k, (long) panelWidth * element.size())));
    storeTile(emitter, sums);
  }

  /**
   * Writes loads that nothing reads, and that C2 drops, so that it passes its {@code
   * NodeCountInliningCutoff} of 18,000 nodes before the loop and not within it.
   *
   * <p>Past the cutoff C2 puts off the methods that it must inline, and later inlines each whole.
   * But if it gets there in the middle of reading a scalar, it leaves a call to a method of {@code
   * Unsafe}. All vectors are spilled around that call, so the loop is five times slower for good,
   * and since nothing is allocated {@link Candidate} cannot tell. Where the cutoff falls differs
   * from one JVM to the next.
   */
  private void passInliningCutoff(Emitter emitter, Address readable) {
    for (int i = 0; i < LOADS_PAST_CUTOFF; i++) {
      emitter.forget(emitter.load(element, readable));
    }
  }

  private void addOuterProduct(Emitter emitter, Value[][] sums, Address left, Address right) {
    List<Element> three = List.of(element, element, element);
    Codelet mulAdd = Formula.of(three, element, x -> x.get(0).mulAdd(x.get(1), x.get(2))).codelet();
    Value[] across = new Value[vectors];
    for (int v = 0; v < vectors; v++) {
      across[v] = emitter.load(element, emitter.code.plus(right, vectorOffset(v)));
    }
    for (int row = 0; row < height; row++) {
      Value down = emitter.broadcast(element, emitter.code.plus(left, (long) row * leftRowBytes));
      for (int v = 0; v < vectors; v++) {
        List<Value> inputs = List.of(down, across[v], emitter.carried(sums[row][v]));
        List<Value> sum = emitter.evaluate(mulAdd.steps(), mulAdd.results(), Map.of(), inputs::get);
        emitter.assign(sums[row][v], sum.getFirst());
        emitter.forget(inputs.getLast());
      }
      emitter.forget(down);
    }
    for (Value vector : across) {
      emitter.forget(vector);
    }
  }

  private void storeTile(Emitter emitter, Value[][] sums) {
    Code code = emitter.code;
    Expr addition = Expr.input(0, element.lane()).add(Expr.input(1, element.lane()));
    int rowStart = code.field(0, Loop.ADDRESS);
    int rowStride = code.field(0, Loop.ROW);
    for (Value[] row : sums) {
      for (int v = 0; v < vectors; v++) {
        Address address = code.plus(code.at(rowStart), vectorOffset(v));
        Value sum =
            emitter.apply(
                addition, List.of(emitter.load(element, address), emitter.carried(row[v])));
        emitter.store(element, address, sum);
      }
      code.advance(rowStart, rowStride);
    }
  }

  private long vectorOffset(int vector) {
    return (long) vector * lanes * element.size();
  }
}
