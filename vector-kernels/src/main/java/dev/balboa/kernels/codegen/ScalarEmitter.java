package dev.balboa.kernels.codegen;

import static java.lang.constant.ConstantDescs.CD_Double;
import static java.lang.constant.ConstantDescs.CD_Float;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.formula.Call;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.PrimitiveOp;
import dev.balboa.kernels.machine.Unchecked;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Writes expressions as plain Java arithmetic. A mask is an int that is 0 or 1. */
final class ScalarEmitter extends Emitter {
  private static final ClassDesc MATH = Code.describe(Math.class);

  private final boolean callsAccessors;

  /** Makes an emitter whose loads and stores call {@link Unchecked}, which is soonest compiled. */
  ScalarEmitter(Code code) {
    this(code, true);
  }

  private ScalarEmitter(Code code, boolean callsAccessors) {
    super(code);
    this.callsAccessors = callsAccessors;
  }

  /** Returns an emitter for a loop with more loads and stores than C2 would inline calls for. */
  static ScalarEmitter withInlineAccess(Code code) {
    return new ScalarEmitter(code, false);
  }

  @Override
  Value load(Element element, Address address) {
    TypeKind kind = storedKind(element);
    if (callsAccessors) {
      address.push();
      out.invokestatic(MEMORY, "get" + title(kind), MethodTypeDesc.of(kind.upperBound(), CD_long));
    } else {
      pushFromMemory(kind, address);
    }
    return pop(kind(element.stored()));
  }

  @Override
  Value broadcast(Element element, Address address) {
    return load(element, address);
  }

  @Override
  void store(Element element, Address address, Value value) {
    TypeKind kind = storedKind(element);
    if (callsAccessors) {
      address.push();
      push(value);
      out.conversion(value.kind(), kind)
          .invokestatic(
              MEMORY, "set" + title(kind), MethodTypeDesc.of(CD_void, CD_long, kind.upperBound()));
    } else {
      pushAccess(kind, address);
      push(value);
      popToMemory(kind);
    }
  }

  @Override
  void assign(Value target, Value value) {
    push(value);
    out.storeLocal(target.kind(), target.slot());
  }

  /** Loads a value whose bits are in the array of operands, as a {@link StraightLine} has them. */
  Value loadRegister(int index, TypeKind kind) {
    out.aload(Code.OPERANDS).loadConstant(index).laload().conversion(TypeKind.LONG, bitsOf(kind));
    reinterpret(bitsOf(kind), kind);
    return pop(kind);
  }

  void storeRegister(int index, Value value) {
    out.aload(Code.OPERANDS).loadConstant(index);
    push(value);
    reinterpret(value.kind(), bitsOf(value.kind()));
    out.conversion(bitsOf(value.kind()), TypeKind.LONG).lastore();
  }

  private static TypeKind bitsOf(TypeKind kind) {
    return kind.slotSize() == 1 ? TypeKind.INT : TypeKind.LONG;
  }

  @Override
  Value apply(Expr expr, List<Value> arguments) {
    TypeKind kind = kind(expr.lane());
    switch (expr.primitive()) {
      case CONSTANT -> pushNumber(kind, (Number) expr.detail());
      case SELECT -> {
        push(arguments.get(0));
        Value yes = arguments.get(1);
        Value no = arguments.get(2);
        out.ifThenElse(b -> b.loadLocal(kind, yes.slot()), b -> b.loadLocal(kind, no.slot()));
      }
      case CALL -> call((Call) expr.detail(), kind, arguments);
      case RARELY -> {
        Label usual = out.newLabel();
        Label end = out.newLabel();
        push(arguments.get(0));
        out.ifeq(usual);
        call((Call) expr.detail(), kind, arguments.subList(2, arguments.size()));
        out.goto_(end).labelBinding(usual);
        push(arguments.get(1));
        out.labelBinding(end);
      }
      default -> {
        arguments.forEach(this::push);
        operate(expr.primitive(), arguments.getFirst().kind(), kind, arguments.size());
      }
    }
    return pop(kind);
  }

  /** A Java function takes and gives doubles or longs. */
  private void call(Call call, TypeKind result, List<Value> arguments) {
    boolean isFloating = result == TypeKind.FLOAT || result == TypeKind.DOUBLE;
    TypeKind wide = isFloating ? TypeKind.DOUBLE : TypeKind.LONG;
    ClassDesc type = Code.describe(call.type());
    code.pushConstant(call.function(), type);
    for (Value argument : arguments) {
      push(argument);
      out.conversion(argument.kind(), wide);
    }
    out.invokeinterface(type, call.method(), signature(wide, arguments.size()))
        .conversion(wide, result);
  }

  private void operate(PrimitiveOp primitive, TypeKind from, TypeKind to, int arity) {
    switch (primitive) {
      case ADD, SUB, MUL, DIV, NEG, AND, OR, XOR -> instruction(to, primitive.name());
      case LSHL -> shift(to, "SHL");
      case ASHR -> shift(to, "SHR");
      case LSHR -> shift(to, "USHR");
      case NOT -> out.iconst_1().ixor();
      case ABS, FMA, MIN, MAX ->
          out.invokestatic(MATH, primitive.name().toLowerCase(Locale.ROOT), signature(to, arity));
      case SQRT ->
          out.conversion(to, TypeKind.DOUBLE)
              .invokestatic(MATH, "sqrt", signature(TypeKind.DOUBLE, 1))
              .conversion(TypeKind.DOUBLE, to);
      case LT, LE, EQ, NE -> compare(primitive, from);
      case CONVERT -> out.conversion(from, to);
      case REINTERPRET -> reinterpret(from, to);
      default -> throw new IllegalArgumentException("not an operator: " + primitive);
    }
  }

  /** The JVM names an instruction by its type's initial and its operation: IADD, FMUL. */
  private void instruction(TypeKind kind, String operation) {
    out.with(OperatorInstruction.of(Opcode.valueOf(kind.name().charAt(0) + operation)));
  }

  private void shift(TypeKind kind, String operation) {
    out.conversion(kind, TypeKind.INT);
    instruction(kind, operation);
  }

  private void compare(PrimitiveOp comparison, TypeKind kind) {
    if (kind != TypeKind.INT) {
      // The G forms count NaN as greater, so that it fails "less" and "equal" alike.
      instruction(kind, kind == TypeKind.LONG ? "CMP" : "CMPG");
    }
    Opcode branch = Opcode.valueOf((kind == TypeKind.INT ? "IF_ICMP" : "IF") + comparison.name());
    out.ifThenElse(branch, b -> b.iconst_1(), b -> b.iconst_0());
  }

  private void reinterpret(TypeKind from, TypeKind to) {
    if (from == to) {
      return;
    }
    String method =
        switch (to) {
          case INT -> "floatToRawIntBits";
          case LONG -> "doubleToRawLongBits";
          case FLOAT -> "intBitsToFloat";
          default -> "longBitsToDouble";
        };
    ClassDesc owner = to.slotSize() == 1 ? CD_Float : CD_Double;
    out.invokestatic(owner, method, MethodTypeDesc.of(to.upperBound(), from.upperBound()));
  }

  private static MethodTypeDesc signature(TypeKind kind, int arity) {
    return MethodTypeDesc.of(kind.upperBound(), Collections.nCopies(arity, kind.upperBound()));
  }

  Value copy(Value value) {
    push(value);
    return pop(value.kind());
  }

  void push(Value value) {
    out.loadLocal(value.kind(), value.slot());
  }

  Value pop(TypeKind kind) {
    int slot = newLocal(kind);
    out.storeLocal(kind, slot);
    return new Value(slot, kind);
  }
}
