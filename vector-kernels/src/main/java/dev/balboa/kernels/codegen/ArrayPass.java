package dev.balboa.kernels.codegen;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Call;
import dev.balboa.kernels.formula.Expr;
import java.lang.classfile.TypeKind;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** A generated loop that applies one operation to Java arrays. All formulas share the passes. */
interface ArrayPass {
  /** Sets the first so many elements of the first array from those of the others. */
  void run(Object[] arrays, int count);

  /** Returns the pass that computes a step from its arguments. */
  static ArrayPass of(Expr step) {
    List<TypeKind> kinds = new ArrayList<>(List.of(Emitter.kind(step.lane())));
    for (Expr argument : step.arguments()) {
      kinds.add(Emitter.kind(argument.lane()));
    }
    String name = step.primitive().name();
    BiFunction<ScalarEmitter, List<Value>, Value> body = (emitter, x) -> emitter.apply(step, x);
    return step.detail() instanceof Call
        ? Writer.define(name, kinds, body)
        : Writer.shared(name, kinds, body);
  }

  /** Returns the pass that widens bytes or shorts to ints, or narrows ints to them. */
  static ArrayPass copying(TypeKind to, TypeKind from) {
    return Writer.shared("COPY", List.of(to, from), (_, x) -> x.getFirst());
  }

  /** Generates passes. */
  final class Writer {
    private static final MethodTypeDesc RUN =
        MethodTypeDesc.of(CD_void, CD_Object.arrayType(), CD_int);
    private static final int ARRAYS = 1;
    private static final int COUNT = 2;
    private static final Map<List<Object>, ArrayPass> SHARED = new ConcurrentHashMap<>();

    private Writer() {}

    private static ArrayPass shared(
        String name, List<TypeKind> kinds, BiFunction<ScalarEmitter, List<Value>, Value> body) {
      return SHARED.computeIfAbsent(List.of(name, kinds), _ -> define(name, kinds, body));
    }

    private static ArrayPass define(
        String name, List<TypeKind> kinds, BiFunction<ScalarEmitter, List<Value>, Value> body) {
      return LoopClass.define(
          "Pass_" + name + "_" + kinds.getLast(),
          ArrayPass.class,
          RUN,
          code -> write(code, kinds, body));
    }

    private static void write(
        Code code, List<TypeKind> kinds, BiFunction<ScalarEmitter, List<Value>, Value> body) {
      ScalarEmitter emitter = new ScalarEmitter(code);
      int[] arrays = new int[kinds.size()];
      for (int i = 0; i < arrays.length; i++) {
        code.out
            .aload(ARRAYS)
            .loadConstant(i)
            .aaload()
            .checkcast(kinds.get(i).upperBound().arrayType());
        arrays[i] = emitter.pop(TypeKind.REFERENCE).slot();
      }
      code.repeat(
          COUNT,
          1,
          index -> {
            List<Value> arguments = new ArrayList<>();
            for (int i = 1; i < arrays.length; i++) {
              code.out.aload(arrays[i]).iload(index).arrayLoad(kinds.get(i));
              arguments.add(emitter.pop(kinds.get(i).asLoadable()));
            }
            Value result = body.apply(emitter, arguments);
            code.out.aload(arrays[0]).iload(index);
            emitter.push(result);
            code.out.arrayStore(kinds.getFirst());
          });
    }
  }
}
