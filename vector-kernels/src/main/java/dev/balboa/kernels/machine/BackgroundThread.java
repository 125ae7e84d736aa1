package dev.balboa.kernels.machine;

/** A thread whose kernel calls leave the workers to others. */
public final class BackgroundThread extends Thread {
  /** Makes a daemon thread, which is still to be started. */
  public BackgroundThread(String name, Runnable work) {
    super(null, work, name, 0, /* inheritInheritableThreadLocals= */ false);
    setDaemon(true);
  }

  /** Returns whether the caller is one. */
  public static boolean isThisThread() {
    return Thread.currentThread() instanceof BackgroundThread;
  }
}
