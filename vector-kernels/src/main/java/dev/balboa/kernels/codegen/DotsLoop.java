package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The dot products of a few dense vectors with several dense rows at once, in registers. Each dot
 * product is left as one partial sum for each lane.
 *
 * <p>The operands are the partial sums, the vectors and the rows. In each, the column stride leads
 * to the next stream of rows, the row stride to a stream's next row, and the stride along the depth
 * to the next vector. The depth counts steps of so many terms as there are lanes.
 *
 * @param stored the type of the rows
 * @param element the type of the vectors and the sums, which is computed in its stored form
 * @param lanes the terms in a step
 * @param vectors how many vectors there are
 * @param streams how many rows are read at once
 */
public record DotsLoop(Element stored, Element element, int lanes, int vectors, int streams) {
  private static final int SUMS = 0;
  private static final int VECTORS = 1;
  private static final int ROWS = 2;

  /** Returns the loop. */
  public Loop generate() {
    return TieredLoop.of(
        "few-row matmul",
        () -> define("Dots", lanes),
        this::scalarTwin,
        new TieredLoop.Rehearsal(3, 2, 1, 6));
  }

  /** Takes one lane after another. */
  private Loop scalarTwin() {
    Loop ofLane = define("DotsOfLane", 1);
    return (operands, rows, columns, depth) -> {
      long[] moved = operands.clone();
      for (int lane = 0; lane < lanes; lane++) {
        ofLane.run(moved, rows, columns, depth);
        moved[SUMS * Loop.FIELDS + Loop.ADDRESS] += element.size();
        moved[VECTORS * Loop.FIELDS + Loop.ADDRESS] += element.size();
        moved[ROWS * Loop.FIELDS + Loop.ADDRESS] += stored.size();
      }
    };
  }

  private Loop define(String name, int width) {
    return CheckedLoop.of(
        LoopClass.define(
            name,
            code ->
                code.repeatRolled(Code.ROWS, 1, row -> writeRows(Emitter.of(code, width), row))),
        (operands, rows, _, depth) -> {
          check(operands, SUMS, element.size(), rows, 1, width);
          check(operands, VECTORS, element.size(), rows, depth, width);
          check(operands, ROWS, stored.size(), rows, depth, width);
        });
  }

  private void check(long[] operands, int operand, int size, int rows, long steps, int width) {
    int at = operand * Loop.FIELDS;
    CheckedLoop.checkReach(
        operands[at + Loop.ADDRESS],
        size,
        rows,
        operands[at + Loop.ROW],
        streams,
        operands[at + Loop.COLUMN],
        vectors,
        operands[at + Loop.DEPTH],
        (steps - 1) * lanes + width,
        size);
  }

  private void writeRows(Emitter emitter, int row) {
    Code code = emitter.code;
    int[] ofVectors = spaced(code, start(code, VECTORS, row), VECTORS, Loop.DEPTH, vectors);
    int[] ofRows = spaced(code, start(code, ROWS, row), ROWS, Loop.COLUMN, streams);
    Value[][] sums = new Value[vectors][streams];
    for (Value[] ofVector : sums) {
      for (int stream = 0; stream < streams; stream++) {
        ofVector[stream] = emitter.apply(Expr.constant(element.lane(), 0), List.of());
      }
    }
    code.repeatRolled(Code.DEPTH, 1, step -> addTerms(emitter, sums, ofVectors, ofRows, step));
    int[] targets = spaced(code, start(code, SUMS, row), SUMS, Loop.DEPTH, vectors);
    int nextStream = code.field(SUMS, Loop.COLUMN);
    for (int vector = 0; vector < vectors; vector++) {
      for (Value sum : sums[vector]) {
        emitter.store(element, code.at(targets[vector]), emitter.carried(sum));
        code.advance(targets[vector], nextStream);
      }
    }
  }

  private void addTerms(Emitter emitter, Value[][] sums, int[] ofVectors, int[] ofRows, int step) {
    Codelet widen = Formula.of(List.of(stored), element, List::getFirst).codelet();
    Codelet mulAdd =
        Formula.of(
                Collections.nCopies(3, element), element, x -> x.get(0).mulAdd(x.get(1), x.get(2)))
            .codelet();
    Map<Expr, Value> constants = emitter.constants(widen.steps());
    List<Value> weights = new ArrayList<>();
    for (int start : ofRows) {
      weights.add(evaluate(emitter, widen, constants, load(emitter, stored, start, step)));
    }
    for (int vector = 0; vector < vectors; vector++) {
      Value factor = load(emitter, element, ofVectors[vector], step);
      for (int stream = 0; stream < streams; stream++) {
        Value sum = emitter.carried(sums[vector][stream]);
        emitter.assign(
            sums[vector][stream],
            evaluate(emitter, mulAdd, Map.of(), factor, weights.get(stream), sum));
        emitter.forget(sum);
      }
      emitter.forget(factor);
    }
    weights.forEach(emitter::forget);
  }

  private Value load(Emitter emitter, Element type, int start, int step) {
    Code code = emitter.code;
    return emitter.load(
        type, code.indexedUnchecked(code.at(start), step, (long) lanes * type.size()));
  }

  private static Value evaluate(
      Emitter emitter, Codelet codelet, Map<Expr, Value> constants, Value... inputs) {
    return emitter
        .evaluate(codelet.steps(), codelet.results(), constants, i -> inputs[i])
        .getFirst();
  }

  private static int start(Code code, int operand, int row) {
    int address = code.field(operand, Loop.ADDRESS);
    return code.hold(code.strided(code.at(address), row, code.field(operand, Loop.ROW)));
  }

  /** Returns new locals with so many addresses, one of an operand's strides apart. */
  private static int[] spaced(Code code, int first, int operand, int field, int count) {
    int stride = code.field(operand, field);
    return IntStream.range(0, count)
        .map(_ -> {
          int address = code.hold(code.at(first));
          code.advance(first, stride);
          return address;
        })
        .toArray();
  }
}
