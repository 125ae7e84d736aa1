package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Place;
import java.lang.classfile.TypeKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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
    ScalarEmitter emitter = ScalarEmitter.withInlineAccess(code);
    int[] addresses = new int[operands];
    int[] strides = new int[operands];
    for (int i = 0; i < operands; i++) {
      addresses[i] = code.field(i, Loop.ADDRESS);
      strides[i] = code.field(i, Loop.COLUMN);
    }
    Map<Expr, Value> constants = emitter.constants(codelet.steps());
    Map<Place, Value> held = hold(emitter, addresses);
    int[] moving =
        places.stream()
            .filter(place -> !place.isFixed())
            .mapToInt(Place::operand)
            .distinct()
            .toArray();
    code.repeat(
        Code.COLUMNS,
        1,
        turn -> {
          if (isConditional) {
            emitter.pushFromMemory(TypeKind.BYTE, code.at(addresses[0]));
            code.stopIfZero(turn, Loop.ROW);
          }
          writeTurn(emitter, constants, held, addresses);
          for (int i : moving) {
            code.advance(addresses[i], strides[i]);
          }
        });
    for (int i = 0; i < codelet.outputs().size() && !isConditional; i++) {
      Value local = held.get(places.get(i));
      if (local != null) {
        emitter.store(codelet.operands().get(i), at(code, addresses, i), local);
      }
    }
  }

  /**
   * Loads the fixed inputs into locals, so that a turn need not wait for the last one's stores. A
   * narrow element is not held, since only its store rounds it.
   */
  private Map<Place, Value> hold(Emitter emitter, int[] addresses) {
    Map<Place, Value> held = new HashMap<>();
    for (int i = codelet.outputs().size(); i < places.size(); i++) {
      if (places.get(i).isFixed() && codelet.operands().get(i).size() >= Integer.BYTES) {
        held.put(places.get(i), load(emitter, addresses, i));
      }
    }
    return held;
  }

  private void writeTurn(
      ScalarEmitter emitter, Map<Expr, Value> constants, Map<Place, Value> held, int[] addresses) {
    int outputs = codelet.outputs().size();
    List<Value> results =
        emitter.evaluate(
            codelet.steps(),
            codelet.results(),
            constants,
            i -> {
              Value local = held.get(places.get(outputs + i));
              return local == null ? load(emitter, addresses, outputs + i) : emitter.copy(local);
            });
    for (int i = 0; i < outputs; i++) {
      Value local = held.get(places.get(i));
      // A conditional loop may end at any turn.
      if (local == null || isConditional) {
        emitter.store(codelet.operands().get(i), at(emitter.code, addresses, i), results.get(i));
      }
      if (local != null) {
        emitter.assign(local, results.get(i));
      }
    }
  }

  private Value load(Emitter emitter, int[] addresses, int place) {
    return emitter.load(codelet.operands().get(place), at(emitter.code, addresses, place));
  }

  private Address at(Code code, int[] addresses, int place) {
    return code.plus(code.at(addresses[places.get(place).operand()]), places.get(place).offset());
  }
}
