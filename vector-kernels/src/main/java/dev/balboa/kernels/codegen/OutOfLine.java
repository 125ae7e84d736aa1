package dev.balboa.kernels.codegen;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Calls a loop, or a step of its driver, in a way that C2 cannot inline, at a cost of a few
 * nanoseconds.
 *
 * <p>C2 takes one method at a time. A driver with several nests of loops inlined has held it for
 * over a second, while the vector loops that matter waited.
 */
public final class OutOfLine {
  @SuppressWarnings("FieldCanBeFinal") // C2 sees through a handle that is a constant.
  private static MethodHandle run = find(Loop.class, long[].class, int.class, int.class, int.class);

  @SuppressWarnings("FieldCanBeFinal")
  private static MethodHandle runStep = find(Runnable.class);

  private OutOfLine() {}

  /** Does what {@link Loop#run} does. */
  public static void run(Loop loop, long[] operands, int rows, int columns, int depth) {
    try {
      run.invokeExact(loop, operands, rows, columns, depth);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new LinkageError("a loop threw a checked exception", e);
    }
  }

  /** Runs a step that has loops of its own, and that would else be inlined in several places. */
  public static void run(Runnable step) {
    try {
      runStep.invokeExact(step);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new LinkageError("a step threw a checked exception", e);
    }
  }

  private static MethodHandle find(Class<?> owner, Class<?>... parameters) {
    try {
      return MethodHandles.lookup()
          .findVirtual(owner, "run", MethodType.methodType(void.class, parameters));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot find run in " + owner, e);
    }
  }
}
