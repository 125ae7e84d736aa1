package dev.balboa.ffi;

import static java.lang.invoke.MethodType.methodType;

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
final class CarrierPin implements Runnable {
  private static final ScopedValue<Runnable> CURRENT = ScopedValue.newInstance();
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

  @Override
  public void run() {
    try {
      task.run();
    } catch (Throwable e) { // One that reached the native frame would end the JVM.
      failure = e;
    }
  }

  /** The JVM holds the target of an upcall, which must therefore name no class of ours. */
  private static MethodHandle link() {
    MethodHandle current =
        Unloading.virtual(ScopedValue.class, "get", methodType(Object.class))
            .bindTo(CURRENT)
            .asType(methodType(Runnable.class));
    MethodHandle target =
        MethodHandles.filterReturnValue(
            current, Unloading.virtual(Runnable.class, "run", methodType(void.class)));
    FunctionDescriptor type = FunctionDescriptor.ofVoid();
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.upcallStub(target, type, Arena.ofAuto()), type);
  }
}
