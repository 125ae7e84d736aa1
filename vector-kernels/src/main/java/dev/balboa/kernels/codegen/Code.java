package dev.balboa.kernels.codegen;

import dev.balboa.kernels.machine.Unchecked;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DynamicConstantDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/** The body of a {@link Loop} being written: its parameters, counted loops and addresses. */
final class Code {
  static final int ROWS = 2;
  static final int COLUMNS = 3;
  static final int DEPTH = 4;
  static final int OPERANDS = 1;

  final CodeBuilder out;
  private final List<Object> constants;

  /** The slots of the counters of the loops that are being written, outermost first. */
  private final List<Integer> counters = new ArrayList<>();

  Code(CodeBuilder out, List<Object> constants) {
    this.out = out;
    this.constants = constants;
  }

  /** Code that pushes an address. */
  @FunctionalInterface
  interface Address {
    void push();
  }

  static ClassDesc describe(Class<?> type) {
    return ClassDesc.ofDescriptor(type.descriptorString());
  }

  /** Reads one field of an operand into a new local, and returns its slot. */
  int field(int operand, int field) {
    out.aload(OPERANDS).loadConstant(operand * Loop.FIELDS + field).laload();
    return field == Loop.ADDRESS ? storeAddress() : storeLong();
  }

  /** Computes an address into a new local, and returns its slot. */
  int hold(Address address) {
    address.push();
    return storeAddress();
  }

  /** Moves the address in a local on by the stride in another. */
  void advance(int address, int stride) {
    out.lload(address)
        .lload(stride)
        .ladd()
        .loadConstant(Unchecked.ADDRESS_BITS)
        .land()
        .lstore(address);
  }

  /** Returns the address in a local. */
  Address at(int base) {
    return () -> out.lload(base);
  }

  /** Returns an address a fixed number of bytes further. */
  Address plus(Address base, long bytes) {
    return () -> {
      base.push();
      out.loadConstant(bytes).ladd();
    };
  }

  /** Returns {@code base + counter * bytes}. */
  Address indexed(Address base, int counter, long bytes) {
    return () -> {
      base.push();
      out.iload(counter).i2l().loadConstant(bytes).lmul().ladd();
    };
  }

  /**
   * As {@link #indexed}, with a mask that proves to C2 that the counter is not negative. It then
   * drops the range check early, and not by a nest of loops that is slow to enter. It also feels
   * free to take all of a step's loads first, so this is not for a loop that needs every register.
   */
  Address indexedUnchecked(Address base, int counter, long bytes) {
    return () -> {
      base.push();
      out.iload(counter).loadConstant(Integer.MAX_VALUE).iand();
      out.i2l().loadConstant(bytes).lmul().ladd();
    };
  }

  /** Returns {@code base + counter * stride}, for a stride in a local. */
  Address strided(Address base, int counter, int stride) {
    return () -> {
      base.push();
      out.iload(counter).i2l().lload(stride).lmul().ladd();
    };
  }

  /** Writes a loop from 0 up to the int in a slot. The body gets the counter's slot. */
  void repeat(int limit, int step, IntConsumer body) {
    loop(limit, body, counter -> out.iinc(counter, step));
  }

  /**
   * As {@link #repeat}, but the counter is masked, so that C2 sees no counted loop and leaves it as
   * written. It would shuffle the loads of an unrolled body, which makes the processor's prefetcher
   * lose the stream: from memory, that has cost two thirds of the speed. One copy of the body also
   * compiles sooner.
   */
  void repeatRolled(int limit, int step, IntConsumer body) {
    loop(
        limit,
        body,
        counter ->
            out.iinc(counter, step)
                .iload(counter)
                .loadConstant(Integer.MAX_VALUE)
                .iand()
                .istore(counter));
  }

  private void loop(int limit, IntConsumer body, IntConsumer advance) {
    int counter = out.allocateLocal(TypeKind.INT);
    Label end = out.newLabel();
    out.iconst_0().istore(counter);
    Label head = out.newBoundLabel();
    out.iload(counter).iload(limit).if_icmpge(end);
    counters.add(counter);
    body.accept(counter);
    counters.removeLast();
    advance.accept(counter);
    out.goto_(head).labelBinding(end);
  }

  /**
   * Pops a truth value, and if it holds ends a loop over rows and columns as {@link ResumedLoop}
   * expects. The depth is added to it first.
   */
  void stopIfTrue() {
    Label onwards = out.newLabel();
    out.iload(DEPTH).iadd().ifle(onwards);
    out.aload(OPERANDS).loadConstant(ResumedLoop.STOP);
    out.iload(counters.get(0)).i2l().iload(COLUMNS).i2l().lmul();
    out.iload(counters.get(1)).i2l().ladd();
    out.lastore().return_().labelBinding(onwards);
  }

  /**
   * Pops an int, and if it is 0 ends the method, with a counter's value at a place in the array of
   * operands.
   */
  void stopIfZero(int counter, int place) {
    out.ifThen(
        Opcode.IFEQ,
        block ->
            block.aload(OPERANDS).loadConstant(place).iload(counter).i2l().lastore().return_());
  }

  /** Pushes an object that the compiler treats as a constant. */
  void pushConstant(Object value, ClassDesc type) {
    out.ldc(
        DynamicConstantDesc.ofNamed(
            ConstantDescs.BSM_CLASS_DATA_AT, ConstantDescs.DEFAULT_NAME, type, constants.size()));
    constants.add(value);
  }

  private int storeAddress() {
    out.loadConstant(Unchecked.ADDRESS_BITS).land();
    return storeLong();
  }

  private int storeLong() {
    int slot = out.allocateLocal(TypeKind.LONG);
    out.lstore(slot);
    return slot;
  }
}
