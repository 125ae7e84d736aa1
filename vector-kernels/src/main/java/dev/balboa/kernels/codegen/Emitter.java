package dev.balboa.kernels.codegen;

import static java.lang.constant.ConstantDescs.CD_byte;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_short;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import dev.balboa.kernels.formula.PrimitiveOp;
import dev.balboa.kernels.machine.Unchecked;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * Writes the bytecode of expressions, for one element at a time or for a vector of them.
 *
 * <p>Everything goes inline into one method and its locals. A vector that crossed a call would be
 * allocated whenever the compiler declined to inline that call.
 */
abstract sealed class Emitter permits ScalarEmitter, VectorEmitter {
  static final ClassDesc MEMORY = Code.describe(Unchecked.class);

  final Code code;
  final CodeBuilder out;

  /**
   * A value in a local variable.
   *
   * @param slot the local
   * @param kind the type of its lanes; for a vector mask, that of the lanes that were compared
   */
  record Value(int slot, TypeKind kind) {}

  Emitter(Code code) {
    this.code = code;
    this.out = code.out;
  }

  /** Returns the emitter for so many lanes; one lane is the scalar twin. */
  static Emitter of(Code code, int lanes) {
    return lanes == 1 ? new ScalarEmitter(code) : new VectorEmitter(code, lanes);
  }

  /** Loads as many adjacent elements as there are lanes, in their stored form. */
  abstract Value load(Element element, Address address);

  /** Loads one element into every lane. */
  abstract Value broadcast(Element element, Address address);

  abstract void store(Element element, Address address, Value value);

  /** Overwrites a local, as a loop does with its accumulator. */
  abstract void assign(Value target, Value value);

  /** Applies the operation at an expression's root. */
  abstract Value apply(Expr expr, List<Value> arguments);

  /** Computes the constants among some steps, so that a loop need not. */
  final Map<Expr, Value> constants(List<Expr> steps) {
    Map<Expr, Value> constants = new HashMap<>();
    Map<Lane, Map<Object, Value>> byNumber = new EnumMap<>(Lane.class);
    for (Expr step : steps) {
      if (step.primitive() == PrimitiveOp.CONSTANT) {
        Map<Object, Value> ofLane = byNumber.computeIfAbsent(step.lane(), _ -> new HashMap<>());
        constants.put(step, ofLane.computeIfAbsent(step.detail(), _ -> apply(step, List.of())));
      }
    }
    return constants;
  }

  /** Computes steps in order, and returns the last one's value. */
  final Value evaluate(List<Expr> steps, Map<Expr, Value> constants, IntFunction<Value> inputs) {
    Map<Expr, Value> values = new HashMap<>(constants);
    Value last = null;
    for (Expr step : steps) {
      last = values.get(step);
      if (last == null) {
        List<Value> arguments = new ArrayList<>();
        for (Expr argument : step.arguments()) {
          arguments.add(values.get(argument));
        }
        boolean isInput = step.primitive() == PrimitiveOp.INPUT;
        last = isInput ? inputs.apply((int) step.detail()) : apply(step, arguments);
        values.put(step, last);
      }
    }
    return Objects.requireNonNull(last);
  }

  static TypeKind kind(Lane lane) {
    return switch (lane) {
      case MASK, INT -> TypeKind.INT;
      case LONG, UNSIGNED_LONG -> TypeKind.LONG;
      case FLOAT -> TypeKind.FLOAT;
      case DOUBLE -> TypeKind.DOUBLE;
    };
  }

  /** Returns the Java type that has an element's size. */
  static TypeKind storedKind(Element element) {
    return switch (element.size()) {
      case 1 -> TypeKind.BYTE;
      case 2 -> TypeKind.SHORT;
      default -> kind(element.stored());
    };
  }

  /** Returns a type's name as it appears in {@code getFloat} and {@code FloatVector}. */
  static String title(TypeKind kind) {
    String name = kind.upperBound().displayName();
    return Character.toUpperCase(name.charAt(0)) + name.substring(1);
  }

  final void pushNumber(TypeKind kind, Number number) {
    switch (kind) {
      case LONG -> out.loadConstant(number.longValue());
      case FLOAT -> out.loadConstant(number.floatValue());
      case DOUBLE -> out.loadConstant(number.doubleValue());
      default -> out.loadConstant(number.intValue());
    }
  }

  final void pushFromMemory(TypeKind kind, Address address) {
    address.push();
    out.invokestatic(MEMORY, "get" + title(kind), MethodTypeDesc.of(kind.upperBound(), CD_long));
  }

  /** Pops an address and a number, and stores the one at the other. */
  final void popToMemory(TypeKind kind) {
    ClassDesc type = kind.upperBound();
    if (type.equals(CD_byte) || type.equals(CD_short)) {
      out.conversion(TypeKind.INT, kind);
    }
    out.invokestatic(MEMORY, "set" + title(kind), MethodTypeDesc.of(CD_void, CD_long, type));
  }
}
