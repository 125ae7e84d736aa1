package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Place;
import java.lang.classfile.TypeKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * A scalar loop whose every turn reads and writes several elements of each operand, and may read
 * what the turn before has written. The columns are the turns.
 *
 * @param codelet one turn, which reads all of its inputs before it writes
 * @param places where each of the codelet's operands lies
 * @param operands how many operands the loop has
 * @param isConditional whether it ends before a turn at which the first byte of operand 0 is 0. It
 *     then leaves the number of turns in that operand's row stride
 */
public record RecurrenceLoop(
    Codelet codelet, List<Place> places, int operands, boolean isConditional) {
  /** Returns the loop, or nothing if it is too long for the JVM to compile. */
  public Optional<Loop> generate() {
    return LoopClass.defineIfCompilable("Recurrence", this::write)
        .map(loop -> CheckedLoop.of(loop, this::check));
  }

  private void check(long[] tile, int rows, int columns, int depth) {
    List<Element> elements = codelet.operands();
    for (int i = 0; i < places.size(); i++) {
      int at = places.get(i).operand() * Loop.FIELDS;
      CheckedLoop.checkReach(
          tile[at + Loop.ADDRESS] + places.get(i).offset(),
          elements.get(i).size(),
          columns,
          tile[at + Loop.COLUMN]);
    }
  }

  private void write(Code code) {
    Emitter emitter = ScalarEmitter.withInlineAccess(code);
    int[] addresses = new int[operands];
    int[] strides = new int[operands];
    for (int i = 0; i < operands; i++) {
      addresses[i] = code.field(i, Loop.ADDRESS);
      strides[i] = code.field(i, Loop.COLUMN);
    }
    Map<Expr, Value> constants = emitter.constants(codelet.steps());
    code.repeat(
        Code.COLUMNS,
        1,
        turn -> {
          if (isConditional) {
            emitter.pushFromMemory(TypeKind.BYTE, code.at(addresses[0]));
            code.stopIfZero(turn, Loop.ROW);
          }
          writeTurn(emitter, constants, addresses);
          for (int i = 0; i < operands; i++) {
            code.advance(addresses[i], strides[i]);
          }
        });
  }

  private void writeTurn(Emitter emitter, Map<Expr, Value> constants, int[] addresses) {
    List<Element> elements = codelet.operands();
    IntFunction<Address> at =
        i ->
            emitter.code.plus(
                emitter.code.at(addresses[places.get(i).operand()]), places.get(i).offset());
    int outputs = codelet.outputs().size();
    List<Value> results =
        emitter.evaluate(
            codelet.steps(),
            codelet.results(),
            constants,
            i -> emitter.load(elements.get(outputs + i), at.apply(outputs + i)));
    for (int i = 0; i < outputs; i++) {
      emitter.store(elements.get(i), at.apply(i), results.get(i));
    }
  }
}
