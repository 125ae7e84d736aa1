package dev.balboa.shell.tool;

import java.util.ArrayList;
import java.util.List;

/** Cuts a stack trace down to the user's code, and the calls that it made. */
final class StackTraces {
  private static final int MOST_FRAMES = 8;

  private StackTraces() {}

  static void shorten(Throwable thrown) {
    for (Throwable link = thrown; link != null; link = link.getCause()) {
      link.setStackTrace(shortened(link.getStackTrace()).toArray(StackTraceElement[]::new));
    }
  }

  private static List<StackTraceElement> shortened(StackTraceElement[] frames) {
    List<StackTraceElement> kept = new ArrayList<>();
    boolean isUserCaller = false;
    boolean isInBalboa = false;
    for (StackTraceElement frame : List.of(frames).reversed()) {
      Origin origin = Origin.of(frame.getClassName());
      // A library is the user's, unless it was Balboa that called it.
      isInBalboa = origin == Origin.BALBOA || (isInBalboa && origin != Origin.SNIPPET);
      boolean isUser = origin != Origin.JDK && !isInBalboa;
      if (isUser || isUserCaller) {
        kept.addFirst(frame);
      }
      isUserCaller = isUser;
    }
    if (kept.size() > MOST_FRAMES) {
      kept.subList(MOST_FRAMES - 1, kept.size() - 1).clear();
    }
    return kept;
  }
}
