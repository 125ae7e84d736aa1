package dev.balboa.ffi;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a virtual thread on one system thread for the length of a task, so that what the task sets
 * in native thread-local state is still there at its next call. Any contended lock, even one inside
 * the JDK's method handles, could otherwise move it.
 *
 * <p>A native frame on the stack is the only public way to pin, so the task is reached through a
 * function pointer.
 */
final class CarrierPin {
  private static final ScopedValue<CarrierPin> CURRENT = ScopedValue.newInstance();
  private static final MethodHandle THROUGH_NATIVE_FRAME = link();

  private final Runnable task;
  private @Nullable Throwable failure;

  private CarrierPin(Runnable task) {
    this.task = task;
  }

  static void run(Runnable task) {
    CarrierPin pin = new CarrierPin(task);
    ScopedValue.where(CURRENT, pin).run(CarrierPin::enter);
    if (pin.failure != null) {
      throw Downcalls.unchecked(pin.failure);
    }
  }

  private static void enter() {
    try {
      THROUGH_NATIVE_FRAME.invokeExact();
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }

  static void runCurrent() {
    CarrierPin pin = CURRENT.get();
    try {
      pin.task.run();
    } catch (Throwable e) { // One that reached the native frame would end the JVM.
      pin.failure = e;
    }
  }

  private static MethodHandle link() {
    try {
      FunctionDescriptor type = FunctionDescriptor.ofVoid();
      MethodHandle target =
          MethodHandles.lookup().findStatic(CarrierPin.class, "runCurrent", type.toMethodType());
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(linker.upcallStub(target, type, Arena.global()), type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot find runCurrent.", e);
    }
  }
}
