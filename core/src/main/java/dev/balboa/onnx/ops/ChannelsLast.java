package dev.balboa.onnx.ops;

import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the images of one run in the layout of Balboa's kernels. ONNX puts channels first, so each
 * such value is a view of an image whose channels are last. Element-wise nodes work on that image,
 * and so still fuse with the convolution before them.
 */
public final class ChannelsLast {
  private final IdentityHashMap<Tensor, Tensor> images = new IdentityHashMap<>();

  /** Starts a run. */
  public ChannelsLast() {}

  /** Runs an operator. */
  public List<Tensor> run(Operator operator, Call call) {
    if (!(operator instanceof Operator.ElementWise) || images.isEmpty()) {
      return operator.apply(call);
    }
    int rank =
        call.operands().stream().filter(Objects::nonNull).mapToInt(Tensor::rank).max().orElse(0);
    if (call.operands().stream().noneMatch(x -> x != null && isImage(x) && x.rank() == rank)) {
      return operator.apply(call);
    }
    List<@Nullable Tensor> moved = new ArrayList<>();
    call.operands()
        .forEach(x -> moved.add(x == null || x.rank() == 0 ? x : toLast(Shapes.withRank(x, rank))));
    return List.of(fromLast(operator.apply(new Call(call.node(), moved, this)).getFirst()));
  }

  /** Lets go of a value that no later node reads. */
  public void forget(@Nullable Tensor value) {
    images.remove(value);
  }

  boolean isImage(Tensor x) {
    return images.containsKey(x);
  }

  /** Returns where an axis lies once the channels are last. */
  static int place(int axis, int rank) {
    return axis == 0 ? 0 : axis == 1 ? rank - 1 : axis - 1;
  }

  Tensor toLast(Tensor x) {
    Tensor image = images.get(x);
    return image != null ? image : Inputs.ranked(x, 2).moveAxis(1, -1);
  }

  Tensor fromLast(Tensor image) {
    if (image.rank() == 2) {
      return image;
    }
    Tensor view = image.moveAxis(-1, 1);
    images.put(view, image);
    return view;
  }
}
