package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Reduces dense runs in registers. A run is dealt out to some vectors of totals, which are then
 * combined half with half.
 *
 * <p>Each row of the loop is a run, and gives one output. The depth counts the rounds of dealing,
 * and the columns are ignored.
 *
 * @param step gives the new total from the old one, its first input, and the other inputs
 * @param join combines two totals
 * @param identity the stored form of the total of no terms
 * @param lanes the elements in a vector
 * @param vectors the vectors of totals
 */
public record RunLoop(Codelet step, Codelet join, Expr identity, int lanes, int vectors) {
  /**
   * Returns the loop.
   *
   * @param repeated a bit for each operand that stays the same along a run
   */
  public Loop generate(String name, long repeated) {
    return CheckedLoop.of(
        LoopClass.define(name, code -> write(code, repeated)),
        (operands, rows, _, depth) -> check(operands, rows, depth, repeated));
  }

  private void check(long[] operands, int rows, int depth, long repeated) {
    for (int i = 0; i < step.inputs().size(); i++) {
      int size = step.inputs().get(i).size();
      long length = i == 0 || (repeated >> i & 1) != 0 ? 1 : (long) depth * lanes * vectors;
      int at = i * Loop.FIELDS;
      CheckedLoop.checkReach(
          operands[at + Loop.ADDRESS], size, rows, operands[at + Loop.ROW], length, size);
    }
  }

  private void write(Code code, long repeated) {
    VectorEmitter emitter = new VectorEmitter(code, lanes);
    Element total = step.outputs().getFirst();
    int operands = step.inputs().size();
    int[] starts = IntStream.range(0, operands).map(i -> code.field(i, Loop.ADDRESS)).toArray();
    int[] strides = IntStream.range(0, operands).map(i -> code.field(i, Loop.ROW)).toArray();
    Value[] partners = new Value[Integer.numberOfTrailingZeros(lanes)];
    Arrays.setAll(
        partners,
        i ->
            emitter.permutation(
                Element.ofSize(total.stored().size()), lane -> lane ^ lanes >> (i + 1)));
    code.repeatRolled(
        Code.ROWS,
        1,
        row -> {
          Address[] run = new Address[operands];
          Arrays.setAll(
              run, i -> code.at(code.hold(code.strided(code.at(starts[i]), row, strides[i]))));
          Value result = joinVectors(emitter, deal(emitter, run, repeated));
          for (Value partner : partners) {
            result = joined(emitter, result, emitter.permuteBits(result, partner));
          }
          emitter.storeFirst(total, run[0], result);
        });
  }

  private Value[] deal(VectorEmitter emitter, Address[] run, long repeated) {
    Code code = emitter.code;
    Value[] totals = new Value[vectors];
    Arrays.setAll(
        totals,
        _ ->
            evaluate(
                emitter,
                new Codelet(List.of(), step.outputs(), List.of(identity)),
                Map.of(),
                i -> totals[i]));
    Value[] same = new Value[run.length];
    for (int i = 1; i < run.length; i++) {
      if ((repeated >> i & 1) != 0) {
        same[i] = emitter.broadcast(step.inputs().get(i), run[i]);
      }
    }
    code.repeatRolled(
        Code.DEPTH,
        1,
        round -> {
          Map<Expr, Value> constants = emitter.constants(step.steps());
          for (int v = 0; v < vectors; v++) {
            Value total = totals[v];
            long first = (long) v * lanes;
            IntFunction<Value> inputs =
                i -> {
                  Element element = step.inputs().get(i);
                  Address address =
                      code.indexedUnchecked(
                          code.plus(run[i], first * element.size()),
                          round,
                          (long) vectors * lanes * element.size());
                  return i == 0
                      ? emitter.carried(total)
                      : (repeated >> i & 1) != 0 ? same[i] : emitter.load(element, address);
                };
            emitter.assign(total, evaluate(emitter, step, constants, inputs));
          }
        });
    return totals;
  }

  private Value joinVectors(VectorEmitter emitter, Value[] totals) {
    for (int half = vectors / 2; half > 0; half /= 2) {
      for (int v = 0; v < half; v++) {
        totals[v] = joined(emitter, emitter.carried(totals[v]), emitter.carried(totals[v + half]));
      }
    }
    return totals[0];
  }

  private Value joined(Emitter emitter, Value first, Value second) {
    return evaluate(emitter, join, Map.of(), i -> i == 0 ? first : second);
  }

  private static Value evaluate(
      Emitter emitter, Codelet codelet, Map<Expr, Value> constants, IntFunction<Value> inputs) {
    return emitter.evaluate(codelet.steps(), codelet.results(), constants, inputs).getFirst();
  }
}
