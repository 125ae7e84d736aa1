package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Cpu;
import org.jspecify.annotations.Nullable;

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

  /**
   * For each stage, where the lanes of a pair's two results come from, if one instruction can do
   * that.
   */
  private final Value @Nullable [][] origins;

  private TransposeLoop(Code code, Element element, int lanes) {
    this.code = code;
    this.emitter = new VectorEmitter(code, lanes);
    this.element = element;
    this.lanes = lanes;
    int stages = Integer.numberOfTrailingZeros(lanes);
    this.partners = new Value[stages];
    this.upperLanes = new Value[stages];
    this.origins = Cpu.VECTOR_BITS == 512 ? new Value[stages][] : null;
    for (int stage = 0; stage < stages; stage++) {
      int bit = 1 << stage;
      if (origins == null) {
        partners[stage] = emitter.permutation(element, lane -> lane ^ bit);
        upperLanes[stage] = emitter.mask(element, lane -> (lane & bit) != 0);
      } else {
        Value low = emitter.table(element, lane -> (lane & bit) == 0 ? lane : lanes + lane - bit);
        Value high = emitter.table(element, lane -> (lane & bit) == 0 ? lane + bit : lanes + lane);
        origins[stage] = new Value[] {low, high};
      }
    }
  }

  /** Returns the loop for elements of an integer type. */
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

  private void write() {
    Address target = code.at(code.field(0, Loop.ADDRESS));
    Address source = code.at(code.field(1, Loop.ADDRESS));
    int targetStride = code.field(0, Loop.ROW);
    int sourceStride = code.field(1, Loop.COLUMN);
    int size = element.size();
    code.repeatRolled(
        Code.COLUMNS,
        lanes,
        column ->
            code.repeatRolled(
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
    if (origins != null) {
      Value first = block[low];
      block[low] = emitter.pick(origins[stage][0], first, block[high]);
      block[high] = emitter.pick(origins[stage][1], first, block[high]);
      return;
    }
    Value upper = upperLanes[stage];
    Value moved = emitter.permute(emitter.select(upper, block[low], block[high]), partners[stage]);
    block[low] = emitter.select(upper, moved, block[low]);
    block[high] = emitter.select(upper, block[high], moved);
  }
}
