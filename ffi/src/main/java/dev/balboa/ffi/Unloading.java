package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.invoke.MethodHandleProxies.asInterfaceInstance;
import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Lets the class loader that holds Balboa be collected, as on a redeployment, and then frees the
 * native memory that it leaves.
 *
 * <p>Any class or lambda of ours that the JDK holds would keep that loader alive. So what is handed
 * to the JDK here is put together from method handles to the JDK's own methods.
 */
public final class Unloading {
  /** Preparing the release takes a fresh JVM some 30 ms, which a short program need not spend. */
  private static final Duration DELAY = Duration.ofSeconds(3);

  /** For each native object: the C function that frees it, its address and its size. */
  private static final Map<Long, Object[]> LEFTOVERS = new ConcurrentHashMap<>();

  /** The JDK closes this when the loader has gone. */
  private static final Arena LIFETIME = Arena.ofAuto();

  static {
    Thread.ofPlatform()
        .name("balboa-unloading")
        .daemon()
        .inheritInheritableThreadLocals(false)
        .start(Unloading::prepare);
  }

  private Unloading() {}

  /**
   * Has a C function called with an address and a size once Balboa has been unloaded. On the 64-bit
   * platforms a function that takes only the address ignores the size.
   */
  static void releaseLater(MemorySegment function, long address, long bytes) {
    MemorySegment unscoped = MemorySegment.ofAddress(function.address());
    LEFTOVERS.put(address, new Object[] {unscoped, address, bytes});
  }

  /**
   * Takes back {@link #releaseLater}. Call it before freeing, after which the address may recur.
   */
  static void forget(long address) {
    LEFTOVERS.remove(address);
  }

  /** Returns a task that runs another for as long as something else keeps that one reachable. */
  public static Runnable weakly(Runnable task) {
    MethodHandle get =
        virtual(Reference.class, "get", methodType(Object.class)).bindTo(new WeakReference<>(task));
    MethodType takesObject = methodType(void.class, Object.class);
    MethodHandle runIfPresent =
        MethodHandles.guardWithTest(
            virtual(Class.class, "isInstance", methodType(boolean.class, Object.class))
                .bindTo(Runnable.class),
            virtual(Runnable.class, "run", methodType(void.class)).asType(takesObject),
            MethodHandles.empty(takesObject));
    return asInterfaceInstance(Runnable.class, MethodHandles.filterReturnValue(get, runIfPresent));
  }

  /** Finds a public method of the JDK's. */
  static MethodHandle virtual(Class<?> owner, String name, MethodType type) {
    try {
      return MethodHandles.publicLookup().findVirtual(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot find " + name + ".", e);
    }
  }

  @SuppressWarnings("unchecked")
  private static void prepare() {
    LockSupport.parkNanos(DELAY.toNanos());
    MethodHandle releaseOne =
        Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG))
            .asSpreader(Object[].class, 3);
    MethodHandle releaseAll =
        MethodHandles.insertArguments(
            virtual(Iterable.class, "forEach", methodType(void.class, Consumer.class)),
            0,
            LEFTOVERS.values(),
            asInterfaceInstance(Consumer.class, releaseOne));
    MethodHandle andTrim = MethodHandles.foldArguments(trim(), releaseAll);
    Consumer<MemorySegment> cleanup =
        asInterfaceInstance(Consumer.class, MethodHandles.dropArguments(andTrim, 0, Object.class));
    MemorySegment _ = MemorySegment.NULL.reinterpret(LIFETIME, cleanup);
  }

  /** glibc keeps the pages of freed blocks until it is asked to return them. */
  private static MethodHandle trim() {
    Linker linker = Linker.nativeLinker();
    MemorySegment function = linker.defaultLookup().find("malloc_trim").orElse(null);
    return function == null
        ? MethodHandles.empty(methodType(void.class))
        : MethodHandles.insertArguments(
            linker.downcallHandle(function, FunctionDescriptor.ofVoid(JAVA_LONG)), 0, 0L);
  }
}
