package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import dev.balboa.internal.storage.Lifetime;
import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells apart the places in a program that call ops. It holds no class, and so no class loader. */
final class CallSites {
  /** A helper's results live as long as its caller needs them, so a site is a few frames deep. */
  private static final int PROGRAM_FRAMES = 3;

  private static final int USUAL_FRAMES = 16;
  private static final StackWalker WALKER =
      StackWalker.getInstance(Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE), USUAL_FRAMES);

  private static final long MIX = 0x9E37_79B9_7F4A_7C15L;

  private static final String ROOT = Tensor.class.getPackageName();

  /** These packages hand an op only tensors that never change, as a program does. */
  private static final Pattern PURE =
      Pattern.compile(
          "|\\.(nn|layers|stats|signal|fft|linalg|metrics|optimize|internal\\.(tensor|ops\\.\\w+))");

  private record Site(long hash, Lifetime lifetime) {}

  /** A new site takes the place of one with the same low bits. */
  private static final AtomicReferenceArray<@Nullable Site> SITES =
      new AtomicReferenceArray<>(1 << 14);

  private static final Map<String, Boolean> IS_PURE = new ConcurrentHashMap<>();

  private CallSites() {}

  /**
   * Returns whether a class of ours only computes, and so changes no tensor and runs no code of the
   * program's.
   */
  static boolean isPure(Class<?> type) {
    return IS_PURE.computeIfAbsent(
        type.getPackageName(),
        name -> name.startsWith(ROOT) && PURE.matcher(name.substring(ROOT.length())).matches());
  }

  /**
   * Returns what is known of the results of the op that this thread is calling, or null if the call
   * comes from a kernel or a transform, which may go on to overwrite its operands.
   */
  static @Nullable Lifetime current() {
    OptionalLong hash = WALKER.walk(frames -> hash(frames.iterator()));
    if (hash.isEmpty()) {
      return null;
    }
    int slot = Long.hashCode(hash.getAsLong()) & (SITES.length() - 1);
    Site site = SITES.get(slot);
    if (site == null || site.hash() != hash.getAsLong()) {
      site = new Site(hash.getAsLong(), new Lifetime());
      SITES.set(slot, site);
    }
    return site.lifetime();
  }

  private static OptionalLong hash(Iterator<StackFrame> frames) {
    long hash = 0;
    int dispatches = 0;
    int outside = 0;
    while (outside < PROGRAM_FRAMES && frames.hasNext()) {
      StackFrame frame = frames.next();
      Class<?> type = frame.getDeclaringClass();
      if (outside == 0 && isOurs(type)) {
        dispatches += type == Dispatch.class ? 1 : 0;
        if (dispatches > 1 || !isPure(type)) {
          return OptionalLong.empty();
        }
      } else if (outside > 0
          || type.getClassLoader() != null) { // A stream may lie between two of ours.
        outside++;
      }
      // Finding a name takes time, and the program's own frames already say which of our methods
      // ran.
      int method = type.hashCode() + (outside > 0 ? frame.getMethodName().hashCode() : 0);
      hash = (hash + ((long) method << Short.SIZE) + frame.getByteCodeIndex()) * MIX;
    }
    return OptionalLong.of(hash);
  }

  /** Examples and tests share our packages, but not our jar. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isOurs(Class<?> type) {
    String name = type.getPackageName();
    return name.startsWith(ROOT)
        && (name.startsWith(".kernels", ROOT.length())
            || type.getProtectionDomain() == CallSites.class.getProtectionDomain());
  }
}
