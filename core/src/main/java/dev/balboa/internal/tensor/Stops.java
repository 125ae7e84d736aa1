package dev.balboa.internal.tensor;

import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The points at which a thread may be stopped: by an interrupt between the iterations of a loop,
 * and by the shell's Ctrl-C before a call too.
 *
 * <p>Left to itself, jshell throws into the thread wherever it is. That could free memory under a
 * worker, tear the pool's books, or skip the end of a scope. The shell asks here instead, and the
 * thread throws where a bad argument might have thrown too.
 */
public final class Stops {

  /** The thread that is to stop. The shell sets this by name, through the debugger. */
  static volatile @Nullable Thread wanted;

  private Stops() {}

  /**
   * Marks a class whose methods may be halfway through changing a tensor in place when they make a
   * call.
   */
  public interface Unstoppable {}

  /** What a stopped thread throws. As an error, it passes a user's {@code catch (Exception e)}. */
  public static final class Stopped extends Error {
    private static final long serialVersionUID = 1;

    private Stopped() {}
  }

  /** Stops before a call, unless an {@link Unstoppable} has made it. */
  public static void beforeCall() {
    if (wanted != null) {
      stopUnlessInside(frame -> Unstoppable.class.isAssignableFrom(frame.getDeclaringClass()));
    }
  }

  /**
   * Stops between two iterations of a loop.
   *
   * @throws CancellationException if the thread is interrupted, which it then stays
   */
  public static void beforeIteration() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("a loop was stopped, since its thread was interrupted.");
    }
    if (wanted != null) {
      stopUnlessInside(_ -> false);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static void stopUnlessInside(Predicate<StackWalker.StackFrame> isUnsafe) {
    // A class whose initialiser has thrown can never be used again.
    var mustGoOn = isUnsafe.or(frame -> frame.getMethodName().equals("<clinit>"));
    if (wanted == Thread.currentThread()
        && StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(frames -> frames.noneMatch(mustGoOn))) {
      wanted = null;
      throw new Stopped();
    }
  }
}
