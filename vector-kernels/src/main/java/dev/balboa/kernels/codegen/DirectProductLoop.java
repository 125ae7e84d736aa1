package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A matrix product straight from its operands, which keeps one vector of each of {@link #HEIGHT}
 * rows in registers, so that no sum waits for the one before.
 *
 * <p>The operands are the result and the two factors, with the inner axis as the depth. The rows
 * must be a multiple of the height, and the columns dense and a multiple of the lanes.
 *
 * @param element a type that is computed in its stored form
 * @param lanes the elements in a vector
 */
public record DirectProductLoop(Element element, int lanes) {
  /** How many rows are summed at once. */
  public static final int HEIGHT = 4;

  /** Returns the loop, whose work another does until it is compiled. */
  public Loop generate(Loop standIn) {
    return TieredLoop.of(
        "small matmul",
        () -> CheckedLoop.of(LoopClass.define("DirectProduct", this::write), this::check),
        () -> standIn,
        new TieredLoop.Rehearsal(3, 2 * HEIGHT, 2 * lanes, 6));
  }

  private void check(long[] tile, int rows, int columns, int depth) {
    int size = element.size();
    int left = Loop.FIELDS;
    int right = 2 * Loop.FIELDS;
    CheckedLoop.checkReach(tile[Loop.ADDRESS], size, rows, tile[Loop.ROW], columns, size);
    CheckedLoop.checkReach(
        tile[left + Loop.ADDRESS],
        size,
        rows,
        tile[left + Loop.ROW],
        depth,
        tile[left + Loop.DEPTH]);
    CheckedLoop.checkReach(
        tile[right + Loop.ADDRESS], size, depth, tile[right + Loop.DEPTH], columns, size);
  }

  private void write(Code code) {
    Emitter emitter = Emitter.of(code, lanes);
    code.repeatRolled(
        Code.ROWS,
        HEIGHT,
        row -> code.repeatRolled(Code.COLUMNS, lanes, column -> writeTile(emitter, row, column)));
  }

  private void writeTile(Emitter emitter, int row, int column) {
    Code code = emitter.code;
    Codelet mulAdd =
        Formula.of(
                List.of(element, element, element),
                element,
                x -> x.get(0).mulAdd(x.get(1), x.get(2)))
            .codelet();
    int[] left = rowStarts(code, 1, row);
    int leftStep = code.field(1, Loop.DEPTH);
    int right =
        code.hold(code.indexed(code.at(code.field(2, Loop.ADDRESS)), column, element.size()));
    int rightStep = code.field(2, Loop.DEPTH);
    Value[] sums = new Value[HEIGHT];
    Arrays.setAll(sums, _ -> emitter.apply(Expr.constant(element.lane(), 0), List.of()));
    code.repeatRolled(
        Code.DEPTH,
        1,
        _ -> {
          Value across = emitter.load(element, code.at(right));
          for (int i = 0; i < HEIGHT; i++) {
            List<Value> inputs =
                List.of(
                    emitter.broadcast(element, code.at(left[i])), across, emitter.carried(sums[i]));
            emitter.assign(
                sums[i],
                emitter
                    .evaluate(mulAdd.steps(), mulAdd.results(), Map.of(), inputs::get)
                    .getFirst());
            code.advance(left[i], leftStep);
          }
          code.advance(right, rightStep);
        });
    int[] results = rowStarts(code, 0, row);
    for (int i = 0; i < HEIGHT; i++) {
      Address target = code.indexedUnchecked(code.at(results[i]), column, element.size());
      emitter.store(element, target, emitter.carried(sums[i]));
    }
  }

  /** Returns new locals with an operand's address in each row of a tile. */
  private static int[] rowStarts(Code code, int operand, int row) {
    int stride = code.field(operand, Loop.ROW);
    int[] starts = new int[HEIGHT];
    starts[0] = code.hold(code.strided(code.at(code.field(operand, Loop.ADDRESS)), row, stride));
    for (int i = 1; i < HEIGHT; i++) {
      starts[i] = code.hold(code.at(starts[i - 1]));
      code.advance(starts[i], stride);
    }
    return starts;
  }
}
