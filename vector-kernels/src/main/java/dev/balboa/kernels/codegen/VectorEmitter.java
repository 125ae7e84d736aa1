package dev.balboa.kernels.codegen;

import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.balboa.kernels.codegen.Code.Address;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import dev.balboa.kernels.formula.PrimitiveOp;
import dev.balboa.kernels.machine.Cpu;
import dev.balboa.kernels.machine.Memory;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;

/**
 * Writes expressions as Vector API calls, with every species and operator a constant. All vectors
 * of one loop have the same number of lanes, so those of narrower types are shorter.
 */
final class VectorEmitter extends Emitter {
  private static final String PACKAGE = "jdk.incubator.vector";
  private static final ClassDesc VECTOR = ClassDesc.of(PACKAGE, "Vector");
  private static final ClassDesc MASK = ClassDesc.of(PACKAGE, "VectorMask");
  private static final ClassDesc SHUFFLE = ClassDesc.of(PACKAGE, "VectorShuffle");
  private static final ClassDesc SPECIES = ClassDesc.of(PACKAGE, "VectorSpecies");
  private static final ClassDesc OPERATORS = ClassDesc.of(PACKAGE, "VectorOperators");
  private static final ClassDesc ORDER = Code.describe(ByteOrder.class);
  private static final int SHORTEST_BITS = 64;

  private final int lanes;

  VectorEmitter(Code code, int lanes) {
    super(code);
    this.lanes = lanes;
  }

  /**
   * Returns how many elements a vector loop of a codelet takes at once, or 1 if it should stay
   * scalar. An operation that C2 has no instruction for is far slower than its scalar twin.
   */
  static int lanesFor(Codelet codelet) {
    if (!hasInstructions(codelet)) {
      return 1;
    }
    int widest = 4;
    int narrowest = Long.BYTES;
    for (Element operand : codelet.operands()) {
      narrowest = Math.min(narrowest, operand.size());
      widest = Math.max(widest, operand.size());
    }
    for (Expr step : codelet.steps()) {
      widest = Math.max(widest, step.lane().size());
    }
    int lanes = Cpu.VECTOR_BITS / Byte.SIZE / widest;
    return lanes >= 4 || (lanes == 2 && narrowest == 8) ? lanes : 1;
  }

  static boolean hasInstructions(Codelet codelet) {
    for (Expr step : codelet.steps()) {
      if (step.primitive() == PrimitiveOp.CALL || (convertsLongs(step) && Cpu.VECTOR_BITS < 512)) {
        return false;
      }
    }
    return true;
  }

  private static boolean convertsLongs(Expr step) {
    if (step.primitive() != PrimitiveOp.CONVERT) {
      return false;
    }
    Expr source = step.arguments().getFirst();
    return (kind(source.lane()) == TypeKind.LONG && step.lane().isFloating())
        || (kind(step.lane()) == TypeKind.LONG && source.lane().isFloating());
  }

  @Override
  Value load(Element element, Address address) {
    TypeKind stored = storedKind(element);
    if (fillsNoVector(stored)) {
      pushSpecies(TypeKind.INT, SHORTEST_BITS);
      pushFromMemory(TypeKind.INT, address);
      spread(TypeKind.INT);
      reinterpret(stored);
    } else {
      pushSpecies(stored);
      pushPlace(address);
      out.invokestatic(
          type(stored),
          "fromMemorySegment",
          MethodTypeDesc.of(type(stored), SPECIES, SEGMENT, CD_long, ORDER));
    }
    convert(stored, kind(element.stored()));
    return pop(kind(element.stored()));
  }

  @Override
  Value broadcast(Element element, Address address) {
    TypeKind kind = kind(element.stored());
    pushSpecies(kind);
    pushFromMemory(storedKind(element), address);
    spread(kind);
    return pop(kind);
  }

  @Override
  void store(Element element, Address address, Value value) {
    TypeKind stored = storedKind(element);
    if (fillsNoVector(stored)) {
      pushAccess(TypeKind.INT, address);
    }
    out.aload(value.slot());
    convert(value.kind(), stored);
    pinVector(stored);
    if (fillsNoVector(stored)) {
      reinterpret(TypeKind.INT);
      out.iconst_0().invokevirtual(type(TypeKind.INT), "lane", MethodTypeDesc.of(CD_int, CD_int));
      popToMemory(TypeKind.INT);
    } else {
      pushPlace(address);
      out.invokevirtual(
          type(stored), "intoMemorySegment", MethodTypeDesc.of(CD_void, SEGMENT, CD_long, ORDER));
    }
  }

  @Override
  void assign(Value target, Value value) {
    out.aload(value.slot()).astore(target.slot());
  }

  @Override
  void forget(Value value) {
    out.aconst_null().astore(value.slot());
  }

  @Override
  Value carried(Value value) {
    out.aload(value.slot());
    return pop(value.kind());
  }

  @Override
  Value apply(Expr expr, List<Value> arguments) {
    TypeKind kind = kind(expr.lane());
    PrimitiveOp primitive = expr.primitive();
    if (primitive == PrimitiveOp.CONSTANT) {
      pushSpecies(kind);
      pushNumber(kind, (Number) expr.detail());
      spread(kind);
      return pop(kind);
    } else if (primitive == PrimitiveOp.SELECT) {
      return select(arguments.get(0), arguments.get(1), arguments.get(2));
    } else if (primitive == PrimitiveOp.RARELY) {
      out.aload(arguments.getFirst().slot())
          .invokevirtual(MASK, "anyTrue", MethodTypeDesc.of(ConstantDescs.CD_boolean));
      code.stopIfTrue();
      return arguments.get(1);
    }
    TypeKind from = arguments.getFirst().kind();
    out.aload(arguments.getFirst().slot());
    if (expr.lane() == Lane.MASK) {
      makeMask(primitive, from, arguments.getLast());
      pinMask(from);
      return keep(from);
    }
    switch (primitive) {
      case CONVERT -> convert(from, kind);
      case REINTERPRET -> reinterpret(kind);
      case NEG, ABS, SQRT -> lanewise(primitive, "Unary", arguments);
      case FMA -> lanewise(primitive, "Ternary", arguments);
      case SUB, DIV -> lanewise(primitive, "Binary", arguments);
      case LSHL, ASHR, LSHR -> shift(expr, arguments);
      default -> lanewise(primitive, "Associative", arguments);
    }
    return pop(kind);
  }

  Value select(Value mask, Value whenTrue, Value whenFalse) {
    TypeKind kind = whenTrue.kind();
    out.aload(whenFalse.slot()).aload(whenTrue.slot());
    pushMask(mask, kind);
    out.invokevirtual(type(kind), "blend", MethodTypeDesc.of(type(kind), VECTOR, MASK));
    return pop(kind);
  }

  /** Returns the permutation that takes each lane from another, for vectors of an integer type. */
  Value permutation(Element element, IntUnaryOperator origin) {
    Value numbers = table(element, origin);
    out.aload(numbers.slot()).invokevirtual(VECTOR, "toShuffle", MethodTypeDesc.of(SHUFFLE));
    return keep(numbers.kind());
  }

  /** Returns the mask of some lanes, for vectors of an integer type. */
  Value mask(Element element, IntPredicate holds) {
    Value flags = table(element, lane -> holds.test(lane) ? 1 : 0);
    Expr isSet = Expr.input(0, element.stored()).ne(0);
    return apply(isSet, List.of(flags, apply(isSet.arguments().getLast(), List.of())));
  }

  /** Loads a number for each lane, from a table that lasts as long as the JVM. */
  Value table(Element element, IntUnaryOperator numbers) {
    int size = element.stored().size();
    long table = Memory.permanent((long) lanes * size);
    for (int lane = 0; lane < lanes; lane++) {
      Memory.setBits(table + (long) lane * size, size, numbers.applyAsInt(lane));
    }
    return load(Element.ofSize(size), () -> out.loadConstant(table));
  }

  Value permute(Value vector, Value permutation) {
    ClassDesc type = type(vector.kind());
    out.aload(vector.slot()).aload(permutation.slot());
    out.invokevirtual(type, "rearrange", MethodTypeDesc.of(type, SHUFFLE));
    return pop(vector.kind());
  }

  /** Returns the lanes of two vectors, counted through, that the numbers in a third name. */
  Value pick(Value numbers, Value first, Value second) {
    ClassDesc type = type(first.kind());
    out.aload(numbers.slot()).aload(first.slot()).aload(second.slot());
    out.invokevirtual(type, "selectFrom", MethodTypeDesc.of(type, VECTOR, VECTOR));
    return pop(first.kind());
  }

  /** Permutes a vector of any type, by a permutation for the integers of its size. */
  Value permuteBits(Value vector, Value permutation) {
    out.aload(vector.slot());
    reinterpret(permutation.kind());
    out.aload(permute(pop(permutation.kind()), permutation).slot());
    reinterpret(vector.kind());
    return pop(vector.kind());
  }

  /** Stores the first lane alone. */
  void storeFirst(Element element, Address address, Value value) {
    pushAccess(storedKind(element), address);
    out.aload(value.slot())
        .iconst_0()
        .invokevirtual(
            type(value.kind()), "lane", MethodTypeDesc.of(value.kind().upperBound(), CD_int));
    popToMemory(storedKind(element));
  }

  private void makeMask(PrimitiveOp primitive, TypeKind kind, Value second) {
    switch (primitive) {
      case NOT -> out.invokevirtual(MASK, "not", MethodTypeDesc.of(MASK));
      case AND, OR, XOR -> {
        pushMask(second, kind);
        String method = primitive.name().toLowerCase(Locale.ROOT);
        out.invokevirtual(MASK, method, MethodTypeDesc.of(MASK, MASK));
      }
      default -> {
        ClassDesc comparison = OPERATORS.nested("Comparison");
        out.getstatic(OPERATORS, primitive.name(), comparison).aload(second.slot());
        out.invokevirtual(type(kind), "compare", MethodTypeDesc.of(MASK, comparison, VECTOR));
      }
    }
  }

  /** A shift by a constant has an instruction of its own. */
  private void shift(Expr expr, List<Value> arguments) {
    Expr count = expr.arguments().getLast();
    if (count.primitive() != PrimitiveOp.CONSTANT) {
      lanewise(expr.primitive(), "Binary", arguments);
      return;
    }
    TypeKind kind = kind(expr.lane());
    ClassDesc binary = OPERATORS.nested("Binary");
    out.getstatic(OPERATORS, expr.primitive().name(), binary);
    pushNumber(kind, (Number) count.detail());
    out.invokevirtual(
        type(kind), "lanewise", MethodTypeDesc.of(type(kind), binary, kind.upperBound()));
  }

  /** Applies an operator to the vector on the stack, which is the first argument, and the rest. */
  private void lanewise(PrimitiveOp primitive, String family, List<Value> arguments) {
    ClassDesc type = type(arguments.getFirst().kind());
    out.getstatic(OPERATORS, primitive.name(), OPERATORS.nested(family));
    MethodTypeDesc signature =
        MethodTypeDesc.of(type, OPERATORS.nested(arguments.size() == 2 ? "Binary" : family));
    for (Value argument : arguments.subList(1, arguments.size())) {
      out.aload(argument.slot());
      signature = signature.insertParameterTypes(1, VECTOR);
    }
    out.invokevirtual(type, "lanewise", signature);
  }

  private void convert(TypeKind from, TypeKind to) {
    if (from != to) {
      ClassDesc conversion = OPERATORS.nested("Conversion");
      pinVector(from);
      out.getstatic(OPERATORS, from.name().charAt(0) + "2" + to.name().charAt(0), conversion);
      pushSpecies(to);
      out.iconst_0()
          .invokevirtual(
              VECTOR, "convertShape", MethodTypeDesc.of(VECTOR, conversion, SPECIES, CD_int))
          .checkcast(type(to));
    }
  }

  private void reinterpret(TypeKind to) {
    out.invokevirtual(VECTOR, "reinterpretAs" + title(to) + "s", MethodTypeDesc.of(type(to)));
  }

  private void spread(TypeKind kind) {
    out.invokestatic(
        type(kind), "broadcast", MethodTypeDesc.of(type(kind), SPECIES, kind.upperBound()));
  }

  private void pushMask(Value mask, TypeKind kind) {
    out.aload(mask.slot());
    if (mask.kind() != kind) {
      pushSpecies(kind);
      out.invokevirtual(MASK, "cast", MethodTypeDesc.of(MASK, SPECIES));
      pinMask(kind);
    }
  }

  private void pushPlace(Address address) {
    out.getstatic(MEMORY, "ALL", SEGMENT);
    address.push();
    out.getstatic(MEMORY, "ORDER", ORDER);
  }

  private void pushSpecies(TypeKind kind) {
    pushSpecies(kind, Math.max(SHORTEST_BITS, lanes * bits(kind)));
  }

  private void pushSpecies(TypeKind kind, int bits) {
    out.getstatic(type(kind), "SPECIES_" + bits, SPECIES);
  }

  /** Four bytes are shorter than any species, so they travel as one int. */
  private boolean fillsNoVector(TypeKind kind) {
    return lanes * bits(kind) < SHORTEST_BITS;
  }

  private static int bits(TypeKind kind) {
    return switch (kind) {
      case BYTE -> Byte.SIZE;
      case SHORT -> Short.SIZE;
      default -> kind.slotSize() * Integer.SIZE;
    };
  }

  private static ClassDesc type(TypeKind kind) {
    return ClassDesc.of(PACKAGE, title(kind) + "Vector");
  }

  /**
   * Casts the vector on the stack to its very class. C2 would else guess the class from the
   * profiles of the Vector API's own methods, and a loop would be fast or not by what ran before
   * it.
   */
  private void pinVector(TypeKind kind) {
    pin(kind, "vectorType", type(kind));
  }

  private void pinMask(TypeKind kind) {
    pin(kind, "maskType", MASK);
  }

  private void pin(TypeKind kind, String classOfSpecies, ClassDesc declared) {
    pushSpecies(kind);
    out.invokeinterface(SPECIES, classOfSpecies, MethodTypeDesc.of(ConstantDescs.CD_Class))
        .swap()
        .invokevirtual(
            ConstantDescs.CD_Class,
            "cast",
            MethodTypeDesc.of(ConstantDescs.CD_Object, ConstantDescs.CD_Object))
        .checkcast(declared);
  }

  private Value pop(TypeKind kind) {
    pinVector(kind);
    return keep(kind);
  }

  private Value keep(TypeKind kind) {
    int slot = newLocal(TypeKind.REFERENCE);
    out.astore(slot);
    return new Value(slot, kind);
  }
}
