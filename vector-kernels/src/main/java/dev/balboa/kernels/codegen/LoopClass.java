package dev.balboa.kernels.codegen;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Defines a hidden class around the body of a {@link Loop}. It is unloaded when no longer used. */
final class LoopClass {
  private static final MethodTypeDesc RUN =
      MethodTypeDesc.of(CD_void, CD_long.arrayType(), CD_int, CD_int, CD_int);

  /** HotSpot compiles no method of more bytes. */
  private static final int HUGE_METHOD_LIMIT = 8000;

  private LoopClass() {}

  /** Defines the class; its name shows in profiles. */
  static Loop define(String name, Consumer<Code> body) {
    return define(name, Loop.class, RUN, body);
  }

  /** Defines a class of another interface, whose method {@code run} takes an array and a count. */
  static <T> T define(String name, Class<T> type, MethodTypeDesc run, Consumer<Code> body) {
    List<Object> constants = new ArrayList<>();
    return type.cast(load(name, write(name, type, run, body, constants), constants));
  }

  /** Defines the class, unless its loop is so long that it would always be interpreted. */
  static Optional<Loop> defineIfCompilable(String name, Consumer<Code> body) {
    List<Object> constants = new ArrayList<>();
    byte[] bytes = write(name, Loop.class, RUN, body, constants);
    int length =
        ClassFile.of()
            .parse(bytes)
            .methods()
            .getLast()
            .findAttribute(Attributes.code())
            .orElseThrow()
            .codeLength();
    return length < HUGE_METHOD_LIMIT
        ? Optional.of((Loop) load(name, bytes, constants))
        : Optional.empty();
  }

  private static byte[] write(
      String name,
      Class<?> implemented,
      MethodTypeDesc run,
      Consumer<Code> body,
      List<Object> constants) {
    return ClassFile.of()
        .build(
            ClassDesc.of(LoopClass.class.getPackageName(), name),
            type ->
                type.withInterfaceSymbols(Code.describe(implemented))
                    .withMethodBody(
                        INIT_NAME,
                        MTD_void,
                        ClassFile.ACC_PUBLIC,
                        code ->
                            code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                    .withMethodBody(
                        "run",
                        run,
                        ClassFile.ACC_PUBLIC,
                        code -> {
                          returnIfEmpty(code);
                          body.accept(new Code(code, constants));
                          code.return_();
                        }));
  }

  /**
   * {@link TieredLoop} counts on a call with no rows costing nothing. It returns by a backward
   * jump, since HotSpot ranks the methods that wait for C2 by their calls times their backward
   * jumps.
   */
  private static void returnIfEmpty(CodeBuilder code) {
    Label test = code.newLabel();
    code.goto_(test);
    Label leave = code.newBoundLabel();
    code.return_().labelBinding(test).iload(Code.ROWS).ifeq(leave);
  }

  private static Object load(String name, byte[] bytes, List<Object> constants) {
    try {
      Class<?> loop =
          MethodHandles.lookup()
              .defineHiddenClassWithClassData(bytes, constants, true)
              .lookupClass();
      return loop.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot define the loop " + name, e);
    }
  }
}
