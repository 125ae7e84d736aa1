package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import java.util.List;

/**
 * Copies square blocks through registers, from a source that is dense down its rows to a target
 * that is dense along its columns. Both counts must be multiples of the lanes.
 *
 * <p>Each stage exchanges one bit of the lane number with the same bit of the vector number.
 */
public final class TransposeLoop {
  private final Code code;
  private final VectorEmitter emitter;
  private final Element element;
  private final int lanes;
  private final Value[] partners;
  private final Value[] upperLanes;

  private TransposeLoop(Code code, Element element, int lanes) {
    this.code = code;
    this.emitter = new VectorEmitter(code, lanes);
    this.element = element;
    this.lanes = lanes;
    int stages = Integer.numberOfTrailingZeros(lanes);
    this.partners = new Value[stages];
    this.upperLanes = new Value[stages];
    Expr isUpper = Expr.input(0, element.lane()).lt(Expr.input(1, element.lane()));
    Value numbers = emitter.load(element, laneNumbers(0));
    for (int stage = 0; stage < stages; stage++) {
      Address flipped = laneNumbers(1 << stage);
      partners[stage] = emitter.permutation(element, flipped);
      upperLanes[stage] = emitter.apply(isUpper, List.of(emitter.load(element, flipped), numbers));
    }
  }

  /** Returns the loop for int or long elements. */
  public static Loop generate(Element element, int lanes) {
    return CheckedLoop.of(
        LoopClass.define("Transpose", code -> new TransposeLoop(code, element, lanes).write()),
        (operands, rows, columns, _) ->
            checkTile(
                element.size(),
                operands,
                Math.ceilDiv(rows, lanes) * lanes,
                Math.ceilDiv(columns, lanes) * lanes));
  }

  private static void checkTile(int size, long[] operands, int rows, int columns) {
    long source = operands[Loop.FIELDS + Loop.ADDRESS];
    CheckedLoop.checkReach(operands[Loop.ADDRESS], size, rows, operands[Loop.ROW], columns, size);
    CheckedLoop.checkReach(source, size, rows, size, columns, operands[Loop.FIELDS + Loop.COLUMN]);
  }

  /** Returns a table of each lane's number with some bits flipped. It lasts as long as the JVM. */
  private Address laneNumbers(int flip) {
    long table = Memory.permanent((long) lanes * element.size());
    for (int lane = 0; lane < lanes; lane++) {
      Memory.setBits(table + (long) lane * element.size(), element.size(), lane ^ flip);
    }
    return () -> code.out.loadConstant(table);
  }

  private void write() {
    Address target = code.at(code.field(0, Loop.ADDRESS));
    Address source = code.at(code.field(1, Loop.ADDRESS));
    int targetStride = code.field(0, Loop.ROW);
    int sourceStride = code.field(1, Loop.COLUMN);
    int size = element.size();
    code.repeat(
        Code.COLUMNS,
        lanes,
        column ->
            code.repeat(
                Code.ROWS,
                lanes,
                row -> {
                  Address from =
                      code.indexed(code.strided(source, column, sourceStride), row, size);
                  Address to = code.indexed(code.strided(target, row, targetStride), column, size);
                  copyBlock(code.hold(from), sourceStride, code.hold(to), targetStride);
                }));
  }

  private void copyBlock(int from, int sourceStride, int to, int targetStride) {
    Value[] block = new Value[lanes];
    for (int i = 0; i < lanes; i++) {
      block[i] = emitter.load(element, code.at(from));
      code.advance(from, sourceStride);
    }
    for (int stage = 0; stage < partners.length; stage++) {
      for (int i = 0; i < lanes; i++) {
        if ((i >> stage & 1) == 0) {
          exchange(block, i, i | 1 << stage, stage);
        }
      }
    }
    for (Value vector : block) {
      emitter.store(element, code.at(to), vector);
      code.advance(to, targetStride);
    }
  }

  /** Swaps the upper lanes of one vector with the lower lanes of another. */
  private void exchange(Value[] block, int low, int high, int stage) {
    Value upper = upperLanes[stage];
    Value moved = emitter.permute(emitter.select(upper, block[low], block[high]), partners[stage]);
    block[low] = emitter.select(upper, moved, block[low]);
    block[high] = emitter.select(upper, block[high], moved);
  }
}
