package dev.balboa.kernels.codegen;

import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.PrimitiveOp;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A codelet as a list of {@link ArrayPass}es over numbered arrays, of which it reuses what it can.
 */
final class ArrayProgram {
  /** The length of each array. Some dozens of them fit the nearest caches. */
  static final int BLOCK = 512;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared or shared.
  private record Instruction(ArrayPass pass, int[] registers) {}

  private final List<TypeKind> kinds = new ArrayList<>();
  private final Map<Integer, Number> constants = new HashMap<>();
  private final List<Instruction> instructions = new ArrayList<>();
  private final List<Integer> free = new ArrayList<>();
  private final int[] inputs;
  private final int[] outputs;

  ArrayProgram(Codelet codelet) {
    inputs = new int[codelet.inputs().size()];
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] = add(Emitter.storedKind(codelet.inputs().get(i)));
    }
    Map<Expr, Integer> registers = translate(codelet);
    outputs = new int[codelet.outputs().size()];
    for (int i = 0; i < outputs.length; i++) {
      Element element = codelet.outputs().get(i);
      outputs[i] =
          as(Emitter.storedKind(element), registers.getOrDefault(codelet.results().get(i), -1));
    }
  }

  private Map<Expr, Integer> translate(Codelet codelet) {
    List<Expr> steps = codelet.steps();
    Map<Expr, Expr> lastReaders = new HashMap<>();
    for (Expr step : steps) {
      for (Expr argument : step.arguments()) {
        lastReaders.put(argument, step);
      }
    }
    codelet.results().forEach(lastReaders::remove);
    Map<Expr, Integer> registers = new HashMap<>();
    for (Expr step : steps) {
      TypeKind kind = Emitter.kind(step.lane());
      if (step.primitive() == PrimitiveOp.INPUT) {
        registers.put(step, as(kind, inputs[(int) step.detail()]));
      } else if (step.primitive() == PrimitiveOp.CONSTANT) {
        constants.put(kinds.size(), (Number) step.detail());
        registers.put(step, add(kind));
      } else {
        registers.put(step, compute(step, registers, lastReaders));
      }
    }
    return registers;
  }

  private int compute(Expr step, Map<Expr, Integer> registers, Map<Expr, Expr> lastReaders) {
    int[] used = new int[1 + step.arguments().size()];
    for (int i = 1; i < used.length; i++) {
      Expr argument = step.arguments().get(i - 1);
      used[i] = registers.getOrDefault(argument, -1);
      if (!argument.arguments().isEmpty() && lastReaders.remove(argument, step)) {
        free.add(used[i]);
      }
    }
    used[0] = reuse(Emitter.kind(step.lane()));
    instructions.add(new Instruction(ArrayPass.of(step), used));
    return used[0];
  }

  /** Returns a register of some kind that has another's values. */
  private int as(TypeKind kind, int register) {
    if (kinds.get(register) == kind) {
      return register;
    }
    int copy = add(kind);
    instructions.add(
        new Instruction(ArrayPass.copying(kind, kinds.get(register)), new int[] {copy, register}));
    return copy;
  }

  private int reuse(TypeKind kind) {
    for (int i = free.size() - 1; i >= 0; i--) {
      if (kinds.get(free.get(i)) == kind) {
        return free.remove(/* index */ i);
      }
    }
    return add(kind);
  }

  private int add(TypeKind kind) {
    kinds.add(kind);
    return kinds.size() - 1;
  }

  /** One thread's arrays for a program. */
  final class Frame {
    private final Object[] arrays = new Object[kinds.size()];
    private final ArrayPass[] passes = new ArrayPass[instructions.size()];
    private final Object[][] arguments = new Object[passes.length][];

    Frame() {
      for (int i = 0; i < arrays.length; i++) {
        arrays[i] = newArray(kinds.get(i), constants.getOrDefault(i, 0));
      }
      for (int i = 0; i < passes.length; i++) {
        int[] registers = instructions.get(i).registers();
        passes[i] = instructions.get(i).pass();
        arguments[i] = new Object[registers.length];
        for (int j = 0; j < registers.length; j++) {
          arguments[i][j] = arrays[registers[j]];
        }
      }
    }

    /** Returns the array for an input's stored form. Running leaves it as it is. */
    Object input(int index) {
      return arrays[inputs[index]];
    }

    Object output(int index) {
      return arrays[outputs[index]];
    }

    void run(int count) {
      for (int i = 0; i < passes.length; i++) {
        passes[i].run(arguments[i], count);
      }
    }
  }

  private static Object newArray(TypeKind kind, Number value) {
    return switch (kind) {
      case BYTE -> new byte[BLOCK];
      case SHORT -> new short[BLOCK];
      case LONG -> spread(new long[] {value.longValue()}, new long[BLOCK]);
      case FLOAT -> spread(new float[] {value.floatValue()}, new float[BLOCK]);
      case DOUBLE -> spread(new double[] {value.doubleValue()}, new double[BLOCK]);
      default -> spread(new int[] {value.intValue()}, new int[BLOCK]);
    };
  }

  private static Object spread(Object one, Object block) {
    System.arraycopy(one, 0, block, 0, 1);
    repeatFirst(block, 0, BLOCK);
    return block;
  }

  /** Fills a run of any array with its first element. */
  static void repeatFirst(Object array, int start, int count) {
    for (int done = 1; done < count; done *= 2) {
      System.arraycopy(array, start, array, start + done, Math.min(done, count - done));
    }
  }
}
