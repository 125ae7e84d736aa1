package dev.balboa.kernels.machine;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/** What this processor and JVM can do quickly. */
public final class Cpu {
  private static final String VECTOR_MODULE = "jdk.incubator.vector";

  /** Whether {@code Math.fma} is an instruction. Otherwise it goes through {@code BigDecimal}. */
  public static final boolean HAS_FMA = Boolean.parseBoolean(vmOption("UseFMA"));

  /** The width of a vector in bits, or 0 where only the scalar twins run. */
  public static final int VECTOR_BITS = vectorBits();

  private Cpu() {}

  private static int vectorBits() {
    Optional<Module> vectors = ModuleLayer.boot().findModule(VECTOR_MODULE);
    if (vectors.isEmpty()) {
      return scalar("start Java with --add-modules " + VECTOR_MODULE + " to make it fast");
    }
    if (!"4".equals(vmOption("TieredStopAtLevel"))
        || !Boolean.parseBoolean(vmOption("UseCompiler"))) {
      return scalar("the Vector API needs the C2 compiler, which is off");
    }
    // Only generated code names the module, so that no user has to compile against it.
    Cpu.class.getModule().addReads(vectors.get());
    try {
      Class<?> shapes = Class.forName(VECTOR_MODULE + ".VectorShape");
      Object preferred = shapes.getMethod("preferredShape").invoke(null);
      int bits = (int) shapes.getMethod("vectorBitSize").invoke(preferred);
      return bits < 128 ? 0 : Math.min(512, Integer.highestOneBit(bits));
    } catch (ReflectiveOperationException e) {
      return scalar("this JDK's Vector API is not the one that it knows: " + e);
    }
  }

  private static int scalar(String reason) {
    System.getLogger("dev.balboa").log(Level.WARNING, "Balboa is running scalar code: " + reason);
    return 0;
  }

  private static String vmOption(String name) {
    try {
      var hotSpot = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      return hotSpot == null ? "" : hotSpot.getVMOption(name).getValue();
    } catch (IllegalArgumentException notHotSpot) {
      return "";
    }
  }
}
