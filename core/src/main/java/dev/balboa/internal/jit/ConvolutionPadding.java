package dev.balboa.internal.jit;

import dev.balboa.Shape;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.tensor.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Hands the zeros that a call pads an image with to the convolution after it, which needs no copy
 * for them.
 */
final class ConvolutionPadding {
  private ConvolutionPadding() {}

  /** Returns tasks with the same results. A pad that nothing else reads is then dead code. */
  static List<Task> fold(List<Task> tasks) {
    Map<Value, Task> pads = new HashMap<>();
    List<Task> folded = new ArrayList<>();
    for (Task task : tasks) {
      if (task.settledOp() instanceof Pad && padsWithZeros(task)) {
        pads.put(task.result(), task);
      }
      folded.add(
          task.settledOp() instanceof ConvolutionOp op
                  && op.isForward()
                  && pads.containsKey(task.inputs().getFirst())
              ? joined(Objects.requireNonNull(pads.get(task.inputs().getFirst())), op, task)
              : task);
    }
    return folded;
  }

  private static boolean padsWithZeros(Task pad) {
    return pad.inputs().stream().skip(1).allMatch(Value::isConstant)
        && pad.inputs().get(3).constant().bitsAt(0) == 0
        && pad.inputs().getFirst().bytes() > 0;
  }

  /**
   * Returns the convolution of the unpadded image, or the same task if the padding is not within a
   * window's reach.
   */
  private static Task joined(Task pad, ConvolutionOp op, Task task) {
    Value image = pad.inputs().getFirst();
    Value filter = task.inputs().get(1);
    Shape padded = pad.result().shape();
    if (padded.size(0) != image.size(0) || padded.size(-1) != image.size(-1)) {
      return task;
    }
    List<SlidingWindow> slides = new ArrayList<>();
    for (SlidingWindow slide : op.slides()) {
      int axis = slides.size() + 1;
      long before = pad.inputs().get(1).constant().bitsAt(axis);
      long after = padded.size(axis) - image.size(axis) - before;
      long most = Math.min(slide.span(filter.size(axis - 1)) - 1, Integer.MAX_VALUE);
      if (slide.same()
          || Math.min(before, after) < 0
          || before + slide.before() > most
          || after + slide.after() > most) {
        return task;
      }
      slides.add(
          new SlidingWindow(
              slide.stride(),
              slide.dilation(),
              false,
              (int) before + slide.before(),
              (int) after + slide.after()));
    }
    List<Value> inputs = List.of(image, filter);
    Op wider = new ConvolutionOp(op.name(), op.pass(), List.copyOf(slides), op.groups());
    return new Task(
        new CallStep(wider, inputs, List.of(task.result().spec()), true), inputs, task.results());
  }
}
