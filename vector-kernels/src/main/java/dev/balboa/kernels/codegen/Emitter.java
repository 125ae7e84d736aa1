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
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes the bytecode of expressions, for one element at a time or for a vector of them.
 *
 * <p>Everything goes inline into one method and its locals. A vector that crossed a call would be
 * allocated whenever the compiler declined to inline that call.
 */
abstract sealed class Emitter permits ScalarEmitter, VectorEmitter {
  static final ClassDesc MEMORY = Code.describe(Unchecked.class);

  static final ClassDesc SEGMENT = Code.describe(MemorySegment.class);
  private static final ClassDesc LAYOUT = Code.describe(ValueLayout.class);

  final Code code;
  final CodeBuilder out;
  private @Nullable Temporaries temporaries;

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

  /** Returns the present value of a local that a loop overwrites. */
  Value carried(Value value) {
    return value;
  }

  /** Ends the life of a vector, for the reason that {@link Temporaries} gives. */
  void forget(Value value) {}

  /** Applies the operation at an expression's root. */
  abstract Value apply(Expr expr, List<Value> arguments);

  /**
   * Computes the constants among some steps, each number once. A vector loop does so inside its
   * body, and C2 hoists those that it has registers for. Locals that lived across the loop's
   * safepoint would be rebuilt and spilled on every turn, which has taken two thirds of the time.
   */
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

  /** Computes a codelet's steps in order, and returns the values of some of them. */
  final List<Value> evaluate(
      List<Expr> steps, List<Expr> results, Map<Expr, Value> constants, IntFunction<Value> inputs) {
    Map<Expr, Value> values = new HashMap<>(constants);
    Map<Expr, Integer> lastReaders = lastReaders(steps, results);
    Temporaries locals = new Temporaries();
    temporaries = locals;
    for (Expr step : steps) {
      Value value = values.get(step);
      if (value == null) {
        boolean isInput = step.primitive() == PrimitiveOp.INPUT;
        value =
            isInput
                ? inputs.apply((int) step.detail())
                : apply(step, valuesOf(step.arguments(), values));
        values.put(step, value);
      }
      locals.endStep(value.slot(), lastReaders.getOrDefault(step, 0));
    }
    temporaries = null;
    return valuesOf(results, values);
  }

  private static Map<Expr, Integer> lastReaders(List<Expr> steps, List<Expr> results) {
    Map<Expr, Integer> readers = new HashMap<>();
    for (int i = 0; i < steps.size(); i++) {
      for (Expr argument : steps.get(i).arguments()) {
        readers.put(argument, i);
      }
    }
    for (Expr result : results) {
      readers.put(result, Integer.MAX_VALUE);
    }
    return readers;
  }

  /** Returns the slot for a new value. */
  final int newLocal(TypeKind kind) {
    return temporaries == null ? out.allocateLocal(kind) : temporaries.take(out, kind);
  }

  private static List<Value> valuesOf(List<Expr> expressions, Map<Expr, Value> values) {
    List<Value> found = new ArrayList<>();
    for (Expr expression : expressions) {
      found.add(values.get(expression));
    }
    return found;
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
    pushAccess(kind, address);
    ClassDesc layout = layoutType(kind);
    out.invokeinterface(SEGMENT, "get", MethodTypeDesc.of(kind.upperBound(), layout, CD_long));
  }

  /** The segment's own methods are always inlined, where C2 might find one of ours too cold. */
  final void pushAccess(TypeKind kind, Address address) {
    String name = "JAVA_" + kind.name() + (kind == TypeKind.BYTE ? "" : "_UNALIGNED");
    out.getstatic(MEMORY, "ALL", SEGMENT).getstatic(LAYOUT, name, layoutType(kind));
    address.push();
    out.loadConstant(Unchecked.ADDRESS_BITS).land();
  }

  private static ClassDesc layoutType(TypeKind kind) {
    return LAYOUT.nested("Of" + title(kind));
  }

  /** Pops a number, and stores it where the {@link #pushAccess} before it says. */
  final void popToMemory(TypeKind kind) {
    ClassDesc type = kind.upperBound();
    if (type.equals(CD_byte) || type.equals(CD_short)) {
      out.conversion(TypeKind.INT, kind);
    }
    out.invokeinterface(
        SEGMENT, "set", MethodTypeDesc.of(CD_void, layoutType(kind), CD_long, type));
  }
}
