package dev.balboa.shell.tool;

import com.sun.jdi.ClassNotLoadedException;
import com.sun.jdi.ClassType;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.InvalidTypeException;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.StackFrame;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.VirtualMachine;
import dev.balboa.internal.tensor.Stops;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import jdk.jshell.spi.ExecutionControl;
import jdk.jshell.spi.ExecutionControl.ExecutionControlException;
import org.jspecify.annotations.Nullable;

/**
 * Stops a snippet without harm to Balboa. It asks {@link Stops} to throw at the next safe point,
 * and meanwhile watches the thread: once that is in the user's own code, jshell's stop is safe too.
 */
final class Stopper {
  private static final Duration PAUSE = Duration.ofMillis(50);
  private static final int LOOKS_BEFORE_NOTICE = 40;

  private enum State {
    IDLE,
    RUNNING,
    STOPPING,
    /** The user has been told that a further Ctrl-C will not wait. */
    OVERDUE
  }

  private final VirtualMachine vm;
  private final ThreadReference thread;
  private final ExecutionControl standard;
  private final PrintStream messages;

  // Guarded by this.
  private State state = State.IDLE;
  private long snippet;
  private boolean hasAsked;

  Stopper(VirtualMachine vm, ExecutionControl standard, PrintStream messages) {
    this.vm = vm;
    this.thread =
        vm.allThreads().stream().filter(t -> t.name().equals("main")).findFirst().orElseThrow();
    this.standard = standard;
    this.messages = messages;
  }

  synchronized void snippetStarts() {
    state = State.RUNNING;
  }

  synchronized void snippetEnds() {
    state = State.IDLE;
    snippet++;
    withdraw();
  }

  /** Returns at once, since its caller is the thread that reads the next Ctrl-C. */
  synchronized void stop() {
    if (state == State.OVERDUE) {
      force();
    } else if (state == State.RUNNING) {
      state = State.STOPPING;
      long current = snippet;
      Thread.ofPlatform().daemon().start(() -> watch(current));
    }
  }

  private void say(String message) {
    messages.println("|  " + message);
  }

  private void watch(long watched) {
    try {
      for (int looks = 0; look(watched, looks); looks++) {
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    } catch (VMDisconnectedException _) {
      // Nothing is left to stop, and jshell says so.
    }
  }

  /** Returns whether to look again. */
  private synchronized boolean look(long watched, int looks) {
    if (snippet != watched) {
      return false;
    }
    if (looks == LOOKS_BEFORE_NOTICE) {
      state = State.OVERDUE;
      say("Waiting for the current call. Ctrl-C again will not wait, but needs a /reset after.");
    }
    thread.suspend();
    try {
      if (isInUserCode()) {
        withdraw();
        force();
        state = State.RUNNING; // The snippet may catch the stop, and need another.
        return false;
      }
      hasAsked = hasAsked || ask(thread);
      return true;
    } finally {
      thread.resume();
    }
  }

  /** Returns whether a snippet is nearer the top of the stack than any of Balboa's code. */
  private boolean isInUserCode() {
    try {
      for (StackFrame frame : thread.frames()) {
        Origin origin = Origin.of(frame.location().declaringType().name());
        if (origin == Origin.SNIPPET || origin == Origin.BALBOA) {
          return origin == Origin.SNIPPET;
        }
      }
      return true;
    } catch (IncompatibleThreadStateException e) {
      throw new IllegalStateException("The thread was suspended.", e);
    }
  }

  /** Sets the thread that is to stop, and returns whether Balboa is loaded far enough to hear. */
  private boolean ask(@Nullable ThreadReference wanted) {
    try {
      for (ReferenceType type : vm.classesByName(Stops.class.getName())) {
        if (type instanceof ClassType stops && stops.isInitialized()) {
          stops.setValue(stops.fieldByName("wanted"), wanted);
          return true;
        }
      }
      return false;
    } catch (ClassNotLoadedException | VMDisconnectedException _) {
      return false;
    } catch (InvalidTypeException e) {
      throw new IllegalStateException("Stops.wanted must be a Thread.", e);
    }
  }

  /** A request that is left over must not stop a {@code finally} block, or the next snippet. */
  private void withdraw() {
    if (hasAsked) {
      ask(null);
      hasAsked = false;
    }
  }

  private void force() {
    try {
      standard.stop();
    } catch (ExecutionControlException e) {
      say("Cannot stop: " + e.getMessage());
    }
  }
}
