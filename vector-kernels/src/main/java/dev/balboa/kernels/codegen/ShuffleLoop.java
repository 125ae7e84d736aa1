package dev.balboa.kernels.codegen;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;
import static dev.balboa.kernels.codegen.Loop.ROW;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Memory;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Rearranges the lanes of a few vectors into a few others, as when the channels of an image are
 * parted or interleaved.
 *
 * <p>Each column of the loop is one such step. An operand's row stride leads from one of its
 * vectors to the next, its column stride from one step to the next, and its stride along the depth
 * from one of the loop's rows to the next.
 *
 * @param element an integer type
 * @param lanes the elements in a vector
 * @param sources the vectors that a step reads
 * @param targets the vectors that it writes
 * @param origin for each lane of the targets, counted through, which lane of the sources it takes
 */
public record ShuffleLoop(
    Element element, int lanes, int sources, int targets, IntUnaryOperator origin) {
  /** Returns the loop, which starts as scalar code. */
  public Loop generate() {
    int[] origins = IntStream.range(0, targets * lanes).map(origin).toArray();
    return TieredLoop.of(
        "shuffle",
        () -> CheckedLoop.of(LoopClass.define("Shuffle", this::write), this::check),
        () -> (operands, rows, steps, _) -> moveOneByOne(operands, rows, steps, origins),
        new TieredLoop.Rehearsal(2, 2, 24, 0));
  }

  private void check(long[] operands, int rows, int steps, int depth) {
    int size = element.size();
    for (int at = 0; at < 2 * FIELDS; at += FIELDS) {
      int vectors = at == 0 ? targets : sources;
      CheckedLoop.checkReach(
          operands[at + ADDRESS],
          size * lanes,
          vectors,
          operands[at + ROW],
          steps,
          operands[at + COLUMN],
          rows,
          operands[at + DEPTH]);
    }
  }

  private void moveOneByOne(long[] operands, int rows, int steps, int[] origins) {
    int size = element.size();
    for (int lane = 0; lane < origins.length; lane++) {
      long to = placeOf(operands, 0, lane);
      long from = placeOf(operands, FIELDS, origins[lane]);
      for (int row = 0; row < rows; row++) {
        for (int step = 0; step < steps; step++) {
          long bits = Memory.getBits(from + step * operands[FIELDS + COLUMN], size);
          Memory.setBits(to + step * operands[COLUMN], size, bits);
        }
        to += operands[DEPTH];
        from += operands[FIELDS + DEPTH];
      }
    }
  }

  private long placeOf(long[] operands, int at, int lane) {
    return operands[at + ADDRESS]
        + lane / lanes * operands[at + ROW]
        + (long) (lane % lanes) * element.size();
  }

  private void write(Code code) {
    VectorEmitter emitter = new VectorEmitter(code, lanes);
    Value[] orders = new Value[targets];
    Value[][] takes = new Value[targets][sources];
    for (int target = 0; target < targets; target++) {
      int first = target * lanes;
      orders[target] =
          emitter.permutation(element, lane -> origin.applyAsInt(first + lane) % lanes);
      for (int source = 1; source < sources; source++) {
        int wanted = source;
        takes[target][source] =
            emitter.mask(element, lane -> origin.applyAsInt(first + lane) / lanes == wanted);
      }
    }
    code.repeatRolled(Code.ROWS, 1, row -> writeRow(emitter, row, orders, takes));
  }

  private void writeRow(VectorEmitter emitter, int row, Value[] orders, Value[][] takes) {
    Code code = emitter.code;
    Address[] to = vectorStarts(code, 0, row, targets);
    Address[] from = vectorStarts(code, 1, row, sources);
    int targetStep = code.field(0, COLUMN);
    int sourceStep = code.field(1, COLUMN);
    code.repeat(
        Code.COLUMNS,
        1,
        step -> {
          Value[] read = new Value[sources];
          Arrays.setAll(
              read,
              i ->
                  emitter.load(
                      element, code.at(code.hold(code.strided(from[i], step, sourceStep)))));
          for (int i = 0; i < targets; i++) {
            Value gathered = gather(emitter, read, orders[i], takes[i]);
            emitter.store(
                element, code.at(code.hold(code.strided(to[i], step, targetStep))), gathered);
          }
        });
  }

  private static Value gather(VectorEmitter emitter, Value[] read, Value order, Value[] takes) {
    Value gathered = emitter.permute(read[0], order);
    for (int source = 1; source < read.length; source++) {
      gathered = emitter.select(takes[source], emitter.permute(read[source], order), gathered);
    }
    return gathered;
  }

  private static Address[] vectorStarts(Code code, int operand, int row, int count) {
    Address origin = code.at(code.field(operand, ADDRESS));
    int address = code.hold(code.strided(origin, row, code.field(operand, DEPTH)));
    int stride = code.field(operand, ROW);
    Address[] starts = new Address[count];
    for (int i = 0; i < count; i++) {
      starts[i] = code.at(code.hold(code.at(address)));
      code.advance(address, stride);
    }
    return starts;
  }
}
