package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

/** Links the few native functions that are not in the bundled libraries' headers. */
final class Downcalls {
  private Downcalls() {}

  static Optional<MethodHandle> find(SymbolLookup library, String name, FunctionDescriptor type) {
    return library.find(name).map(address -> Linker.nativeLinker().downcallHandle(address, type));
  }

  /** Finds a function of the C library. */
  static MemorySegment libc(String name) {
    return Linker.nativeLinker().defaultLookup().findOrThrow(name);
  }

  /** Links a function of the C library. */
  static MethodHandle libc(String name, FunctionDescriptor type) {
    return Linker.nativeLinker().downcallHandle(libc(name), type);
  }

  /** Calls a function of the C library that takes nothing and returns an int. */
  static int callLibc(String name) {
    try {
      return (int) libc(name, FunctionDescriptor.of(JAVA_INT)).invokeExact();
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** For {@code throw unchecked(e)} around a method handle that throws nothing checked. */
  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }
}
