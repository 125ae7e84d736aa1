package dev.balboa.internal.storage;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import javax.management.JMException;
import javax.management.ObjectName;

/** Has the JVM collect its whole heap. */
final class FullCollection {
  private FullCollection() {}

  static void run() {
    WeakReference<Object> canary = new WeakReference<>(new Object());
    System.gc();
    if (!canary.refersTo(null)) {
      runByCommand();
    }
  }

  /**
   * Does what {@code jcmd GC.run} does, which {@code -XX:+DisableExplicitGC} leaves working.
   * Without it, a tensor that had been promoted would hold its memory until the heap filled, or for
   * ever.
   */
  private static void runByCommand() {
    try {
      ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
      ManagementFactory.getPlatformMBeanServer().invoke(commands, "gcRun", null, null);
    } catch (JMException _) {
      // This JVM has no such command. The limit on native memory still holds.
    }
  }
}
