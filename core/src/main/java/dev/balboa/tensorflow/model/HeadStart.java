package dev.balboa.tensorflow.model;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs a tiny network on another core while the first file is parsed. In a new JVM, opening oneDNN
 * and generating the first kernels take longer than all the rest of loading and running a model.
 */
final class HeadStart {
  private static final AtomicBoolean IS_STARTED = new AtomicBoolean();

  private HeadStart() {}

  static void begin() {
    if (IS_STARTED.getAndSet(true) || Runtime.getRuntime().availableProcessors() == 1) {
      return;
    }
    CountDownLatch done = new CountDownLatch(1);
    // Exiting destroys oneDNN's static objects, so no thread may be inside it then.
    Thread hook = new Thread(() -> await(done));
    try {
      Runtime.getRuntime().addShutdownHook(hook);
    } catch (IllegalStateException isExiting) {
      return;
    }
    try {
      Thread.ofPlatform().name("balboa-head-start").start(() -> run(done, hook));
    } catch (OutOfMemoryError noThread) {
      finish(done, hook);
    }
  }

  private static void run(CountDownLatch done, Thread hook) {
    try {
      rehearse();
    } finally {
      finish(done, hook);
    }
  }

  /** A hook that stayed would keep our class loader alive. */
  private static void finish(CountDownLatch done, Thread hook) {
    done.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException isExiting) {
      // It is running, and has nothing more to wait for.
    }
  }

  private static void rehearse() {
    Tensor image = Balboa.tensor(new float[8 * 8 * 8]).reshape(1, 8, 8, 8);
    Tensor features = Nn.conv2d(image, image.reshape(2, 4, 8, 8), Padding.SAME).add(image).relu();
    Tensor matrix = features.reshape(16, 32);
    var _ = matrix.matmul(matrix.transpose());
  }

  private static void await(CountDownLatch done) {
    try {
      done.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
